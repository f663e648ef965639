package dev.culebra.opt;

import dev.culebra.analysis.FastMath;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns {@code a * b + c} into one operation, which rounds once. That changes results, so it is no {@link Pass}: only the
 * {@code fastMath} option runs it, before math routines are inlined.
 */
public final class MultiplyAddFuser extends Copier {
    private static final int NEITHER = -1;

    private MultiplyAddFuser(Function source) {
        super(source);
    }

    /** Gives the same program if there is nothing to fuse. */
    public static Program run(Program program) {
        List<Function> bodies = new ArrayList<>();
        for (Function function : program.functions) {
            boolean isMathRoutine = function.isPure && function != program.entry();
            bodies.add(!isMathRoutine && hasCandidate(function) ? new MultiplyAddFuser(function).run() : function);
        }
        return bodies.equals(program.functions) ? program : new Program(bodies, program.slots);
    }

    private static boolean hasCandidate(Function function) {
        Usage usage = new Usage(function);
        for (Block block : function.blocks()) {
            for (Value value : block.body())
                if (usage.isLive(value) && productPlace(value, usage) != NEITHER) return true;
        }
        return false;
    }

    /** Gives which operand of a sum or difference to fuse with it. */
    private static int productPlace(Value sum, Usage usage) {
        if ((sum.op != Op.ADD && sum.op != Op.SUB) || !sum.type.isFloat() || sum.args[0] == sum.args[1]) return NEITHER;
        // With one product rounded and the other not, a * a - b * b could be negative where a equals b.
        if (sum.op == Op.SUB && sum.args[0].op == Op.MUL && sum.args[1].op == Op.MUL) return NEITHER;
        // Fused, a running sum would wait longer for itself. The vectoriser fuses it where lanes hide that.
        for (Value arg : sum.args)
            if (arg.op == Op.PARAM && arg.block.isLoopHeader() && isScalarNext(sum, arg)) return NEITHER;
        for (int place = 1; place >= 0; place--) {
            Value product = sum.args[place];
            // Another use must see the same product, or t - floor(t) could be negative.
            boolean isOwn = product.op == Op.MUL && usage.count(product) == 1;
            if (isOwn
                    && product.block.loop() == sum.block.loop()
                    && FastMath.mayRelax(product)
                    && FastMath.mayRelax(sum)) return place;
        }
        return NEITHER;
    }

    private static boolean isScalarNext(Value sum, Value variable) {
        for (Block from : variable.block.predecessors())
            if (variable.argumentFrom(from) == sum) return !sum.type.isVector();
        return false;
    }

    @Override
    protected void copyValue(Value old) {
        int place = productPlace(old, usage);
        if (place == NEITHER) {
            super.copyValue(old);
            return;
        }
        Value[] factors = mapAll(old.args[place].args);
        Value addend = map(old.args[1 - place]);
        if (old.op == Op.SUB && place == 0) addend = b.op(Op.NEG, addend);
        if (old.op == Op.SUB && place == 1) factors[1] = b.op(Op.NEG, factors[1]);
        bind(old, b.op(Op.FMA, factors[0], factors[1], addend));
    }
}
