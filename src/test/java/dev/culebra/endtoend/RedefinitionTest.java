package dev.culebra.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kernels follow what agents do to classes, before the first call and after it. */
class RedefinitionTest {
    @Test
    void aKernelRunsTheCodeThatJavaWould(@TempDir Path folder) throws Exception {
        String agent = SwappingAgent.class.getName();
        Path manifest = Files.writeString(
                folder.resolve("manifest"),
                "Premain-Class: " + agent + "\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n");
        Path jar = folder.resolve("agent.jar");
        Compiled.tool("jar", "--create", "--file", jar, "--manifest", manifest);
        // The JVM prints what it finds wrong with JNI calls to the same stream.
        Launch launch = Launch.of(
                folder,
                Launch.JAVA,
                "-Xcheck:jni",
                "-javaagent:" + jar,
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                Launch.path(Launch.LIBRARY, Compiled.home(SwappingAgent.class)),
                agent);
        assertEquals("""
                woven: 2 native
                woven again: 3 native
                swapped: 4 native
                mocked: 5 native
                restored: 1 native
                abandoned: 6
                refused no more: 7 native
                values: 0 native 8 native
                foreign name: true
                raced: 0
                tenant: 1 1 false
                JDK: -1 9""", launch.out(), launch.err());
        assertTrue(launch.err().contains("Abandoned.value, which an agent has changed"), launch.err());
        assertTrue(launch.err().contains("Integer.reverse, which an agent has changed"), launch.err());
    }
}
