package dev.culebra.opt.nest;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.Storage;
import dev.culebra.opt.nest.model.Symbols;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Sorts a nest's loads and stores into arrays, and gives each its subscripts. One memory may hold several arrays, as in
 * {@code data[from + i]} and {@code data[to + i]}, or where two matrices that swap roles are staged together. Offsets that
 * the loops' ranges say nothing about are taken as a sign of that, and the {@link NestGuard} tests that the parts lie apart.
 */
final class ArrayFinder {
    private final Map<Value, Cell> cells = new HashMap<>();
    private final Set<Storage> written = new HashSet<>();
    private final Symbols symbols;
    private final IndexReader indices;
    /** This holds the symbols that bound a counter or are compared with one. */
    private final BitSet limits = new BitSet();

    ArrayFinder(List<Value> accesses, List<Affine> tests, Symbols symbols, IndexReader indices) throws Obstacle {
        this.symbols = symbols;
        this.indices = indices;
        for (Affine test : tests)
            for (int symbol = 0; symbol < test.symbolCount(); symbol++) if (test.mentions(symbol)) limits.set(symbol);
        Map<Object, List<Value>> byMemory = new LinkedHashMap<>();
        for (Value access : accesses) group(byMemory, access.memory()).add(access);
        for (List<Value> all : byMemory.values()) for (List<Value> part : partsOf(all)) addArray(part);
    }

    private static List<Value> group(Map<Object, List<Value>> groups, Object key) {
        groups.putIfAbsent(key, new ArrayList<>());
        return Objects.requireNonNull(groups.get(key));
    }

    Cell cellOf(Value access, Domain domain) {
        Cell cell = Objects.requireNonNull(cells.get(access));
        return new Cell(
                cell.storage(), cell.access(), ArrayShape.withinRows(cell.subscripts(), cell.storage().widths, domain));
    }

    boolean isWritten(Cell cell) {
        return written.contains(cell.storage());
    }

    /** Splits the accesses to one memory by their offsets, unless some offset's accesses move less, as a pivot's row does. */
    private Collection<List<Value>> partsOf(List<Value> accesses) throws Obstacle {
        Map<Object, List<Value>> byOffset = new LinkedHashMap<>();
        for (Value access : accesses)
            group(byOffset, offsetOf(indices.require(access.index()))).add(access);
        int most = Math.min(mostCounters(accesses), 2);
        for (List<Value> part : byOffset.values()) if (mostCounters(part) < most) return List.of(accesses);
        return List.copyOf(byOffset.values());
    }

    private Map<List<Integer>, Integer> offsetOf(Polynomial index) {
        Map<List<Integer>, Integer> offset = new HashMap<>();
        for (Map.Entry<List<Integer>, Integer> term : index.terms.entrySet()) {
            boolean isUnrelated = false;
            for (int symbol : term.getKey()) isUnrelated |= !limits.get(symbol) && !indices.isWidth(symbol);
            if (isUnrelated && countersIn(term.getKey()) == 0) offset.put(term.getKey(), term.getValue());
        }
        return offset;
    }

    private int mostCounters(List<Value> accesses) throws Obstacle {
        int most = 0;
        for (Value access : accesses) {
            int count = 0;
            for (List<Integer> product : indices.require(access.index()).terms.keySet()) count += countersIn(product);
            most = Math.max(most, count);
        }
        return most;
    }

    private int countersIn(List<Integer> product) {
        int count = 0;
        for (int symbol : product) if (symbols.isCounter(symbol)) count++;
        return count;
    }

    private void addArray(List<Value> accesses) throws Obstacle {
        List<Polynomial> polynomials = new ArrayList<>();
        for (Value access : accesses) polynomials.add(indices.require(access.index()));
        ArrayShape shape = new ArrayShape(polynomials, symbols);
        Storage array = Storage.array(
                accesses.getFirst().data().type, accesses.getFirst().memory(), shape.widths);
        for (int k = 0; k < accesses.size(); k++) {
            Value access = accesses.get(k);
            cells.put(access, new Cell(array, access.access(), shape.subscriptsOf(polynomials.get(k))));
            if (access.op == Op.STORE) written.add(array);
        }
    }
}
