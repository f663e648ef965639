package dev.culebra.x86.mir;

import dev.culebra.ir.Table;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.Label;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The data that follows a program's code: constants, tables and jump tables. Equal data is kept once. */
public final class DataPool {
    private record LabelTable(Label label, List<Label> targets) {}

    private static final int MAX_ALIGNMENT = 64;

    private final Map<ByteBuffer, Label> data = new LinkedHashMap<>();
    private final Map<Table, Label> tables = new HashMap<>();
    private final List<LabelTable> jumpTables = new ArrayList<>();

    /** Gives the label of {@code totalBytes} of one element, over and over. */
    public Label repeat(long bits, int elementBytes, int totalBytes) {
        long[] elements = new long[totalBytes / elementBytes];
        Arrays.fill(elements, bits);
        return of(elements, elementBytes);
    }

    public Label of(long[] elements, int elementBytes) {
        byte[] bytes = new byte[elements.length * elementBytes];
        for (int k = 0; k < bytes.length; k++) bytes[k] = (byte) (elements[k / elementBytes] >> k % elementBytes * 8);
        Label fresh = new Label();
        Label known = data.putIfAbsent(ByteBuffer.wrap(bytes), fresh);
        return known == null ? fresh : known;
    }

    public Label of(Table table) {
        Label label = tables.get(table);
        if (label == null) {
            long[] entries = new long[table.length()];
            for (int k = 0; k < entries.length; k++) entries[k] = table.get(k);
            label = of(entries, table.element.bytes);
            tables.put(table, label);
        }
        return label;
    }

    /** Adds a table whose entry k is the distance from its start to target k. */
    public void add(Label start, Label[] targets) {
        jumpTables.add(new LabelTable(start, List.of(targets)));
    }

    /** Emits the data, the most aligned first, so that none needs padding. */
    public void emit(Assembler asm) {
        boolean isAligned = false;
        for (int alignment = MAX_ALIGNMENT; alignment > 0; alignment /= 2) {
            for (Map.Entry<ByteBuffer, Label> entry : data.entrySet()) {
                byte[] bytes = entry.getKey().array();
                if (Integer.lowestOneBit(bytes.length | MAX_ALIGNMENT) != alignment) continue;
                if (!isAligned) asm.align(alignment);
                isAligned = true;
                asm.bind(entry.getValue());
                asm.data(bytes);
            }
        }
        for (LabelTable table : jumpTables) {
            asm.align(Integer.BYTES);
            asm.bind(table.label);
            for (Label target : table.targets) asm.distance(table.label, target);
        }
    }
}
