package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Slice;
import dev.culebra.bytecode.Translation.Slot;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Small nested arrays that a loop only reads. Java passes a {@link Flat} copy, so a row costs a multiplication, not a
 * fetch, and lanes may use different rows. If the kernel could tell the copy from the original, it is walked again
 * without.
 */
final class Matrices {
    /** Each fetch takes a slot, and there are only so many. */
    private static final int MAX_SINGLE_FETCHES = 24;

    private final Walk w;
    private final Set<Bound> copied = new LinkedHashSet<>();

    Matrices(Walk w) {
        this.w = w;
    }

    /** Null if the matrix is not to be copied. The index has been checked. */
    @Nullable
    Slice rowOf(Bound matrix, Value index) {
        Class<?> type = matrix.type.getComponentType();
        boolean isRepeated =
                w.loops.isInside() || w.recursion.isInside() || w.layout.fetchSlotCount() >= MAX_SINGLE_FETCHES;
        if (!isRepeated || !ArrayAccess.holdsPrimitives(type) || matrix.sample == Translator.UNKNOWN) return null;
        if (w.lessons.uncopied.contains(matrix.sample)) return null;
        if (Flat.of((Object[]) Objects.requireNonNull(matrix.sample)).form() == Flat.UNFIT) {
            w.lessons.uncopied.add(matrix.sample);
            return null;
        }
        copied.add(matrix);
        Path flat = w.paths.step(Accessor.FLAT, w.paths.pathOf(matrix));
        int form = (int) w.paths.pin(w.paths.step(Accessor.FORM, flat), false);
        if (form == Flat.UNFIT) stopCopying(matrix);
        Value slot = w.b.i32(w.layout.slotOfCopy(w.paths.step(Accessor.ELEMENTS, flat), type));
        if (form != Flat.JAGGED) {
            Value width = form == Flat.EVEN ? w.input(w.paths.step(Accessor.WIDTH, flat)) : w.b.i32(form);
            return new Slice(type, matrix, slot, w.b.op(Op.MUL, index, width), width);
        }
        Value starts = w.b.i32(w.layout.slotOfCopy(w.paths.step(Accessor.STARTS, flat), int[].class));
        Value start = w.b.load(ArrayAccess.accessOfCopy(int.class), starts, index);
        Value end = w.b.load(ArrayAccess.accessOfCopy(int.class), starts, w.b.op(Op.ADD, index, 1));
        return new Slice(type, matrix, slot, start, w.b.op(Op.SUB, end, start));
    }

    /** The characters of a string, which the kernel may read. */
    Slice charsOf(Bound string) {
        CopyLimit.assume(w.paths, string);
        Path text = w.paths.pathOf(string);
        Path chars = w.paths.known(Accessor.CHARS, text);
        if (chars == null)
            chars = w.paths.step(Accessor.CHARS, Accessor.CHARS.title(), Accessor.newCharsReader(), text);
        if (!(w.paths.examine(w.paths.bound(chars, char[].class)) instanceof Bound)) {
            throw Refusal.ofKernel("a string that the heap has no room to copy", "Keep the text in a byte[].");
        }
        Value slot = w.b.i32(w.layout.slotOf(chars, char[].class));
        return new Slice(char[].class, string, slot, w.b.i32(0), w.b.emit(Op.LENGTH, Type.I32, slot));
    }

    void stopCopying(Bound source) {
        w.lessons.uncopied.add(source.sample);
        w.lessons.hasIdlePaths = true;
        throw new Lessons.Restart();
    }

    /** Assumes that no store of the kernel can reach a row that was copied. */
    void assumeUnwritten(List<Slot> slots) {
        for (Bound matrix : copied) {
            Path path = w.paths.pathOf(matrix);
            for (Slot slot : slots) {
                boolean isSegment = slot.type() == MemorySegment.class;
                if (!slot.isWritten() || !(isSegment || slot.type() == matrix.type.getComponentType())) continue;
                List<Path> written = new ArrayList<>();
                if (slot.path() != null)
                    written.add(isSegment ? w.paths.step(Accessor.BASE, slot.path()) : slot.path());
                else if (!w.rows.addWrittenMatrices(slot.type(), written)) stopCopying(matrix);
                for (Path other : written) {
                    Path shares = w.paths.step(Accessor.SHARES, path, other);
                    if (!Boolean.FALSE.equals(w.paths.sampleOf(shares))) stopCopying(matrix);
                    w.paths.pin(shares, false);
                }
            }
        }
    }
}
