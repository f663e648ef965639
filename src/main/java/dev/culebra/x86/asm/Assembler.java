package dev.culebra.x86.asm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Assembles position-independent code and data. Instructions are encoded at once. Jumps and paddings, whose sizes
 * depend on addresses, are left as <em>gaps</em> between them; {@link #finish} starts with every jump short, lengthens
 * those that do not reach until all do, and then splices the gaps in.
 */
public final class Assembler {
    /** Each round may lengthen just one jump; after this many, all are made long, which keeps the time linear. */
    private static final int MAX_ROUNDS = 12;

    /** These are the no-ops by length, first byte lowest. The ninth byte of the longest is zero. */
    private static final long[] NOPS = {
        0, 0x90, 0x9066, 0x001F0F, 0x00401F0F, 0x441F0F, 0x441F0F66, 0x801F0F, 0x841F0F, 0x841F0F66
    };

    /** A jump to {@code target}, or with no target, padding. */
    private static final class Gap {
        int offset;
        int size;

        @Nullable
        Label target;

        @Nullable
        Condition condition;

        int alignment;
        /**
         * The padding is made only if the code up to this label would otherwise touch more aligned blocks than it must.
         */
        @Nullable
        Label end;
    }

    /** Four bytes at {@code field} hold {@code target + addend - origin}. */
    private record Reference(Label field, Label target, int addend, Label origin) {}

    private final boolean hasEvex;
    private final @Nullable Listing listing;
    private final Encoder out = new Encoder();
    private final List<Gap> gaps = new ArrayList<>();
    private final List<Reference> references = new ArrayList<>();
    private final List<Label> displacements = new ArrayList<>();
    /** This holds the total size of the first k gaps. */
    private int[] shifts = new int[1];

    /** Refuses AVX-512's encodings unless {@code hasEvex}. Keeps the text of what it assembles if {@code lists}. */
    public Assembler(boolean hasEvex, boolean lists) {
        this.hasEvex = hasEvex;
        this.listing = lists ? new Listing() : null;
    }

    public void emit(Mnemonic mnemonic, int size, Operand... operands) {
        emitMasked(mnemonic, size, null, false, operands);
    }

    /** Emits an instruction whose lanes outside the mask keep their value, or with {@code zeroing} are cleared. */
    public void emitMasked(Mnemonic mnemonic, int size, @Nullable Register mask, boolean zeroing, Operand... operands) {
        boolean needsEvex = Encoder.needsEvex(size, mask, operands);
        for (Encoding row : mnemonic.encodings()) {
            boolean evex = needsEvex || row.isEvexOnly();
            if (!row.matches(operands, needsEvex) || (evex && !hasEvex)) continue;
            if (listing != null) listing.instruction(here(), mnemonic, row, size, mask, zeroing, operands);
            out.encode(row, size, evex, mask, zeroing, operands);
            if (out.displacementField != Encoding.ABSENT) displacements.add(fieldAt(out.displacementField));
            if (out.labelField != Encoding.ABSENT) {
                Memory memory = (Memory) operands[row.rm];
                refer(out.labelField, Objects.requireNonNull(memory.label()), memory.displacement(), here());
            }
            return;
        }
        throw new IllegalArgumentException("no encoding for " + mnemonic + "/" + size + Arrays.toString(operands));
    }

    /** Emits an instruction that the table cannot express, such as one with a segment prefix. */
    public void emitEncoded(String text, byte[] bytes) {
        if (listing != null) listing.code(here(), text, null);
        for (byte value : bytes) out.put(value);
    }

    /** Attaches something to the lines of the listing that follow. */
    public void annotate(@Nullable Object note) {
        if (listing != null) listing.note = note;
    }

    /** Binds a label here, and drops a jump to it from just before. */
    public void bind(Label label) {
        assert label.offset < 0;
        Gap last = gaps.isEmpty() ? null : gaps.getLast();
        if (last != null && last.target == label && last.offset == out.length) last.size = 0;
        label.offset = out.length;
        label.gaps = gaps.size();
        if (listing != null) listing.label(label);
    }

    /** Jumps if the condition holds, or with none, always. */
    public void jump(@Nullable Condition condition, Label target) {
        if (listing != null) listing.transfer(here(), condition == null ? "jmp" : "j" + condition, target);
        Gap gap = addGap();
        gap.target = target;
        gap.condition = condition;
        gap.size = 2;
    }

    public void call(Label target) {
        if (listing != null) listing.transfer(here(), "call", target);
        out.put(0xE8);
        out.put(0, 4);
        refer(out.length - 4, target, 0, here());
    }

    /** Pads with no-ops up to a multiple of {@code bytes}. */
    public void align(int bytes) {
        alignSpan(bytes, null);
    }

    /**
     * Pads as {@link #align} does, but only if the code from here to {@code end} then touches fewer blocks of that
     * size.
     */
    public void alignSpan(int bytes, @Nullable Label end) {
        if (listing != null) listing.padding(here(), bytes);
        Gap gap = addGap();
        gap.alignment = bytes;
        gap.end = end;
    }

    public void data(byte[] bytes) {
        if (listing != null) listing.data(here());
        for (byte value : bytes) out.put(value);
    }

    /** Emits four bytes of data that say how far {@code target} is from {@code origin}. */
    public void distance(Label origin, Label target) {
        if (listing != null) listing.transfer(here(), "dd", target);
        out.put(0, 4);
        refer(out.length - 4, target, 0, origin);
    }

    private Gap addGap() {
        Gap gap = new Gap();
        gap.offset = out.length;
        gaps.add(gap);
        return gap;
    }

    private void refer(int offset, Label target, int addend, Label origin) {
        references.add(new Reference(fieldAt(offset), target, addend, origin));
    }

    private Label fieldAt(int offset) {
        Label field = here();
        field.offset = offset;
        return field;
    }

    private Label here() {
        Label label = new Label();
        label.offset = out.length;
        label.gaps = gaps.size();
        return label;
    }

    /** Gives the code, to be placed at an address that is a multiple of every alignment in it. */
    public byte[] finish() {
        shifts = new int[gaps.size() + 1];
        int round = 0;
        do sizePaddings();
        while (lengthenJumps(++round >= MAX_ROUNDS));
        byte[] code = new byte[out.length + shifts[gaps.size()]];
        int copied = 0;
        for (int k = 0; k < gaps.size(); k++) {
            Gap gap = gaps.get(k);
            System.arraycopy(out.bytes, copied, code, copied + shifts[k], gap.offset - copied);
            copied = gap.offset;
            fill(code, gap.offset + shifts[k], gap);
        }
        System.arraycopy(out.bytes, copied, code, copied + shifts[gaps.size()], out.length - copied);
        for (Reference reference : references) {
            int distance = offsetOf(reference.target) + reference.addend - offsetOf(reference.origin);
            write(code, offsetOf(reference.field), distance, 4);
        }
        return code;
    }

    private void sizePaddings() {
        for (int k = 0; k < gaps.size(); k++) {
            Gap gap = gaps.get(k);
            if (gap.target == null) {
                gap.size = -(gap.offset + shifts[k]) & (gap.alignment - 1);
                if (gap.end != null && (spanAfter(k, gap.end) - 1) % gap.alignment < gap.size) gap.size = 0;
            }
            shifts[k + 1] = shifts[k] + gap.size;
        }
    }

    private int spanAfter(int gap, Label end) {
        int span = end.offset - gaps.get(gap).offset;
        for (int k = gap + 1; k < end.gaps; k++) span += gaps.get(k).size;
        return span;
    }

    private boolean lengthenJumps(boolean all) {
        boolean changed = false;
        for (int k = 0; k < gaps.size(); k++) {
            Gap gap = gaps.get(k);
            if (gap.target == null || gap.size != 2) continue;
            int distance = offsetOf(gap.target) - (gap.offset + shifts[k + 1]);
            if (all || distance != (byte) distance) {
                gap.size = gap.condition == null ? 5 : 6;
                changed = true;
            }
        }
        return changed;
    }

    private void fill(byte[] code, int start, Gap gap) {
        int end = start + gap.size;
        if (gap.target == null || gap.size == 0) {
            for (int at = start; at < end; at += NOPS.length - 1) {
                int size = Math.min(end - at, NOPS.length - 1);
                write(code, at, NOPS[size], Math.min(size, 8));
            }
            return;
        }
        long distance = (long) offsetOf(gap.target) - end;
        Condition test = gap.condition;
        if (gap.size == 2) write(code, start, distance << 8 | (test == null ? 0xEB : 0x70 + test.code), 2);
        else if (test == null) write(code, start, distance << 8 | 0xE9, 5);
        else write(code, start, distance << 16 | (0x80 + test.code) << 8 | 0x0F, 6);
    }

    private static void write(byte[] code, int at, long value, int count) {
        for (int k = 0; k < count; k++) code[at + k] = (byte) (value >> 8 * k);
    }

    /** Gives where a label is in the finished code. */
    public int offsetOf(Label label) {
        if (label.offset < 0) throw new IllegalStateException("a label is not bound");
        return label.offset + shifts[label.gaps];
    }

    /** Gives where the finished code has four bytes of displacement from a register. */
    public int[] displacementFields() {
        int[] offsets = new int[displacements.size()];
        for (int k = 0; k < offsets.length; k++) offsets[k] = offsetOf(displacements.get(k));
        return offsets;
    }

    /** Gives where the finished code has four bytes of distance to a label. */
    public int[] referenceFields() {
        int[] offsets = new int[references.size()];
        for (int k = 0; k < offsets.length; k++) offsets[k] = offsetOf(references.get(k).field);
        return offsets;
    }

    /** Gives the finished code in Intel syntax, with its bytes, as if it were at {@code address}. */
    public List<ListedLine> listing(byte[] code, long address) {
        return Objects.requireNonNull(listing).print(this, code, address);
    }
}
