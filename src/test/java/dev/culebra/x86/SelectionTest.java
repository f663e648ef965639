package dev.culebra.x86;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.ir.Parser;
import dev.culebra.ir.Span;
import dev.culebra.ir.Target;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The instructions that come out for common shapes. What they compute is tested elsewhere. */
class SelectionTest {
    @Test
    void differenceOfSquares() {
        String listing = listing(Target.WIDE, """
                function f -> i64
                b0(v0 i64, v1 i64):
                  v2 i64 = mul v0, v0
                  v3 i64 = mul v1, v1
                  v4 i64 = sub v2, v3
                  return v4
                """);
        assertEquals("""
                f:
                  0000  48 0f af ff                     imul rdi, rdi
                  0004  48 0f af f6                     imul rsi, rsi
                  0008  48 2b fe                        sub rdi, rsi
                  000b  48 8b c7                        mov rax, rdi
                  000e  c3                              ret
                """, listing);
    }

    @Test
    void addressArithmeticDoesSums() {
        assertEquals("lea ret", leaf("i64", "v2 i64 = mul v0, 3L", "v9 i64 = add v2, 1L"));
        assertEquals("lea ret", leaf("i32", "v2 i32 = shl v1, 2", "v9 i32 = add v0, v2"));
    }

    @Test
    void bitManipulation() {
        assertEquals("andn ret", leaf("i64", "v2 i64 = not v1", "v9 i64 = and v0, v2"));
        assertEquals("blsr ret", leaf("i64", "v2 i64 = add v0, -1L", "v9 i64 = and v0, v2"));
        assertEquals("shlx ret", leaf("i32", "v2 i32 = and v1, 31", "v9 i32 = shl v0, v2"));
        assertEquals("xor popcnt ret", leaf("i64", "v9 i64 = bit_count v0"));
    }

    @Test
    void aResultIsNotTestedForZeroAgain() {
        assertEquals(
                "or cmove mov ret",
                leaf("i32", "v2 i32 = or v0, v1", "v3 bool = eq v2, 0", "v9 i32 = select v3, v1, v2"));
    }

    @Test
    void aTestWhoseSignIsAlsoReadStays() {
        String code = leaf(
                "i32",
                "v2 i32 = mul v0, v1",
                "v3 i32 = add v2, v1",
                "v4 bool = eq v3, 0",
                "v5 bool = lt v3, 0",
                "v6 i32 = select v4, v0, v1",
                "v9 i32 = select v5, v3, v6");
        assertEquals(1, code.split("test", -1).length - 1, code);
    }

    @Test
    void logicOnFloatsStaysInTheirRegisters() {
        String code = leaf(
                "f64",
                "v2 i64 = bitcast v0",
                "v3 i64 = bitcast v1",
                "v4 i64 = and v3, -9223372036854775808L",
                "v5 i64 = xor v2, v4",
                "v9 f64 = bitcast v5");
        assertTrue(code.startsWith("vandpd vxorpd ret"), code);
    }

    @Test
    void choicesNeedNoBranch() {
        assertEquals(
                "test cmove mov ret",
                leaf("i32", "v2 i32 = and v0, 4", "v3 bool = eq v2, 0", "v9 i32 = select v3, v0, v1"));
        assertEquals("vminsd ret", leaf("f64", "v2 bool = lt v0, v1", "v9 f64 = select v2, v0, v1"));
        assertEquals("vfnmadd213sd ret", leaf("f64", "v2 f64 = neg v0", "v9 f64 = fma v2, v1, v1"));
    }

    @Test
    void aLoopTakesOneJumpAndKeepsItsPollOutOfLine() {
        String program = """
                function f -> f64
                b0:
                  v0 i32 = length 0
                  jump 0, 0.0 -> b1
                b1(v1 i32, v2 f64):
                  v3 bool = lt v1, v0
                  branch v3 -> b2, b3
                b2:
                  v4 f64 = load 0, v1 [f64 doubles]
                  v5 f64 = add v2, v4
                  v6 i32 = add v1, 1
                  v7 bool = spend #3
                  branch v7 -> b4, b5
                b4 cold:
                  poll
                  jump -> b6
                b5:
                  jump -> b6
                b6:
                  jump v6, v5 -> b1
                b3:
                  return v2
                """;
        assertEquals("cmp jge vaddsd add sub jg", loop(Target.WIDE, program));
        assertFalse(listing(Target.WIDE, program).contains("vzeroupper"));
    }

    @Test
    void masksGoIntoInstructions() {
        String[] body = {
            "v3 boolx8 = lt v2, 5:x8",
            "v4 i32x8 = and v2, 1:x8",
            "v5 boolx8 = ne v4, 0:x8",
            "v6 boolx8 = and v3, v5",
            "v7 i32x8 = add v2, 1:x8",
            "v9 i32x8 = select v6, v7, v2"
        };
        assertEquals("vmovups vpcmpd vptestmd vpaddd vmovups", vectorBody(Target.WIDE, body));
        assertEquals("vmovups vpcmpgtd vpand vpcmpeqd vpandn vpsubd vmovups", vectorBody(Target.NARROW, body));
    }

    @Test
    void threeInputLogicIsOneInstruction() {
        String[] body = {"v3 i32x8 = shl v2, 3:x8", "v4 i32x8 = and v2, 255:x8", "v9 i32x8 = xor v3, v4"};
        assertEquals("vmovups vpslld vpternlogd vmovups", vectorBody(Target.WIDE, body));
    }

    /** The instructions of a function of two parameters, {@code v0} and {@code v1}, that returns {@code v9}. */
    private static String leaf(String type, String... body) {
        String text =
                "function f -> %1$s\nb0(v0 %1$s, v1 %1$s):\n%2$s\nreturn v9".formatted(type, String.join("\n", body));
        return mnemonics(listing(Target.WIDE, text).lines().toList());
    }

    /** The instructions, but for the loop's own, that turn eight ints {@code v2} into {@code v9}. */
    private static String vectorBody(Target target, String... body) {
        String text = """
                function f -> void
                b0:
                  v0 i32 = length 0
                  jump 0 -> b1
                b1(v1 i32):
                  v10 bool = lt v1, v0
                  branch v10 -> b2, b3
                b2:
                  v2 i32x8 = load 0, v1 [i32 ints]
                  %s
                  store 0, v1, v9 [i32 ints]
                  v11 i32 = add v1, 8
                  jump v11 -> b1
                b3:
                  return
                """.formatted(String.join("\n", body));
        assertTrue(listing(target, text).contains("vzeroupper"));
        return loop(target, text).replace(" add cmp jl", "");
    }

    /** The instructions from the target of the first backward jump to that jump. */
    private static String loop(Target target, String program) {
        List<String> lines = listing(target, program).lines().toList();
        for (int k = 0; k < lines.size(); k++) {
            int top = lines.subList(0, k).indexOf(lines.get(k).replaceFirst(".* j\\w+ ", "") + ":");
            if (top >= 0) return mnemonics(lines.subList(top, k + 1));
        }
        throw new AssertionError("no loop in " + lines);
    }

    private static String mnemonics(List<String> lines) {
        return lines.stream()
                .filter(line -> line.matches("  \\w+ ( \\w\\w)+  +\\w.*"))
                .map(line -> line.replaceFirst("  \\w+ ( \\w\\w)+  +(\\w+).*", "$2"))
                .collect(Collectors.joining(" "));
    }

    private static String listing(Target target, String program) {
        return Span.join(new X86Backend(target).compile(Parser.parse(program)).lines(0));
    }
}
