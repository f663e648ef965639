package dev.culebra.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class CpuTest {
    @Test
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
}
