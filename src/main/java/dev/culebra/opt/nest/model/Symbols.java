package dev.culebra.opt.nest.model;

import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the unknowns of a nest's {@link Affine} forms. Each is a loop's counter, or an int that is fixed for the nest:
 * a value of the IR, the wrapped product of several, or a {@link Quotient}.
 */
public final class Symbols {
    /** An invariant form divided by a constant and rounded down, or -1 if the form is negative. */
    public record Quotient(Affine dividend, int divisor) {}

    /** This holds each symbol's factors. A counter has none, and nor has a quotient. */
    private final List<List<Value>> factors = new ArrayList<>();

    private final Map<Integer, Quotient> quotients = new HashMap<>();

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

    public Affine quotient(Affine dividend, int divisor) {
        if (dividend.isConstant()) return Affine.of(Math.floorDiv(dividend.constant, divisor));
        factors.add(List.of());
        quotients.put(count() - 1, new Quotient(dividend, divisor));
        return Affine.symbol(count() - 1);
    }

    public @Nullable Quotient quotientOf(int symbol) {
        return quotients.get(symbol);
    }

    public boolean isCounter(int symbol) {
        return factors.get(symbol).isEmpty() && !quotients.containsKey(symbol);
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
