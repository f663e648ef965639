package dev.culebra.translate.jdk;

import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Op;
import dev.culebra.translate.jdk.StreamCall.Role;
import java.util.List;

/**
 * The one table of the methods that are translated by name. Any other method is inlined from its bytecode. For a
 * virtual call, the owner is any supertype of the receiver's class.
 */
final class KnownMethods {
    private static final String MATH = "java/lang/Math";
    private static final String INTEGER = "java/lang/Integer";
    private static final String LONG = "java/lang/Long";
    private static final String FLOAT = "java/lang/Float";
    private static final String DOUBLE = "java/lang/Double";
    private static final String CHARACTER = "java/lang/Character";
    private static final String STRING = "java/lang/String";
    private static final String OBJECT = "java/lang/Object";
    private static final String ARRAYS = "java/util/Arrays";
    private static final String LIST = "java/util/List";
    private static final String SET = "java/util/Set";
    private static final String MAP = "java/util/Map";
    private static final String SEGMENT = "java/lang/foreign/MemorySegment";
    private static final String SUBSTITUTES = "dev/culebra/translate/jdk/Substitutes";

    static final IntrinsicTable TABLE = new IntrinsicTable();

    static {
        math(TABLE, MATH);
        math(TABLE, "java/lang/StrictMath");
        inexactMath(TABLE);
        integers(TABLE, INTEGER, "I");
        integers(TABLE, LONG, "J");
        floats(TABLE);
        objects(TABLE);
        text(TABLE);
        arrays(TABLE);
        collections(TABLE);
        bitSets(TABLE);
        generators(TABLE);
        streams(TABLE);
        memory(TABLE);
        library(TABLE);
    }

    private KnownMethods() {}

    private static void math(IntrinsicTable table, String owner) {
        table.addEach(owner, new SingleOp(Op.ABS), "abs(#)#", "IJFD");
        table.addEach(owner, new SingleOp(Op.MIN), "min(##)#", "IJFD");
        table.addEach(owner, new SingleOp(Op.MAX), "max(##)#", "IJFD");
        table.addEach(owner, new SingleOp(Op.FMA), "fma(###)#", "FD");
        table.add(owner, new SingleOp(Op.SQRT), "sqrt(D)D");
        table.add(owner, new SingleOp(Op.FLOOR), "floor(D)D");
        table.add(owner, new SingleOp(Op.CEIL), "ceil(D)D");
        table.add(owner, new SingleOp(Op.RINT), "rint(D)D");
        table.add(owner, new SingleOp(Op.MUL_HIGH), "multiplyHigh(JJ)J");
        table.add(owner, new SingleOp(Op.MUL_HIGH_UNSIGNED), "unsignedMultiplyHigh(JJ)J");
        table.add(owner, NumberIntrinsic.ROUND, "round(F)I", "round(D)J");
        table.add(owner, Substitution.STATIC, "multiplyExact(JJ)J", "scalb(DI)D");
    }

    private static void inexactMath(IntrinsicTable table) {
        table.addEach(MATH, NumberIntrinsic.COPY_SIGN, "copySign(##)#", "FD");
        table.add(MATH, RoutineCall.INEXACT, "exp(D)D", "expm1(D)D", "log(D)D", "log10(D)D", "log1p(D)D", "pow(DD)D");
        table.add(
                MATH,
                RoutineCall.INEXACT,
                "sin(D)D",
                "cos(D)D",
                "tan(D)D",
                "asin(D)D",
                "acos(D)D",
                "atan(D)D",
                "atan2(DD)D");
        table.add(MATH, RoutineCall.INEXACT, "sinh(D)D", "cosh(D)D", "tanh(D)D", "cbrt(D)D", "hypot(DD)D");
    }

    private static void integers(IntrinsicTable table, String owner, String type) {
        reductions(table, owner, type);
        table.addEach(owner, new SingleOp(Op.BIT_COUNT), "bitCount(#)I", type);
        table.addEach(owner, new SingleOp(Op.LEADING_ZEROS), "numberOfLeadingZeros(#)I", type);
        table.addEach(owner, new SingleOp(Op.TRAILING_ZEROS), "numberOfTrailingZeros(#)I", type);
        table.addEach(owner, new SingleOp(Op.REVERSE_BYTES), "reverseBytes(#)#", type);
        table.addEach(owner, new SingleOp(Op.COMPRESS_BITS), "compress(##)#", type);
        table.addEach(owner, new SingleOp(Op.EXPAND_BITS), "expand(##)#", type);
        table.addEach(owner, NumberIntrinsic.ROTATE_LEFT, "rotateLeft(#I)#", type);
        table.addEach(owner, NumberIntrinsic.ROTATE_RIGHT, "rotateRight(#I)#", type);
        table.add(owner, new SingleOp(Op.ZERO_EXTEND), "toUnsignedLong(I)J");
        table.add(owner, PureCall.FOLD, "parseInt", "parseUnsignedInt", "parseLong", "parseUnsignedLong");
    }

