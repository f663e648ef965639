package dev.culebra.regalloc;

/** The registers on offer. A register is a number below {@link #REGISTERS}, and a set of them is a {@code long}. */
public final class RegisterFile {
    public static final int REGISTERS = 64;
    /** This stands in place of a register for the variable's stack slot, or for whatever rematerialises it. */
    public static final int MEMORY = -1;

    final long[] banks;
    final int[] widths;
    final long costly;

    /**
     * Takes the registers of each bank, the bytes of its widest variable, and the registers that are to be used last.
     */
    public RegisterFile(long[] banks, int[] widths, long costly) {
        this.banks = banks.clone();
        this.widths = widths.clone();
        this.costly = costly;
    }

    static long bit(int register) {
        return register == MEMORY ? 0 : 1L << register;
    }

    static int first(long registers) {
        return Long.numberOfTrailingZeros(registers);
    }
}
