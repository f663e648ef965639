package dev.culebra.x86.asm;

import static dev.culebra.x86.asm.Encoding.ABSENT;

import dev.culebra.x86.asm.Register.Bank;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Appends instructions to a buffer: prefixes (legacy, VEX or EVEX), opcode, ModRM, SIB, displacement, immediate. */
final class Encoder {
    private static final int[] PREFIX_BYTES = {0, 0x66, 0xF3, 0xF2};

    byte[] bytes = new byte[1024];
    int length;
    /** This is where the last instruction keeps its distance to a label, or {@link Encoding#ABSENT}. */
    int labelField;
    /** This is where the last instruction keeps a displacement of four bytes, or {@link Encoding#ABSENT}. */
    int displacementField;

    static boolean needsEvex(int size, @Nullable Register mask, Operand[] operands) {
        boolean needs = size == 64 || mask != null;
        for (Operand operand : operands) {
            if (operand instanceof Register register) needs |= register.code >= 16;
            else if (operand instanceof Memory memory) needs |= memory.isBroadcast() || code(memory.index()) >= 16;
        }
        return needs;
    }

    void encode(Encoding row, int size, boolean evex, @Nullable Register mask, boolean zeroing, Operand[] operands) {
        labelField = ABSENT;
        displacementField = ABSENT;
        int reg = row.reg == ABSENT ? Math.max(row.extension, 0) : code(operands[row.reg]);
        int vvvv = row.vvvv == ABSENT ? 0 : code(operands[row.vvvv]);
        int rmPlace = row.inOpcode == ABSENT ? row.rm : row.inOpcode;
        Operand rm = rmPlace == ABSENT ? Register.RAX : operands[rmPlace];
        Memory memory = rm instanceof Memory place ? place : null;
        int base = memory == null ? code(rm) : code(memory.base());
        int index = memory == null ? base >> 1 & 8 : code(memory.index());
        int rxb = (reg & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3;
        int w = (evex ? row.isEvexW1 : row.isW1) || (row.followsOperandSize && size == 8) ? 1 : 0;
        int vectorLength = row.followsVectorLength ? size / 32 : row.isL1 ? 1 : 0;
        int displacementUnit = 1;
        if (evex) {
            boolean broadcast = memory != null && memory.isBroadcast();
            displacementUnit = broadcast ? row.broadcastBytes() : row.operands[row.rm].bytes(size);
            put(0x62);
            put((~rxb & 7) << 5 | (~reg & 16) | row.map);
            put(w << 7 | (~vvvv & 15) << 3 | 4 | row.prefix);
            put((zeroing ? 0x80 : 0)
                    | vectorLength << 5
                    | (broadcast ? 16 : 0)
                    | (~(vvvv | index) & 16) >> 1
                    | code(mask));
        } else if (row.hasVex) {
            putVex(row, rxb, w, (~vvvv & 15) << 3 | vectorLength << 2 | row.prefix);
        } else {
            putLegacy(row, w << 3 | rxb, operands);
        }
        putOpcode(row, operands);
        if (memory != null) putAddress(reg & 7, memory, displacementUnit);
        else if (row.rm != ABSENT) put(0xC0 | (reg & 7) << 3 | base & 7);
        int last = operands.length - 1;
        if (row.is4 != ABSENT) put(code(operands[row.is4]) << 4);
        else if (last >= 0 && operands[last] instanceof Immediate imm) put(imm.value(), row.operands[last].bytes(size));
    }

    private void putVex(Encoding row, int rxb, int w, int tail) {
        if (row.map == 1 && w == 0 && (rxb & 3) == 0) {
            put(0xC5);
            put((~rxb & 4) << 5 | tail);
        } else {
            put(0xC4);
            put((~rxb & 7) << 5 | row.map);
            put(w << 7 | tail);
        }
    }

    private void putLegacy(Encoding row, int rex, Operand[] operands) {
        // Without a REX prefix, byte registers 4 to 7 would be ah to bh.
        boolean needsRex = rex != 0;
        for (int k = 0; k < operands.length; k++) needsRex |= code(operands[k]) >= 4 && row.operands[k].bytes(0) == 1;
        if (row.prefix != 0) put(PREFIX_BYTES[row.prefix]);
        if (needsRex) put(0x40 | rex);
        if (row.map != 0) put(0x0F);
    }

    private void putOpcode(Encoding row, Operand[] operands) {
        if (row.inOpcode != ABSENT) put(row.opcode + (code(operands[row.inOpcode]) & 7));
        else put(row.opcode + (operands.length > 0 && operands[0] instanceof Condition test ? test.code : 0));
    }

    /** Encodes an address. EVEX counts a one-byte displacement in {@code unit}s. */
    private void putAddress(int reg, Memory memory, int unit) {
        int displacement = memory.displacement();
        if (memory.label() != null) {
            put(reg << 3 | 5);
            labelField = length;
            put(0, 4);
            return;
        }
        Register index = memory.index();
        assert index != Register.RSP && (index == null || index.bank != Bank.MASK);
        boolean hasBase = memory.base() != null;
        int base = hasBase ? code(memory.base()) & 7 : 5;
        boolean isShort = displacement % unit == 0 && displacement / unit == (byte) (displacement / unit);
        int mod = !hasBase || (displacement == 0 && base != 5) ? 0 : isShort ? 1 : 2;
        if (index == null && hasBase && base != 4) {
            put(mod << 6 | reg << 3 | base);
        } else {
            put(mod << 6 | reg << 3 | 4);
            put(Integer.numberOfTrailingZeros(memory.scale()) << 6 | (index == null ? 4 : index.code & 7) << 3 | base);
        }
        if (mod == 1) put(displacement / unit);
        else if (mod == 2 || !hasBase) {
            displacementField = length;
            put(displacement, 4);
        }
    }

    private static int code(@Nullable Operand operand) {
        return operand instanceof Register register ? register.code : 0;
    }

    void put(long value, int count) {
        for (int k = 0; k < count; k++) put((int) (value >> 8 * k));
    }

    void put(int value) {
        if (length == bytes.length) bytes = Arrays.copyOf(bytes, 2 * length);
        bytes[length++] = (byte) value;
    }
}