    private static void reductions(IntrinsicTable table, String owner, String type) {
        table.addEach(owner, new SingleOp(Op.MIN), "min(##)#", type);
        table.addEach(owner, new SingleOp(Op.MAX), "max(##)#", type);
        table.addEach(owner, new SingleOp(Op.ADD), "sum(##)#", type);
    }

    private static void floats(IntrinsicTable table) {
        reductions(table, FLOAT, "F");
        reductions(table, DOUBLE, "D");
        table.add(FLOAT, NumberIntrinsic.IS_NAN, "isNaN(F)Z");
        table.add(DOUBLE, NumberIntrinsic.IS_NAN, "isNaN(D)Z");
        table.add(FLOAT, new SingleOp(Op.BITCAST), "floatToRawIntBits(F)I", "intBitsToFloat(I)F");
        table.add(DOUBLE, new SingleOp(Op.BITCAST), "doubleToRawLongBits(D)J", "longBitsToDouble(J)D");
        table.add(FLOAT, new SingleOp(Op.FROM_FLOAT16), "float16ToFloat(S)F");
        table.add(FLOAT, new SingleOp(Op.TO_FLOAT16), "floatToFloat16(F)S");
        table.add(FLOAT, PureCall.FOLD, "parseFloat");
        table.add(DOUBLE, PureCall.FOLD, "parseDouble");
    }

    private static void objects(IntrinsicTable table) {
        for (String owner : List.of(OBJECT, "java/lang/Record", "java/lang/Number")) {
            table.add(owner, ObjectIntrinsic.NOTHING, "<init>()V");
        }
        table.add(OBJECT, ObjectIntrinsic.GET_CLASS, "getClass()Ljava/lang/Class;");
        for (char letter : Primitives.DESCRIPTORS.toCharArray()) {
            Class<?> primitive = Primitives.named(letter);
            String box = Primitives.boxed(primitive).getName().replace('.', '/');
            table.add(box, ObjectIntrinsic.BOX, "valueOf(" + letter + ")L" + box + ";");
            table.add(box, ObjectIntrinsic.UNBOX, primitive.getName() + "Value()" + letter);
        }
        table.add(
                "java/lang/Number",
                PureCall.FOLD_ON_VALUE,
                "byteValue",
                "shortValue",
                "intValue",
                "longValue",
                "floatValue",
                "doubleValue");
        table.add(
                "java/lang/Enum",
                PureCall.ENUM_CONSTANT,
                "valueOf(Ljava/lang/Class;Ljava/lang/String;)Ljava/lang/Enum;");
        table.add(
                "java/lang/Class",
                PureCall.FOLD,
                "isArray",
                "isPrimitive",
                "isInterface",
                "isEnum",
                "isAssignableFrom");
        table.add(
                "java/lang/Class",
                PureCall.FOLD,
                "getComponentType",
                "getSuperclass",
                "getName",
                "getSimpleName",
                "desiredAssertionStatus");
        table.add(
                "java/util/Objects",
                Substitution.STATIC,
                "equals",
                "checkIndex",
                "checkFromToIndex",
                "checkFromIndexSize");
    }

