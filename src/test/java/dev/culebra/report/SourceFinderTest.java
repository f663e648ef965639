package dev.culebra.report;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

class SourceFinderTest {
    private static final String TEXT = "package com.shop;\nclass Tax {}\n";

    @TempDir
    private Path folder;

    private Class<?> loadedFrom(String home) throws IOException {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V22, 0, "com/shop/Tax", null, "java/lang/Object", null);
        byte[] bytes = writer.toByteArray();
        CodeSource source = new CodeSource(folder.resolve(home).toUri().toURL(), (Certificate[]) null);
        return new ClassLoader() {
            final Class<?> type = defineClass(null, bytes, 0, bytes.length, new ProtectionDomain(source, null));
        }.type;
    }

    private static Path write(Path file, String bytes) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, bytes, ISO_8859_1);
    }

    @ParameterizedTest
    @CsvSource({
        "target/classes,            src/main/java/com/shop/Tax.java",
        "target/shop.jar,           src/main/java/com/shop/Tax.java",
        "build/classes/kotlin/test, src/test/kotlin/shop/Tax.kt",
        "target/scala-2.13/classes, src/main/scala/Tax.scala",
        "out/production/my shop,    src/com/shop/Tax.java",
        "com/shop/Main.java,        com/shop/Tax.java",
        "classes,                   classes/com/shop/Tax.java"
    })
    void findsTheSourceInTheUsualLayouts(String home, String source) throws IOException {
        String name = write(folder.resolve(source), TEXT).getFileName().toString();
        assertEquals(
                TEXT.lines().toList(), SourceFinder.find(loadedFrom(home), name).lines());
    }

    @Test
    void findsAJarOfSources() throws IOException {
        try (FileSystem jar = FileSystems.newFileSystem(folder.resolve("shop-1-sources.jar"), Map.of("create", true))) {
            write(jar.getPath("/com/shop/Tax.java"), TEXT);
        }
        assertNotNull(SourceFinder.find(loadedFrom("shop-1.jar"), "Tax.java"));
    }

    @Test
    void countsLinesAsACompilerDoesInAnyEncoding() throws IOException {
        write(folder.resolve("Tax.java"), "\u00ef\u00bb\u00bfpackage com.shop;\r\n// caf\u00e9\rclass Tax {}");
        List<String> lines =
                SourceFinder.find(loadedFrom("classes"), "Tax.java").lines();
        assertEquals(List.of("package com.shop;", "// caf\ufffd", "class Tax {}"), lines);
    }

    @Test
    void takesNoOtherPackagesFileAndFollowsNoPath() throws IOException {
        write(folder.resolve("Tax.java"), "package com.bank;");
        write(folder.resolve("private/Tax.java"), TEXT);
        write(folder.resolve("Tax.txt"), TEXT);
        for (String name : List.of("Tax.java", "private/Tax.java", "Tax.txt", "Ta\0x.java", "")) {
            assertNull(SourceFinder.find(loadedFrom("classes"), name), name);
        }
        assertNull(SourceFinder.find(String.class, "String.java"));
    }

    @Test
    void knowsASourceThatIsNewerThanItsClass() throws IOException {
        Path source = write(folder.resolve("src/com/shop/Tax.java"), TEXT);
        Path compiled = write(folder.resolve("bin/com/shop/Tax.class"), "");
        Files.setLastModifiedTime(compiled, FileTime.fromMillis(20_000));
        assertTrue(SourceFinder.find(loadedFrom("bin"), "Tax.java").isNewer());
        Files.setLastModifiedTime(source, FileTime.fromMillis(10_000));
        assertFalse(SourceFinder.find(loadedFrom("bin"), "Tax.java").isNewer());
    }
}
