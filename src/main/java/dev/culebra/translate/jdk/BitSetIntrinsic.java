package dev.culebra.translate.jdk;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.BitSetCopy;
import dev.culebra.binding.CopyLimit;
import dev.culebra.binding.PathCost;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile;
import dev.culebra.classfile.ClassFile.Member;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.stream.BitsFlow;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics.Callee;
import dev.culebra.translate.heap.Companions.Variable;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import java.lang.invoke.MethodHandle;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The methods of a {@link BitSet} from outside. Each has its namesake in {@link BitSetWords} walked on a copy of the words. */
enum BitSetIntrinsic implements Intrinsic {
    READ,
    /** The method looks through the words. */
    SCAN,
    WRITE,
    SIZE;

    /** The kernel writes some set, or scans one in a loop. */
    private static final Fact<BitSetIntrinsic> CALLED = new Fact<>();

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        if (!(arguments[0] instanceof Bound set) || set.type != BitSet.class) return null;
        if (this == SIZE) return walk.outside().input(walk.paths().query(set, BitSet.class, call.name, int.class));
        Member standIn = ClassFile.of(BitSetWords.class).member(call.name, call.descriptor);
        if (standIn == null) return null;
        PathTable paths = walk.paths();
        // One bit whose index is fixed for the call needs no copy of the others.
        boolean readsBit = call.name.equals("get") && walk.companions().nameOf(set, BitSetCopy.class) == null;
        AccessPath bit = readsBit ? walk.hints().pathOf((Value) arguments[1]) : null;
        if (bit != null) {
            Builder b = walk.here().b();
            walk.exits().callThrowsUnless(b.op(Op.LE, b.i32(0), (Value) arguments[1]));
            return walk.outside().input(paths.step(BitSetCopy.class, "bitAt", paths.pathOf(set), bit));
        }
        if (!paths.assumeTrue(paths.step(BitSetCopy.class, "isSmallEnough", paths.pathOf(set))))
            throw CopyLimit.exceededBy(BitSet.class);
        Bound copy = walk.companions().of(set, BitSetCopy.class, PathCost.COPY);
        if (this == WRITE) {
            requireNotStreamed(walk, set);
            MethodHandle writer = PathStep.handleOf(BitSetCopy.class, "writeBack");
            walk.companions()
                    .write(
                            new Variable(copy, "isChanged", paths.constant(0), writer),
                            walk.here().b().i32(1));
        }
        Object[] all = arguments.clone();
        all[0] = wordsOf(walk, call, copy);
        return new Callee(standIn.body(), all);
    }

    private Ref wordsOf(IntrinsicContext walk, Bytecode call, Bound copy) {
        Findings findings = walk.findings();
        // The calls before this one have been translated without what this one needs of them.
        boolean isNew = this == WRITE && findings.learn(CALLED, WRITE);
        boolean scans = this == SCAN || (call.name.equals("clear") && call.parameters.length() != 2);
        // One pass over all the words costs no more than their copy has.
        if (scans && !walk.runsOnce()) isNew |= findings.learn(CALLED, SCAN);
        if (isNew && findings.holds(CALLED, WRITE)) findings.markStale();
        boolean isWritten = findings.holds(CALLED, WRITE);
        Ref words = arrayOf(walk, copy, isWritten ? "allWords" : "wordsInUse", long[].class);
        Ref extent = isWritten && findings.holds(CALLED, SCAN) ? arrayOf(walk, copy, "extent", int[].class) : Ref.NULL;
        return walk.virtuals().create(BitSetWords.class, BitSetWords.class, true, new Object[] {words, extent});
    }

    private static Ref arrayOf(IntrinsicContext walk, Bound copy, String step, Class<?> type) {
        return walk.paths()
                .bound(walk.paths().step(BitSetCopy.class, step, walk.paths().pathOf(copy)), type);
    }

    /** Which changes the JDK's stream of a set sees is its own affair. */
    private static void requireNotStreamed(IntrinsicContext walk, Bound set) {
        for (InlinedCall call = walk.here().frame(); call != null; call = call.caller) {
            if (call.method.owner != BitsFlow.class) continue;
            Object streamed = walk.fieldAccess().read((Ref) call.arguments[0], FieldInfo.named(BitsFlow.class, "set"));
            if (!(streamed instanceof Bound other) || walk.paths().areSame(set, other))
                throw new Refusal(
                        "a change to a BitSet during its own stream", "Stream over a clone, or write a loop.");
        }
    }
}
