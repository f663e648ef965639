package dev.culebra.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class CpuTest {
    @Test
    @EnabledOnOs(OS.LINUX)
    void agreesWithTheKernel() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
                .filter(each -> each.startsWith("flags"))
                .findFirst()
                .orElse("");
        List<String> flags = List.of(line.split(" "));
        boolean isV3 = flags.containsAll(List.of("avx2", "fma", "bmi1", "bmi2", "f16c", "movbe", "abm"));
        boolean isV4 = flags.containsAll(List.of("avx512f", "avx512dq", "avx512cd", "avx512bw", "avx512vl"));
        assertEquals(isV4 ? 4 : isV3 ? 3 : 0, Cpu.host().level());
    }

    @Test
    void agreesWithTheJvm() {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        int avx = Integer.parseInt(jvm.getVMOption("UseAVX").getValue());
        // HotSpot keeps to AVX2 on the first CPUs that had AVX-512.
        assertTrue(avx < 2 ? Cpu.host().level() == 0 : Cpu.host().level() >= avx + 1, Cpu.host()::toString);
    }
}
