package dev.culebra.endtoend;

import static dev.culebra.endtoend.Launch.JAVA;
import static dev.culebra.endtoend.Launch.JDK;
import static dev.culebra.endtoend.Launch.LIBRARY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;
import org.jacoco.agent.rt.RT;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The same small application, built and started in each of the ways that people do. */
class EnvironmentTest {
    private static final String RESULTS = "-5 13.5 30 111 661";
    private static final String ALL_NATIVE = RESULTS + ", 5 native";
    private static final String CLASS_PATH_ACCESS = "--enable-native-access=ALL-UNNAMED";
    private static final String MODULE_ACCESS = "--enable-native-access=dev.culebra";

    @TempDir
    private static Path folder;

    private static Path probe;
    /** The application as a module that opens and exports nothing; on a class path it is a plain folder. */
    private static Path classes;

    private static String path;

    @BeforeAll
    static void build() throws IOException {
        probe = Files.writeString(folder.resolve("Probe.java"), resource("Probe.java"));
        Path hidden = Files.writeString(folder.resolve("Private.java"), resource("Private.java"));
        Path module = Files.writeString(folder.resolve("module-info.java"), "module app { requires dev.culebra; }");
        classes = folder.resolve("classes");
        path = Launch.path(LIBRARY, classes);
        Compiled.tool("javac", "-proc:none", "-p", LIBRARY, "-d", classes, module, probe, hidden);
    }

    @Test
    void classPath() throws Exception {
        assertEquals(new Launch(ALL_NATIVE, ""), Launch.of(folder, JAVA, CLASS_PATH_ACCESS, "-cp", path, "app.Probe"));
    }

    @Test
    void noNativeAccessFlag() throws Exception {
        assertEquals(
                ALL_NATIVE, Launch.of(folder, JAVA, "-cp", path, "app.Probe").out());
    }

    @Test
    void nativeAccessDenied() throws Exception {
        // Before JDK 24, granting access to any module denies it to the others.
        String deny = Runtime.version().feature() < 24 ? "--enable-native-access=app" : "--illegal-native-access=deny";
        String out =
                Launch.of(folder, JAVA, deny, "-p", path, "-m", "app/app.Probe").out();
        assertTrue(out.startsWith(RESULTS + ", 0 native") && out.contains("--enable-native-access"), out);
    }

    @Test
    void theInterpreterNeedsNoNativeAccess() throws Exception {
        Launch launch =
                Launch.of(folder, JAVA, "-Dculebra.isa=interpreter", "-Dculebra.strict=true", "-cp", path, "app.Probe");
        assertTrue(launch.out().startsWith(RESULTS), launch.out());
        // The JDK would warn of any native access.
        assertEquals("", launch.err());
    }

    @Test
    void namedModuleWithoutOpens() throws Exception {
        Launch launch = Launch.of(folder, JAVA, MODULE_ACCESS, "-p", path, "-m", "app/app.Probe");
        assertEquals(new Launch(ALL_NATIVE, ""), launch);
    }

    @Test
    void aModulesFieldsAndInterfacesNeedOpensOrALookup() throws Exception {
        String strict = "-Dculebra.strict=true";
        String opens = "--add-opens=app/app=dev.culebra";
        Launch right = new Launch("14850 42", "");
        assertEquals(right, Launch.of(folder, JAVA, MODULE_ACCESS, strict, opens, "-p", path, "-m", "app/app.Private"));
        assertEquals(
                right, Launch.of(folder, JAVA, MODULE_ACCESS, strict, "-p", path, "-m", "app/app.Private", "lookup"));
        Launch closed = Launch.of(folder, JAVA, MODULE_ACCESS, "-p", path, "-m", "app/app.Private");
        assertEquals(right.out(), closed.out());
        assertEquals(
                2,
                closed.err()
                        .lines()
                        .filter(line -> line.matches(".*opens app.*lookup.*"))
                        .count(),
                closed.err());
    }

    @Test
    void jlinkImage() throws Exception {
        Path image = folder.resolve("image");
        Compiled.tool("jlink", "-p", path, "--add-modules", "app", "--output", image);
        Launch launch = Launch.of(folder, image.resolve("bin/java"), MODULE_ACCESS, "-m", "app/app.Probe");
        assertEquals(new Launch(ALL_NATIVE, ""), launch);
    }

    @Test
    void sourceLauncher(@TempDir Path sources) throws Exception {
        Path file =
                Files.copy(probe, Files.createDirectory(sources.resolve("app")).resolve("Probe.java"));
        assertEquals(new Launch(ALL_NATIVE, ""), Launch.of(folder, JAVA, CLASS_PATH_ACCESS, "-cp", LIBRARY, file));
    }

    @Test
    void jshell() throws Exception {
        Launch launch = inJshell(resource("Probe.java").replace("package app;", "") + "Probe.main(new String[0])");
        assertEquals(ALL_NATIVE, launch.out(), launch.err());
    }

    @Test
    void aMethodThatIsTypedAgainInJshellIsCompiledAgain() throws Exception {
        Launch launch = inJshell("""
                int scale(int x) { return 2 * x; }
                long sum() { return dev.culebra.Jit.engine().strict().range(5).sumLong(i -> scale(i)); }
                for (int k = 0; k < 1000; k++) sum();
                System.out.print(sum() + " ")
                int scale(int x) { return 3 * x; }
                System.out.print(sum())""");
        assertEquals("20 30", launch.out().strip(), launch.err());
    }

    private static Launch inJshell(String script) throws Exception {
        assumeFalse(Boolean.getBoolean("wine"), "jshell lists network interfaces, which ends a JVM under Wine 8");
        Path file = Files.writeString(folder.resolve("probe.jsh"), script + "\n/exit\n");
        return Launch.of(
                folder,
                JDK.resolve("bin/jshell"),
                "-J-Djava.util.prefs.userRoot=" + folder,
                "-R" + CLASS_PATH_ACCESS,
                "--class-path",
                LIBRARY,
                file);
    }

    @Test
    void underJacoco() throws Exception {
        String agent = "-javaagent:" + Compiled.home(RT.class);
        assertEquals(
                ALL_NATIVE,
                Launch.of(folder, JAVA, agent, CLASS_PATH_ACCESS, "-cp", path, "app.Probe")
                        .out());
        assertTrue(Files.size(folder.resolve("jacoco.exec")) > 0);
    }

    @Test
    void compiledByEcj(@TempDir Path output) throws Exception {
        StringWriter errors = new StringWriter();
        String[] arguments = {"-22", "-proc:none", "-nowarn", "-cp", LIBRARY, "-d", output.toString(), probe.toString()
        };
        assertTrue(
                BatchCompiler.compile(arguments, new PrintWriter(errors), new PrintWriter(errors), null),
                errors::toString);
        Launch launch = Launch.of(folder, JAVA, CLASS_PATH_ACCESS, "-cp", Launch.path(LIBRARY, output), "app.Probe");
        assertEquals(new Launch(ALL_NATIVE, ""), launch);
    }

    private static String resource(String name) throws IOException {
        try (InputStream file = EnvironmentTest.class.getResourceAsStream(name)) {
            return new String(file.readAllBytes(), UTF_8);
        }
    }
}
