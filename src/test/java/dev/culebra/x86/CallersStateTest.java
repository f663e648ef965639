package dev.culebra.x86;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.backend.MachineCode;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Parser;
import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import dev.culebra.ir.Target;
import dev.culebra.runtime.CodeMemory;
import dev.culebra.runtime.Stack;
import dev.culebra.x86.mir.MicrosoftX64;
import dev.culebra.x86.mir.RegisterRoles;
import dev.culebra.x86.mir.SystemV;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What compiled code owes its caller and the system. A JVM that happens not to need something would not show it. */
class CallersStateTest {
    private static final StrictCaller HOST = OS.WINDOWS.isCurrentOs() ? StrictCaller.MICROSOFT : StrictCaller.SYSTEM_V;

    /** This many values of each class, all alive at once, fill every register. */
    private static final int CROWD = 40;

    /** StackBase, StackLimit and DeallocationStack, as words of a thread's block. */
    private static final int[] BOUNDS = {1, 2, 0x1478 / 8};

    private static MachineCode compile(String text, int slots, Target target, StrictCaller caller) {
        return new X86Backend(
                        target,
                        RegisterRoles.ALL,
                        caller == StrictCaller.MICROSOFT ? new MicrosoftX64() : new SystemV())
                .compile(new Program(Parser.parse(text).functions, slots));
    }

    /** Gives instructions that fill the registers from the double {@code seed}, and leave a result in v999. */
    private static String crowd(String seed) {
        StringBuilder text =
                new StringBuilder("  v100 f64 = mul %s, %s\n  v200 i64 = convert v100\n".formatted(seed, seed));
        for (int k = 1; k <= CROWD; k++) {
            text.append("  v%d f64 = div v%d, %s\n".formatted(100 + k, 99 + k, seed));
            text.append("  v%d i64 = mul v%d, v200\n".formatted(200 + k, 199 + k));
        }
        for (int k = 1; k <= CROWD; k++) {
            text.append(
                    "  v%d f64 = sub v%d, v%d\n".formatted(300 + k, k == 1 ? 100 + CROWD : 299 + k, 100 + CROWD - k));
            text.append(
                    "  v%d i64 = xor v%d, v%d\n".formatted(400 + k, k == 1 ? 200 + CROWD : 399 + k, 200 + CROWD - k));
        }
        return text + "  v998 i64 = bitcast v%d\n  v999 i64 = xor v998, v%d\n".formatted(300 + CROWD, 400 + CROWD);
    }

    private static long crowdInJava(double seed) {
        double[] floats = new double[CROWD + 1];
        floats[0] = seed * seed;
        long first = (long) floats[0];
        long power = first;
        long bits = first;
        for (int k = 1; k <= CROWD; k++) {
            floats[k] = floats[k - 1] / seed;
            power *= first;
            bits ^= power;
        }
        double rest = floats[CROWD];
        for (int k = CROWD - 1; k >= 0; k--) rest -= floats[k];
        return Double.doubleToRawLongBits(rest) ^ bits;
    }

