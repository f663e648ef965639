package dev.culebra.opt;

import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Computes once, before a branch in a loop, what both of its arms compute from different operands:
 *
 * <pre>
 * if (x &lt; 0) y = -exp(-x) * 2;         t = exp(x &lt; 0 ? -x : x) * 2;
 * else y = exp(x) * 2;            ==&gt;   y = x &lt; 0 ? -t : t;
 * </pre>
 *
 * Vector code runs both arms, so this halves its work. Each melded instruction gets the operands of the arm that is
 * taken, and so gives the same bits. Inner branches go first, a round at a time.
 */
final class ArmMelder extends Copier {
    private static final int MAX_ROUNDS = 6;
    /** Only this many instructions of an arm are looked at, since pairing them takes quadratic time. */
    private static final int MAX_ARM = 200;

    /** A way that is less probable than this is mostly skipped, and not worth computing ahead. */
    private static final double SELDOM = 1.0 / 32;

    /** Weights are in units of a cheap instruction. */
    private static final int CALL_WEIGHT = 40;

    private static final int DIVISION_WEIGHT = 10;
    private static final int MIN_GAIN = 8;

    /** This holds each fork's pairs, by the id of its block. */
    private final @Nullable Pairing[] pairings;

    private final boolean[] isMoved;

    private ArmMelder(Function source, @Nullable Pairing[] pairings) {
        super(source);
        this.pairings = pairings;
        isMoved = new boolean[source.valueCount()];
    }

    static Function run(Function function) {
        Function current = function;
        for (int round = 0; round < MAX_ROUNDS; round++) {
            @Nullable Pairing[] pairings = new Pairing[current.blocks().size()];
            Usage usage = null;
            boolean found = false;
            for (Block block : current.blocks()) {
                if (block.loop() == null || block.isCold() || block.terminator().op != Op.BRANCH) continue;
                if (usualWay(block) != null) continue;
                if (usage == null) usage = new Usage(current);
                Pairing pairing = bestPairing(block, usage);
                if (pairing == null) continue;
                pairings[block.id()] = pairing;
                found = true;
            }
            if (!found) break;
            current = new ArmMelder(current, pairings).run();
        }
        return current;
    }

    /** Pairing is greedy, so a select that starts a long run of pairs in one case leads it astray in another. */
    private static @Nullable Pairing bestPairing(Block fork, Usage usage) {
        List<Value> left = movable(fork, fork.successors()[0], usage);
        List<Value> right = left.isEmpty() ? left : movable(fork, fork.successors()[1], usage);
        if (right.isEmpty()) return null;
        Pairing wary = new Pairing(left, right, 0);
        Pairing eager = new Pairing(left, right, 1);
        Pairing best = eager.gain() > wary.gain() ? eager : wary;
        return best.gain() >= MIN_GAIN ? best : null;
    }

    /** Lists the instructions that an arm usually runs and that could run before the branch. */
    private static List<Value> movable(Block fork, Block arm, Usage usage) {
        Set<Value> found = new LinkedHashSet<>();
        for (Block block = arm; block != null && block.loop() == fork.loop(); block = usualWay(block)) {
            for (Value value : block.body()) {
                boolean isPlain = value.op.isLanewise() || value.op == Op.CALL;
                boolean canMove = isPlain && value.isSpeculatable() && !value.type.isVector() && usage.isLive(value);
                for (Value arg : value.args) {
                    canMove &= !arg.type.isVector() && (arg.block.dominates(fork) || found.contains(arg));
                }
                if (canMove && found.size() < MAX_ARM) found.add(value);
            }
        }
        return new ArrayList<>(found);
    }

    /** Gives the way from a branch whose other way is seldom taken or leaves the loop; else null. */
    private static @Nullable Block usualWay(Block block) {
        if (block.terminator().op != Op.BRANCH) return null;
        Block[] ways = block.successors();
        for (int k = 0; k < 2; k++) {
            if (!BlockFrequencies.isLikely(block, ways[k]) || ways[k].probability() < SELDOM) return ways[1 - k];
        }
        return null;
    }

    private static int weight(Value value) {
        return switch (value.op) {
            case CALL -> CALL_WEIGHT;
            case DIV, SQRT -> DIVISION_WEIGHT;
            default -> 1;
        };
    }

