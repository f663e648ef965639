package dev.culebra.x86.asm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The text of what an {@link Assembler} was given, in Intel syntax. */
final class Listing {
    private static final int BYTES_PER_LINE = 10;
    private static final int DATA_PER_LINE = 8;
    /** This stands for the name of a line's label, which is not known until all are bound. */
    private static final String LABEL = "@";

    private enum LineKind {
        LABEL,
        CODE,
        PADDING,
        DATA
    }

    private record Line(
            LineKind kind,
            Label place,
            String text,
            @Nullable Label mentioned,
            @Nullable Object note) {}

    @Nullable
    Object note;

    private final List<Line> lines = new ArrayList<>();
    private final Set<Label> mentioned = new HashSet<>();

    void label(Label label) {
        lines.add(new Line(LineKind.LABEL, label, "", null, null));
    }

    void padding(Label place, int alignment) {
        lines.add(new Line(LineKind.PADDING, place, "align " + alignment, null, null));
    }

    void data(Label place) {
        lines.add(new Line(LineKind.DATA, place, "", null, null));
    }

    void transfer(Label place, String mnemonic, Label target) {
        code(place, mnemonic.toLowerCase(Locale.ROOT) + " " + LABEL, target);
    }

    void code(Label place, String text, @Nullable Label label) {
        lines.add(new Line(LineKind.CODE, place, text, label, note));
        if (label != null) mentioned.add(label);
    }

    void instruction(
            Label place,
            Mnemonic mnemonic,
            Encoding row,
            int size,
            @Nullable Register mask,
            boolean zeroing,
            Operand[] operands) {
        StringBuilder text = new StringBuilder(mnemonic.text());
        String separator = " ";
        Label label = null;
        for (int k = 0; k < operands.length; k++) {
            Pattern pattern = row.operands[k];
            if (operands[k] instanceof Condition condition) {
                text.append(condition.name().toLowerCase(Locale.ROOT));
                continue;
            }
            text.append(separator);
            separator = ", ";
            if (operands[k] instanceof Register register) {
                text.append(register.name(pattern.registerBytes(size)));
            } else if (operands[k] instanceof Memory memory) {
                int bytes = memory.isBroadcast() ? row.broadcastBytes() : pattern.bytes(size);
                if (mnemonic != Mnemonic.LEA)
                    text.append(width(bytes)).append(memory.isBroadcast() ? " bcst " : " ptr ");
                text.append(address(memory, pattern.indexDivisor == 0 ? 8 : size / pattern.indexDivisor));
                label = memory.label();
            } else {
                text.append(number(((Immediate) operands[k]).value()));
            }
            if (k == 0 && mask != null) text.append('{').append(mask.name(8)).append(zeroing ? "}{z}" : "}");
        }
        code(place, text.toString(), label);
    }

    private static String width(int bytes) {
        return switch (bytes) {
            case 1 -> "byte";
            case 2 -> "word";
            case 4 -> "dword";
            case 8 -> "qword";
            case 16 -> "xmmword";
            case 32 -> "ymmword";
            default -> "zmmword";
        };
    }

    private static String address(Memory memory, int indexBytes) {
        List<String> terms = new ArrayList<>();
        if (memory.label() != null) terms.add(LABEL);
        if (memory.base() != null) terms.add(memory.base().name(8));
        if (memory.index() != null) {
            terms.add(memory.index().name(indexBytes) + (memory.scale() == 1 ? "" : "*" + memory.scale()));
        }
        if (memory.displacement() != 0) terms.add(number(memory.displacement()));
        return "[" + String.join("+", terms).replace("+-", "-") + "]";
    }

    private static String number(long value) {
        if (value > -10 && value < 10) return Long.toString(value);
        return value < 0 && value == (int) value ? "-0x" + Long.toHexString(-value) : "0x" + Long.toHexString(value);
    }

    List<ListedLine> print(Assembler assembler, byte[] code, long address) {
        Map<Label, String> names = new HashMap<>();
        int numbered = 0;
        for (Line line : lines) {
            if (line.kind != LineKind.LABEL) continue;
            if (line.place.name != null) names.put(line.place, line.place.name);
            else if (mentioned.contains(line.place)) names.put(line.place, "L" + ++numbered);
        }
        List<ListedLine> text = new ArrayList<>();
        for (int k = 0; k < lines.size(); k++) {
            Line line = lines.get(k);
            int start = assembler.offsetOf(line.place);
            int end = k + 1 < lines.size() ? assembler.offsetOf(lines.get(k + 1).place) : code.length;
            if (line.kind == LineKind.LABEL) {
                if (names.containsKey(line.place)) text.add(new ListedLine(names.get(line.place) + ":", null));
            } else if (line.kind == LineKind.DATA) {
                for (int at = start; at < end; at += DATA_PER_LINE) {
                    text.add(new ListedLine(row(address, code, at, Math.min(end, at + DATA_PER_LINE), ""), null));
                }
            } else if (start < end) {
                String words = line.mentioned == null ? line.text : line.text.replace(LABEL, names.get(line.mentioned));
                int shown = line.kind == LineKind.PADDING ? start : end;
                text.add(new ListedLine(row(address, code, start, shown, words), line.note));
            }
        }
        return text;
    }

    private static String row(long address, byte[] code, int start, int end, String words) {
        String bytes = HexFormat.ofDelimiter(" ").formatHex(code, start, end);
        String format = "  %04x  %-" + 3 * BYTES_PER_LINE + "s  %s";
        return String.format(Locale.ROOT, format, address + start, bytes, words).stripTrailing();
    }
}
