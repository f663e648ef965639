package dev.culebra.ir;

/**
 * What the stages before the back end may know of the machine.
 *
 * @param vectorBits the width of a vector register
 * @param vectorRegisters how many there are
 * @param hasMaskRegisters whether masks have registers of their own, which makes masked operations nearly free
 */
public record Target(int vectorBits, int vectorRegisters, boolean hasMaskRegisters) {
    /** This target has the registers of AVX-512. */
    public static final Target WIDE = new Target(512, 32, true);

    /** This target has the registers of AVX2. */
    public static final Target NARROW = new Target(256, 16, false);
}