    private static void text(IntrinsicTable table) {
        table.add(STRING, StringIntrinsic.LENGTH, "length()I");
        table.add(STRING, PureCall.TOTAL, "isEmpty", "isBlank", "hashCode", "equals", "equalsIgnoreCase");
        table.add(STRING, PureCall.TOTAL, "startsWith", "endsWith", "contains", "indexOf");
        table.add(STRING, PureCall.CHANGE_CASE, "toLowerCase", "toUpperCase");
        table.add(
                STRING,
                PureCall.FOLD,
                "charAt",
                "codePointAt",
                "codePointBefore",
                "codePointCount",
                "offsetByCodePoints");
        table.add(
                STRING,
                PureCall.FOLD,
                "compareTo",
                "compareToIgnoreCase",
                "contentEquals",
                "lastIndexOf",
                "matches",
                "regionMatches");
        table.add(
                STRING,
                PureCall.FOLD,
                "concat",
                "replace",
                "replaceAll",
                "replaceFirst",
                "substring",
                "subSequence",
                "intern",
                "toString");
        table.add(
                STRING,
                PureCall.FOLD,
                "trim",
                "strip",
                "stripLeading",
                "stripTrailing",
                "stripIndent",
                "translateEscapes");
        table.add(STRING, StringIntrinsic.CHAR_AT, "charAt(I)C");
        table.add(STRING, StringIntrinsic.TO_CHAR_ARRAY, "toCharArray()[C");
        String builder = "java/lang/StringBuilder";
        table.add(builder, PremadeIntrinsic.TEXT, "<init>");
        table.addEach(builder, AppendIntrinsic.APPEND, "append(#)L" + builder + ";", "ZCIJFD");
        table.add(builder, AppendIntrinsic.APPEND, "append(L" + STRING + ";)L" + builder + ";");
        table.add(CHARACTER, PureCall.ON_CHARACTERS, "*");
    }

    private static void arrays(IntrinsicTable table) {
        table.add(OBJECT, Substitution.CLONE, "clone()Ljava/lang/Object;");
        table.add("java/lang/System", Substitution.STATIC, "arraycopy");
        table.add(ARRAYS, Substitution.ARRAY_COPY, "copyOf", "copyOfRange");
        table.add(ARRAYS, Substitution.STATIC, "binarySearch([DD)I");
        table.add(ARRAYS, new SortingNetwork(), "sort");
    }

    private static void collections(IntrinsicTable table) {
        table.add(LIST, PureCall.FOLD, "of()Ljava/util/List;");
        table.add(SET, PureCall.FOLD, "of()Ljava/util/Set;");
        table.add(MAP, PureCall.FOLD, "of()Ljava/util/Map;");
        table.add("java/util/ArrayList", PremadeIntrinsic.LIST, "<init>");
        table.add(LIST, AppendIntrinsic.ADD, "add(Ljava/lang/Object;)Z", "addLast");
        table.add(LIST, AppendIntrinsic.SIZE, "size");
        table.add(LIST, AppendIntrinsic.IS_EMPTY, "isEmpty");
        table.add(LIST, Substitution.ON_LIST, "size", "isEmpty", "get", "getFirst", "getLast", "forEach", "iterator");
        table.add(LIST, PureCall.SEARCH, "contains", "indexOf");
        table.add(SET, PureCall.LOOK_UP, "contains", "size", "isEmpty");
        table.add(MAP, PureCall.LOOK_UP, "get", "getOrDefault", "containsKey", "size", "isEmpty");
        table.add(MAP, Substitution.ON_MAP, "getOrDefault");
    }

    private static void bitSets(IntrinsicTable table) {
        String set = "java/util/BitSet";
        table.add(set, PremadeIntrinsic.BITS, "<init>");
        table.add(set, BitSetIntrinsic.READ, "get");
        table.add(set, BitSetIntrinsic.SIZE, "size");
        table.add(
                set,
                BitSetIntrinsic.SCAN,
                "nextSetBit",
                "nextClearBit",
                "previousSetBit",
                "cardinality",
                "length",
                "isEmpty");
        table.add(set, BitSetIntrinsic.WRITE, "set", "clear", "flip");
    }

    private static void generators(IntrinsicTable table) {
        String threadLocal = "java/util/concurrent/ThreadLocalRandom";
        table.add("java/util/random/RandomGenerator", RandomIntrinsic.NEXT_SEED, "nextSeed()J");
        table.add("java/util/Random", RandomIntrinsic.UNSEEDED, "<init>()V");
        table.add("java/util/SplittableRandom", RandomIntrinsic.UNSEEDED, "<init>()V");
        table.add("java/util/SplittableRandom", RandomIntrinsic.NEXT_BYTES, "nextBytes");
        table.add(threadLocal, RandomIntrinsic.CURRENT, "current");
        table.add(threadLocal, RandomIntrinsic.SHARED_GAUSSIAN, "nextGaussian()D");
        table.add(SUBSTITUTES, RandomIntrinsic.SPARE_GAUSSIAN, "spareGaussian");
        table.add(SUBSTITUTES, RandomIntrinsic.KEEP_GAUSSIAN, "keepGaussian");
        for (String cell :
                List.of("java/util/concurrent/atomic/AtomicLong", "java/util/concurrent/atomic/AtomicInteger")) {
            table.add(cell, AtomicIntrinsic.SET, "set");
            table.add(cell, AtomicIntrinsic.COMPARE_AND_SET, "compareAndSet");
            table.add(cell, AtomicIntrinsic.GET_AND_ADD, "getAndAdd", "getAndIncrement", "getAndDecrement");
            table.add(cell, AtomicIntrinsic.ADD_AND_GET, "addAndGet", "incrementAndGet", "decrementAndGet");
        }
    }

