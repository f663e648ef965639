package dev.culebra.x86.asm;

import dev.culebra.x86.asm.Register.Bank;
import org.jspecify.annotations.Nullable;

/** One operand of a row of the instruction table. {@link Mnemonic} explains the notation. */
final class Pattern {
    /** This is the bank of the registers that it takes, if it takes any. */
    final @Nullable Bank bank;

    final boolean takesMemory;
    final boolean takesBroadcast;
    final boolean isImmediate;
    final boolean isCondition;
    /** For a gather or scatter this is the instruction's size over that of its index, and otherwise 0. */
    final int indexDivisor;

    private final char letter;
    /** This is the width that the pattern states, or 0 if it follows the instruction's size. */
    private final int fixedBytes;

    Pattern(String text) {
        letter = text.charAt(0);
        isCondition = letter == 'c';
        isImmediate = letter == 'i' || letter == 'u';
        bank = switch (letter) {
            case 'r' -> Bank.GENERAL;
            case 'v', 'h', 'q', 'x', 'y' -> Bank.VECTOR;
            case 'k' -> Bank.MASK;
            default -> null;
        };
        takesMemory = text.indexOf('m') >= 0;
        takesBroadcast = text.endsWith("/b");
        indexDivisor = text.endsWith("[v]") ? 1 : text.endsWith("[h]") ? 2 : 0;
        int bits = 0;
        for (int k = 0; k < text.length(); k++) {
            char c = text.charAt(k);
            if (c >= '0' && c <= '9') bits = 10 * bits + c - '0';
        }
        fixedBytes = bits / 8;
    }

    /** Tells whether the instruction's size picks between 32 and 64 bits. */
    boolean followsOperandSize() {
        return letter == 'r' && fixedBytes == 0;
    }

    /** Tells whether the instruction's size is its vector length. */
    boolean followsVectorLength() {
        return letter == 'v' || letter == 'h' || letter == 'q';
    }

    /** Gives the width in memory, or of the immediate, in an instruction of the given size. */
    int bytes(int size) {
        return fixedBytes != 0 ? fixedBytes : letter == 'h' ? size / 2 : letter == 'q' ? size / 4 : size;
    }

    int registerBytes(int size) {
        return letter == 'x' ? 16 : letter == 'y' ? 32 : bytes(size);
    }

    boolean matches(Operand operand) {
        if (operand instanceof Register register) return register.bank == bank;
        if (operand instanceof Memory memory) return memory.isBroadcast() ? takesBroadcast : takesMemory;
        if (operand instanceof Immediate immediate) {
            if (!isImmediate) return false;
            int spare = 64 - 8 * fixedBytes;
            long value = immediate.value();
            return value == (letter == 'u' ? value << spare >>> spare : value << spare >> spare);
        }
        return isCondition;
    }
}
