package dev.culebra.translate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** An interpreter that keeps its own stack of return addresses. Each instruction is an opcode and an operand. */
class DispatchTest {
    private static final int PUSH = 0;
    private static final int ARGUMENT = 1;
    private static final int JUMP_IF_BELOW = 2;
    private static final int ADD = 3;
    private static final int CALL = 4;
    private static final int RETURN = 5;

    private static int run(int[] program, int argument, int[] stack) {
        int[] code = Jit.constant(program);
        int[] returns = new int[128];
        int sp = 0;
        int pc = 0;
        int depth = 0;
        int frame = 0;
        stack[sp++] = argument;
        for (int fuel = 100_000; fuel > 0; fuel--) {
            sp = Jit.constant(sp);
            pc = Jit.constant(pc);
            int operand = code[pc + 1];
            pc += 2;
            switch (code[pc - 2]) {
                case PUSH -> stack[sp++] = operand;
                case ARGUMENT -> stack[sp++] = stack[frame] + operand;
                case JUMP_IF_BELOW -> pc = stack[--sp] < 0 ? operand : pc;
                case ADD -> stack[--sp - 1] += stack[sp];
                case CALL -> {
                    returns[depth++] = pc;
                    returns[depth++] = frame;
                    frame = sp - 1;
                    pc = operand;
                }
                case RETURN -> {
                    stack[frame] = stack[sp - 1];
                    if (depth == 0) return stack[frame];
                    sp = frame + 1;
                    frame = returns[--depth];
                    pc = returns[--depth];
                }
                default -> throw new IllegalStateException("bad opcode at " + pc);
            }
        }
        return -1;
    }

    @Test
    void aRecursiveGuestIsCopiedForItsProgramCounter() {
        int[] fibonacci = {
            ARGUMENT,
            -2,
            JUMP_IF_BELOW,
            16,
            ARGUMENT,
            -1,
            CALL,
            0,
            ARGUMENT,
            -2,
            CALL,
            0,
            ADD,
            0,
            RETURN,
            0,
            ARGUMENT,
            0,
            RETURN,
            0
        };
        IntUnaryOperator f = Jit.engine().strict().wrap(n -> run(fibonacci, n, new int[256]));
        assertEquals(610, f.applyAsInt(15));
        assertTrue(
                Jit.explain(f).reason().contains("still copied for its program counter"),
                Jit.explain(f).reason());
        fibonacci[17] = 1;
        assertEquals(610 + 987, f.applyAsInt(15));
    }

    @Test
    void randomGuestsAgreeWithJava() {
        Random random = new Random(7);
        IntSupplier anyOpcode = () -> random.nextInt(4) == 0 ? ARGUMENT : random.nextInt(RETURN + 1);
        int dispatched = 0;
        for (int round = 0; round < 25; round++) {
            int[] code = new int[24];
            for (int pc = 0; pc < code.length; pc += 2) {
                code[pc] = pc < 4 ? ARGUMENT : anyOpcode.getAsInt();
                code[pc + 1] = code[pc] <= ARGUMENT ? random.nextInt(-4, 9) : 2 * random.nextInt(12);
            }
            int[] stack = new int[24];
            IntUnaryOperator f = Jit.engine().strict().wrap(n -> run(code, n, stack));
            for (int n = -3; n < 6; n++) {
                assertEquals(outcome(k -> run(code, k, stack), n, stack), outcome(f, n, stack), Arrays.toString(code));
            }
            if (Jit.explain(f).reason().contains("still copied")) dispatched++;
        }
        assertTrue(dispatched > 0);
    }

    private static String outcome(IntUnaryOperator f, int n, int[] stack) {
        Arrays.fill(stack, 0);
        try {
            return f.applyAsInt(n) + Arrays.toString(stack);
        } catch (ArrayIndexOutOfBoundsException | IllegalStateException e) {
            return e.getClass() + Arrays.toString(stack);
        }
    }
}