    private static void streams(IntrinsicTable table) {
        table.add(ARRAYS, new StreamCall(Role.SOURCE, "array"), "stream");
        table.add(LIST, new StreamCall(Role.LIST_SOURCE, "list"), "stream");
        table.add("java/util/BitSet", new StreamCall(Role.SOURCE, "bits"), "stream");
        table.add(STRING, new StreamCall(Role.SOURCE, "chars"), "chars");
        table.add(
                "java/util/random/RandomGenerator",
                new StreamCall(Role.RANDOM_SOURCE, "draws"),
                "ints",
                "longs",
                "doubles");
        streamSources(table, "java/util/stream/IntStream", "I");
        streamSources(table, "java/util/stream/LongStream", "J");
        streamSources(table, "java/util/stream/DoubleStream", "D");
        streamSources(table, "java/util/stream/Stream", "Ljava/lang/Object;");

        String stream = "java/util/stream/BaseStream";
        table.add(stream, new StreamCall(Role.IDENTITY, ""), "sequential");
        table.add(
                stream,
                new StreamCall(Role.INTERMEDIATE, "map"),
                "map",
                "mapToObj",
                "mapToInt",
                "mapToLong",
                "mapToDouble");
        table.add(stream, new StreamCall(Role.INTERMEDIATE, "convert"), "boxed", "asLongStream", "asDoubleStream");
        table.add(
                stream,
                new StreamCall(Role.INTERMEDIATE, "flatMap"),
                "flatMap",
                "flatMapToInt",
                "flatMapToLong",
                "flatMapToDouble");
        for (String name : List.of("filter", "peek", "limit", "skip", "takeWhile", "dropWhile"))
            table.add(stream, new StreamCall(Role.INTERMEDIATE, name), name);
        table.add(stream, new StreamCall(Role.TERMINAL, "forEach"), "forEach", "forEachOrdered");
        table.add(stream, new StreamCall(Role.TERMINAL, "findFirst"), "findFirst", "findAny");
        for (String name : List.of(
                "count",
                "sum",
                "min",
                "max",
                "average",
                "summaryStatistics",
                "reduce",
                "collect",
                "anyMatch",
                "allMatch",
                "noneMatch",
                "toArray")) table.add(stream, new StreamCall(Role.TERMINAL, name), name);
        table.add(stream, new StreamCall(Role.TERMINAL, "toList"), "toList");
        table.add("java/util/stream/Collectors", new StreamCall(Role.LIST_COLLECTOR, ""), "toList");
        table.add("java/util/stream/Collectors", new StreamCall(Role.UNSUPPORTED, ""), "*");
        table.add(stream, new StreamCall(Role.CLOSE, ""), "close");
        table.add(stream, new StreamCall(Role.UNSUPPORTED, ""), "*");

        String pipelines = "dev/culebra/stream/Pipelines";
        table.add(pipelines, StreamHook.OPEN, "stream");
        table.add(pipelines, SubstituteHook.REFUSE, "refuse");
        table.add(pipelines, StreamHook.IS_RESIZABLE, "isResizable");
        table.add(pipelines, StreamHook.SIZES_DRAWS, "sizesDraws");
        table.add("dev/culebra/stream/Terminals", StreamHook.UNMODIFIABLE, "unmodifiable");
        table.add("dev/culebra/stream/FlattenedFlow", StreamHook.FLOW_OF, "flowOf");
        table.add("dev/culebra/stream/ArraySink", SubstituteHook.IS_BELOW_UNSIGNED, "hasRoom");
    }

    private static void streamSources(IntrinsicTable table, String owner, String element) {
        table.add(owner, new StreamCall(Role.SOURCE, "array"), "of([" + element + ")L" + owner + ";");
        table.add(owner, new StreamCall(Role.SEEDED_SOURCE, "single"), "of");
        table.add(owner, new StreamCall(Role.SEEDED_SOURCE, "iterate"), "iterate");
        for (String name : List.of("range", "rangeClosed", "empty", "generate"))
            table.add(owner, new StreamCall(Role.SOURCE, name), name);
        table.add(owner, new StreamCall(Role.UNSUPPORTED, ""), "*");
    }

