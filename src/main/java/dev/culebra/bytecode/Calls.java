package dev.culebra.bytecode;

import dev.culebra.bytecode.ClassFile.Member;
import dev.culebra.bytecode.Lambdas.Shape;
import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.bytecode.State.Edge;
import dev.culebra.ir.Block;
import dev.culebra.ir.Value;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** Finds what a call runs. It is something known by name, or a method that is walked in place, or recursion. */
final class Calls {
    /** A call that is known by name gives its result, or this if it has none. Null means that it is not known. */
    static final Object VOID = new Object();

    /** A method to walk. */
    @SuppressWarnings("ArrayRecordComponent")
    record Target(MethodBody method, Object[] arguments) {}

    private final Walk w;
    private final Library library;
    private final Natives natives;

    Calls(Walk w) {
        this.w = w;
        library = new Library(w);
        natives = new Natives(w);
    }

    /** Gives null if the current point is now after the call, or else the edges that are. */
    @Nullable
    List<Edge> invoke(Instruction call) {
        Object[] arguments = w.state.operands.pop(call.parameters.length());
        Object outcome = switch (call.opcode) {
            case Opcodes.INVOKESTATIC -> callStatic(call, arguments);
            case Opcodes.INVOKEDYNAMIC ->
                new Target(RecordMethods.equalsOf(call, w.activation.method.owner), arguments);
            default -> callOnReceiver(call, arguments);
        };
        if (outcome instanceof Target target) {
            MethodBody method = target.method;
            if (Modifier.isSynchronized(method.access)) {
                throw new Refusal(
                        "a call of the synchronized method " + method.title(), "Take the lock around the whole call.");
            }
            w.recursion.closeCycles(method, target.arguments);
            if (!w.recursion.isRecursive(method, target.arguments)) return inline(method, target.arguments);
            outcome = w.recursion.call(method, target.arguments, call.result);
        }
        if (outcome != VOID) w.state.operands.push(outcome);
        return null;
    }

    private List<Edge> inline(MethodBody method, Object[] arguments) {
        if (w.activation.depth >= Limits.INLINING_DEPTH) {
            throw Refusal.ofLimit("calls nested more than " + Limits.INLINING_DEPTH + " deep", "Flatten them.");
        }
        w.paths.hold(method.owner);
        // Each call looks through its callers, for recursion and for handlers.
        w.spend(w.activation.depth / 2);
        int sizeBefore = w.size;
        List<Edge> returns = new Activation(w, method, arguments, w.activation, w.activation.positionOfCall()).run();
        w.recursion.noteInlined(method, arguments, w.size - sizeBefore);
        return returns;
    }

    private Object callStatic(Instruction call, Object[] arguments) {
        KnownMethods.confirmStatic(call, w.activation.method.owner);
        if (InexactMath.isCalledBy(call, arguments)) {
            w.lessons.usesInexactMath = true;
            // A dry run needs the value, so it walks the routine that native code would call.
            if (w.dryRun != null) return new Target(MathRoutines.bodyOf(call), arguments);
        }
        Object known = Intrinsics.call(w.b, call, arguments);
        if (known == null)
            known = call.owner.startsWith("dev/culebra/") ? ofLibrary(call, arguments) : ofJdk(call, arguments);
        if (known != null) return known;
        Member member = Classes.resolve(call, w.activation.method.owner);
        Class<?> owner = member.owner();
        w.initialise(owner);
        if (member.isRare && w.dryRun == null) return callRare(member, arguments);
        boolean listsConstants = KnownMethods.isValues(member);
        if (listsConstants && Initialisers.isDone(owner)) return valuesOf(owner);
        if (call.name.startsWith("$SWITCH_TABLE$")) {
            for (Class<?> type : Tables.enumsListedBy(member.body())) w.initialise(type);
            if (Initialisers.areDone(Tables.enumsListedBy(member.body()))) return switchTable(call, member);
        }
        return new Target(member.body(), arguments);
    }

    private Value callRare(Member routine, Object[] arguments) {
        Block cold = w.b.coldBlock();
        w.b.jump(cold);
        w.b.enter(cold);
        return w.b.call(MathRoutines.get(routine), Arrays.copyOf(arguments, arguments.length, Value[].class));
    }

    private Ref valuesOf(Class<?> type) {
        Object[] constants = type.getEnumConstants();
        Object[] elements = new Object[constants.length];
        for (int k = 0; k < elements.length; k++) elements[k] = w.paths.constant(constants[k], false);
        return w.newVirtual(type.arrayType(), type.arrayType(), false, elements);
    }

    /** For a switch on an enum, ecj has a method that fills a table once. */
    private Ref switchTable(Instruction call, Member method) {
        Object array = Objects.requireNonNull(Handles.call(w.rights.link(call, method.owner())));
        return w.arrays.table(int[].class, Tables.copyOf(array));
    }

