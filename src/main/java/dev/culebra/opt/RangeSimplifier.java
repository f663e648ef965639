package dev.culebra.opt;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.Interval;
import dev.culebra.analysis.IntervalAnalysis;
import dev.culebra.analysis.ModularStep;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Element;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Uses {@link IntervalAnalysis} to drop checks and branches that are certain, and to do arithmetic in a cheaper way. */
final class RangeSimplifier extends Copier {
    private enum Rewrite {
        /** The value is always one number. */
        CONSTANT,
        /** The condition of a check, a select or a branch has one truth. */
        TRUE,
        FALSE,
        /** The op changes nothing, so its result is its first or second operand. */
        FIRST,
        SECOND,
        /** A 64-bit op can be done on ints. */
        AS_INTS,
        BY_CONSTANT,
        /** A signed shift of what is not negative becomes unsigned, since 64-bit vectors may have only that one. */
        UNSIGNED_SHIFT,
        /** A signed load whose one user masks the sign off becomes unsigned. */
        UNSIGNED_LOAD,
        /** The constant of an index {@code x + c} moves into the access, since x is a valid index too. */
        DISPLACED
    }

    private final IntervalAnalysis ranges;
    private final @Nullable Rewrite[] rewrites;

    private RangeSimplifier(Function source, IntervalAnalysis ranges, @Nullable Rewrite[] rewrites) {
        super(source);
        this.ranges = ranges;
        this.rewrites = rewrites;
    }

    /**
     * Runs the pass. With {@code displaces} it moves constants from indices into accesses, which hides them from loop
     * analyses.
     */
    static Function run(Function function, boolean displaces) {
        IntervalAnalysis ranges = new IntervalAnalysis(function);
        Usage usage = new Usage(function);
        @Nullable Rewrite[] rewrites = new Rewrite[function.valueCount()];
        boolean found = false;
        for (Block block : function.blocks()) {
            for (Value value : block.body()) {
                if (!usage.isLive(value)) continue;
                rewrites[value.id] =
                        displaces && canDisplace(value, ranges) ? Rewrite.DISPLACED : choose(value, ranges);
                if (masksSignOff(value) && usage.count(value.args[0]) == 1) {
                    rewrites[value.args[0].id] = Rewrite.UNSIGNED_LOAD;
                    rewrites[value.id] = Rewrite.FIRST;
                }
                found |= rewrites[value.id] != null;
            }
            Value end = block.terminator();
            if (end.op == Op.BRANCH) rewrites[end.id] = truthOf(end.args[0], end, ranges);
            found |= rewrites[end.id] != null;
        }
        // The vectoriser must still know these for remainders. The run after it rewrites them.
        for (Value kept : displaces ? List.<Value>of() : ModularStep.remaindersIn(function)) rewrites[kept.id] = null;
        return found ? new RangeSimplifier(function, ranges, rewrites).run() : function;
    }

    private static boolean canDisplace(Value value, IntervalAnalysis ranges) {
        if (!value.isAccess()) return false;
        Value index = value.index();
        long bytes = Aliases.offsetOf(index) * value.access().scale()
                + value.access().displacement();
        return Aliases.offsetOf(index) != 0
                && bytes == (short) bytes
                && (index.type == Type.I64
                        || (index.type == Type.I32
                                && value.mask() == null
                                && ranges.at(index.args[0], value).low() >= 0));
    }

    private static boolean masksSignOff(Value value) {
        if (value.op != Op.AND || value.args[0].op != Op.LOAD) return false;
        Element element = value.args[0].access().element();
        return (element == Element.I8 && value.args[1].isConstant(0xff))
                || (element == Element.I16 && value.args[1].isConstant(0xffff));
    }

    private static @Nullable Rewrite truthOf(Value condition, Value user, IntervalAnalysis ranges) {
        return ranges.proves(condition, true, user)
                ? Rewrite.TRUE
                : ranges.proves(condition, false, user) ? Rewrite.FALSE : null;
    }

