package dev.culebra.translate;

import static dev.culebra.translate.Oracle.agrees;
import static dev.culebra.translate.Oracle.agreesWithExits;
import static dev.culebra.translate.Oracle.count;
import static dev.culebra.translate.Oracle.loops;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import dev.culebra.binding.Translation;
import dev.culebra.ir.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** {@code Jit.constant} on trees, and on the loops of interpreters written in several styles. */
class HintsTest {
    sealed interface Node {
        long eval(long[] variables);
    }

    record Leaf(int slot) implements Node {
        @Override
        public long eval(long[] variables) {
            return variables[slot];
        }
    }

    record Fold(String operator, List<Node> terms) implements Node {
        @Override
        public long eval(long[] variables) {
            long result = operator.equals("*") ? 1 : 0;
            for (Node term : terms) {
                switch (operator) {
                    case "*" -> result *= term.eval(variables);
                    case "+" -> result += term.eval(variables);
                    default -> throw new IllegalStateException(operator);
                }
            }
            return result;
        }
    }

    @Test
    void aTreeFoldsToItsArithmetic() {
        Node x = new Leaf(0);
        Node tree = new Fold("+", List.of(new Fold("*", new ArrayList<>(List.of(x, x, new Leaf(1)))), x));
        Translation translation = agrees((n, d) -> Jit.constant(tree).eval(new long[] {n, d.count + 3}));
        assertEquals(0, loops(translation) + count(translation, Op.LOAD) + count(translation, Op.CHECK));
        assertEquals(2, count(translation, Op.MUL));
    }

    /** Counts down to zero, through a body that is assigned after the node is made. */
    static final class Countdown implements Term {
        Term body;

        @Override
        public long eval(long n) {
            return n <= 0 ? 0 : body.eval(n - 1);
        }
    }

    interface Term {
        long eval(long n);
    }

    record Plus(long constant, Term rest) implements Term {
        @Override
        public long eval(long n) {
            return constant + rest.eval(n);
        }
    }

    @Test
    void aCyclicTreeBecomesRecursion() {
        Countdown tree = new Countdown();
        tree.body = new Plus(5, tree);
        Translation hinted = agrees((n, d) -> Jit.constant(tree).eval(n));
        assertEquals(1, hinted.inputs().size());
        assertEquals(2, agrees((n, d) -> tree.eval(n)).program().functions.size());
    }

    @Test
    void anInnerLoopMayMoveTheProgramCounter() {
        Translation translation = agrees((n, d) -> {
            String program = "[-+.].";
            int cell = n & 7;
            for (int pc = 0; pc < program.length(); pc++) {
                switch (program.charAt(pc = Jit.constant(pc))) {
                    case '-' -> cell -= 2;
                    case '+' -> cell++;
                    case '.' -> d.count += cell;
                    case '[' -> {
                        if (cell == 0) while (program.charAt(pc) != ']') pc++;
                    }
                    default -> {
                        if (cell > 0) while (pc > 0) pc--;
                    }
                }
            }
            return cell;
        });
        assertEquals(1, loops(translation));
    }

    private static final int PUSH = 0,
            LOAD = 1,
            STORE = 2,
            ADD = 3,
            LESS = 4,
            JUMP = 5,
            IF_ZERO = 6,
            CALL = 7,
            RETURN = 8;

    /** sum = 0; for (i = 0; i < n; i++) for (j = 0; j < i; j++) sum += j; */
    private static final int[] NESTED = {
        LOAD, 1, LOAD, 0, LESS, IF_ZERO, 43, PUSH, 0, STORE, 2, LOAD, 2, LOAD, 1, LESS, IF_ZERO, 34, LOAD, 3, LOAD, 2,
        ADD, STORE, 3, LOAD, 2, PUSH, 1, ADD, STORE, 2, JUMP, 11, LOAD, 1, PUSH, 1, ADD, STORE, 1, JUMP, 0, LOAD, 3,
        RETURN
    };
    /** Calls the Fibonacci function at 5. */
    private static final int[] FIBONACCI = {
        LOAD, 0, CALL, 5, RETURN, LOAD, 0, PUSH, 2, LESS, IF_ZERO, 15, LOAD, 0, RETURN, LOAD, 0, PUSH, -1, ADD, CALL, 5,
        LOAD, 0, PUSH, -2, ADD, CALL, 5, ADD, RETURN
    };
    /** Enters its loop at 4 or at 11. */
    private static final int[] IRREDUCIBLE = {
        LOAD, 0, IF_ZERO, 11, LOAD, 1, PUSH, 1, ADD, STORE, 1, LOAD, 0, LOAD, 1, LESS, IF_ZERO, 4, LOAD, 1, RETURN
    };

    static long run(int[] code, int entry, long argument) {
        long[] stack = new long[256];
        long[] locals = {argument, 0, 0, 0};
        int sp = 0;
        for (int pc = entry; ; ) {
            pc = Jit.constant(pc);
            sp = Jit.constant(sp);
            switch (code[pc++]) {
                case PUSH -> stack[sp++] = code[pc++];
                case LOAD -> stack[sp++] = locals[code[pc++]];
                case STORE -> locals[code[pc++]] = stack[--sp];
                case ADD -> stack[--sp - 1] += stack[sp];
                case LESS -> stack[--sp - 1] = stack[sp - 1] < stack[sp] ? 1 : 0;
                case JUMP -> pc = code[pc];
                case IF_ZERO -> {
                    int target = pc + 1;
                    if (stack[--sp] == 0) target = code[pc];
                    pc = target;
                }
                case CALL -> stack[sp - 1] = run(code, code[pc++], stack[sp - 1]);
                default -> {
                    return stack[--sp];
                }
            }
        }
    }