    private @Nullable Object ofJdk(Instruction call, Object[] arguments) {
        if (!call.owner.startsWith("java/")) return null;
        if (call.name.equals("valueOf") && arguments.length == 1 && arguments[0] instanceof Value value) {
            Class<?> box = Primitives.boxed(Primitives.named(call.parameters.charAt(0)));
            if (box.getName().equals(call.owner.replace('/', '.'))) return w.references.box(box, value);
        }
        if (call.owner.equals("java/lang/foreign/MemorySegment") && call.name.equals("ofArray")) {
            return new OffHeap(w, call, arguments).ofArray();
        }
        if (call.owner.equals("java/lang/Enum") && call.name.equals("valueOf")) {
            if (w.decided((Ref) arguments[0]) instanceof Bound named && named.sample instanceof Class<?> type) {
                if (type.isEnum()) w.initialise(type);
            }
        }
        if (call.owner.equals("java/util/Arrays")) {
            if (call.name.equals("sort")) return sort(arguments);
            if (call.name.equals("binarySearch")) return substitute(call.name, call.descriptor, arguments);
            boolean copies = call.name.startsWith("copyOf") && call.parameters.lastIndexOf('L') == 0;
            String untyped = "(Ljava/lang/Object;" + call.parameters.substring(1) + ")Ljava/lang/Object;";
            return copies ? substitute(call.name, untyped, arguments) : null;
        }
        Target substitute = Substitutes.covers(call) ? substitute(call.name, call.descriptor, arguments) : null;
        return substitute != null ? substitute : library.callStatic(call, arguments);
    }

    private Object sort(Object[] arguments) {
        if (!(arguments.length == 1
                && w.nonNull((Ref) arguments[0]) instanceof Virtual array
                && ArrayAccess.holdsPrimitives(array.type)
                && w.state.heap.get(array).length <= Limits.UNROLLED_ELEMENTS)) {
            throw new Refusal(
                    "this call of Arrays.sort",
                    "Sort outside the kernel, or sort all of a local array of at most " + Limits.UNROLLED_ELEMENTS
                            + " numbers.");
        }
        Object[] elements = w.state.heap.get(array).clone();
        SortingNetwork.sort(w.b, elements);
        w.state.heap.put(array, elements);
        return VOID;
    }

    private static @Nullable Target substitute(String name, String descriptor, Object[] arguments) {
        Member member = ClassFile.of(Substitutes.class).member(name, descriptor);
        return member == null ? null : new Target(member.body(), arguments);
    }

    private @Nullable Object ofLibrary(Instruction call, Object[] arguments) {
        return switch (call.owner) {
            case "dev/culebra/bytecode/RangeLoops" -> natives.ofRangeLoops(call.name, arguments);
            case "dev/culebra/bytecode/Substitutes" -> natives.ofSubstitutes(call.name, arguments);
            case "dev/culebra/Jit" -> ofJit(call, arguments);
            default -> null;
        };
    }

    /** Inside a kernel, the library's own calls mean just what they do. */
    private @Nullable Object ofJit(Instruction call, Object[] arguments) {
        return switch (call.name) {
            case "constant" -> w.hints.apply(arguments[0]);
            case "wrap" -> w.nonNull((Ref) arguments[0]);
            case "run" -> substitute("run", "(Ljava/lang/Runnable;)V", arguments);
            case "range" -> {
                Class<?> type = Classes.load("dev/culebra/Range", w.activation.method.owner);
                Initialisers.initialise(type);
                Virtual range = w.references.allocate(type);
                if (arguments.length == 2) w.state.heap.set(range, Variable.named(type, "from").index, arguments[0]);
                w.state.heap.set(range, Variable.named(type, "to").index, arguments[arguments.length - 1]);
                yield range;
            }
            default -> null;
        };
    }

    private Object ofRange(Ref range, Instruction call, Object[] arguments) {
        if (call.name.equals("parallel")) return range;
        Value seed = switch (call.name) {
            case "forEach", "count", "filter" -> w.b.i32(0);
            case "sumLong" -> w.b.i64(0);
            case "minLong" -> w.b.i64(Long.MAX_VALUE);
            case "maxLong" -> w.b.i64(Long.MIN_VALUE);
            case "sumDouble" -> w.b.f64(0);
            case "minDouble" -> w.b.f64(Double.POSITIVE_INFINITY);
            case "maxDouble" -> w.b.f64(Double.NEGATIVE_INFINITY);
            default -> null;
        };
        if (seed == null || call.result == 'L') {
            throw new Refusal("this call of Range." + call.name + " inside a kernel", "Pass it an array to fill.");
        }
        w.nonNull((Ref) arguments[1]);
        List<Object> all = new ArrayList<>(Arrays.asList(arguments).subList(1, arguments.length));
        if (call.result != 'V') all.addFirst(seed);
        all.addFirst(w.fields.read(range, Variable.named(Ref.classOf(range), "to")));
        all.addFirst(w.fields.read(range, Variable.named(Ref.classOf(range), "from")));
        return new Target(ClassFile.of(RangeLoops.class).memberNamed(call.name).body(), all.toArray());
    }