    private static @Nullable Rewrite choose(Value value, IntervalAnalysis ranges) {
        if (value.op == Op.CHECK) return ranges.proves(value.args[0], true, value) ? Rewrite.TRUE : null;
        if (value.op == Op.SELECT) return truthOf(value.args[0], value, ranges);
        if (!value.op.isLanewise() || !value.type.isInteger() || !value.args[0].type.isInteger()) return null;
        Interval result = ranges.of(value);
        if (result.low() == result.high()) return Rewrite.CONSTANT;
        Value second = value.args[value.args.length - 1];
        Interval x = ranges.at(value.args[0], value);
        Interval y = ranges.at(second, value);
        Interval ints = new Interval(-Integer.MAX_VALUE, Integer.MAX_VALUE);
        boolean fitsInts = value.type == Type.I64 && x.isWithin(ints) && y.isWithin(ints) && result.isWithin(ints);
        return switch (value.op) {
            case AND ->
                second.isConstant() && x.low() >= 0 && (Interval.onesThrough(x.high()) & ~second.imm) == 0
                        ? Rewrite.FIRST
                        : null;
            case SIGN_EXTEND_8, SIGN_EXTEND_16 -> x.isWithin(result) ? Rewrite.FIRST : null;
            case ABS -> x.low() >= 0 ? Rewrite.FIRST : null;
            case MIN -> x.high() <= y.low() ? Rewrite.FIRST : y.high() <= x.low() ? Rewrite.SECOND : null;
            case MAX -> x.low() >= y.high() ? Rewrite.FIRST : y.low() >= x.high() ? Rewrite.SECOND : null;
            case SHR -> value.type.kind == Kind.I64 && x.low() >= 0 ? Rewrite.UNSIGNED_SHIFT : null;
            case MUL -> fitsInts && isWidened(value.args[0]) && isWidened(second) ? Rewrite.AS_INTS : null;
            case DIV, REM ->
                second.isConstant() && second.imm != 0 ? Rewrite.BY_CONSTANT : fitsInts ? Rewrite.AS_INTS : null;
            default -> null;
        };
    }

    private static boolean isWidened(Value value) {
        return value.op == Op.CONVERT && value.args[0].type == Type.I32;
    }

    @Override
    protected void copyValue(Value old) {
        Rewrite rewrite = rewrites[old.id];
        if (rewrite == null) super.copyValue(old);
        else if (old.op != Op.CHECK) bind(old, rewritten(old, rewrite, mapAll(old.args)));
    }

    private Value rewritten(Value old, Rewrite rewrite, Value[] args) {
        return switch (rewrite) {
            case CONSTANT -> b.constant(old.type, ranges.of(old).low());
            case FIRST -> args[0];
            case SECOND, TRUE -> args[1];
            case FALSE -> args[2];
            case AS_INTS -> {
                Value narrow = b.op(
                        old.op, b.convert(Op.CONVERT, Kind.I32, args[0]), b.convert(Op.CONVERT, Kind.I32, args[1]));
                yield b.convert(Op.CONVERT, Kind.I64, narrow);
            }
            case BY_CONSTANT -> {
                Interval range = ranges.at(old.args[0], old);
                yield old.op == Op.DIV
                        ? Division.quotient(b, args[0], range, args[1].imm)
                        : Division.remainder(b, args[0], range, args[1].imm);
            }
            case UNSIGNED_SHIFT -> b.op(Op.USHR, args);
            case UNSIGNED_LOAD -> {
                Access signed = old.access();
                Element element = signed.element() == Element.I8 ? Element.U8 : Element.U16;
                yield b.emit(
                        Op.LOAD,
                        old.type,
                        0,
                        new Access(element, signed.region(), signed.scale(), signed.displacement()),
                        args);
            }
            case DISPLACED -> {
                Value index = old.index();
                args[1] = map(index.args[0]);
                yield b.emit(
                        old.op,
                        old.type,
                        0,
                        old.access().plus((int) index.args[1].imm * old.access().scale()),
                        args);
            }
        };
    }

    @Override
    protected void copyTerminator(Block old) {
        Rewrite truth = rewrites[old.terminator().id];
        if (truth == null) super.copyTerminator(old);
        else b.jump(target(old.successors()[truth == Rewrite.TRUE ? 0 : 1]));
    }
}
