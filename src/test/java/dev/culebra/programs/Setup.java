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

/**
 * An engine to run a program on. Its versions get the hot binder after {@code hotCalls} calls. Unless
 * {@code exitEvery} is 0, its code leaves for Java at about one instruction in so many.
 */
record Setup(Isa isa, boolean isStrict, int hotCalls, int exitEvery) {
    private static final int NEVER = Integer.MAX_VALUE;
    private static final List<Isa> NATIVE =
            Stream.of(Isa.AVX2, Isa.AVX512).map(Engines::bestUnder).distinct().toList();

    /** Each kind of engine. The interpreter goes first: if it is wrong too, the fault is ahead of the back end. */
    static List<Setup> all(long number, Set<Trait> traits) {
        SplittableRandom random = new SplittableRandom(~number);
        int hotCalls = List.of(1, 1, 3, NEVER).get(random.nextInt(4));
        int exitEvery = Integer.getInteger(
                "programs.exits", List.of(0, 0, 0, 0, 0, 11, 47, 199).get(random.nextInt(8)));
        Setup lenient = new Setup(NATIVE.get(random.nextInt(NATIVE.size())), false, hotCalls, exitEvery);
        if (traits.contains(Trait.LAZY)) return List.of(lenient);
        List<Setup> all = new ArrayList<>(List.of(new Setup(Isa.INTERPRETER, true, NEVER, exitEvery)));
        for (Isa isa : NATIVE) all.add(new Setup(isa, true, hotCalls, exitEvery));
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
        return turn == 7 || traits.contains(Trait.APPROXIMATE) ? List.of(all.getFirst(), strict) : List.of(strict);
    }

    Engine engine(JumpingClock clock) {
        Engine engine = Jit.engine().isa(isa);
        Engine tuned = Engines.tuned(isStrict ? engine.strict() : engine, hotCalls, clock);
        return exitEvery == 0 ? tuned : Engines.forcingExits(tuned, place -> (place >>> 2) % exitEvery == 0);
    }

    String name() {
        return isStrict ? isa.name() : "the default engine";
    }

    @Override
    public String toString() {
        return isa
                + (isStrict ? ", strict" : "")
                + (hotCalls == NEVER ? ", cold" : ", hot after call " + hotCalls)
                + (exitEvery == 0 ? "" : ", an exit every " + exitEvery);
    }
}
