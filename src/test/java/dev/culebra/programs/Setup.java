package dev.culebra.programs;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Isa;
import dev.culebra.Jit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** An engine to run a program on. Its versions get the hot binder after {@code hotCalls} calls. */
record Setup(Isa isa, boolean isStrict, int hotCalls) {
    private static final int NEVER = Integer.MAX_VALUE;
    private static final Setup INTERPRETER = new Setup(Isa.INTERPRETER, true, NEVER);
    private static final List<Isa> NATIVE =
            Stream.of(Isa.AVX2, Isa.AVX512).map(Engines::bestUnder).distinct().toList();

    /** Each kind of engine. The interpreter goes first: if it is wrong too, the fault is ahead of the back end. */
    static List<Setup> all(long number, Set<Trait> traits) {
        SplittableRandom random = new SplittableRandom(~number);
        int hotCalls = List.of(1, 1, 3, NEVER).get(random.nextInt(4));
        Setup lenient = new Setup(NATIVE.get(random.nextInt(NATIVE.size())), false, hotCalls);
        if (traits.contains(Trait.LAZY)) return List.of(lenient);
        List<Setup> all = new ArrayList<>(List.of(INTERPRETER));
        for (Isa isa : NATIVE) all.add(new Setup(isa, true, hotCalls));
        all.add(lenient);
        return all;
    }

    /** One of {@link #all}, since a new program finds more than a second engine does for the same time. */
    static List<Setup> few(long number, Set<Trait> traits) {
        List<Setup> all = all(number, traits);
        int turn = Math.floorMod(number, 20);
        if (all.size() == 1 || turn < 7) return List.of(all.getLast());
        Setup strict = all.get(1 + turn % NATIVE.size());
        // An approximate program has only the interpreter to be compared with.
        return turn == 7 || traits.contains(Trait.APPROXIMATE) ? List.of(INTERPRETER, strict) : List.of(strict);
    }

    Engine engine(JumpingClock clock) {
        Engine engine = Jit.engine().isa(isa);
        return Engines.tuned(isStrict ? engine.strict() : engine, hotCalls, clock);
    }

    String name() {
        return isStrict ? isa.name() : "the default engine";
    }

    @Override
    public String toString() {
        return isa + (isStrict ? ", strict" : "") + (hotCalls == NEVER ? ", cold" : ", hot after call " + hotCalls);
    }
}
