package dev.culebra.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.properties.Choices;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleSupplier;
import javax.tools.ToolProvider;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Builds {@code examples/script}, and compares its interpreter with the machine code that is made from it. */
class ScriptTest {
    private static final Path SOURCES = Path.of("examples", "script");
    private static final Class<?> SCRIPT = build();
    private static final Engine BEST = Jit.engine().strict();

    @ParameterizedTest
    @CsvSource({"fibonacci, 2178309", "primes, 17984", "mandelbrot, 15269"})
    void samplesRunNatively(String name, double expected) throws Exception {
        assertEquals(expected, runNatively(compile(Files.readString(SOURCES.resolve(name + ".script"))), BEST));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            return 1 + 2 * -3 - 7 % 4; => -8
            var a = 1; if a { var a = 2; a = a + 1; } return a; => 1
            if 0 { return 1; } else if !0 { return 2; } else { return 3; } => 2
            fun forever() { while 1 {} } return 0 && forever() || 5; => 5
            fun odd(n) { return n > 0 && even(n - 1); } fun even(n) { return n == 0 || odd(n - 1); } return odd(7); => 1
            var unused = 3; => 0
            """)
    void means(String text, double expected) throws Exception {
        assertEquals(expected, interpret(compile(text)));
        assertEquals(expected, runNatively(compile(text), BEST));
    }

    @Test
    void namesTheLineOfAMistake() {
        Throwable mistake = assertThrows(InvocationTargetException.class, () -> compile("var a = 1;\r\nreturn b;"))
                .getCause();
        assertEquals("2: unknown variable b", mistake.getMessage());
    }

    @Test
    void runawayRecursionThrows() {
        assertThrows(
                StackOverflowError.class,
                () -> runNatively(compile("fun f(n) { return 1 + f(n + 1); } return f(0);"), BEST));
    }

    @Provide
    Arbitrary<String> scripts() {
        return Choices.arbitrary(random -> new RandomScript(random).script());
    }

    @Property(tries = 60, seed = "1")
    void randomScriptsGiveWhatTheInterpreterGives(@ForAll("scripts") String text) throws Exception {
        Object script = compile(text);
        for (Engine engine : List.of(BEST, BEST.isa(Isa.AVX2)))
            assertEquals(interpret(script), runNatively(script, engine));
    }

    private static Object compile(String text) throws ReflectiveOperationException {
        return SCRIPT.getMethod("compile", String.class).invoke(null, text);
    }

    private static double interpret(Object script) throws ReflectiveOperationException {
        return (double) SCRIPT.getMethod("run").invoke(script);
    }

    private static double runNatively(Object script, Engine engine) throws ReflectiveOperationException {
        DoubleSupplier compiled =
                (DoubleSupplier) SCRIPT.getMethod("compiledBy", Engine.class).invoke(script, engine);
        double result = compiled.getAsDouble();
        Report report = Jit.explain(compiled);
        assertTrue(report.isNative(), report.toString());
        assertFalse(report.reason().contains("Jit.constant is ignored"), report.toString());
        return result;
    }

    private static Class<?> build() {
        try {
            // A new folder each time: the library refuses a class file that was overwritten while the JVM ran.
            Path classes = Files.createTempDirectory(Path.of("target"), "script");
            String[] arguments = {
                "-d",
                classes.toString(),
                "-sourcepath",
                SOURCES.toString(),
                SOURCES.resolve("Main.java").toString()
            };
            assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments));
            return new URLClassLoader(new URL[] {classes.toUri().toURL()}, Jit.class.getClassLoader())
                    .loadClass("Script");
        } catch (IOException | ClassNotFoundException e) {
            throw new LinkageError("cannot build the example", e);
        }
    }
}
