package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.bytecode.State.Edge;
import dev.culebra.bytecode.Translation.Slot;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One root on its way to a {@link Translation}: it is walked until a walk has nothing more to learn. */
final class Kernel {
    private static final String ENTRY = "kernel";

    final Lessons lessons;

    private final Rights rights;
    private final UnaryOperator<@Nullable Object> unwrap;
    private final Method root;
    private final List<Class<?>> types;
    private final @Nullable Object[] samples;
    private final Path[] arguments;
    private Paths paths;

    Kernel(
            Rights rights,
            UnaryOperator<@Nullable Object> unwrap,
            Method root,
            @Nullable Object[] samples,
            Lessons lessons) {
        this.rights = rights;
        this.unwrap = unwrap;
        this.root = root;
        this.lessons = lessons;
        this.samples = samples;
        types = new ArrayList<>(List.of(root.getParameterTypes()));
        if (!Modifier.isStatic(root.getModifiers())) types.addFirst(root.getDeclaringClass());
        arguments = new Path[samples.length];
        startPaths();
    }

    private void startPaths() {
        paths = new Paths(root.getDeclaringClass(), lessons.budget);
        lessons.fields = new WrittenFields();
        lessons.hasIdlePaths = false;
        for (int k = 0; k < samples.length; k++) {
            Object sample = samples[k] == Translator.UNKNOWN ? guess(types.get(k)) : samples[k];
            arguments[k] = paths.argument(k, types.get(k), sample);
        }
    }

    /** Some declared types have no instances of their own. */
    private static Object guess(Class<?> type) {
        if (type == MemorySegment.class) return MemorySegment.NULL;
        return type == ByteBuffer.class ? ByteBuffer.allocate(0) : Translator.UNKNOWN;
    }

    Translation translate() {
        while (true) {
            lessons.isStale = false;
            try {
                Translation translation = walk();
                if (!lessons.isStale) return translation;
            } catch (Lessons.Restart restart) {
                if (lessons.hasIdlePaths) startPaths();
            } catch (Refusal refusal) {
                if (!lessons.isStale || lessons.budget.isSpent()) throw withCircumstances(refusal);
            } catch (StackOverflowError overflow) {
                throw withCircumstances(
                        Refusal.ofLimit("calls nested this deep on this thread's stack", "Flatten them."));
            }
        }
    }

    private Refusal withCircumstances(Refusal refusal) {
        Builder b = new Builder(new Function(ENTRY, List.of(), Type.VOID, false));
        b.ret();
        List<Assumption> distinct = new ArrayList<>();
        lessons.fields.assumeDistinct(paths, distinct);
        refusal.circumstances = new Translation(
                new Program(List.of(b.finish()), 0),
                void.class,
                List.copyOf(paths.all),
                paths.ordered(distinct),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.copyOf(lessons.notes),
                List.of(),
                paths.anchor,
                lessons.usesInexactMath);
        return refusal;
    }

    /** Follows the call that the samples are from. */
    @Nullable
    DueClass classDueFirst() {
        Walk w = newWalk();
        DryRun dryRun = new DryRun(w);
        w.dryRun = dryRun;
        try {
            walkRoot(w);
            return null;
        } catch (DryRun.Stop | Refusal | Lessons.Restart | StackOverflowError stopped) {
            return dryRun.due;
        }
    }

    private Walk newWalk() {
        Class<?> declared = root.getReturnType();
        Type type = declared.isPrimitive() ? Primitives.typeOf(declared) : Type.VOID;
        return new Walk(rights, unwrap, paths, lessons, new Function(ENTRY, List.of(), type, false));
    }

    private List<Edge> walkRoot(Walk w) {
        Object[] values = new Object[arguments.length];
        for (int k = 0; k < values.length; k++) values[k] = w.valueOf(arguments[k], types.get(k));
        w.rootPosition = rootPosition();
        w.activation = new Activation(w, Lambdas.callerOf(root), values, null, null);
        return w.activation.run();
    }

    private Translation walk() {
        Walk w = newWalk();
        List<Edge> returns = walkRoot(w);
        Refusal cause = w.exits.lastCause;
        if (returns.isEmpty() && cause != null) throw w.exits.mostHopeful(cause);
        Class<?> declared = root.getReturnType();
        Class<?> result = declared.isPrimitive() ? declared : boxedResult(returns);
        try {
            for (Edge edge : returns) emitReturn(w, edge, result);
        } catch (Refusal refusal) {
            throw refusal.at(w.rootPosition);
        }
        Function entry = w.b.finish();
        if (Primitives.typeOf(result) != entry.result) {
            entry = new Copier(entry, new Builder(new Function(ENTRY, List.of(), Primitives.typeOf(result), false)))
                    .run();
        }

        List<Slot> slots = w.layout.slots();
        List<Assumption> last = new ArrayList<>();
        w.matrices.assumeUnwritten(slots);
        w.arrays.frozen.assume(slots, last);
        lessons.fields.assumeDistinct(paths, last);
        return new Translation(
                new Program(List.of(entry), slots.size()),
                result,
                List.copyOf(paths.all),
                paths.ordered(last),
                List.copyOf(w.layout.inputs),
                slots,
                List.copyOf(lessons.fields.all),
                List.copyOf(w.exits.all),
                List.copyOf(lessons.notes),
                List.copyOf(w.methods),
                paths.anchor,
                lessons.usesInexactMath);
    }

    /** The first line of the lambda that the root is given, if that can be found. */
    private Position rootPosition() {
        for (Path argument : arguments) {
            Object sample = paths.sampleOf(argument);
            if (sample instanceof Serializable && Lambdas.isLambda(sample.getClass())) {
                return Lambdas.shapeOf(sample).position();
            }
        }
        return Position.NONE;
    }

    /** The primitive that the first box returned holds, or void. */
    private static Class<?> boxedResult(List<Edge> returns) {
        for (Edge edge : returns) {
            Class<?> content =
                    edge.state().operands.peek() instanceof Virtual box ? Primitives.unboxed(box.type) : null;
            if (content != null) return content;
        }
        return void.class;
    }

    private void emitReturn(Walk w, Edge edge, Class<?> type) {
        w.resume(edge);
        Object result = root.getReturnType() == void.class ? null : w.state.operands.pop();
        if (result instanceof Virtual box
                && box.identity != Virtual.Identity.MAY_BE_BOUND
                && Objects.equals(Primitives.unboxed(box.type), type)) {
            result = w.state.heap.get(box)[0];
        }
        if (result instanceof Ref object) {
            w.exits.returnObject(object);
        } else {
            w.exits.storeFields();
            w.b.ret(result == null ? new Value[0] : new Value[] {(Value) result});
        }
    }
}
