package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.Random;

/** A stack machine runs a pricing rule, which has a branch and a data-dependent loop, once for each row. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public class BytecodeVm implements Workload {
    private static final int ROWS = 3000, MAX_STACK = 8, LOCALS = 2, FUEL = 10_000;
    private static final int CONST = 0,
            COLUMN = 1,
            LOAD = 2,
            STORE = 3,
            ADD = 4,
            SUB = 5,
            MUL = 6,
            DIV = 7,
            LESS = 8,
            JUMP = 9,
            JUMP_IF_FALSE = 10,
            SQRT = 11,
            RETURN = 12;

    record Program(int[] code, double[] constants) {}

    static final class VmException extends RuntimeException {
        private static final long serialVersionUID = 1;

        VmException(String message, int pc) {
            super(message + " at pc " + pc);
        }
    }

    private Program program;
    private double[][] columns;
    private double[] plainOut, jitOut;

    @Override
    public void setUp(long seed) {
        Random r = new Random(seed);
        columns = new double[][] {
            r.doubles(ROWS, 100, 2000).toArray(),
            r.ints(ROWS, 0, 6).asDoubleStream().toArray(),
            r.doubles(ROWS, 0.01, 0.2).toArray()
        };
        // v = amount; n = years; while (0 < n) { v += v * rate; n -= 1; } return v < 1000 ? v : 1000 + sqrt(v - 1000) /
        // rate;
        program = new Program(
                new int[] {
                    /*  0 */ COLUMN,
                    0,
                    STORE,
                    0,
                    COLUMN,
                    1,
                    STORE,
                    1,
                    /*  8 */ CONST,
                    0,
                    LOAD,
                    1,
                    LESS,
                    JUMP_IF_FALSE,
                    34,
                    /* 15 */ LOAD,
                    0,
                    LOAD,
                    0,
                    COLUMN,
                    2,
                    MUL,
                    ADD,
                    STORE,
                    0,
                    /* 25 */ LOAD,
                    1,
                    CONST,
                    1,
                    SUB,
                    STORE,
                    1,
                    JUMP,
                    8,
                    /* 34 */ LOAD,
                    0,
                    CONST,
                    2,
                    LESS,
                    JUMP_IF_FALSE,
                    44,
                    /* 41 */ LOAD,
                    0,
                    RETURN,
                    /* 44 */ CONST,
                    2,
                    LOAD,
                    0,
                    CONST,
                    2,
                    SUB,
                    SQRT,
                    COLUMN,
                    2,
                    DIV,
                    ADD,
                    RETURN
                },
                new double[] {0, 1, 1000});
        plainOut = new double[ROWS];
        jitOut = new double[ROWS];
    }

    private double run(Program p, int row) {
        int[] code = p.code();
        double[] stack = new double[MAX_STACK], locals = new double[LOCALS];
        int pc = 0, sp = 0, fuel = FUEL;
        while (true) {
            pc = Jit.constant(pc);
            sp = Jit.constant(sp);
            int op = code[pc++];
            switch (op) {
                case CONST -> stack[sp++] = p.constants()[code[pc++]];
                case COLUMN -> stack[sp++] = columns[code[pc++]][row];
                case LOAD -> stack[sp++] = locals[code[pc++]];
                case STORE -> locals[code[pc++]] = stack[--sp];
                case ADD -> {
                    sp--;
                    stack[sp - 1] += stack[sp];
                }
                case SUB -> {
                    sp--;
                    stack[sp - 1] -= stack[sp];
                }
                case MUL -> {
                    sp--;
                    stack[sp - 1] *= stack[sp];
                }
                case DIV -> {
                    if (stack[--sp] == 0) throw new VmException("division by zero", pc - 1);
                    stack[sp - 1] /= stack[sp];
                }
                case LESS -> {
                    sp--;
                    stack[sp - 1] = stack[sp - 1] < stack[sp] ? 1 : 0;
                }
                case JUMP -> {
                    if (--fuel == 0) throw new VmException("rule ran too long", pc - 1);
                    pc = code[pc];
                }
                case JUMP_IF_FALSE -> pc = stack[--sp] == 0 ? code[pc] : pc + 1;
                case SQRT -> stack[sp - 1] = Math.sqrt(stack[sp - 1]);
                case RETURN -> {
                    return stack[--sp];
                }
                default -> throw new VmException("bad opcode " + op, pc - 1);
            }
        }
    }

    @Override
    public Object plain() {
        for (int row = 0; row < ROWS; row++) plainOut[row] = run(program, row);
        return plainOut;
    }

    @Override
    public Object jitted() {
        Jit.range(ROWS).forEach(row -> jitOut[row] = run(Jit.constant(program), row));
        return jitOut;
    }
}
