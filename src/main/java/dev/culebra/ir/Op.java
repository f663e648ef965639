package dev.culebra.ir;

/**
 * Every operation, with Java's meaning. The type sits on the value, so one row serves every width. {@code imm} and
 * {@code aux} are the fields of {@link Value}; {@link Evaluator} defines the lane-wise rows.
 */
public enum Op {
    /** The bits {@code imm} in every lane. It belongs to no block. */
    CONST(Form.SOURCE),
    /** Parameter {@code imm} of its block. The entry block's are the function's. */
    PARAM(Form.SOURCE),
    /**
     * Input word {@code imm} of the {@link Frame}, fixed for the call. A 32-bit kind or a boolean reads its low half.
     */
    INPUT(Form.SOURCE),
    /** The address of the {@link Frame}. */
    FRAME(Form.SOURCE),
    /** The address of the constant {@link Table} in {@code aux}. */
    TABLE(Form.SOURCE),
    /** The address of {@code imm} bytes of this activation's stack, not cleared. Each is distinct. */
    LOCAL(Form.SOURCE),
    /** The vector 0, 1, 2... of integers. */
    IOTA(Form.SOURCE),

    ADD(Form.COMMUTATIVE),
    SUB(Form.LANEWISE),
    MUL(Form.COMMUTATIVE),
    /** An integer divisor is never zero, in any lane: a check comes first. {@code MIN_VALUE / -1} wraps. */
    DIV(Form.LANEWISE),
    /** Integers only; as {@link #DIV}. */
    REM(Form.LANEWISE),
    MUL_HIGH(Form.COMMUTATIVE),
    MUL_HIGH_UNSIGNED(Form.COMMUTATIVE),
    NEG(Form.LANEWISE),
    ABS(Form.LANEWISE),
    /** As {@link Math#min}: NaN wins, and -0.0 is below 0.0. */
    MIN(Form.COMMUTATIVE),
    MAX(Form.COMMUTATIVE),

    /** The logical ops take integers or booleans. */
    AND(Form.COMMUTATIVE),
    OR(Form.COMMUTATIVE),
    XOR(Form.COMMUTATIVE),
    NOT(Form.LANEWISE),
    /** A shift's count has the type of its value, and is taken modulo the width. */
    SHL(Form.LANEWISE),
    SHR(Form.LANEWISE),
    USHR(Form.LANEWISE),
    ROTATE_LEFT(Form.LANEWISE),
    /** The bit counts have the type of their operand. */
    BIT_COUNT(Form.LANEWISE),
    LEADING_ZEROS(Form.LANEWISE),
    TRAILING_ZEROS(Form.LANEWISE),
    REVERSE_BYTES(Form.LANEWISE),
    /** As {@link Long#compress}. */
    COMPRESS_BITS(Form.LANEWISE),
    /** As {@link Long#expand}. */
    EXPAND_BITS(Form.LANEWISE),

    SQRT(Form.LANEWISE),
    FMA(Form.LANEWISE),
    FLOOR(Form.LANEWISE),
    CEIL(Form.LANEWISE),
    RINT(Form.LANEWISE),

    /** Comparisons take numbers. With a NaN, {@code NE} alone is true. */
    EQ(Form.COMMUTATIVE),
    NE(Form.COMMUTATIVE),
    LT(Form.LANEWISE),
    LE(Form.LANEWISE),
    /** Unsigned less-than. */
    BELOW(Form.LANEWISE),
    /** {@code condition, whenTrue, whenFalse}, all with the same number of lanes. */
    SELECT(Form.LANEWISE),

    /** Java's cast between any two of the four numeric kinds. */
    CONVERT(Form.LANEWISE),
    /** From I32 to I64. */
    ZERO_EXTEND(Form.LANEWISE),
    /** {@code (byte)} and {@code (short)} of an I32. */
    SIGN_EXTEND_8(Form.LANEWISE),
    SIGN_EXTEND_16(Form.LANEWISE),
    /** The same bits as the other kind of that width. */
    BITCAST(Form.LANEWISE),
    /** From the low 16 bits of an I32 to an F32. */
    FROM_FLOAT16(Form.LANEWISE),
    /** From an F32 to a sign-extended I32. */
    TO_FLOAT16(Form.LANEWISE),

