package dev.culebra.ir;

/** The types that each op takes and gives. */
final class TypeRules {
    private static final int MAX_VECTOR_BITS = 512;

    private static final int MAX_MASK_BITS = 16;

    private TypeRules() {}

    static boolean fitsRegister(Type type) {
        if (type.isNarrow() && type.bits() < MAX_VECTOR_BITS / 2) return false;
        return type != Type.VOID && type.lanes != 2 && type.lanes * type.kind.bits <= MAX_VECTOR_BITS;
    }

    static boolean holdFor(Value value) {
        Type type = value.type;
        Value[] args = value.args;
        if (type != Type.VOID && !fitsRegister(type)) return false;
        Type first = args.length > 0 ? args[0].type : Type.VOID;
        if (value.op.isLanewise() && args.length > 0 && args[args.length - 1].type.isNarrow())
            return holdOnNarrowLanes(value);
        Type mask = type.withKind(Kind.BOOL);
        boolean isLogical = type.isInteger() || type.isBool();
        boolean isNumbers = isNumber(type) && type.isVector();
        return switch (value.op) {
            case CONST, PARAM -> false;
            case INPUT -> takes(args) && !type.isVector() && value.imm >= 0 && value.imm < Frame.MAX_INPUTS;
            case FRAME -> takes(args) && type == Type.I64;
            case TABLE -> takes(args) && type == Type.I64 && value.aux instanceof Table;
            case LOCAL -> takes(args) && type == Type.I64 && value.imm >= 0;
            case IOTA -> takes(args) && type.isInteger() && type.isVector();

            case VECTOR ->
                takes(args) && isIntegers(type) && value.aux instanceof int[] lanes && lanes.length == type.lanes;
            case MIN_UNSIGNED, MAX_UNSIGNED, AVERAGE_UNSIGNED -> false;
            case ADD_SATURATED, ADD_SATURATED_UNSIGNED, SUB_SATURATED, SUB_SATURATED_UNSIGNED -> false;
            case REINTERPRET ->
                args.length == 1 && isIntegers(type) && isIntegers(first) && type.bits() == first.bits();
            case ZIP -> isIntegers(type) && type.kind != Kind.I64 && takes(args, type, type) && value.imm >>> 1 == 0;
            case PACK, PACK_UNSIGNED ->
                type.isNarrow() && reslices(value, Kind.integers(2 * type.kind.bits), type.kind);
            case LOOK_UP -> reslices(value, Kind.I8, Kind.I8);
            case DOT_PAIRS -> reslices(value, Kind.I16, Kind.I32);
            case SUM_DISTANCES -> reslices(value, Kind.I8, Kind.I64);
            case SIGN_BITS -> type == Type.I64 && args.length == 1 && first.kind == Kind.I8;
            case ADD, SUB, MUL, DIV, MIN, MAX -> isNumber(type) && takes(args, type, type);
            case NEG, ABS -> isNumber(type) && takes(args, type);
            case REM, MUL_HIGH, MUL_HIGH_UNSIGNED, SHL, SHR, USHR, ROTATE_LEFT, COMPRESS_BITS, EXPAND_BITS ->
                type.isInteger() && takes(args, type, type);
            case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS, REVERSE_BYTES -> type.isInteger() && takes(args, type);
            case AND, OR, XOR -> isLogical && takes(args, type, type);
            case NOT -> isLogical && takes(args, type);
            case SQRT, FLOOR, CEIL, RINT -> type.isFloat() && takes(args, type);
            case FMA -> type.isFloat() && takes(args, type, type, type);
            case EQ, NE, LT, LE -> type == first.withKind(Kind.BOOL) && isNumber(first) && takes(args, first, first);
            case BELOW -> type == first.withKind(Kind.BOOL) && first.isInteger() && takes(args, first, first);
            case SELECT -> takes(args, mask, type, type);

            case CONVERT -> isNumber(type) && isNumber(first) && takes(args, first.withLanes(type.lanes));
            case ZERO_EXTEND -> converts(value, Kind.I32, Kind.I64);
            case SIGN_EXTEND_8, SIGN_EXTEND_16 -> converts(value, Kind.I32, Kind.I32);
            case BITCAST ->
                converts(value, Kind.I32, Kind.F32)
                        || converts(value, Kind.F32, Kind.I32)
                        || converts(value, Kind.I64, Kind.F64)
                        || converts(value, Kind.F64, Kind.I64);
            case FROM_FLOAT16 -> converts(value, Kind.I32, Kind.F32);
            case TO_FLOAT16 -> converts(value, Kind.F32, Kind.I32);

            case BROADCAST -> type.isVector() && takes(args, type.isNarrow() ? Type.I32 : type.scalar());
            case EXTRACT -> isNumber(type) && isLaneOf(type, args) && value.imm >= 0 && value.imm < first.lanes;
            case INSERT -> isNumbers && takes(args, type, type.scalar()) && value.imm >= 0 && value.imm < type.lanes;
            case SHUFFLE -> isNumbers && isShuffle(value, first);
            case PERMUTE -> isNumbers && takes(args, type, type.withKind(type.kind.bits == 64 ? Kind.I64 : Kind.I32));
            case COMPRESS -> isNumbers && takes(args, type, mask);
            case REDUCE ->
                isLaneOf(type, args)
                        && first.lanes <= MAX_MASK_BITS
                        && value.aux instanceof Op op
                        && op.isCommutative();
            case ANY -> type == Type.BOOL && isLaneOf(type, args);
            case MASK_BITS -> type == Type.I32 && isLaneOf(Type.BOOL, args) && first.lanes <= MAX_MASK_BITS;

            case LENGTH -> type == Type.I32 && takes(args, Type.I32);
            case SIZE, BASE -> type == Type.I64 && takes(args, Type.I32);
            case LOAD -> isAccess(value, type, 2);
            case STORE -> type == Type.VOID && args.length > 2 && isAccess(value, args[2].type, 3);
            case SUM_BEGIN -> type == Type.VOID && takes(args, Type.I64);
            case SUM_ADD -> type == Type.VOID && takes(args, Type.I64, Type.I32, Type.F64);
            case SUM_END -> type == Type.F64 && takes(args, Type.I64);

            case CALL ->
                value.aux instanceof Function callee
                        && type == callee.result
                        && takes(args, callee.parameters.toArray(new Type[0]));
            case CHECK -> type == Type.VOID && first == Type.BOOL && handsOut(value, 1);
            case FETCH -> type == Type.I32 && takes(args, Type.I32, Type.I32, Type.I32) && handsOut(value, 0);
            case SPEND -> type == Type.BOOL && (takes(args) || takes(args, Type.I64));
            case POLL -> type == Type.VOID && takes(args);
            case JUMP -> true;
            case BRANCH -> takes(args, Type.BOOL);
            case SWITCH -> takes(args, Type.I32);
            case RETURN -> args.length <= 1;
            case EXIT -> handsOut(value, 0);
        };
    }

