package dev.culebra.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.Range;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kernels run the code that the JVM loaded, whatever has become of its files. */
class ClassFilesTest {
    private static final Engine JIT = Jit.engine().strict();
    private static final String KERNEL = """
            public class Kernel {
                public static dev.culebra.Range.LongTerm first() { return i -> Helper.weight() * 2; }
                public static dev.culebra.Range.LongTerm second() { return i -> Helper.weight() * 3; }
            }
            """;
    private static final String HELPER = "public class Helper { public static int weight() { return 1; } }";

    @TempDir
    private Path folder;

    @BeforeEach
    void build() {
        Compiled.javac(folder, "Helper", HELPER);
        Compiled.javac(folder, "Kernel", KERNEL);
    }

    @Test
    void theLambdasClassIsRebuiltAfterLoading() throws Exception {
        try (URLClassLoader loader = Compiled.loader(folder)) {
            Range.LongTerm term = term(loader, "first");
            Compiled.javac(folder, "Kernel", KERNEL.replace("* 2", "* 4"));
            assertEquals(2000, JIT.range(1000).sumLong(term));
        }
    }

    @Test
    void aCalleeIsRebuiltAfterLoading() throws Exception {
        try (URLClassLoader loader = Compiled.loader(folder)) {
            Range.LongTerm term = term(loader, "first");
            assertEquals(2, term.applyAsLong(0));
            Compiled.javac(folder, "Helper", HELPER.replace("1", "5"));
            assertEquals(2000, JIT.range(1000).sumLong(term));
        }
    }

    @Test
    void aClassIsRebuiltBetweenTwoCompiles() throws Exception {
        try (URLClassLoader loader = Compiled.loader(folder)) {
            assertEquals(2000, JIT.range(1000).sumLong(term(loader, "first")));
            Compiled.javac(folder, "Kernel", KERNEL.replace("* 3", "* 5"));
            assertEquals(3000, JIT.range(1000).sumLong(term(loader, "second")));
        }
    }

    @Test
    void aClassFileIsDeletedAfterLoading() throws Exception {
        try (URLClassLoader loader = Compiled.loader(folder)) {
            Range.LongTerm term = term(loader, "first");
            Files.delete(folder.resolve("Kernel.class"));
            assertEquals(2000, JIT.range(1000).sumLong(term));
        }
    }

    @Test
    void aLoaderThatOffersOtherBytesIsNotAsked() throws Exception {
        Range.LongTerm term = term(Compiled.inMemory(folder, 120), "first");
        Mode.AVX2.run(jit -> assertEquals(2000, jit.range(1000).sumLong(term)));
    }

    private static Range.LongTerm term(ClassLoader loader, String name) throws ReflectiveOperationException {
        return (Range.LongTerm) loader.loadClass("Kernel").getMethod(name).invoke(null);
    }
}
