package dev.culebra.formula;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Formula;
import dev.culebra.FormulaException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SerializationTest {
    /** {@code Formula.parse("e - 2*x", "x", "e")} as version 0.1.0 writes it. Every later version must read it. */
    private static final byte[] STORED = HexFormat.of().parseHex("""
            aced00057372001a6465762e63756c656272612e466f726d756c612453746f72656400000000000000000200024c00047465
            78747400124c6a6176612f6c616e672f537472696e673b5b00097661726961626c65737400135b4c6a6176612f6c616e672f
            537472696e673b787074000765202d20322a78757200135b4c6a6176612e6c616e672e537472696e673badd256e7e91d7b47
            0200007870000000027400017874000165
            """.replace("\n", ""));

    /** This is the same formula in version 2 of the language, which the stream names. */
    private static final byte[] STORED_V2 = HexFormat.of().parseHex("""
            aced00057372001a6465762e63756c656272612e466f726d756c612453746f72656400000000000000000200034900077665
            7273696f6e4c0004746578747400124c6a6176612f6c616e672f537472696e673b5b00097661726961626c65737400135b4c
            6a6176612f6c616e672f537472696e673b78700000000274000765202d20322a78757200135b4c6a6176612e6c616e672e53
            7472696e673badd256e7e91d7b470200007870000000027400017874000165
            """.replace("\n", ""));

    /** Version 3 also says whether the variables are to be taken from the text. */
    private static final byte[] STORED_V3 = HexFormat.of().parseHex("""
            aced00057372001a6465762e63756c656272612e466f726d756c612453746f72656400000000000000000200045a000a6973
            496e66657272656449000776657273696f6e4c0004746578747400124c6a6176612f6c616e672f537472696e673b5b000976
            61726961626c65737400135b4c6a6176612f6c616e672f537472696e673b7870000000000374000765202d20322a78757200
            135b4c6a6176612e6c616e672e537472696e673badd256e7e91d7b470200007870000000027400017874000165
            """.replace("\n", ""));

    /** These files were written when version 2 was the newest, and must never be written again. */
    @ParameterizedTest
    @CsvSource({
        "long-difference, 1, 11",
        "percent, 1, 1",
        "new-words, 5.5, -5",
        "own-functions, -2, -2",
        "two-forms, 9, 9",
        "lone-max, 12, 12"
    })
    void keepsTheMeaningOfVersion2(String name, double first, double second) throws Exception {
        Map<String, Object> columns = Map.of(
                "a",
                new long[] {9007199254740993L, 15},
                "b",
                new long[] {9007199254740992L, 4},
                "c",
                7,
                "inf",
                new double[] {2.5, -1},
                "case",
                3.0,
                "in",
                2,
                "e\u0301",
                1.0,
                "\u00e9",
                10.0);
        try (InputStream file = getClass().getResourceAsStream("version2/" + name + ".ser")) {
            Object opened = read(file.readAllBytes());
            for (Object copy : List.of(opened, read(write(opened)))) {
                double[] out = new double[2];
                ((Formula) copy).evaluate(columns, out);
                assertArrayEquals(new double[] {first, second}, out);
            }
        }
    }

    @Test
    void keepsAWordOptional() throws Exception {
        Formula copy = (Formula) read(write(Formula.parse("x * true").parallel()));
        assertEquals(List.of(3.0, 6.0), List.of(copy.evaluate(3), copy.evaluate(3, 2)));
    }

    @Test
    void readsTheStoredForm() throws Exception {
        Formula formula = (Formula) read(STORED);
        assertEquals(List.of("x", "e"), formula.variables());
        assertEquals(4, formula.evaluate(3, 10));
    }

    @Test
    void writesOnlyTheTextTheVariablesAndTheVersion() throws IOException {
        Formula formula = Modes.JAVA.formula("e - 2*x", "x", "e");
        assertEquals(4, formula.evaluate(3, 10));
        assertArrayEquals(STORED_V3, write(formula));
    }

    @Test
    void keepsWholeNumbersExact() throws Exception {
        Formula copy = (Formula) read(write(Formula.parse("9007199254740993 - 9007199254740992")));
        assertEquals(1, copy.evaluate());
    }

    @Test
    void refusesAVersionThatItDoesNotKnow() {
        byte[] later = new String(STORED_V2, ISO_8859_1)
                .replace("xp\0\0\0\2t\0\7", "xp\0\0\0\77t\0\7")
                .getBytes(ISO_8859_1);
        String message =
                assertThrows(InvalidObjectException.class, () -> read(later)).getMessage();
        assertTrue(message.contains("version 63"), message);
    }

    @Test
    void checksTheTextAgain() {
        String message = assertThrows(InvalidObjectException.class, () -> read(edited("2*x", "2*y")))
                .getMessage();
        assertTrue(message.contains("unknown variable 'y'"), message);
    }

    @Test
    void checksTheVariablesAgain() {
        assertThrows(InvalidObjectException.class, () -> read(edited("t\0\1e", "t\0\1x")));
        assertThrows(InvalidObjectException.class, () -> read(edited("t\0\1e", "p"))); // p is the code for null.
    }

    @Test
    void refusesAFormulaThatWasNeverParsed() {
        // An object of class dev.culebra.Formula, version 1, with no fields.
        String name = HexFormat.of().formatHex("dev.culebra.Formula".getBytes(ISO_8859_1));
        byte[] bare = HexFormat.of().parseHex("aced000573720013" + name + "00000000000000010200007870");
        assertThrows(InvalidObjectException.class, () -> read(bare));
    }

    @Test
    void anExceptionTravelsToo() throws Exception {
        FormulaException sent = assertThrows(FormulaException.class, () -> Formula.parse("1 +\n2 x"));
        FormulaException received = (FormulaException) read(write(sent));
        assertEquals(
                List.of(2, 3, sent.getMessage()), List.of(received.line(), received.column(), received.getMessage()));
    }

    private static byte[] edited(String from, String to) {
        return new String(STORED, ISO_8859_1).replace(from, to).getBytes(ISO_8859_1);
    }

    private static byte[] write(Object object) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(object);
        }
        return bytes.toByteArray();
    }

    private static Object read(byte[] bytes) throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return in.readObject();
        }
    }
}