    private static void memory(IntrinsicTable table) {
        table.add("java/nio/ByteOrder", PureCall.FOLD, "nativeOrder");
        String layout = "java/lang/foreign/MemoryLayout";
        table.add(
                layout,
                PureCall.FOLD_ON_VALUE,
                "byteSize",
                "byteAlignment",
                "order",
                "varHandle()Ljava/lang/invoke/VarHandle;");
        table.add(
                layout,
                PureCall.FOLD_ON_VALUE,
                "withName",
                "withoutName",
                "withOrder",
                "withByteAlignment",
                "withTargetLayout",
                "withoutTargetLayout");
        table.add(SEGMENT, MemoryIntrinsic.OF_ARRAY, "ofArray");
        table.add(SEGMENT, MemoryIntrinsic.SEGMENT_SIZE, "byteSize");
        table.add(
                SEGMENT,
                MemoryIntrinsic.SLICE,
                "asSlice(J)Ljava/lang/foreign/MemorySegment;",
                "asSlice(JJ)Ljava/lang/foreign/MemorySegment;");
        table.add(SEGMENT, MemoryIntrinsic.AT_OFFSET, "get", "set");
        table.add(SEGMENT, MemoryIntrinsic.AT_INDEX, "getAtIndex", "setAtIndex");
        table.add("java/lang/invoke/VarHandle", MemoryIntrinsic.THROUGH_HANDLE, "get", "set");

        String buffer = "java/nio/Buffer";
        table.add(
                buffer,
                BufferIntrinsic.GET,
                "get",
                "getChar",
                "getShort",
                "getInt",
                "getLong",
                "getFloat",
                "getDouble");
        table.add(
                buffer,
                BufferIntrinsic.PUT,
                "put",
                "putChar",
                "putShort",
                "putInt",
                "putLong",
                "putFloat",
                "putDouble");
        table.add(buffer, BufferIntrinsic.CAPACITY, "capacity");
        table.add(buffer, BufferIntrinsic.LIMIT, "limit");
        table.add(buffer, BufferIntrinsic.POSITION, "position");
        table.add(buffer, BufferIntrinsic.REMAINING, "remaining");
        table.add(buffer, BufferIntrinsic.HAS_REMAINING, "hasRemaining");
        table.add(buffer, BufferIntrinsic.ORDER, "order");
        table.add(buffer, BufferIntrinsic.CLEAR, "clear");
        table.add(buffer, BufferIntrinsic.FLIP, "flip");
        table.add(buffer, BufferIntrinsic.REWIND, "rewind");
        table.add(buffer, BufferIntrinsic.ARRAY, "array");
        table.add(buffer, BufferMaker.DUPLICATE, "duplicate");
        table.add(buffer, BufferMaker.SLICE, "slice");
        for (String element : List.of("Byte", "Char", "Short", "Int", "Long", "Float", "Double")) {
            table.add("java/nio/" + element + "Buffer", BufferMaker.WRAP, "wrap");
            table.add("java/nio/" + element + "Buffer", BufferMaker.ALLOCATE, "allocate");
            table.add(buffer, BufferMaker.VIEW, "as" + element + "Buffer");
        }
    }

    /** Inside a kernel, the library's own calls mean just what they do. */
    private static void library(IntrinsicTable table) {
        String jit = "dev/culebra/Jit";
        table.add(jit, ApiIntrinsic.CONSTANT, "constant");
        table.add(jit, ApiIntrinsic.WRAP, "wrap");
        table.add(jit, Substitution.RUN, "run");
        table.add(jit, ApiIntrinsic.RANGE, "range");
        table.add("dev/culebra/Formula", FormulaCall.EVALUATE, "evaluate([D)D");
        table.add("dev/culebra/Range", ApiIntrinsic.PARALLEL, "parallel");
        table.add("dev/culebra/Range", ApiIntrinsic.OPERATION, "*");

        String loops = "dev/culebra/range/RangeLoops";
        table.add(loops, ApiIntrinsic.ITERATION, "iteration");
        table.add(loops, ApiIntrinsic.BEGIN_SUM, "beginSum");
        table.add(loops, ApiIntrinsic.ADD_TERM, "addTerm");
        table.add(loops, ApiIntrinsic.END_SUM, "endSum");
        for (SubstituteHook hook : SubstituteHook.values()) table.add(SUBSTITUTES, hook, hook.method);
    }
}
