package dev.culebra.engine.trace;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file in which Linux {@code perf} looks up the names of generated code. Windows has no {@code /tmp}. */
final class PerfMap {
    private static final Path FILE = Path.of(
            File.separatorChar == '/' ? "/tmp" : System.getProperty("java.io.tmpdir"),
            "perf-" + ProcessHandle.current().pid() + ".map");

    private PerfMap() {}

    static synchronized void add(MemorySegment code, String name) {
        String line =
                "%x %x culebra: %s\n".formatted(code.address(), code.byteSize(), name.replaceAll("\\p{Cntrl}", " "));
        try {
            Files.writeString(FILE, line, CREATE, APPEND, NOFOLLOW_LINKS);
        } catch (IOException e) {
            System.getLogger("dev.culebra").log(System.Logger.Level.WARNING, "Cannot write " + FILE, e);
        }
    }
}
