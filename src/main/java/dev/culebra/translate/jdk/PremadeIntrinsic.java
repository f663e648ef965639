package dev.culebra.translate.jdk;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.CopyLimit;
import dev.culebra.binding.PathStep;
import dev.culebra.binding.PremadeObjects;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Virtual;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The constructors of containers that grow. Where one runs at most once in a call, Java makes the object beforehand, and the
 * kernel fills it as it would one from outside.
 */
enum PremadeIntrinsic implements Intrinsic {
    LIST(ArrayList.class, "list"),
    TEXT(StringBuilder.class, "text"),
    BITS(BitSet.class, "bits");

    /** A set of so few bits does better as separate values. */
    private static final int MAX_VIRTUAL_BITS = Limits.SELECTED_ELEMENTS * Long.SIZE;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Class<?> type;

    private final String step;

    PremadeIntrinsic(Class<?> type, String step) {
        this.type = type;
        this.step = step;
    }

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        if (!(arguments[0] instanceof Virtual blank) || blank.type != type) return null;
        boolean mayBePremade = walk.runsOnce()
                && mayReturn(walk.here().frame())
                && !walk.findings().holds(Findings.NOT_PREMADE, blank.site);
        AccessPath path = !mayBePremade
                ? null
                : switch (call.descriptor) {
                    case "()V" -> step(walk, blank, "");
                    case "(I)V" -> withCapacity(walk, blank, (Value) arguments[1]);
                    case "(Ljava/lang/String;)V" ->
                        walk.outside().decided((Ref) arguments[1]) instanceof Bound start
                                ? step(walk, blank, "StartingWith", walk.paths().pathOf(start))
                                : null;
                    default -> null;
                };
        if (path == null) {
            if (this == LIST && arguments.length == 1) {
                throw new Refusal(
                        "a new java.util.ArrayList in a loop, or one that the kernel both fills and reads",
                        "Keep what is read back in an array, and make a list once, outside all loops.");
            }
            if (this == BITS && !(arguments.length > 1 && ((Value) arguments[1]).isConstant()))
                throw new Refusal(
                        "a new java.util.BitSet here", "Make one outside all loops, and clear it for each use.");
            if (this != TEXT) return null;
            throw new Refusal(
                    "a new java.lang.StringBuilder here", "Make it once, outside all loops, and append to it there.");
        }
        Bound made = walk.paths().bound(path, type);
        if (this == LIST) walk.findings().factsOfSource(Objects.requireNonNull(made.sample)).premadeAt = blank.site;
        walk.here().state().replace(blank, made);
        return Intrinsics.VOID;
    }

    /** What is made on the way to a throw is for its message, and would cost every call that does not go there. */
    private static boolean mayReturn(InlinedCall innermost) {
        for (InlinedCall call = innermost; call != null; call = call.caller) {
            if (!call.method.nodes[call.method.placeOf(call.index)].mayReturn) return false;
        }
        return true;
    }

    private AccessPath step(IntrinsicContext walk, Virtual blank, String variant, AccessPath... operands) {
        MethodHandle maker = PathStep.handleOf(PremadeObjects.class, step + variant);
        return walk.paths().step(blank.site, "a new " + Classes.nameOf(type), maker, operands);
    }

    private @Nullable AccessPath withCapacity(IntrinsicContext walk, Virtual blank, Value capacity) {
        walk.exits().callThrowsUnless(walk.here().b().op(Op.LE, walk.here().b().i32(0), capacity));
        // Nothing shows the capacity of a list.
        if (this == LIST) return step(walk, blank, "");
        PathTable paths = walk.paths();
        AccessPath fixed = walk.hints().pathOf(capacity);
        if (fixed == null || !paths.hasSample(fixed)) return null;
        if (this == BITS && capacity.isConstant() && capacity.imm <= MAX_VIRTUAL_BITS) return null;
        AccessPath limit = paths.constant(this == BITS ? CopyLimit.BYTES * Byte.SIZE : CopyLimit.BYTES);
        if (paths.pin(paths.step(PathStep.EXCEEDS, fixed, limit), false) != 0) return null;
        return step(walk, blank, "OfCapacity", fixed);
    }
}
