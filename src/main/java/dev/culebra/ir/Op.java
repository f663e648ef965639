package dev.culebra.ir;

/**
 * Every operation, with Java's meaning. The type sits on the value, so one row serves every width. {@code imm} and
 * {@code aux} are the fields of {@link Value}; {@link Evaluator} defines the lane-wise rows.
 */
public enum Op {
    /** The bits {@code imm} in every lane. It belongs to no block. */
    CONST(Category.SOURCE),
    /** Parameter {@code imm} of its block. The entry block's are the function's. */
    PARAM(Category.SOURCE),
    /**
     * Input word {@code imm} of the {@link Frame}, fixed for the call. A 32-bit kind or a boolean reads its low half.
     */
    INPUT(Category.SOURCE),
    /** The address of the {@link Frame}. */
    FRAME(Category.SOURCE),
    /** The address of the constant {@link Table} in {@code aux}. */
    TABLE(Category.SOURCE),
    /** The address of {@code imm} bytes of this activation's stack, not cleared. Each is distinct. */
    LOCAL(Category.SOURCE),
    /** The vector 0, 1, 2... of integers. */
    IOTA(Category.SOURCE),
    /** The vector of integers whose lanes are in {@code aux}, an {@code int[]}. */
    VECTOR(Category.SOURCE),

    ADD(Category.COMMUTATIVE),
    SUB(Category.LANEWISE),
    MUL(Category.COMMUTATIVE),
    /** An integer divisor is never zero, in any lane: a check comes first. {@code MIN_VALUE / -1} wraps. */
    DIV(Category.LANEWISE),
    /** Integers only; as {@link #DIV}. */
    REM(Category.LANEWISE),
    MUL_HIGH(Category.COMMUTATIVE),
    MUL_HIGH_UNSIGNED(Category.COMMUTATIVE),
    NEG(Category.LANEWISE),
    ABS(Category.LANEWISE),
    /** As {@link Math#min}: NaN wins, and -0.0 is below 0.0. */
    MIN(Category.COMMUTATIVE),
    MAX(Category.COMMUTATIVE),

    /** These take narrow lanes alone. A saturated result is the nearest number that a lane can hold. */
    MIN_UNSIGNED(Category.COMMUTATIVE),
    MAX_UNSIGNED(Category.COMMUTATIVE),
    ADD_SATURATED(Category.COMMUTATIVE),
    ADD_SATURATED_UNSIGNED(Category.COMMUTATIVE),
    SUB_SATURATED(Category.LANEWISE),
    SUB_SATURATED_UNSIGNED(Category.LANEWISE),
    /** The mean, rounded up. */
    AVERAGE_UNSIGNED(Category.COMMUTATIVE),
    /** The logical ops take integers or booleans. */
    AND(Category.COMMUTATIVE),
    OR(Category.COMMUTATIVE),
    XOR(Category.COMMUTATIVE),
    NOT(Category.LANEWISE),
    /** A shift's count has the type of its value, and is taken modulo the width. For narrow lanes it is constant. */
    SHL(Category.LANEWISE),
    SHR(Category.LANEWISE),
    USHR(Category.LANEWISE),
    ROTATE_LEFT(Category.LANEWISE),
    /** The bit counts have the type of their operand. */
    BIT_COUNT(Category.LANEWISE),
    LEADING_ZEROS(Category.LANEWISE),
    TRAILING_ZEROS(Category.LANEWISE),
    REVERSE_BYTES(Category.LANEWISE),
    /** As {@link Long#compress}. */
    COMPRESS_BITS(Category.LANEWISE),
    /** As {@link Long#expand}. */
    EXPAND_BITS(Category.LANEWISE),

    SQRT(Category.LANEWISE),
    FMA(Category.LANEWISE),
    FLOOR(Category.LANEWISE),
    CEIL(Category.LANEWISE),
    RINT(Category.LANEWISE),

