package dev.culebra.opt.nest;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Cell;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.Storage;
import dev.culebra.opt.nest.model.Symbols;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The test before a transformed nest. If it fails, the original nest runs, and throws or aliases just as Java does. It shows:
 *
 * <ul>
 *   <li>Every check passes, and every access is in bounds, in all iterations that the counters allow, whatever the data.
 *   <li>No int that a bound or a condition was read from wraps.
 *   <li>An array that is written shares no memory with another, and its subscripts stay within the widths that were guessed.
 * </ul>
 */
final class NestGuard {
    /** The ranges of the subscripts of some indices of one shape. */
    private static final class SubscriptRanges {
        final List<Affine> widths;
        final List<FormRange> subscripts = new ArrayList<>();

        SubscriptRanges(List<Affine> widths) {
            this.widths = widths;
            for (int k = 0; k <= widths.size(); k++) subscripts.add(new FormRange());
        }

        void include(List<Affine> forms, Domain domain) {
            for (int k = 0; k < forms.size(); k++) subscripts.get(k).include(forms.get(k), domain);
        }
    }

    private final Symbols symbols;
    private final Invariants invariants;
    private final Set<Value> conditions = new LinkedHashSet<>();
    private final Set<Storage> written = new HashSet<>();
    private final FormRange ints = new FormRange();
    private final FormRange constraints = new FormRange();
    /** This holds one access to each memory. */
    private final Map<Value, Value> accesses = new LinkedHashMap<>();
    /** This holds the elements used, by their array. */
    private final Map<Storage, SubscriptRanges> elements = new LinkedHashMap<>();
    /** This holds the checked indices, by their limit and their widths. */
    private final Map<List<Object>, SubscriptRanges> checked = new LinkedHashMap<>();

    NestGuard(Symbols symbols, Invariants invariants) {
        this.symbols = symbols;
        this.invariants = invariants;
    }

    /** Notes a load or a store, which must treat its memory as a whole array of one type. */
    void addAccess(Value access) throws Obstacle {
        Value memory = access.memory();
        Access how = access.access();
        accesses.putIfAbsent(memory, access);
        Access other = Objects.requireNonNull(accesses.get(memory)).access();
        boolean isArray =
                memory.type == Type.I32 ? invariants.contains(memory) : memory.op == Op.LOCAL || memory.op == Op.TABLE;
        boolean isIndexed = how.scale() == how.element().bytes && how.displacement() == 0 && access.mask() == null;
        boolean isAlike = how.region() == other.region()
                && how.scale() == other.scale()
                && how.element().kind == other.element().kind;
        if (!isArray || !isIndexed || !isAlike || how.region().isUntyped() || access.index().type != Type.I32) {
            throw new Obstacle("it uses memory other than arrays");
        }
    }

    void requireTrue(Value invariant) {
        conditions.add(invariant);
    }

    void requireInt(Affine form, Domain domain) {
        ints.include(form, domain);
    }

    void requireConstraint(Affine constraint, Domain domain) {
        constraints.include(constraint, domain);
    }

    void requireElement(Cell cell, boolean isWrite, Domain domain) {
        elements.putIfAbsent(cell.storage(), new SubscriptRanges(cell.storage().widths));
        Objects.requireNonNull(elements.get(cell.storage())).include(cell.subscripts(), domain);
        if (isWrite) written.add(cell.storage());
    }

    void requireBelow(List<Affine> widths, List<Affine> subscripts, Value limit, Domain domain) {
        List<Object> key = List.of(limit, widths);
        checked.putIfAbsent(key, new SubscriptRanges(widths));
        Objects.requireNonNull(checked.get(key)).include(subscripts, domain);
    }

    /**
     * Emits the test, and binds the nest's invariants. Tells whether it can pass.
     *
     * @param failed where to jump, with {@code arguments}, if it does not
     */
    boolean emit(Copier outer, Builder b, FormEmitter forms, Block failed, Value[] arguments) {
        return new GuardEmitter(outer, b, forms, failed, arguments).emit();
    }

    private final class GuardEmitter {
        private final Copier outer;
        private final Builder b;
        private final FormEmitter forms;
        private final Block failed;
        private final Value[] arguments;

        GuardEmitter(Copier outer, Builder b, FormEmitter forms, Block failed, Value[] arguments) {
            this.outer = outer;
            this.b = b;
            this.forms = forms;
            this.failed = failed;
            this.arguments = arguments;
        }