    /** The instructions of a branch's two arms that become one. Pairs keep the order of both arms, so none needs a later one. */
    private static final class Pairing {
        final List<Value> left;
        final List<Value> right;
        /** This holds the partner in the right arm of each paired instruction in the left. */
        final Map<Value, Value> partners = new LinkedHashMap<>();
        /** This holds the pairs and all that they need from their arms. */
        final Set<Value> moved = new HashSet<>();

        private final Set<List<Value>> selects = new HashSet<>();

        /** A pair of cheap instructions may take {@code allowance} selects that no earlier pair has taken. */
        Pairing(List<Value> left, List<Value> right, int allowance) {
            this.left = left;
            this.right = right;
            int next = 0;
            for (Value value : left) {
                for (int k = next; k < right.size(); k++) {
                    if (!areAlike(value, right.get(k))) continue;
                    List<List<Value>> needed = newSelects(value, right.get(k));
                    if (weight(value) == 1 && needed.size() > Math.min(allowance, value.args.length - 1)) continue;
                    selects.addAll(needed);
                    partners.put(value, right.get(k));
                    next = k + 1;
                    break;
                }
            }
            moved.addAll(partners.keySet());
            moved.addAll(partners.values());
            for (List<Value> arm : List.of(left, right)) {
                for (Value value : arm.reversed()) if (moved.contains(value)) Collections.addAll(moved, value.args);
            }
        }

        private static boolean areAlike(Value x, Value y) {
            if (x.op != y.op || x.type != y.type || x.args.length != y.args.length) return false;
            if (x.op == Op.CALL && !x.callee().name.equals(y.callee().name)) return false;
            // A constant operand makes many integer ops cheaper, and a cheap op gains nothing from a choice of two.
            boolean keepsConstants = weight(x) == 1 || (x.op == Op.DIV && x.type.isInteger());
            for (int k = 0; k < x.args.length; k++) {
                boolean hasConstant = x.args[k].isConstant() || y.args[k].isConstant();
                if (x.args[k].type != y.args[k].type || (keepsConstants && hasConstant && x.args[k] != y.args[k]))
                    return false;
            }
            return true;
        }

        private List<List<Value>> newSelects(Value x, Value y) {
            List<List<Value>> needed = new ArrayList<>();
            for (int k = 0; k < x.args.length; k++) {
                if (x.args[k] == y.args[k] || partners.get(x.args[k]) == y.args[k]) continue;
                List<Value> select = List.of(x.args[k], y.args[k]);
                if (!selects.contains(select) && !needed.contains(select)) needed.add(select);
            }
            return needed;
        }

        /** Scalar code runs the selects and the unpaired instructions of both arms, so those count double. */
        int gain() {
            int saved = 0;
            for (Value value : partners.keySet()) saved += weight(value);
            int added = selects.size() - 2 * saved;
            for (List<Value> arm : List.of(left, right))
                for (Value value : arm) if (moved.contains(value)) added += weight(value);
            return saved - 2 * added;
        }
    }

    @Override
    protected void copyValue(Value old) {
        if (!isMoved[old.id]) super.copyValue(old);
    }

    @Override
    protected void copyTerminator(Block old) {
        Pairing pairing = pairings[old.id()];
        if (pairing != null) {
            Value condition = map(old.terminator().args[0]);
            for (Map.Entry<Value, Value> pair : pairing.partners.entrySet()) {
                moveUpTo(pair.getKey(), pairing.left, pairing);
                moveUpTo(pair.getValue(), pairing.right, pairing);
                meld(condition, pair.getKey(), pair.getValue());
            }
            at(old.terminator().position);
        }
        super.copyTerminator(old);
    }

    private void moveUpTo(Value paired, List<Value> arm, Pairing pairing) {
        for (Value value : arm.subList(0, arm.indexOf(paired))) {
            if (!pairing.moved.contains(value)) continue;
            at(value.position);
            copyValue(value);
            isMoved[value.id] = true;
        }
    }

    private void meld(Value condition, Value x, Value y) {
        at(x.position);
        Value[] args = mapAll(x.args);
        for (int k = 0; k < args.length; k++) {
            if (args[k] != map(y.args[k])) args[k] = b.op(Op.SELECT, condition, args[k], map(y.args[k]));
        }
        Value both = b.emit(x.op, x.type, x.imm, x.aux, args);
        for (Value old : List.of(x, y)) {
            bind(old, both);
            isMoved[old.id] = true;
        }
    }
}