    /** Comparisons take numbers. With a NaN, {@code NE} alone is true. */
    EQ(Category.COMMUTATIVE),
    NE(Category.COMMUTATIVE),
    LT(Category.LANEWISE),
    LE(Category.LANEWISE),
    /** Unsigned less-than. */
    BELOW(Category.LANEWISE),
    /** {@code condition, whenTrue, whenFalse}, all with the same number of lanes. */
    SELECT(Category.LANEWISE),

    /** Java's cast between any two of the four numeric kinds. */
    CONVERT(Category.LANEWISE),
    /** From I32 to I64. */
    ZERO_EXTEND(Category.LANEWISE),
    /** {@code (byte)} and {@code (short)} of an I32. */
    SIGN_EXTEND_8(Category.LANEWISE),
    SIGN_EXTEND_16(Category.LANEWISE),
    /** The same bits as the other kind of that width. */
    BITCAST(Category.LANEWISE),
    /** From the low 16 bits of an I32 to an F32. */
    FROM_FLOAT16(Category.LANEWISE),
    /** From an F32 to a sign-extended I32. */
    TO_FLOAT16(Category.LANEWISE),

    /** A scalar in every lane. Narrow lanes take the low bits of an I32. */
    BROADCAST(Category.PURE),
    /** Lane {@code imm} of a vector of numbers. */
    EXTRACT(Category.PURE),
    /** {@code vector, scalar}: the vector of numbers with lane {@code imm} replaced. */
    INSERT(Category.PURE),
    /** {@code a, b}, both numbers: lane k is lane {@code aux[k]} (an {@code int[]}) of a followed by b. */
    SHUFFLE(Category.PURE),
    /**
     * {@code vector, indices}: lane k is lane {@code indices[k]} of the vector of numbers. The indices are integers as
     * wide as its lanes, and a lane whose index names no lane holds anything.
     */
    PERMUTE(Category.PURE),
    /** {@code vector, mask}: the chosen lanes moved to the low end in order; the other lanes hold anything. */
    COMPRESS(Category.PURE),
    /** The same bits as a vector of other integers, little-endian. */
    REINTERPRET(Category.PURE),
    /**
     * {@code a, b}: the lanes of both in turn, from their low halves or, if {@code imm} is 1, their high halves. Like
     * the next three, it works on each <em>block</em> of {@link Type#BLOCK_BITS} bits by itself.
     */
    ZIP(Category.PURE),
    /** {@code a, b}: the lanes of a and then those of b, taken as signed and saturated to half their width. */
    PACK(Category.PURE),
    PACK_UNSIGNED(Category.PURE),
    /** {@code table, indices}, both bytes: the entry that an index's low four bits name, or 0 if it is negative. */
    LOOK_UP(Category.PURE),
    /** {@code a, b}, both I16: each I32 lane is the sum of the products of the two pairs of lanes in its place. */
    DOT_PAIRS(Category.PURE),
    /** {@code a, b}, both unsigned bytes: each I64 lane is the sum of the eight absolute differences in its place. */
    SUM_DISTANCES(Category.PURE),
    /** The top bits of a vector of bytes as an I64, lane 0 in bit 0. */
    SIGN_BITS(Category.PURE),
    /** Folds a vector by halves, lane k with lane k + n/2, using the {@link Op} in {@code aux}. */
    REDUCE(Category.PURE),
    /** Whether any lane of a mask is set. */
    ANY(Category.PURE),
    /** A mask of up to 16 lanes as an I32, lane 0 in bit 0. */
    MASK_BITS(Category.PURE),