        boolean emit() {
            for (Value value : invariants.inside) {
                if (value.op == Op.LOAD && !goOnIf(b.op(Op.BELOW, widen(outer.map(value.index())), capacity(value))))
                    return false;
                outer.bind(value, b.emit(value.op, value.type, value.imm, value.aux, outer.mapAll(value.args)));
            }
            List<Value> tests = new ArrayList<>();
            tests.add(constraints.emitIsWithin(-1, 0, symbols, forms, b));
            for (Value condition : conditions) tests.add(outer.map(condition));
            tests.add(ints.emitIsWithin(1, Integer.MAX_VALUE, symbols, forms, b));
            tests.add(ints.emitIsWithin(-1, -(long) Integer.MIN_VALUE, symbols, forms, b));
            for (Map.Entry<List<Object>, SubscriptRanges> each : checked.entrySet()) {
                testBounds(
                        each.getValue(), widen(outer.map((Value) each.getKey().getFirst())), false, tests);
            }
            testArrays(tests);
            testDistinct(tests);
            for (Value test : tests) if (!goOnIf(test)) return false;
            return true;
        }

        private void testArrays(List<Value> tests) {
            Map<Storage, Value[]> earlier = new LinkedHashMap<>();
            for (Map.Entry<Storage, SubscriptRanges> each : elements.entrySet()) {
                Storage array = each.getKey();
                Value limit = capacity(Objects.requireNonNull(accesses.get(array.memory)));
                Value[] own = testBounds(each.getValue(), limit, written.contains(array), tests);
                for (Map.Entry<Storage, Value[]> other : earlier.entrySet()) {
                    if (other.getKey().memory != array.memory) continue;
                    if (!written.contains(array) && !written.contains(other.getKey())) continue;
                    Value[] theirs = other.getValue();
                    tests.add(b.op(Op.OR, b.op(Op.LT, own[1], theirs[0]), b.op(Op.LT, theirs[1], own[0])));
                }
                earlier.put(array, own);
            }
        }

        /**
         * Tests that the box around some subscripts lies below a limit, and gives its first and last index. Each test keeps
         * the next from overflowing.
         */
        private Value[] testBounds(SubscriptRanges bounds, Value limit, boolean needsWidths, List<Value> tests) {
            Value low = b.i64(0);
            Value high = low;
            for (int k = 0; k < bounds.subscripts.size(); k++) {
                Value least = b.op(Op.NEG, bounds.subscripts.get(k).emitBound(-1, symbols, forms, b));
                Value greatest = bounds.subscripts.get(k).emitBound(1, symbols, forms, b);
                Value width = k == 0 ? low : forms.emit(bounds.widths.get(k - 1));
                if (k > 0) {
                    for (Value factor : List.of(low, high))
                        tests.add(b.op(Op.BELOW, b.op(Op.SUB, factor, Integer.MIN_VALUE), 1L << Integer.SIZE));
                    tests.add(b.op(Op.BELOW, width, 1L << 31));
                    if (needsWidths) tests.add(b.op(Op.LT, b.op(Op.SUB, greatest, least), width));
                }
                low = b.op(Op.ADD, b.op(Op.MUL, low, width), least);
                high = b.op(Op.ADD, b.op(Op.MUL, high, width), greatest);
            }
            tests.add(b.op(Op.LE, b.i64(0), low));
            tests.add(b.op(Op.LT, high, limit));
            return new Value[] {low, high};
        }

        private void testDistinct(List<Value> tests) {
            List<Value> earlier = new ArrayList<>();
            for (Value access : accesses.values()) {
                for (Value other : earlier) {
                    boolean isWritten = invariants.isStored(access.memory()) || invariants.isStored(other.memory());
                    if (isWritten && Aliases.mayShareMemory(access, other))
                        tests.add(b.op(Op.NE, address(access), address(other)));
                }
                earlier.add(access);
            }
        }

        private Value address(Value access) {
            Value memory = outer.map(access.memory());
            return memory.type == Type.I32 ? b.emit(Op.BASE, Type.I64, memory) : memory;
        }

        /** Emits how many elements an access's memory has. It goes by bytes, as a slot that was chosen at run time may be any. */
        private Value capacity(Value access) {
            Value memory = outer.map(access.memory());
            int shift = Integer.numberOfTrailingZeros(access.access().scale());
            Region region = access.access().region();
            if (memory.op == Op.LOCAL) return b.i64(memory.imm >> shift);
            if (memory.op == Op.TABLE)
                return b.i64((long) memory.table().length() * memory.table().element.bytes >> shift);
            if (memory.isConstant() && region != Region.CONSTANT)
                return b.convert(Op.ZERO_EXTEND, Kind.I64, b.emit(Op.LENGTH, Type.I32, memory));
            return b.op(
                    Op.MIN, b.op(Op.SHR, b.op(Op.MAX, b.emit(Op.SIZE, Type.I64, memory), 0), shift), Integer.MAX_VALUE);
        }

        private Value widen(Value value) {
            return b.convert(Op.CONVERT, Kind.I64, value);
        }

        private boolean goOnIf(Value condition) {
            Block holds = b.block(1);
            Block fails = b.block(0);
            b.branch(condition, holds, fails);
            if (b.tryEnter(fails)) b.jump(failed, arguments);
            return b.tryEnter(holds);
        }
    }
}