    @ParameterizedTest
    @EnumSource
    void aLeafKeepsRegistersThatItAndItsCalleeUse(StrictCaller caller) {
        String direct = "function f -> i64\nb0(v0 f64):\n" + crowd("v0") + "  return v999\n";
        String calling = "function g -> i64\nb0(v0 f64):\n  v1 i64 = call v0 @f\n  return v1\n\n" + direct;
        for (Target target : Native.targets()) {
            for (String text : List.of(direct, calling)) {
                MemorySegment code =
                        CodeMemory.install(compile(text, 0, target, caller).bytes());
                assertEquals(crowdInJava(3.3), caller.call(code, List.of(3.3))[0]);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachArgumentOfALeafArrivesInAnyMixOfClasses(StrictCaller caller) {
        for (int floats : new int[] {0, -1, 0x55555, 0xaaaaa, 0x0f0f3, 0xff00c, 0x00ff9}) {
            for (int count : new int[] {1, 2, 4, 5, 9, 20}) {
                List<Number> arguments = new ArrayList<>();
                List<String> parameters = new ArrayList<>();
                StringBuilder body = new StringBuilder();
                long expected = 0;
                for (int k = 0; k < count; k++) {
                    boolean isFloat = (floats >> k & 1) != 0;
                    arguments.add(isFloat ? (Number) (k + 1.0) : (Number) (k + 1L));
                    parameters.add("v" + k + (isFloat ? " f64" : " i64"));
                    if (isFloat) body.append("  v%d i64 = convert v%d\n".formatted(100 + k, k));
                    body.append("  v%d i64 = mul %s, 31L\n".formatted(200 + k, k == 0 ? "0L" : "v" + (299 + k)));
                    body.append("  v%d i64 = add v%d, v%d\n".formatted(300 + k, 200 + k, isFloat ? 100 + k : k));
                    expected = 31 * expected + k + 1;
                }
                String text = "function f -> i64\nb0(%s):\n%s  return v%d\n"
                        .formatted(String.join(", ", parameters), body, 299 + count);
                MemorySegment code = CodeMemory.install(
                        compile(text, 0, Target.NARROW, caller).bytes());
                assertEquals(expected, caller.call(code, arguments)[0], text);
            }
        }
    }

    @Test
    void aLeafForWindowsTouchesEachPageOfItsStackInTurnBeforeItUsesAny() {
        String text = """
                function f -> i32
                b0(v0 i32):
                  v1 i64 = local #%d
                  store v1, v0, v0 [i32 private]
                  v2 i32 = load v1, 7 [i32 private]
                  return v2
                """;
        MachineCode code = compile(text.formatted(18_000), 0, Target.NARROW, StrictCaller.MICROSOFT);
        List<String> first = Span.join(code.lines(0)).lines().limit(4).toList();
        for (int k = 0; k < first.size(); k++) {
            assertTrue(first.get(k).endsWith("test dword ptr [rsp-0x" + (k + 1) + "000], eax"), first::toString);
        }
        assertTrue(Pattern.compile("sub rsp, 0x4[6-9]..")
                .matcher(Span.join(code.lines(0)))
                .find());
        assertEquals(7, (int) StrictCaller.MICROSOFT.call(CodeMemory.install(code.bytes()), List.of(7L))[0]);
        assertThrows(
                UnsupportedOperationException.class,
                () -> compile(text.formatted(24_000), 0, Target.NARROW, StrictCaller.MICROSOFT));
    }

    /** This recurses as deep as its first input says, and polls there with every register in use. */
    private static final String FRAMED = """
            function f -> i64
            b0:
              v0 i64 = input #0
              v1 i64 = call v0 @descend
              return v1

            function descend -> i64
            b0(v0 i64):
              v1 bool = eq v0, 0L
              branch v1 -> b1, b2
            b1:
              v5 f64 = input #1
            %s  poll
              return v999
            b2:
              v2 i64 = add v0, -1L
              v3 i64 = call v2 @descend
              v4 i64 = add v3, 1L
              return v4
            """.formatted(crowd("v5"));

    @Test
    void framedCodeKeepsRegistersWhenItPollsReturnsAndOverflows() {
        for (Target target : Native.targets()) {
            MachineCode code = compile(FRAMED, 9, target, HOST);
            MemorySegment text = CodeMemory.install(code.bytes());
            Stack stack = Objects.requireNonNull(Stack.borrow(0));
            List<Long> arguments =
                    new ArrayList<>(LongStream.range(0, 9).boxed().toList());
            arguments.addFirst(stack.frameAddress());
            stack.frame().put(Frame.STACK_LIMIT, stack.limit(0));
            stack.frame().put(Frame.input(0), 5).put(Frame.input(1), Double.doubleToRawLongBits(3.3));
            assertEquals(Frame.POLLED, HOST.call(text.asSlice(code.start()), arguments)[0]);
            assertEquals(Frame.RETURNED, HOST.call(text.asSlice(code.resume()), arguments)[0]);
            assertEquals(crowdInJava(3.3) + 5, stack.frame().get(Frame.RESULT));
            for (int slot = 0; slot < 9; slot++)
                assertEquals(slot, stack.frame().get(Frame.base(slot)));
            stack.frame().put(Frame.input(0), -1);
            assertEquals(Frame.OVERFLOWED, HOST.call(text.asSlice(code.start()), arguments)[0]);
            stack.trim(true);
            stack.giveBack();
        }
    }

    @Test
    @EnabledOnOs(OS.WINDOWS)
    void theThreadsBlockHasTheBoundsOfTheStackThatIsInUse() {
        // The program copies the bounds to its second slot before a poll and after it, and returns a local's address.
        StringBuilder text = new StringBuilder("function f -> i64\nb0:\n  v0 i64 = local #8\n");
        for (int k = 0; k < 2 * BOUNDS.length; k++) {
            if (k == BOUNDS.length) text.append("  poll\n");
            text.append("  v%d i64 = load 0, %d [i64 longs]\n".formatted(k + 1, BOUNDS[k % BOUNDS.length]));
            text.append("  store 1, %d, v%d [i64 longs]\n".formatted(k, k + 1));
        }
        MemorySegment block = StrictCaller.threadBlock();
        try (Arena arena = Arena.ofConfined();
                Native machine = new Native(compile(text + "  return v0\n", 2, Target.NARROW, HOST))) {
            MemorySegment seen = arena.allocate(JAVA_LONG, 2L * BOUNDS.length);
            long[] java = fixedBoundsIn(block);
            assertEquals(Frame.POLLED, machine.start(block, seen));
            assertArrayEquals(java, fixedBoundsIn(block));
            assertEquals(Frame.RETURNED, machine.resume(block, seen));
            assertArrayEquals(java, fixedBoundsIn(block));
            long limit = block.getAtIndex(JAVA_LONG, BOUNDS[1]);
            assertTrue(java[1] <= limit && limit < java[0]);

            long local = machine.frame().getAtIndex(JAVA_LONG, Frame.RESULT);
            long[] bounds = seen.toArray(JAVA_LONG);
            for (int k = 0; k < bounds.length; k += BOUNDS.length) {
                assertTrue(bounds[k + 2] <= bounds[k + 1] && bounds[k + 1] < local && local < bounds[k]);
                // Windows takes all that lies within the bounds for committed.
                machine.read(bounds[k + 1], Long.BYTES).set(JAVA_LONG, 0, 1);
            }
        }
    }

    /** Leaves out the limit, which moves as Windows grows the stack. */
    private static long[] fixedBoundsIn(MemorySegment block) {
        return new long[] {block.getAtIndex(JAVA_LONG, BOUNDS[0]), block.getAtIndex(JAVA_LONG, BOUNDS[2])};
    }
}
