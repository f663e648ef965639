package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import org.jspecify.annotations.Nullable;

/**
 * {@code Formula.evaluate} for one row. The kernel is specialised on the formula, as by {@code Jit.constant}, and calls
 * it as a pure function, which is inlined as a math routine is.
 */
enum FormulaCall implements Intrinsic {
    EVALUATE;

    @Override
    public Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        InlinableFormula formula = constantOf(walk, arguments[0]);
        if (formula == null) {
            throw new Refusal(
                    "a call of Formula.evaluate on a formula that changes within the kernel",
                    "Run the kernel once for each formula, or evaluate each over columns.");
        }
        Ref values = walk.exits().nonNull((Ref) arguments[1]);
        Value length = walk.arrayMemory().lengthOf(values);
        int count = length.isConstant() ? (int) length.imm : formula.variableCount();
        Function function = formula.functionOf(count);
        Refusal wrongCount = new Refusal("a call of Formula.evaluate that throws", "Pass a value for each variable.");
        if (function == null)
            throw formula.obstacle().isEmpty()
                    ? wrongCount
                    : new Refusal(formula.obstacle(), "Evaluate it over columns.");
        Builder b = walk.here().b();
        if (!length.isConstant()) walk.exits().giveUpUnless(b.op(Op.EQ, length, count), wrongCount);
        Value[] operands = new Value[count];
        for (int k = 0; k < count; k++) {
            operands[k] = (Value) walk.arrayAccess().load(walk.arrayAccess().checked(values, b.i32(k)), b.i32(k));
        }
        return b.call(function, operands);
    }

    private static @Nullable InlinableFormula constantOf(IntrinsicContext walk, Object receiver) {
        Object pinned = receiver instanceof Bound ? walk.hints().apply(receiver) : null;
        if (!(pinned instanceof Bound formula) || !formula.isHinted) return null;
        Object kernel = walk.fieldAccess().read(formula, FieldInfo.named(formula.type, "kernel"));
        return (InlinableFormula) ((Bound) kernel).sample;
    }
}
