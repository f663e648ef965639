package dev.culebra.formula;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import java.util.List;

/** The engines that formulas are tested on. A strict one throws if it cannot compile, so none falls back unseen. */
final class Modes {
    static final Engine JAVA = Jit.engine().isa(Isa.JAVA);
    static final Engine BEST = Jit.engine().strict();

    static final List<Engine> COMPILED = List.of(BEST.isa(Isa.INTERPRETER), BEST.isa(Isa.AVX2), BEST);
    static final List<Engine> ALL = List.of(JAVA, COMPILED.get(0), COMPILED.get(1), BEST);

    private Modes() {}
}
