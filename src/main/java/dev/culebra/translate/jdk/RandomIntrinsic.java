package dev.culebra.translate.jdk;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.GeneratorDraws;
import dev.culebra.binding.PathCost;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.probe.SeedRecovery;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.flow.Intrinsics.Callee;
import dev.culebra.translate.heap.Companions;
import dev.culebra.translate.heap.Companions.Variable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Virtual;
import java.lang.invoke.MethodHandle;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The few places where the JDK's generators touch what is out of reach. All that lies above them, from {@code nextInt} to the
 * ziggurat, is walked from the JDK's own bytecode.
 */
enum RandomIntrinsic implements Intrinsic {
    /** The step of a generator from outside, whose state native code learns by {@link GeneratorDraws}. */
    NEXT_SEED,
    CURRENT,
    /** A constructor that picks its own seed. */
    UNSEEDED,
    /** {@link ThreadLocalRandom#nextGaussian}, which keeps every second value in an object that all threads share. */
    SHARED_GAUSSIAN,
    /** {@link SplittableRandom#nextBytes}, which may go through an object of its own to the interface's method. */
    NEXT_BYTES,
    SPARE_GAUSSIAN,
    KEEP_GAUSSIAN;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        if (this == CURRENT)
            return walk.paths().bound(walk.paths().step(GeneratorDraws.class, "current"), ThreadLocalRandom.class);
        if (this == NEXT_BYTES) {
            if (!isNative((Ref) arguments[0]) || !SeedRecovery.fillsBytesByDefault()) return null;
            return new Callee(
                    MethodResolver.resolve(RandomGenerator.class, call.name, call.descriptor)
                            .body(),
                    arguments);
        }
        if (this == UNSEEDED) return seeded(walk, call, (Virtual) arguments[0]);
        if (!(arguments[0] instanceof Bound generator) || !SeedRecovery.knows(generator.type)) return null;
        if (this == SHARED_GAUSSIAN) {
            boolean isInherited = MethodResolver.resolve(generator.type, call.name, call.descriptor)
                            .owner()
                    == Random.class;
            return isInherited
                    ? new Callee(
                            ClassFile.of(Substitutes.class)
                                    .memberNamed("polarGaussian")
                                    .body(),
                            arguments)
                    : null;
        }
        Bound draws = walk.companions().of(generator, GeneratorDraws.class, PathCost.FIXED);
        if (this == NEXT_SEED) return nextSeed(walk, draws);
        Variable spare = new Variable(draws, "spare", walk.paths().number(double.class, Double.NaN), null);
        if (this == SPARE_GAUSSIAN) return walk.companions().read(spare);
        walk.companions().write(spare, (Value) arguments[1]);
        return Intrinsics.VOID;
    }

    /** Tells whether a reference is one of the JDK's generators from which native code can draw. */
    static boolean isNative(Ref ref) {
        if (ref instanceof Virtual made) return made.type == Random.class || made.type == SplittableRandom.class;
        return ref instanceof Bound bound
                && RandomGenerator.class.isAssignableFrom(bound.type)
                && SeedRecovery.knows(bound.type);
    }

    private static Value nextSeed(IntrinsicContext walk, Bound draws) {
        if (walk.here().isInRecursion()) {
            throw new Refusal(
                    "a draw in a recursive method from a generator that the kernel has not made",
                    "Make a SplittableRandom inside the kernel, and pass that down.");
        }
        Builder b = walk.here().b();
        Companions companions = walk.companions();
        AccessPath zero = walk.paths().number(long.class, 0L);
        Variable count = new Variable(draws, "draws", zero, PathStep.handleOf(GeneratorDraws.class, "catchUp"));
        Variable seed = new Variable(draws, "seed", zero, null);
        Variable step = new Variable(draws, "step", zero, null);
        Value number = companions.read(count);
        Value last = companions.read(seed);

        Diamond known = Diamond.likely(b, b.op(Op.LE, b.i64(GeneratorDraws.OBSERVED), number));
        if (known.enterThen()) known.give(b.op(Op.ADD, last, companions.read(step)), companions.read(step));
        if (known.enterElse()) {
            AccessPath seeds = walk.paths()
                    .step(GeneratorDraws.class, "seeds", walk.paths().pathOf(draws));
            Value request = b.convert(Op.CONVERT, Kind.I32, number);
            Value answer = companions.ask(draws, request, companions.slotOf(seeds, long[].class));
            Value observed = b.load(Primitives.accessOf(long.class), answer, request);
            known.give(observed, b.op(Op.SUB, observed, last));
        }
        Value[] next = known.join();
        companions.write(seed, next[0]);
        companions.write(step, next[1]);
        companions.write(count, b.op(Op.ADD, number, 1));
        walk.here().noteStore();
        return next[0];
    }

    private static @Nullable Callee seeded(IntrinsicContext walk, Bytecode call, Virtual generator) {
        if (!Classes.isJdk(generator.type)) return null;
        if (!walk.runsOnce()) {
            throw new Refusal(
                    "a new " + Classes.nameOf(generator.type) + " with no seed, in a loop",
                    "Make it once before the loop, or give it a seed.");
        }
        MethodHandle source = PathStep.handleOf(GeneratorDraws.class, "arbitrarySeed");
        Value seed = walk.outside().input(walk.paths().step(generator.site, "a seed", source));
        // A redo would pick another seed, and so would make the outcomes that lead to a redo too rare.
        walk.here().noteStore();
        return new Callee(
                MethodResolver.resolve(generator.type, call.name, "(J)V").body(), new Object[] {generator, seed});
    }
}
