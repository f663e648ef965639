package dev.culebra.opt;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.ir.Parser;
import dev.culebra.ir.Program;
import dev.culebra.ir.Verifier;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the examples in the {@code .ir} files beside this class. Each is a line {@code test PASS, PASS: title}, a
 * program, and then either {@code gives} and the entry function that results, or {@code is unchanged}.
 */
class PassExamplesTest {
    @TestFactory
    Stream<DynamicTest> examples() {
        return Stream.of("fold", "branches", "memory", "ranges", "loops", "calls")
                .flatMap(name ->
                        Arrays.stream(read(name + ".ir").split("(?m)^test ")).skip(1))
                .map(example ->
                        DynamicTest.dynamicTest(example.lines().findFirst().orElseThrow(), () -> check(example)));
    }

    private static void check(String example) {
        String[] parts = example.substring(example.indexOf('\n')).split("(?m)^(gives|is unchanged)$", 2);
        Program before = Parser.parse(parts[0]);
        Program after = before;
        for (String name : example.substring(0, example.indexOf(':')).split(", ")) {
            after = Pass.valueOf(name.replace(' ', '_').toUpperCase(Locale.ROOT))
                    .run(after);
            Verifier.verify(after);
        }
        String expected = parts[1].isBlank() ? before.entry().toString() : parts[1];
        assertEquals(renumbered(expected), renumbered(after.entry().toString()));
    }

    private static String renumbered(String text) {
        Map<String, String> names = new HashMap<>();
        return Pattern.compile("\\bv\\d+")
                .matcher(text.strip())
                .replaceAll(name -> names.computeIfAbsent(name.group(), _ -> "v" + names.size()));
    }

    private static String read(String name) {
        try (InputStream in = Objects.requireNonNull(PassExamplesTest.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
