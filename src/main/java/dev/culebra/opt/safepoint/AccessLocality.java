package dev.culebra.opt.safepoint;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.Arrays;

/** Guesses how far each value moves from one iteration of its loop to the next, and so how it would do as an index. */
final class AccessLocality {
    /** A pace says how an index moves. They are listed from the kindest to the caches to the worst. */
    enum Pace {
        FIXED,
        /** The index moves by small steps, or within a small table. */
        NEARBY,
        /** The index goes anywhere, but the processor can fetch ahead. */
        SCATTERED,
        /** The index goes anywhere, and may be known only when the last access is done. */
        CHAINED;

        Pace atLeast(Pace other) {
            return compareTo(other) < 0 ? other : this;
        }
    }

    private static final int NEARBY_STEP = 128;
    private static final int MAX_CREEP_DEPTH = 6;
    private static final int MAX_CREEP_PATHS = 3;
    private static final int SMALL_TABLE = 4096;

    /** This holds each value's pace, by its id. */
    private final Pace[] paces;

    AccessLocality(Function function) {
        paces = new Pace[function.valueCount()];
        Arrays.fill(paces, Pace.FIXED);
        for (Block block : function.blocks()) {
            for (Value param : block.params()) {
                paces[param.id] = block.isLoopHeader() ? ofCarried(param) : ofMerged(param);
            }
            for (Value value : block.body()) paces[value.id] = ofInstruction(value);
        }
    }

    /** Gives a value's pace as a block sees it. Outside any loop, an access may be a step of a recursive walk. */
    Pace in(Block place, Value value) {
        Loop loop = place.loop();
        if (loop == null) return value.isConstant() ? Pace.FIXED : Pace.CHAINED;
        return loop.defines(value) ? paces[value.id] : Pace.FIXED;
    }

    private Pace ofMerged(Value param) {
        Pace worst = Pace.NEARBY;
        for (Block from : param.block.predecessors()) worst = worst.atLeast(in(param.block, param.argumentFrom(from)));
        return worst;
    }

    private static Pace ofCarried(Value param) {
        for (Block from : param.block.predecessors()) {
            boolean isLatch = from.id() >= param.block.id();
            if (isLatch && !creeps(param.argumentFrom(from), param, MAX_CREEP_DEPTH)) {
                return InductionVariable.of(param) != null ? Pace.SCATTERED : Pace.CHAINED;
            }
        }
        return Pace.NEARBY;
    }

    /** Tells whether a loop's next value of a parameter is close to the last, or to a counter: {@code if (...) k++}. */
    private static boolean creeps(Value next, Value param, int depth) {
        if (next == param || next.isConstant()) return next == param || Math.abs(next.imm) <= NEARBY_STEP;
        if (depth == 0 || next.block.loop() != param.block.loop()) return false;
        if (next.op == Op.SELECT)
            return creeps(next.args[1], param, depth - 1) && creeps(next.args[2], param, depth - 1);
        if (next.op == Op.ADD)
            return next.args[0] != next.args[1]
                    && creeps(next.args[0], param, depth - 1)
                    && creeps(next.args[1], param, depth - 1);
        if (next.op != Op.PARAM || next.block.predecessors().size() > MAX_CREEP_PATHS) return false;
        if (next.block == param.block) {
            InductionVariable counter = InductionVariable.of(next);
            return counter != null && counter.hasConstantStep() && Math.abs(counter.stride()) <= NEARBY_STEP;
        }
        for (Block from : next.block.predecessors()) {
            if (!creeps(next.argumentFrom(from), param, depth - 1)) return false;
        }
        return true;
    }

    private Pace ofInstruction(Value value) {
        Pace worst = Pace.FIXED;
        for (Value arg : value.args) worst = worst.atLeast(in(value.block, arg));
        if (worst == Pace.FIXED && value.op != Op.LOAD) return Pace.FIXED;
        long constant = value.args.length == 2 && value.args[1].isConstant() ? value.args[1].imm : -1;
        Pace scattered = worst.atLeast(Pace.SCATTERED);
        return switch (value.op) {
            case ADD, SUB, NEG, NOT, MIN, MAX, SHR, USHR, CONVERT, ZERO_EXTEND, BROADCAST -> worst;
            case SELECT -> Pace.NEARBY.atLeast(in(value.block, value.args[1])).atLeast(in(value.block, value.args[2]));
            case MUL -> constant >= 0 && constant <= 8 ? worst : scattered;
            case SHL -> constant >= 0 && constant <= 3 ? worst : scattered;
            case AND -> constant >= 0 && constant < SMALL_TABLE ? Pace.NEARBY : scattered;
            case LOAD -> {
                if (value.access().element().bytes == 1) yield Pace.NEARBY;
                yield worst == Pace.FIXED ? Pace.CHAINED : scattered;
            }
            default -> scattered;
        };
    }
}