    private static void assertOnlyRegisters(Translation translation) {
        assertEquals(0, count(translation, Op.LOAD) + count(translation, Op.LOCAL), translation.program()::toString);
    }

    @Test
    void theGuestsLoopsBecomeLoops() {
        Translation translation = agrees((n, d) -> run(Jit.constant(NESTED), 0, n));
        assertOnlyRegisters(translation);
        assertEquals(2, translation.program().entry().loops().get(1).header.loopDepth());
    }

    @Test
    void theGuestsCallsBecomeCalls() {
        Translation translation = agrees((n, d) -> run(Jit.constant(FIBONACCI), 0, n));
        assertOnlyRegisters(translation);
        assertEquals(1, translation.program().functions.get(1).parameters.size());
    }

    /** Keeps its registers in fields, and lets a method choose the next instruction. */
    static final class Machine {
        final long[] stack = new long[4];
        final long[] locals = new long[4];
        int pc;
        int sp;

        long run(int[] code) {
            while (code[pc = Jit.constant(pc)] != RETURN) pc = step(code[pc], code[pc + 1]);
            return stack[sp - 1];
        }

        int step(int opcode, int operand) {
            sp = Jit.constant(sp);
            switch (opcode) {
                case PUSH -> stack[sp++] = operand;
                case LOAD -> stack[sp++] = locals[operand];
                case STORE -> locals[operand] = stack[--sp];
                case ADD -> stack[--sp - 1] += stack[sp];
                case LESS -> stack[--sp - 1] = stack[sp - 1] < stack[sp] ? 1 : 0;
                default -> {
                    if (opcode == JUMP || stack[--sp] == 0) return operand;
                }
            }
            return pc + (opcode == ADD || opcode == LESS ? 1 : 2);
        }
    }

    @Test
    void theProgramCounterMayBeAField() {
        Translation translation = agrees((n, d) -> {
            Machine machine = new Machine();
            machine.locals[0] = n;
            return machine.run(Jit.constant(NESTED));
        });
        assertOnlyRegisters(translation);
        Machine bound = new Machine();
        Translation onBound = agrees((n, d) -> {
            bound.pc = bound.sp = 0;
            java.util.Arrays.fill(bound.locals, 0);
            bound.locals[0] = n;
            return bound.run(Jit.constant(NESTED));
        });
        assertEquals(3, loops(onBound));
    }

    @Test
    void anEditOfTheProgramFailsAnAssumption() {
        int[] code = NESTED.clone();
        Oracle.Code kernel = (n, d) -> run(Jit.constant(code), 0, n);
        Translation translation = agrees(kernel);
        Object[] arguments = {kernel, 1, new Data()};
        assertNull(translation.bind(arguments, new Object[translation.paths().size()]));
        code[28] = 2;
        assertNotNull(translation.bind(arguments, new Object[translation.paths().size()]));
    }

    @Test
    void anArrayThatTheKernelWritesIsNotConstant() {
        agrees((n, d) -> Jit.constant(d.ints)[0] + (d.ints[n & 1] = 50) + Jit.constant(d.ints)[0]);
        agrees((n, d) -> (d.rows[d.ints[1]][0] = n) + Jit.constant(d.rows[0])[0]);
    }

    @Test
    void aNumberIsSpecialised() {
        assertEquals(0, count(agrees((n, d) -> d.count / Jit.constant(n + 20)), Op.CHECK));
    }

    private static void assertDropped(String reason, Oracle.Code code) {
        List<String> notes = agreesWithExits(d -> {}, code).notes();
        assertTrue(notes.get(0).startsWith("HintsTest.java:") && notes.get(0).contains(reason), notes::toString);
    }

    @Test
    void aHintThatCannotBeHonouredIsDroppedWithAReason() {
        assertDropped("into the middle of a loop", (n, d) -> run(Jit.constant(IRREDUCIBLE), 0, n));
        assertDropped("not under Jit.constant", (n, d) -> run(NESTED, 0, n));
        assertDropped("not the same throughout a call", (n, d) -> Jit.constant(d.ints[0]));
        assertDropped("more than 4096 copies", (n, d) -> {
            int sum = 0;
            for (int i = 0; i < n; i++) sum += Jit.constant(i);
            return sum;
        });
    }

    @Test
    void namesAreResolvedWhileCompiling() {
        List<String> names = List.of("x", "y");
        List<String> edited = new ArrayList<>(List.of("y", "x"));
        Map<String, Integer> bindings = new HashMap<>(Map.of("x", 4));
        Translation translation = agrees((n, d) -> {
            int[] values = {n, 7};
            String name = Jit.constant("Y").toLowerCase(Locale.ROOT);
            int sum = values[Jit.constant(names).indexOf(name)]
                    + values[Jit.constant(edited).indexOf(name)];
            return sum
                    + bindings.getOrDefault(name, n)
                    + bindings.getOrDefault("x", n)
                    + List.of().size()
                    + List.of(n).size();
        });
        assertEquals(0, loops(translation) + count(translation, Op.LOAD) + count(translation, Op.CHECK));
    }

    @Test
    @SuppressWarnings("StringCaseLocaleUsage")
    void aChangeOfCaseFollowsTheDefaultLocale() {
        IntSupplier first =
                Jit.engine().strict().wrap(() -> "title".toUpperCase().charAt(1));
        Locale before = Locale.getDefault();
        try {
            Locale.setDefault(Locale.ENGLISH);
            assertEquals('I', first.getAsInt());
            Locale.setDefault(Locale.forLanguageTag("tr"));
            assertEquals(0x130, first.getAsInt());
        } finally {
            Locale.setDefault(before);
        }
    }
}
