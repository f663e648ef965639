package dev.culebra.bench;

import dev.culebra.Jit;
import dev.culebra.workloads.Checks;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.function.LongBinaryOperator;

/** Three programs that print 5, each timed from launch to exit. */
final class FreshJvm {
    private FreshJvm() {}

    static Job job() {
        return new Job()
                .way(Contender.JAVA, () -> launch(Plain.class))
                .way(Contender.CULEBRA, () -> launch(Wrapped.class))
                .way(Contender.DOWNCALL, () -> launch(Downcall.class))
                .provedNativeBy(() -> launch(Observed.class));
    }

    private static long[] launch(Class<?> program) {
        String output = Processes.run(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Dculebra.strict=true",
                "-cp",
                System.getProperty("java.class.path"),
                program.getName());
        return new long[] {Long.parseLong(output.strip())};
    }

    static final class Plain {
        public static void main(String[] args) {
            LongBinaryOperator f = (a, b) -> a * a - b * b;
            System.out.println(f.applyAsLong(3, 2));
        }
    }

    static final class Wrapped {
        public static void main(String[] args) {
            LongBinaryOperator f = Jit.wrap((a, b) -> a * a - b * b);
            System.out.println(f.applyAsLong(3, 2));
        }
    }

    /** What any use of native code costs: the JDK's linker, for one function. */
    static final class Downcall {
        public static void main(String[] args) throws Throwable {
            Linker linker = Linker.nativeLinker();
            MethodHandle labs = linker.downcallHandle(
                    linker.defaultLookup().find("labs").orElseThrow(),
                    FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG));
            System.out.println((long) labs.invokeExact(-5L));
        }
    }

    /** Apart from {@link Wrapped}, so that observing is not timed. */
    static final class Observed {
        public static void main(String[] args) {
            Checks.runsNatively(() -> Wrapped.main(args));
        }
    }
}
