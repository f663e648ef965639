package dev.culebra.x86.asm;

/** A test of the flags. As the first operand of {@code SET} or {@code CMOV}, it completes the mnemonic. */
public enum Condition implements Operand {
    O(0x0),
    NO(0x1),
    B(0x2),
    AE(0x3),
    E(0x4),
    NE(0x5),
    BE(0x6),
    A(0x7),
    S(0x8),
    NS(0x9),
    P(0xA),
    NP(0xB),
    L(0xC),
    GE(0xD),
    LE(0xE),
    G(0xF);

    private static final Condition[] BY_CODE = new Condition[16];

    static {
        for (Condition condition : values()) BY_CODE[condition.code] = condition;
    }

    final int code;

    Condition(int code) {
        this.code = code;
    }

    public Condition negated() {
        return BY_CODE[code ^ 1];
    }

    /** Gives the same test after the operands of the comparison have changed places. */
    public Condition mirrored() {
        return switch (this) {
            case B -> A;
            case A -> B;
            case AE -> BE;
            case BE -> AE;
            case L -> G;
            case G -> L;
            case GE -> LE;
            case LE -> GE;
            default -> this;
        };
    }
}