    /** A scalar in every lane. */
    BROADCAST(Form.PURE),
    /** Lane {@code imm} of a vector of numbers. */
    EXTRACT(Form.PURE),
    /** {@code vector, scalar}: the vector of numbers with lane {@code imm} replaced. */
    INSERT(Form.PURE),
    /** {@code a, b}, both numbers: lane k is lane {@code aux[k]} (an {@code int[]}) of a followed by b. */
    SHUFFLE(Form.PURE),
    /** {@code vector, mask}: the chosen lanes moved to the low end in order; the other lanes hold anything. */
    COMPRESS(Form.PURE),
    /** Folds a vector by halves, lane k with lane k + n/2, using the {@link Op} in {@code aux}. */
    REDUCE(Form.PURE),
    /** Whether any lane of a mask is set. */
    ANY(Form.PURE),
    /** A mask as an I32, lane 0 in bit 0. */
    MASK_BITS(Form.PURE),

    /** How many elements the array in a slot has, as an I32; 0 for null. */
    LENGTH(Form.PURE),
    /** How many bytes the array or segment in a slot has, as an I64; -1 for null. */
    SIZE(Form.PURE),
    /** The address of a slot's first byte. It holds until the next poll, fetch or call that is not pure. */
    BASE(Form.READS),
    /**
     * {@code memory, index[, mask]}, with an {@link Access} in {@code aux}; never checked. The memory is a slot (I32)
     * or an address (I64). A vector load with a scalar index reads adjacent elements, and with a vector index gathers.
     * An I32 index is never negative where it is used. Lanes outside the mask give 0 and do not fault.
     */
    LOAD(Form.READS),
    /** {@code memory, index, value[, mask]}, as {@link #LOAD}. A scatter stores its lanes in ascending order. */
    STORE(Form.EFFECT),
    /** {@code address}: clears the {@link Frame#PARTIAL_SUMS} doubles there. The vectoriser lowers all three sums. */
    SUM_BEGIN(Form.EFFECT),
    /** {@code address, k, term}: adds the term to partial sum {@code k mod 32}; k is an I32 that counts up from 0. */
    SUM_ADD(Form.EFFECT),
    /** {@code address}: the partial sums, folded by halves. */
    SUM_END(Form.READS),

    /** Calls the {@link Function} in {@code aux}. The call is as pure as its callee. */
    CALL(Form.EFFECT),
    /** {@code condition, values...}: unless the condition holds, leaves as {@link #EXIT} does. */
    CHECK(Form.EFFECT),
    /**
     * {@code slot, matrix, index}, all handed out by exit {@code imm}: Java puts that row of the nested array in slot
     * {@code matrix} into the first slot, and resumes. Gives that slot. See {@link Frame#MIRRORED_LENGTH} for a short cut.
     */
    FETCH(Form.EFFECT),
    /** Uses up {@code imm} units of fuel (about a cycle each), or its I64 operand's; true when none is left. */
    SPEND(Form.EFFECT),
    /** Lets Java reach a safepoint, and resumes with fresh fuel. */
    POLL(Form.EFFECT),

    /** The only edge with arguments: one for each parameter of its target. */
    JUMP(Form.TERMINATOR),
    /** Goes to the first successor if its operand holds, else to the second. Each has no other predecessor. */
    BRANCH(Form.TERMINATOR),
    /** Goes to successor k if its I32 operand is {@code aux[k]} (an ascending {@code int[]}), else to the last. */
    SWITCH(Form.TERMINATOR),
    /** Returns its operand, if it has one. */
    RETURN(Form.TERMINATOR),
    /**
     * Writes its scalar operands to the frame's outputs, and leaves native code for good by exit {@code imm}.
     * With {@link #RETURN} in {@code aux}, that is how the function ordinarily ends.
     */
    EXIT(Form.TERMINATOR);

    private enum Form {
        SOURCE,
        LANEWISE,
        COMMUTATIVE,
        PURE,
        READS,
        EFFECT,
        TERMINATOR
    }

    private final Form form;

    Op(Form form) {
        this.form = form;
    }

    /** Has no operands. Apart from a parameter, it is the same wherever the function reads it. */
    public boolean isSource() {
        return form == Form.SOURCE;
    }

    /** Each lane of the result depends on that lane of the operands alone. */
    public boolean isLanewise() {
        return form == Form.LANEWISE || form == Form.COMMUTATIVE;
    }

    public boolean isCommutative() {
        return form == Form.COMMUTATIVE;
    }

    public boolean isComparison() {
        return this == EQ || this == NE || this == LT || this == LE || this == BELOW;
    }

    /** Whether, with a result of this type, it is a division whose divisor must not be zero. */
    public boolean trapsOnZero(Type type) {
        return (this == DIV || this == REM) && type.isInteger();
    }

    /** The result depends on the operands alone. */
    public boolean isPure() {
        return form == Form.SOURCE || form == Form.PURE || isLanewise();
    }

    /** Must run even if nothing uses its result. */
    public boolean hasEffect() {
        return form == Form.EFFECT || form == Form.TERMINATOR;
    }

    public boolean isTerminator() {
        return form == Form.TERMINATOR;
    }
}