    private static boolean holdOnNarrowLanes(Value value) {
        Type type = value.type;
        Value[] args = value.args;
        Type last = args[args.length - 1].type;
        return switch (value.op) {
            case ADD, SUB, MUL, AND, OR, XOR, MIN, MAX, MIN_UNSIGNED, MAX_UNSIGNED, AVERAGE_UNSIGNED ->
                takes(args, type, type);
            case ADD_SATURATED, ADD_SATURATED_UNSIGNED, SUB_SATURATED, SUB_SATURATED_UNSIGNED ->
                takes(args, type, type);
            case MUL_HIGH, MUL_HIGH_UNSIGNED -> type.kind == Kind.I16 && takes(args, type, type);
            case SHL, SHR, USHR -> takes(args, type, type) && args[1].isConstant();
            case NEG, ABS, NOT, BIT_COUNT -> takes(args, type);
            case EQ, NE, LT, LE, BELOW -> type == last.withKind(Kind.BOOL) && takes(args, last, last);
            case SELECT -> takes(args, type.withKind(Kind.BOOL), type, type);
            default -> false;
        };
    }

    private static boolean isIntegers(Type type) {
        return type.isVector() && (type.isInteger() || type.isNarrow());
    }

    /** Tells whether it makes a vector of one kind from two of another, all of one size. */
    private static boolean reslices(Value value, Kind from, Kind to) {
        if (value.type.kind != to || !value.type.isVector()) return false;
        Type source = value.type.resliced(from);
        return takes(value.args, source, source);
    }

    private static boolean isNumber(Type type) {
        return type.isInteger() || type.isFloat();
    }

    private static boolean takes(Value[] args, Type... types) {
        if (args.length != types.length) return false;
        for (int k = 0; k < args.length; k++) if (args[k].type != types[k]) return false;
        return true;
    }

    private static boolean converts(Value value, Kind from, Kind to) {
        return value.type.kind == to && takes(value.args, value.type.withKind(from));
    }

    private static boolean isLaneOf(Type lane, Value[] args) {
        return args.length == 1 && args[0].type.isVector() && args[0].type.scalar() == lane;
    }

    private static boolean isShuffle(Value value, Type source) {
        if (!(value.aux instanceof int[] lanes) || lanes.length != value.type.lanes) return false;
        for (int lane : lanes) if (lane < 0 || lane >= 2 * source.lanes) return false;
        return source.isVector() && source.kind == value.type.kind && takes(value.args, source, source);
    }

    private static boolean isAccess(Value value, Type data, int unmaskedCount) {
        Value[] args = value.args;
        if (!(value.aux instanceof Access access) || args.length < unmaskedCount) return false;
        boolean isMasked = args.length == unmaskedCount + 1;
        Type index = args[1].type;
        boolean holdsElement = data.isNarrow()
                ? access.element() == Element.of(data.kind) && !index.isVector() && (value.op == Op.STORE || !isMasked)
                : data.kind == access.element().kind;
        return (args[0].type == Type.I32 || args[0].type == Type.I64)
                && index.isInteger()
                && (index.lanes == 1 || index.lanes == data.lanes)
                && holdsElement
                && Integer.bitCount(access.scale()) == 1
                && access.scale() <= Long.BYTES
                && (value.op == Op.LOAD || access.region() != Region.CONSTANT)
                && (isMasked ? args[unmaskedCount].type == data.withKind(Kind.BOOL) : args.length == unmaskedCount);
    }

    private static boolean handsOut(Value value, int first) {
        for (Value arg : value.args) if (arg.type.isVector()) return false;
        return value.imm >= 0 && value.args.length - first <= Frame.MAX_OUTPUTS;
    }
}
