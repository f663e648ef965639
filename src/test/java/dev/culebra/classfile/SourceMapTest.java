package dev.culebra.classfile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.culebra.ir.Position;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The example in {@code examples/kotlin} checks the same against Kotlin's compiler. */
class SourceMapTest {
    private static final String MAP = """
            SMAP
            Main.kt
            Kotlin
            *S Kotlin
            *F
            + 1 Main.kt
            app/MainKt
            + 2 fake.kt
            kotlin/jvm/internal/FakeKt
            + 3 My Loops.kt
            app/util/My_LoopsKt
            + 4 _Arrays.kt
            kotlin/collections/ArraysKt___ArraysKt
            *L
            1#1,48:1
            1#2:49
            4#3,6:50
            20,2:60,3
            14173#4,3:56
            *S KotlinDebug
            *F
            + 1 Main.kt
            app/MainKt
            *L
            32#1:50,6
            33#1:56,3
            39#1:60,6
            *E
            """;

    private static Position resolve(String map, int line) {
        return new SourceMap(map).resolve(new Position("MainKt.f", "Main.kt", line, 7, null));
    }

    private static List<String> chain(String map, int line) {
        List<String> chain = new ArrayList<>();
        for (Position at = resolve(map, line); at != null; at = at.caller()) chain.add(at.method() + " " + at);
        return chain;
    }

    @Test
    void anInlinedLineIsInItsOwnFileAndKnowsItsCall() {
        for (String map : List.of(MAP, MAP.replace("\n", "\r\n"))) {
            assertEquals(List.of("MainKt.f Main.kt:48"), chain(map, 48));
            assertEquals(List.of("My_LoopsKt My Loops.kt:4", "MainKt.f Main.kt:32"), chain(map, 50));
            assertEquals(List.of("My_LoopsKt My Loops.kt:9", "MainKt.f Main.kt:32"), chain(map, 55));
            assertEquals(List.of("My_LoopsKt My Loops.kt:21", "MainKt.f Main.kt:39"), chain(map, 63));
        }
    }

    @Test
    void aLineOfKotlinsLibraryStandsAtItsCall() {
        assertEquals(List.of("MainKt.f Main.kt:33"), chain(MAP, 57));
    }

    @Test
    void aMadeUpLineHasNoPlace() {
        assertNull(resolve(MAP, 49));
    }

    @Test
    void aLineThatNoMapCoversIsKept() {
        assertEquals(List.of("MainKt.f Main.kt:66"), chain(MAP, 66));
        for (int end = 0; end < MAP.length(); end++)
            assertEquals(48, resolve(MAP.substring(0, end), 48).line());
        assertEquals(
                48, resolve(MAP.replace("1#1,48:1", "99999999999#1:1,0"), 48).line());
    }
}
