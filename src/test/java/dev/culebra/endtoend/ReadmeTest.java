package dev.culebra.endtoend;

import static dev.culebra.endtoend.Launch.JAVA;
import static dev.culebra.endtoend.Launch.LIBRARY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs what a newcomer runs first. Each Java block of the README is a whole program, or the statements of one; a
 * comment after a {@code println} is a line that it must print.
 */
class ReadmeTest {
    private static final Pattern BLOCK = Pattern.compile("(?s)```java\n(.*?)```");
    private static final Pattern CLAIM = Pattern.compile("println\\(.*\\); *// (.*)");
    private static final String PROGRAM = """
            import dev.culebra.*;
            import java.util.*;
            import java.util.function.*;
            class Snippet { public static void main(String[] args) throws Throwable {
            %s
            }}
            """;

    @TempDir
    private Path folder;

    static List<String> snippets() throws IOException {
        return BLOCK.matcher(Files.readString(Path.of("README.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    @ParameterizedTest(name = "snippet {index}")
    @MethodSource("snippets")
    void aSnippetPrintsWhatItSays(String snippet) throws Exception {
        String source = snippet.contains(" main(") ? snippet : PROGRAM.formatted(snippet);
        List<String> printed = run(Files.writeString(folder.resolve("Snippet.java"), source))
                .lines()
                .toList();
        List<String> claimed =
                CLAIM.matcher(snippet).results().map(claim -> claim.group(1)).toList();
        assertEquals(claimed, printed.stream().filter(claimed::contains).toList(), printed::toString);
    }

    @Test
    void theTourIsNativeAndRight() throws Exception {
        String out = run(Path.of("examples/Tour.java").toAbsolutePath());
        for (String part : List.of("f(2, 3) = -5", "imul", "the same bits: true", "[12, 20, 0, 0]")) {
            assertTrue(out.contains(part), out);
        }
    }

    @Test
    void theManualsPropertyIsOneThatRuns() throws IOException {
        Matcher block = BLOCK.matcher(Files.readString(Path.of("docs/testing.md")));
        String test = Files.readString(Path.of("src/test/java/dev/culebra/examples/OwnKernelTest.java"));
        assertTrue(block.find()
                && test.replaceAll("\\s", "").contains(block.group(1).replaceAll("\\s", "")));
    }

    private String run(Path file) throws Exception {
        return Launch.of(
                        folder,
                        JAVA,
                        "-Dculebra.strict=true",
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        LIBRARY,
                        file)
                .out();
    }
}
