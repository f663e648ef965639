package dev.culebra.stored;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Formula;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Report;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Opens objects that were serialized in earlier versions of their formats, and expects the values that they gave there. The files must never be
 * written again by a later release.
 */
class ReleasedStreamsTest {
    private static final Map<String, Object> COLUMNS = Map.of(
            "a", new long[] {9007199254740993L, 15},
            "b", new long[] {9007199254740992L, 4},
            "c", 7,
            "unit price", new double[] {2.5, -1},
            "e", 3.0);

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            percent => a% + c => 4.0 => 1.0
            two-minuses => b -- c => 9.007199254741E15 => 11.0
            lone-max => a / max(a) => 1.0 => 1.0
            comma => min(a, 1,500) => 1.0 => 1.0
            long-difference => a - b => 0.0 => 11.0
            long-remainder => a % 16 => 0.0 => 15.0
            long-literal => b == 9007199254740993 => 1.0 => 0.0
            constant => 9007199254740993 - 9007199254740992 => 0.0 => 0.0
            definitions => d = c*c; f(s) = s > 4 ? d : -d; f(b) + floor(sqrt(c)) => 51.0 => -47.0
            declared => =e × `unit price` # net => 7.5 => -3.0
            """)
    void aFormulaKeepsItsMeaning(String name, String text, double first, double second) throws Exception {
        for (Object copy : openedAndStoredAgain(name)) {
            Formula formula = (Formula) copy;
            assertEquals(text, formula.toString());
            double[] out = new double[2];
            List<Report> reports = Jit.observe(() -> formula.evaluate(COLUMNS, out));
            assertArrayEquals(new double[] {first, second}, out);
            assertTrue(reports.getFirst().isNative(), reports::toString);
            // The page parses the text again, which must happen by the stored version too.
            assertFalse(reports.getFirst().html().isEmpty());
        }
    }

    @Test
    void aFormulaPassesTheDocumentedFilterWithItsVariablesInOrder() throws Exception {
        try (ObjectInputStream in = new ObjectInputStream(fixture("declared"))) {
            in.setObjectInputFilter(ObjectInputFilter.Config.createFilter(
                    "dev.culebra.Formula;dev.culebra.Formula$Stored;java.lang.String;!*"));
            Formula formula = (Formula) in.readObject();
            assertEquals(List.of("unused", "unit price", "e"), formula.variables());
            assertEquals(6, formula.evaluate(0, 2, 3));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "lambda, true, AVX",
        "lambda-strict, true, AVX",
        "lambda-avx2, true, AVX2",
        "lambda-2-avx2, true, AVX2",
        "lambda-interpreter, false, interpreter",
        "lambda-java, false, Java"
    })
    void aWrappedLambdaKeepsItsCaptureAndItsCeiling(String name, boolean isNative, String words) throws Exception {
        for (Object copy : openedAndStoredAgain(name)) {
            assertEquals(16, ((LongUnaryOperator) copy).applyAsLong(3));
            Report report = Jit.explain(copy);
            assertEquals(isNative, report.isNative(), report::toString);
            assertTrue(report.toString().contains(words), report::toString);
        }
    }

    @Test
    void aWrappedMethodReferenceIsWrappedAgain() throws Exception {
        for (Object copy : openedAndStoredAgain("method-reference")) {
            assertEquals(3, ((DoubleUnaryOperator) copy).applyAsDouble(9));
            assertTrue(Jit.explain(copy).isNative());
        }
    }

    @Test
    void onlyAStrictLambdaRefusesToRunAsJava() throws Exception {
        for (Object copy : openedAndStoredAgain("uncompilable")) {
            assertEquals(2, ((IntUnaryOperator) copy).applyAsInt(1));
        }
        for (Object copy : openedAndStoredAgain("uncompilable-strict")) {
            assertThrows(JitException.class, () -> ((IntUnaryOperator) copy).applyAsInt(1));
        }
    }

    private static List<Object> openedAndStoredAgain(String name) throws IOException, ClassNotFoundException {
        Object opened = read(fixture(name));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(opened);
        }
        return List.of(opened, read(new ByteArrayInputStream(bytes.toByteArray())));
    }

    private static InputStream fixture(String name) {
        return ReleasedStreamsTest.class.getResourceAsStream(name + ".ser");
    }

    private static Object read(InputStream stream) throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(stream)) {
            return in.readObject();
        }
    }
}
