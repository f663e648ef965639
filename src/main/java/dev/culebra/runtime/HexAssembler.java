package dev.culebra.runtime;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;

/**
 * Joins the few routines that are needed before the compiler has loaded, which are written as bytes. A line is a label
 * such as {@code done:}, or an instruction in hex and then a remark. An instruction such as {@code e9>done} ends with
 * the 32-bit distance to that label.
 */
final class HexAssembler {
    private static final int MAX_BYTES = 4096;

    private final ByteBuffer code = ByteBuffer.allocate(MAX_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final Map<String, Integer> labels = new HashMap<>();
    /** This holds the label that each distance refers to, by the offset of the distance's end. */
    private final Map<Integer, String> references = new HashMap<>();

    void add(String lines) {
        for (String line : lines.split("\n", -1)) {
            String word = line.strip().split(" ", 2)[0];
            if (word.endsWith(":")) labels.put(word.substring(0, word.length() - 1), code.position());
            else addInstruction(word.split(">", 2));
        }
    }

    private void addInstruction(String[] hexAndLabel) {
        code.put(HexFormat.of().parseHex(hexAndLabel[0]));
        if (hexAndLabel.length > 1) references.put(code.putInt(0).position(), hexAndLabel[1]);
    }

    int offsetOf(String label) {
        return Objects.requireNonNull(labels.get(label), label);
    }

    byte[] finish() {
        for (Map.Entry<Integer, String> reference : references.entrySet()) {
            int end = reference.getKey();
            code.putInt(end - Integer.BYTES, offsetOf(reference.getValue()) - end);
        }
        return Arrays.copyOf(code.array(), code.position());
    }
}