    private Object callOnReceiver(Instruction call, Object[] arguments) {
        if (call.name.equals("<init>") && isEmptyConstructor(call.owner)) return VOID;
        boolean asksOrdinal = call.name.equals("ordinal") && call.descriptor.equals("()I");
        if (asksOrdinal) KnownMethods.confirm(Enum.class, call);
        Value ordinal = asksOrdinal ? w.enums.ordinalOf((Ref) arguments[0]) : null;
        if (ordinal != null) return ordinal;
        Ref receiver = w.nonNull((Ref) arguments[0]);
        while (call.opcode == Opcodes.INVOKEINTERFACE && receiver instanceof Bound bound && isWrapper(bound)) {
            MethodHandle reader = Accessor.UNWRAP.handle().bindTo(w.unwrap);
            receiver = w.nonNull(w.paths.bound(
                    w.paths.step(Accessor.UNWRAP, "unwrap", reader, w.paths.pathOf(bound)), Object.class));
        }
        arguments[0] = receiver;
        Class<?> type = Ref.classOf(receiver);
        if (call.opcode == Opcodes.INVOKESPECIAL) {
            return new Target(Classes.special(call, w.activation.method.owner).body(), arguments);
        }
        Shape lambda = lambdaOf(receiver);
        if (lambda != null) return onLambda(lambda, call, arguments);
        KnownMethods.confirm(type, call);
        Object known = knownOn(receiver, type, call, arguments);
        if (known != null) return known;
        Member resolved = Classes.resolve(call, w.activation.method.owner);
        return new Target(Classes.select(type, resolved).body(), arguments);
    }

    private static boolean isEmptyConstructor(String owner) {
        return owner.equals("java/lang/Object") || owner.equals("java/lang/Record") || owner.equals("java/lang/Number");
    }

    private boolean isWrapper(Bound object) {
        return object.sample != Translator.UNKNOWN && w.unwrap.apply(object.sample) != null;
    }

    private @Nullable Object knownOn(Ref receiver, Class<?> type, Instruction call, Object[] arguments) {
        boolean takesNothing = arguments.length == 1;
        if (takesNothing && call.name.equals("getClass")) return w.references.classOf(receiver);
        if (type.isArray() && call.name.equals("clone"))
            return substitute("clone", "(Ljava/lang/Object;)Ljava/lang/Object;", arguments);
        if (type.getName().equals("dev.culebra.Range")) return ofRange(receiver, call, arguments);
        if (!Classes.isJdk(type)) return null;
        Class<?> content = Primitives.unboxed(type);
        if (content != null && call.name.equals(content.getName() + "Value")) {
            return w.fields.read(receiver, Variable.named(type, "value"));
        }
        Object known = null;
        if (receiver instanceof Bound bound) {
            if (library.isPlainList(bound))
                known = substitute(call.name, "(Ljava/util/List;" + call.descriptor.substring(1), arguments);
            if (known == null) known = new OffHeap(w, call, arguments).callOn(bound);
            if (known == null) known = library.callOn(bound, call, arguments);
            if (known == null && Library.isPlainTable(type)) {
                known = substitute(call.name, "(Ljava/util/Map;" + call.descriptor.substring(1), arguments);
            }
        }
        if (OffHeap.isSlice(receiver)) known = new OffHeap(w, call, arguments).callOnSlice((Virtual) receiver);
        boolean canBeWalked = receiver instanceof Virtual
                ? type != String.class && !OffHeap.isSlice(receiver)
                : Library.canBeWalked(type);
        if (known != null || canBeWalked) return known;
        throw new Refusal(
                "a call of " + call.owner.replace('/', '.') + "." + call.name + " on a " + Classes.nameOf(type),
                "Call it outside the kernel. If its arguments vary, fill an array with its results first.");
    }

    private @Nullable Shape lambdaOf(Ref receiver) {
        if (receiver instanceof Virtual virtual) return virtual.shape instanceof Shape shape ? shape : null;
        if (!(receiver instanceof Bound bound && Lambdas.isLambda(bound.type))) return null;
        return Lambdas.shapeOf(Objects.requireNonNull(bound.sample));
    }

    private Target onLambda(Shape lambda, Instruction call, Object[] arguments) {
        Member selected = Classes.resolve(call, w.activation.method.owner);
        boolean isOwn = call.name.equals(lambda.method) && call.descriptor.equals(lambda.descriptor);
        if (!isOwn || Modifier.isPrivate(selected.access)) {
            for (Class<?> type : lambda.interfaces) {
                if (selected.owner().isAssignableFrom(type)) selected = Classes.select(type, selected);
            }
            if (!Modifier.isAbstract(selected.access)) return new Target(selected.body(), arguments);
        }
        Object[] all = new Object[lambda.captures.length + arguments.length - 1];
        Ref receiver = (Ref) arguments[0];
        for (int k = 0; k < lambda.captures.length; k++) {
            all[k] = receiver instanceof Virtual virtual
                    ? w.state.heap.get(virtual)[k]
                    : w.fields.read(receiver, Lambdas.captureOf(Ref.classOf(receiver), k));
        }
        System.arraycopy(arguments, 1, all, lambda.captures.length, arguments.length - 1);
        return new Target(lambda.adapter(call.descriptor), all);
    }
}
