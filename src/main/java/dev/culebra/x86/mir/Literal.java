package dev.culebra.x86.mir;

import dev.culebra.x86.asm.Immediate;
import dev.culebra.x86.asm.Operand;

/** An operand that allocation does not affect: an immediate, or a reserved register. */
public record Literal(Operand operand) implements NodeInput {
    public static Literal imm(long value) {
        return new Literal(new Immediate(value));
    }

    boolean isSameImmediate(Literal other) {
        return operand instanceof Immediate a && other.operand instanceof Immediate b && a.value() == b.value();
    }
}
