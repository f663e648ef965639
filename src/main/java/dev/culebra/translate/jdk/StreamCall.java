package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile;
import dev.culebra.classfile.ClassFile.Member;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Value;
import dev.culebra.probe.StreamBehaviour;
import dev.culebra.stream.ElementKind;
import dev.culebra.stream.Flow;
import dev.culebra.stream.Pipelines;
import dev.culebra.stream.Terminals;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.flow.Intrinsics.Callee;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.StreamUse;
import dev.culebra.translate.state.VirtualHeap;
import java.lang.invoke.MethodHandle;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call that makes, extends or ends a stream. It has a stand-in of {@code dev.culebra.stream} walked in its place. What
 * the program holds is a virtual object of the stream's interface, with a flow and its {@link StreamUse}.
 *
 * @param standIn the name of that method
 */
record StreamCall(Role role, String standIn) implements Intrinsic {
    enum Role {
        /** It makes a stream from its arguments. */
        SOURCE,
        /** As for a source, but the first argument is an element. */
        SEEDED_SOURCE,
        /** It makes a stream of a list's elements. */
        LIST_SOURCE,
        /** It makes a stream of a generator's values. */
        RANDOM_SOURCE,
        /** It is {@code Collectors.toList}. */
        LIST_COLLECTOR,
        INTERMEDIATE,
        TERMINAL,
        /** It gives the same stream. */
        IDENTITY,
        CLOSE,
        /** It has no stand-in. */
        UNSUPPORTED
    }

