package dev.culebra.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    private record Outcome(int status, String out, String err) {}

    private static Outcome culebra(String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(args);
        return new Outcome(status, out.toString(), err.toString());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            a*a - b*b|a=2|b=3 => -5.0
            -x^2|x=3 => -9.0
            -h*V|h=2|V=−1.5 => 3.0
            --x|x=3 => 3.0
            e*`a=b`|e=2|a=b=pi/pi => 2.0
            1/x|x=-Infinity => -0.0
            =1+2 => 3.0
            a - b|a=9007199254740993|b=2^53 => 1.0
            a + b|a=9223372036854775807|b=-9223372036854775808 => -1.0
            a % 10|a=9223372036854775808 => 8.0
            1/a|a=-0 => -Infinity
            """)
    void evaluates(String arguments, String printed) {
        assertEquals(new Outcome(0, printed + System.lineSeparator(), ""), culebra(("eval|" + arguments).split("\\|")));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            eval|2x|x=1 => 1 => line 1, column 2
            eval|price|prize=1 => 1 => did you mean 'prize'?
            eval|@pom.xml => 1 => unexpected character '@'
            eval|x|x=1,5 => 2 => decimal comma
            eval|x|x=1|x=2 => 2 => two values
            eval|x|+|1 => 2 => in quotes?
            eval => 2 => FORMULA
            explain|x|--stage|llvm => 2 => tokens
            explain|--stag => 2 => Unknown option
            explain|x|--html|no/such/folder/page.html => 1 => cannot write
            run|Missing.java => 1 => there is no file
            run|pom.xml => 1 => not a .java file
            evaluate => 2 => eval
            """)
    void explainsFailureOnStandardError(String arguments, int status, String words) {
        Outcome outcome = culebra(arguments.split("\\|"));
        assertEquals(status, outcome.status, outcome.err);
        assertEquals("", outcome.out);
        assertTrue(outcome.err.contains(words), outcome.err);
        assertFalse(outcome.err.contains("\tat "), outcome.err);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            --help => explain
            eval|--help => NAME=VALUE
            --version => culebra
            info => Instruction set: avx
            explain|-exp(a) => lanes
            explain|-exp(a)|--stage|tokens => 1:6    name     a
            explain|-exp(a)|--stage|ast => call exp
            explain|--stage=ir|-exp(a) => f64 = call
            explain|-exp(a)|--stage|optimized => f64 = fma
            explain|-exp(a)|--stage|vector => f64x
            explain|-exp(a)|--stage|ASM => vmulpd
            """)
    void prints(String arguments, String words) {
        Outcome outcome = culebra(arguments.split("\\|"));
        assertEquals(0, outcome.status, outcome.err);
        assertTrue(outcome.out.contains(words), outcome.out);
    }

    @Test
    void writesThePage(@TempDir Path folder) throws IOException {
        Path page = folder.resolve("page.html");
        assertEquals(0, culebra("explain", "θ + 1", "--html", page.toString()).status);
        assertTrue(Files.readString(page).contains("θ"));
    }

    @Test
    void runsASourceFileWithItsArgumentsAndStatus(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("Status.java"), """
                public class Status {
                    public static void main(String[] args) {
                        System.exit((int) dev.culebra.Formula.parse(args[1]).evaluate(args[0].length()));
                    }
                }
                """);
        assertEquals(42, culebra("run", file.toString(), "--help", "7 * x").status);
    }
}
