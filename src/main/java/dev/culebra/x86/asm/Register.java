package dev.culebra.x86.asm;

import java.util.Locale;

/** The general, vector and mask registers. {@code V3} is xmm3, ymm3 or zmm3, and {@code RAX} is also eax. */
public enum Register implements Operand {
    // spotless:off
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    V0,
    V1,
    V2,
    V3,
    V4,
    V5,
    V6,
    V7,
    V8,
    V9,
    V10,
    V11,
    V12,
    V13,
    V14,
    V15,
    V16,
    V17,
    V18,
    V19,
    V20,
    V21,
    V22,
    V23,
    V24,
    V25,
    V26,
    V27,
    V28,
    V29,
    V30,
    V31,
    K0,
    K1,
    K2,
    K3,
    K4,
    K5,
    K6,
    K7;
    // spotless:on

    /** A register file. */
    public enum Bank {
        GENERAL,
        VECTOR,
        MASK
    }

    private static final Register[] ALL = values();

    /** This is its place among all registers, below 64. */
    public final int number;

    public final Bank bank;
    /** This is its place in its bank, as instructions encode it. */
    public final int code;

    Register() {
        String name = name();
        bank = name.charAt(0) == 'R' ? Bank.GENERAL : name.charAt(0) == 'V' ? Bank.VECTOR : Bank.MASK;
        number = ordinal();
        code = number - (bank == Bank.GENERAL ? 0 : bank == Bank.VECTOR ? 16 : 48);
    }

    public static Register numbered(int number) {
        return ALL[number];
    }

    /** Gives the set that holds this register alone. */
    public long bit() {
        return 1L << number;
    }

    /** Gives the name of its low {@code bytes}. */
    String name(int bytes) {
        String name = name().toLowerCase(Locale.ROOT);
        if (bank == Bank.VECTOR) return (bytes == 64 ? "zmm" : bytes == 32 ? "ymm" : "xmm") + code;
        if (bank == Bank.MASK || bytes == 8) return name;
        if (code >= 8) return name + (bytes == 4 ? "d" : bytes == 2 ? "w" : "b");
        String word = name.substring(1);
        return bytes == 4 ? "e" + word : bytes == 2 ? word : word.replace("x", "") + "l";
    }
}
