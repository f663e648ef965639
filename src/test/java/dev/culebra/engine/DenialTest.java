package dev.culebra.engine;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engines;
import dev.culebra.Formula;
import dev.culebra.Jit;
import dev.culebra.engine.compile.Compiler;
import dev.culebra.ir.Function;
import dev.culebra.ir.Type;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When the JVM or the operating system refuses something, kernels run as Java and a warning says why. */
class DenialTest {
    @Test
    void withoutNativeAccess() throws Exception {
        String option =
                Runtime.version().feature() >= 24 ? "--illegal-native-access=deny" : "--enable-native-access=java.sql";
        String output = OwnJvm.run(Program.class, option);
        assertTrue(output.contains("native access is denied") && output.contains("right answers"), output);
    }

    @ParameterizedTest
    @CsvSource({
        "mmap,     false, mmap failed",
        "mmap,     true,  no memory to map for its stack",
        "mprotect, false, mprotect failed",
        "mprotect, true,  mprotect failed"
    })
    @EnabledOnOs(OS.LINUX)
    void whenASystemCallFails(String call, boolean isLate, String warning) throws Exception {
        String output = OwnJvm.run(Program.class, OwnJvm.NATIVE_ACCESS, "-Ddeny=" + call, "-Dlate=" + isLate);
        assertTrue(output.contains(warning) && output.contains("right answers"), output);
    }

    @Test
    void aFaultInTheCompilerAsksForAReportAndFailsTests() throws Exception {
        String output = OwnJvm.run(Faulty.class, OwnJvm.NATIVE_ACCESS);
        assertTrue(output.contains("a fault in the compiler") && output.contains("Please report"), output);
        assertThrows(AssertionError.class, () -> Faulty.main(new String[0]));
    }

    static final class Faulty {
        private Faulty() {}

        public static void main(String[] arguments) {
            // A function without a body is nothing that a front end may give.
            Function empty = new Function("empty", List.of(), Type.VOID, false);
            var program = new dev.culebra.ir.Program(List.of(empty), 0);
            System.out.println(Compiler.compile("empty", () -> program, Engines.optionsOf(Jit.engine()))
                    .whyJava());
        }
    }

    static final class Program {
        private static final int MMAP = 9;
        private static final int MPROTECT = 10;

        private Program() {}

        public static void main(String[] arguments) throws Throwable {
            if (Boolean.getBoolean("late")) assert Jit.explain(increment()).isNative();
            String denied = System.getProperty("deny", "");
            // Only the library makes these calls with these arguments, so the JVM itself goes on.
            if (denied.equals("mmap")) fail(MMAP, 3, 0x24022);
            if (denied.equals("mprotect")) fail(MPROTECT, 2, 5);

            double[] out = new double[100];
            for (int k = 0; k < Kernels.CALLS; k++) {
                assert increment().applyAsInt(k) == k + 1;
                assert Jit.range(100).parallel().sumLong(i -> i) == 4950;
            }
            Formula.parse("2 * x").evaluate(Map.of("x", 4), out);
            assert out[99] == 8;
            System.out.println("right answers");
        }

        private static IntUnaryOperator increment() {
            return Jit.wrap(x -> x + 1);
        }

        /** Makes a system call fail with ENOMEM in this thread and new ones when one argument has a value, by a seccomp filter. */
        @SuppressWarnings("restricted")
        private static void fail(int call, int argument, int value) throws Throwable {
            Arena arena = Arena.global();
            MemorySegment filter = arena.allocateFrom(
                    JAVA_LONG,
                    load(0),
                    skipUnless(call, 3),
                    load(16 + 8 * argument),
                    skipUnless(value, 1),
                    verdict(0x0005_000c),
                    verdict(0x7fff_0000));
            MemorySegment program = arena.allocateFrom(JAVA_LONG, filter.byteSize() / Long.BYTES, filter.address());
            Linker linker = Linker.nativeLinker();
            MethodHandle prctl = linker.downcallHandle(
                    linker.defaultLookup().find("prctl").orElseThrow(),
                    FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
            int noNewPrivileges = (int) prctl.invokeExact(38, 1L, 0L, 0L, 0L);
            int filtered = (int) prctl.invokeExact(22, 2L, program.address(), 0L, 0L);
            assert noNewPrivileges == 0 && filtered == 0 : "seccomp is not available";
        }

        private static long load(long offset) {
            return offset << 32 | 0x20;
        }

        private static long skipUnless(long value, long instructions) {
            return value << 32 | instructions << 24 | 0x15;
        }

        private static long verdict(long action) {
            return action << 32 | 0x06;
        }
    }
}