    private static final String TO_LIST = "Collectors.toList()";
    private static final String FLOW = Flow.class.descriptorString();
    private static final String OBJECT = Object.class.descriptorString();

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        return switch (role) {
            case SOURCE, SEEDED_SOURCE -> source(walk, call, arguments);
            case LIST_SOURCE -> Substitution.isPlainList(walk, arguments[0]) ? source(walk, call, arguments) : null;
            case RANDOM_SOURCE -> RandomIntrinsic.isNative((Ref) arguments[0]) ? source(walk, call, arguments) : null;
            case LIST_COLLECTOR -> listCollector(walk, call);
            case INTERMEDIATE, TERMINAL -> operation(walk, call, arguments);
            case IDENTITY -> madeHere(arguments[0]);
            case CLOSE -> close(walk, madeHere(arguments[0]));
            case UNSUPPORTED -> throw unsupported(call);
        };
    }

    private Callee source(IntrinsicContext walk, Bytecode call, Object[] given) {
        Object[] arguments = given.clone();
        String letters = call.parameters;
        if (role == Role.SEEDED_SOURCE && arguments[0] instanceof Value seed) {
            arguments[0] = walk.objectOps().box(Primitives.boxed(Primitives.classOf(seed.type)), seed);
            letters = "L" + letters.substring(1);
        }
        if (role == Role.SEEDED_SOURCE || standIn.equals("generate"))
            requireFunctions(walk, arguments, role == Role.SEEDED_SOURCE ? 1 : 0);
        return building(walk, call, erased(letters), arguments);
    }

    /** Java makes the collector before the call, and {@code collect} knows it by the name of its path. */
    private static @Nullable Ref listCollector(IntrinsicContext walk, Bytecode call) {
        if (!walk.runsOnce() || !StreamBehaviour.collectsToArrayList()) return null;
        MethodHandle maker = MemberAccess.erase(walk.memberAccess().link(call, Object.class));
        return walk.paths().bound(walk.paths().step(walk.here().frame().site(), TO_LIST, maker), Object.class);
    }

    private static boolean isListCollector(IntrinsicContext walk, Object collector) {
        return collector instanceof Ref.Bound bound
                && walk.paths().pathOf(bound).toString().equals(TO_LIST);
    }

    private Callee operation(IntrinsicContext walk, Bytecode call, Object[] given) {
        Virtual stream = madeHere(given[0]);
        ElementKind kind = kindOf(stream.type.getName());
        boolean hasIdentity = call.name.equals("reduce") && given.length > 2;
        requireFunctions(walk, given, hasIdentity ? 2 : 1);
        String parameters = FLOW + erased(call.parameters.substring(1));
        Member terminal = role == Role.TERMINAL ? terminalOf(kind, call, parameters) : null;
        if (call.name.equals("collect") && given.length == 2 && !isListCollector(walk, given[1]))
            throw unsupported(call);
        requireKnownBehaviour(kind, call);
        Object[] arguments = given.clone();
        StreamUse use = call.name.equals("skip") ? StreamUse.UNSURE : StreamUse.BEING_USED;
        arguments[0] = take(walk, stream, terminal != null ? StreamUse.USED : use);
        return terminal != null ? new Callee(terminal.body(), arguments) : building(walk, call, parameters, arguments);
    }

    private Member terminalOf(ElementKind kind, Bytecode call, String parameters) {
        String descriptor = "(" + parameters + ")" + erased(String.valueOf(call.result));
        Member member = ClassFile.of(Terminals.class).member(standIn, descriptor);
        if (member == null) member = ClassFile.of(Terminals.foldsOf(kind)).member(standIn, descriptor);
        if (member == null || (kind == ElementKind.OBJECT && standIn.equals("toArray"))) throw unsupported(call);
        return member;
    }

    /** Gives the method of {@link Pipelines}, which first takes the kind of stream that the call gives. */
    private Callee building(IntrinsicContext walk, Bytecode call, String parameters, Object[] arguments) {
        String descriptor = "(" + ElementKind.class.descriptorString() + parameters + ")" + OBJECT;
        Member member = ClassFile.of(Pipelines.class).member(standIn, descriptor);
        if (member == null) throw unsupported(call);
        Object[] all = new Object[arguments.length + 1];
        all[0] = walk.paths().constant(kindOf(call.descriptor.substring(call.descriptor.indexOf(')'))), false);
        System.arraycopy(arguments, 0, all, 1, arguments.length);
        return new Callee(member.body(), all);
    }

    private static String erased(String letters) {
        return letters.replace("L", OBJECT);
    }

    private static ElementKind kindOf(String streamType) {
        if (streamType.contains("IntStream")) return ElementKind.INT;
        if (streamType.contains("LongStream")) return ElementKind.LONG;
        return streamType.contains("DoubleStream") ? ElementKind.DOUBLE : ElementKind.OBJECT;
    }

    /** The JDK rejects a null function at once, even if no element ever comes to it. */
    private static void requireFunctions(IntrinsicContext walk, Object[] arguments, int first) {
        for (int k = first; k < arguments.length; k++) {
            if (arguments[k] instanceof Ref function && walk.outside().decided(function) == Ref.NULL)
                throw new Refusal("a stream operation whose function is null", "Pass it a function.");
        }
    }

    private static void requireKnownBehaviour(ElementKind kind, Bytecode call) {
        boolean isKnown = switch (call.name) {
            case "sum", "average" -> kind != ElementKind.DOUBLE || StreamBehaviour.sumsByKahan();
            case "count" -> StreamBehaviour.countsWithoutStages();
            case "limit", "skip", "takeWhile" -> StreamBehaviour.pullsOnDemand();
            default -> !call.name.startsWith("flatMap") || StreamBehaviour.pullsOnDemand();
        };
        if (!isKnown) {
            throw new Refusal(
                    "the stream operation " + call.name + ", which this JDK does in a way of its own", "Write a loop.");
        }
    }

    private static Virtual madeHere(Object stream) {
        if (stream instanceof Virtual made && Ref.isStream(made)) return made;
        throw new Refusal(
                "a stream that Java has made",
                "Make it inside the kernel, from a range, an array or one of the JDK's own lists.");
    }

    /** Gives the flow of a stream, which is used up from now on. */
    static Object take(IntrinsicContext walk, Object given, StreamUse use) {
        Virtual stream = madeHere(given);
        Object[] contents = walk.here().state().heap.get(stream);
        if (!StreamUse.FRESH.holdsFor(contents))
            throw new Refusal("a stream that may be used twice", "Make a new stream for each use.");
        walk.here().state().heap.set(stream, 1, walk.here().b().i32(use.ordinal()));
        return contents[0];
    }

    /** A stream that the kernel has made has nothing to do when it closes. But one that was made from it would fail afterwards. */
    private static Object close(IntrinsicContext walk, Virtual stream) {
        VirtualHeap heap = walk.here().state().heap;
        for (int place = 0; place < heap.size(); place++) {
            Virtual other = heap.objectAt(place);
            if (other != stream && Ref.isStream(other) && !StreamUse.USED.holdsFor(heap.get(other)))
                throw new Refusal("closing a stream while another is unfinished", "Close it last, or not at all.");
        }
        heap.set(stream, 1, walk.here().b().i32(StreamUse.USED.ordinal()));
        return Intrinsics.VOID;
    }

    /** Gives a new stream around a flow. The stream that it was made from, if any, is now used up. */
    static Virtual open(IntrinsicContext walk, Object flow, ElementKind kind) {
        VirtualHeap heap = walk.here().state().heap;
        for (int place = 0; place < heap.size(); place++) {
            Virtual other = heap.objectAt(place);
            if (Ref.isStream(other) && StreamUse.BEING_USED.holdsFor(heap.get(other)))
                heap.set(other, 1, walk.here().b().i32(StreamUse.USED.ordinal()));
        }
        Class<?> type = switch (kind) {
            case INT -> IntStream.class;
            case LONG -> LongStream.class;
            case DOUBLE -> DoubleStream.class;
            case OBJECT -> Stream.class;
        };
        return walk.virtuals().create(type, type, false, new Object[] {
            flow, walk.here().b().i32(StreamUse.FRESH.ordinal())
        });
    }

    private static Refusal unsupported(Bytecode call) {
        if (call.owner.endsWith("Collectors"))
            return new Refusal(
                    "Collectors." + call.name,
                    "End the stream with toList, toArray, forEach, or a reduction such as sum.");
        String advice = switch (call.name) {
            case "parallel" -> "Use Jit.range(n).parallel(), or leave the stream sequential.";
            case "sorted", "distinct" -> "End the pipeline before it with toArray, and start another from that array.";
            case "collect", "toArray" -> "End with toList, with a primitive stream's toArray, or with forEach.";
            case "iterator", "spliterator" -> "Use forEach, or write a loop.";
            case "isParallel", "onClose", "unordered" ->
                "Leave it out: a stream that a kernel makes is sequential and ordered, and holds nothing.";
            case "concat" -> "Run the two streams one after the other.";
            default -> "Write this part as a loop.";
        };
        return new Refusal("the stream operation " + call.name, advice);
    }
}
