package dev.culebra.ir;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.culebra.interp.Execution;
import dev.culebra.interp.Interpreter;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * A framed program with the data to run it on. Each run gets fresh copies of the same data.
 *
 * @param seed decides the data
 * @param exits the kinds of the values that each exit hands out; {@code VOID} stands for the address of a local of
 *     {@link #SEEN_BYTES} bytes
 * @param length the least number of elements in an array
 */
public record Sample(long seed, Program program, List<List<Kind>> exits, int length) {
    public Sample(long seed, Program program, List<List<Kind>> exits) {
        this(seed, program, exits, MIN_LENGTH);
    }

    /** Whatever runs a program: the interpreter or native code. */
    public interface Machine {
        /** {@link Frame#WORDS} words. */
        MemorySegment frame();

        long start(MemorySegment... slots);

        long resume(MemorySegment... slots);

        /** Gives the bytes of a local whose address the last exit handed out. */
        MemorySegment read(long address, long bytes);
    }

    /** All that a run leaves behind, with every NaN alike. */
    public record Outcome(long status, List<Long> values, List<String> arrays) {}

    /** Input word k holds a value of kind {@code k % 5} here. */
    static final List<Kind> KINDS = List.of(Kind.I32, Kind.I64, Kind.F32, Kind.F64, Kind.BOOL);

    static final int INPUTS = 15;
    /** The first slots are an array of each type, then an {@code int[]} that is sometimes the other one. */
    static final List<Region> REGIONS = List.of(
            Region.BYTES,
            Region.SHORTS,
            Region.CHARS,
            Region.INTS,
            Region.LONGS,
            Region.FLOATS,
            Region.DOUBLES,
            Region.INTS,
            Region.RAW,
            Region.INTS);

    /** A view that is sometimes of the {@code long[]}. */
    static final int RAW_SLOT = 8;
    /** Exit 0 fetches one of the two {@code int[]}s into this slot. */
    static final int FETCHED_SLOT = 9;

    static final int MIN_LENGTH = 96;

    public static final int SEEN_BYTES = Long.BYTES;

    public Outcome interpret(Program variant) {
        MemorySegment frame = MemorySegment.ofArray(new long[Frame.WORDS]);
        Execution execution = new Interpreter(variant).newExecution();
        return run(new Machine() {
            @Override
            public MemorySegment frame() {
                return frame;
            }

            @Override
            public long start(MemorySegment... slots) {
                return execution.start(frame, slots);
            }

            @Override
            public long resume(MemorySegment... slots) {
                return execution.resume(frame, slots);
            }

            @Override
            public MemorySegment read(long address, long bytes) {
                return execution.read(address, bytes);
            }
        });
    }

    /** Fills the frame, and resumes the machine until it is done. */
    public Outcome run(Machine machine) {
        SplittableRandom random = new SplittableRandom(seed);
        MemorySegment frame = machine.frame();
        for (int k = 0; k < INPUTS; k++) {
            frame.setAtIndex(JAVA_LONG, Frame.input(k), RandomBits.next(random, KINDS.get(k % KINDS.size())));
        }
        MemorySegment[] slots = randomSlots(random);
        for (int slot = 0; slot < slots.length; slot++) describe(frame, slot, slots[slot]);
        long status = machine.start(slots);
        while (status == Frame.POLLED || status == 0) {
            if (status == 0) {
                slots[FETCHED_SLOT] = slots[(frame.getAtIndex(JAVA_LONG, Frame.output(2)) & 1) == 0 ? 3 : 7];
                describe(frame, FETCHED_SLOT, slots[FETCHED_SLOT]);
            }
            status = machine.resume(slots);
        }
        List<Long> values = new ArrayList<>();
        if (status == Frame.RETURNED) values.add(frame.getAtIndex(JAVA_LONG, Frame.RESULT));
        for (Kind kind : status > 0 ? exits.get((int) status) : List.<Kind>of()) {
            long word = frame.getAtIndex(JAVA_LONG, Frame.output(values.size()));
            if (kind == Kind.VOID) values.add(machine.read(word, SEEN_BYTES).get(JAVA_LONG_UNALIGNED, 0));
            else values.add(RandomBits.canonical(kind, word));
        }
        return new Outcome(
                status,
                values,
                Arrays.stream(slots, 0, FETCHED_SLOT).map(Sample::contents).toList());
    }

    @Override
    public String toString() {
        return "data of seed " + seed + "\n" + program;
    }

    static Element elementOf(int slot) {
        return switch (REGIONS.get(slot)) {
            case BYTES -> Element.I8;
            case SHORTS -> Element.I16;
            case CHARS -> Element.U16;
            case INTS -> Element.I32;
            case FLOATS -> Element.F32;
            case DOUBLES -> Element.F64;
            default -> Element.I64;
        };
    }

    private MemorySegment[] randomSlots(SplittableRandom random) {
        MemorySegment[] slots = new MemorySegment[REGIONS.size()];
        for (int slot = 0; slot < slots.length; slot++) {
            Element element = elementOf(slot);
            int length = this.length + random.nextInt(4);
            slots[slot] = switch (element) {
                case I8, U8 -> MemorySegment.ofArray(new byte[length]);
                case I16 -> MemorySegment.ofArray(new short[length]);
                case U16 -> MemorySegment.ofArray(new char[length]);
                case I32 -> MemorySegment.ofArray(new int[length]);
                case I64 -> MemorySegment.ofArray(new long[length]);
                case F32 -> MemorySegment.ofArray(new float[length]);
                case F64 -> MemorySegment.ofArray(new double[length]);
            };
            for (long at = 0; at < slots[slot].byteSize(); at += element.bytes) {
                long bits = RandomBits.next(random, element.kind);
                for (int k = 0; k < element.bytes; k++) slots[slot].set(JAVA_BYTE, at + k, (byte) (bits >> (8 * k)));
            }
        }
        if (random.nextBoolean()) slots[7] = slots[3];
        if (random.nextBoolean()) slots[RAW_SLOT] = slots[4];
        return slots;
    }

    private static void describe(MemorySegment frame, int slot, MemorySegment array) {
        frame.setAtIndex(JAVA_LONG, Frame.length(slot), array.byteSize() / elementOf(slot).bytes);
        frame.setAtIndex(JAVA_LONG, Frame.size(slot), array.byteSize());
    }

    private static String contents(MemorySegment array) {
        Object base = array.heapBase().orElseThrow();
        if (base instanceof char[] chars)
            return new String(chars).chars().boxed().toList() + "\n";
        return Arrays.deepToString(new Object[] {base}) + "\n";
    }
}
