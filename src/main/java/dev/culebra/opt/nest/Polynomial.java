package dev.culebra.opt.nest;

import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Symbols;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A sum of products of {@link Symbols}, such as {@code i * n + j}. It equals the int that it was read from modulo 2^32, and
 * so exactly wherever its own value fits an int.
 */
final class Polynomial {
    /** This maps each product, as its symbols in ascending order, to its coefficient, which is not 0. */
    final Map<List<Integer>, Integer> terms = new LinkedHashMap<>();

    static Polynomial constant(int value) {
        return new Polynomial().add(List.of(), value);
    }

    static Polynomial symbol(int symbol) {
        return new Polynomial().add(List.of(symbol), 1);
    }

    /** Adds a term in place, to a polynomial that is being built. */
    Polynomial add(List<Integer> product, int coefficient) {
        int sum = terms.getOrDefault(product, 0) + coefficient;
        if (sum == 0) terms.remove(product);
        else terms.put(product, sum);
        return this;
    }

    /** Adds a multiple of another. */
    Polynomial plus(Polynomial other, int factor) {
        Polynomial sum = new Polynomial();
        sum.terms.putAll(terms);
        for (Map.Entry<List<Integer>, Integer> term : other.terms.entrySet())
            sum.add(term.getKey(), factor * term.getValue());
        return sum;
    }

    Polynomial times(Polynomial other) {
        Polynomial result = new Polynomial();
        for (Map.Entry<List<Integer>, Integer> left : terms.entrySet()) {
            for (Map.Entry<List<Integer>, Integer> right : other.terms.entrySet()) {
                List<Integer> product = new ArrayList<>(left.getKey());
                product.addAll(right.getKey());
                product.sort(null);
                result.add(product, left.getValue() * right.getValue());
            }
        }
        return result;
    }

    /** Counts its terms and all their factors. */
    int size() {
        int size = 0;
        for (List<Integer> product : terms.keySet()) size += 1 + product.size();
        return size;
    }

    /** Gives it as an affine form, in which a product of invariants is one symbol; null if a counter is in a product. */
    @Nullable
    Affine linear(Symbols symbols) {
        Affine sum = Affine.of(0);
        for (Map.Entry<List<Integer>, Integer> term : terms.entrySet()) {
            List<Integer> product = term.getKey();
            List<Value> factors = new ArrayList<>();
            for (int symbol : product) factors.addAll(symbols.factorsOf(symbol));
            if (product.size() > 1 && factors.size() < product.size()) return null;
            if (product.isEmpty()) sum = sum.plus(term.getValue());
            else
                sum = sum.plus(
                        Affine.symbol(product.size() == 1 ? product.getFirst() : symbols.invariant(factors)),
                        term.getValue());
        }
        return sum.isTame() ? sum : null;
    }
}
