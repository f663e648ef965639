package dev.culebra.opt.nest.model;

import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Numbers the unknowns of a nest's {@link Affine} forms. Each is a loop's counter, or an int that is fixed for the nest:
 * a value of the IR, or the wrapped product of several.
 */
public final class Symbols {
    /** This holds each symbol's factors. A counter has none. */
    private final List<List<Value>> factors = new ArrayList<>();

    public int count() {
        return factors.size();
    }

    public int newCounter() {
        factors.add(List.of());
        return count() - 1;
    }

    public int invariant(List<Value> product) {
        if (!factors.contains(product)) factors.add(product);
        return factors.indexOf(product);
    }

    public boolean isCounter(int symbol) {
        return factors.get(symbol).isEmpty();
    }

    public List<Value> factorsOf(int symbol) {
        return factors.get(symbol);
    }

    public boolean isInvariant(Affine form) {
        for (int symbol = 0; symbol < form.symbolCount(); symbol++) {
            if (form.mentions(symbol) && isCounter(symbol)) return false;
        }
        return true;
    }
}