    /** How many elements the array in a slot has, as an I32; 0 for null. */
    LENGTH(Category.PURE),
    /** How many bytes the array or segment in a slot has, as an I64; -1 for null. */
    SIZE(Category.PURE),
    /** The address of a slot's first byte. It holds until the next poll, fetch or call that is not pure. */
    BASE(Category.READS),
    /**
     * {@code memory, index[, mask]}, with an {@link Access} in {@code aux}; never checked. The memory is a slot (I32)
     * or an address (I64). A vector load with a scalar index reads adjacent elements, and with a vector index gathers.
     * An I32 index is never negative where it is used. Lanes outside the mask give 0 and do not fault. Narrow
     * lanes are always adjacent, and only their stores may have a mask.
     */
    LOAD(Category.READS),
    /** {@code memory, index, value[, mask]}, as {@link #LOAD}. A scatter stores its lanes in ascending order. */
    STORE(Category.WRITES),
    /** {@code address}: clears the {@link Frame#PARTIAL_SUMS} doubles there. The vectoriser lowers all three sums. */
    SUM_BEGIN(Category.WRITES),
    /** {@code address, k, term}: adds the term to partial sum {@code k mod 32}; k is an I32 that counts up from 0. */
    SUM_ADD(Category.WRITES),
    /** {@code address}: the partial sums, folded by halves. */
    SUM_END(Category.READS),

    /** Calls the {@link Function} in {@code aux}. The call is as pure as its callee. */
    CALL(Category.EFFECT),
    /** {@code condition, values...}: unless the condition holds, leaves as {@link #EXIT} does. */
    CHECK(Category.EFFECT),
    /**
     * {@code slot, matrix, index}, all handed out by exit {@code imm}: Java puts that row of the nested array in slot
     * {@code matrix} into the first slot, and resumes. Gives that slot.
     */
    FETCH(Category.EFFECT),
    /** Uses up {@code imm} units of fuel (about a cycle each), or its I64 operand's; true when none is left. */
    SPEND(Category.EFFECT),
    /** Lets Java reach a safepoint, and resumes with fresh fuel. */
    POLL(Category.EFFECT),

    /** The only edge with arguments: one for each parameter of its target. */
    JUMP(Category.TERMINATOR),
    /** Goes to the first successor if its operand holds, else to the second. Each has no other predecessor. */
    BRANCH(Category.TERMINATOR),
    /** Goes to successor k if its I32 operand is {@code aux[k]} (an ascending {@code int[]}), else to the last. */
    SWITCH(Category.TERMINATOR),
    /** Returns its operand, if it has one. */
    RETURN(Category.TERMINATOR),
    /**
     * Writes its scalar operands to the frame's outputs, and leaves native code for good by exit {@code imm}.
     * With {@link #RETURN} in {@code aux}, that is how the function ordinarily ends. Java may then read the memory of a
     * {@link #LOCAL} or a {@link #TABLE} whose address is among them.
     */
    EXIT(Category.TERMINATOR);

    private enum Category {
        SOURCE,
        LANEWISE,
        COMMUTATIVE,
        PURE,
        READS,
        WRITES,
        EFFECT,
        TERMINATOR
    }

    private final Category category;

    Op(Category category) {
        this.category = category;
    }

    /**
     * Tells whether the op has no operands. Apart from a parameter, such a value is the same throughout its function.
     */
    public boolean isSource() {
        return category == Category.SOURCE;
    }

    /** Tells whether each lane of the result depends on that lane of the operands alone. */
    public boolean isLanewise() {
        return category == Category.LANEWISE || category == Category.COMMUTATIVE;
    }

    public boolean isCommutative() {
        return category == Category.COMMUTATIVE;
    }

    public boolean isComparison() {
        return this == EQ || this == NE || this == LT || this == LE || this == BELOW;
    }

    /** Whether, with a result of this type, it is a division whose divisor must not be zero. */
    public boolean trapsOnZero(Type type) {
        return (this == DIV || this == REM) && type.isInteger();
    }

    /** Tells whether the result depends on the operands alone. */
    public boolean isPure() {
        return category == Category.SOURCE || category == Category.PURE || isLanewise();
    }

    /** Tells whether the op must run even if nothing uses its result. */
    public boolean hasEffect() {
        return category == Category.WRITES || category == Category.EFFECT || category == Category.TERMINATOR;
    }

    /** Tells whether it writes the memory that its first operand names. */
    public boolean writesMemory() {
        return category == Category.WRITES;
    }

    public boolean isTerminator() {
        return category == Category.TERMINATOR;
    }
}
