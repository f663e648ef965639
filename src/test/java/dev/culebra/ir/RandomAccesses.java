package dev.culebra.ir;

import static dev.culebra.ir.Op.*;

import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Emits random loads and stores, each in bounds by construction or by a check. */
final class RandomAccesses {
    private static final int INDEX_MASK = 63;

    private final Choices random;
    private final Builder b;
    private final RandomValues values;
    private final Consumer<Value> check;
    /** Two locals, and a parameter that is one of them. */
    private final List<Value> locals;

    private final Value table;
    private final Value chosenSlot;
    /** The counters of the loops around the open block. */
    final List<Value> counters = new ArrayList<>();

    /** Emits the set-up at the start of the function. {@code check} emits a check of its argument. */
    RandomAccesses(Choices random, Builder b, RandomValues values, Consumer<Value> check) {
        this.random = random;
        this.b = b;
        this.values = values;
        this.check = check;
        Value choice = b.emit(INPUT, Type.BOOL, Sample.KINDS.indexOf(Kind.BOOL), null);
        Value first = newLocal();
        Value second = newLocal();
        locals = List.of(first, second, merged(choice, first, second));
        chosenSlot = b.op(SELECT, choice, b.i32(3), b.i32(7));
        Element element = values.oneOf(List.of(Element.values()));
        SplittableRandom contents = new SplittableRandom(random.nextLong());
        long[] entries = new long[values.oneOf(List.of(4, 8, 16, 32, 64))];
        for (int k = 0; k < entries.length; k++) entries[k] = RandomBits.next(contents, element.kind);
        table = b.emit(TABLE, Type.I64, 0, new Table(element, entries));
    }

    private Value newLocal() {
        Value local = b.emit(LOCAL, Type.I64, 4 * Long.BYTES, null);
        for (int k = 0; k < 4; k++) b.store(Access.indexed(Element.I64, Region.PRIVATE), local, b.i32(k), b.i64(k));
        return local;
    }

    private Value merged(Value condition, Value whenTrue, Value whenFalse) {
        Block yes = b.block();
        Block no = b.block();
        Block join = b.block();
        b.branch(condition, yes, no);
        if (b.tryEnter(yes)) b.jump(join, whenTrue);
        if (b.tryEnter(no)) b.jump(join, whenFalse);
        return b.enter(join)[0];
    }

    /** Adds what it loads to the scope. It may end the block with a check that must fail. */
    void emit() {
        int choice = random.nextInt(12);
        if (choice == 0) lookUp();
        else if (choice == 1) useLocal();
        else if (choice == 2 && random.nextInt(4) == 0) useFetchedRow();
        else if (choice == 3 && random.nextBoolean()) readWord();
        else if (choice == 4) useNarrowLanes();
        else useSlot(values.oneOf(List.of(0, 1, 2, 3, 3, 3, 4, 5, 6, 7, 7, Sample.RAW_SLOT)));
    }

    private void lookUp() {
        Element element = table.table().element;
        Type index = Type.of(Kind.I32, lanesFor(element));
        Value masked = b.op(AND, values.next(index, 1), table.table().length() - 1);
        values.scope.add(b.load(Access.indexed(element, Region.CONSTANT), table, masked));
    }

    /** A number put together from bytes, now and then with a flaw that keeps it from being one load. */
    private void readWord() {
        Kind kind = random.nextBoolean() ? Kind.I64 : Kind.I32;
        int bytes = 2 << random.nextInt(kind == Kind.I64 ? 3 : 2);
        boolean isBigEndian = random.nextBoolean();
        Value start = b.op(AND, values.leaf(Type.I32), INDEX_MASK);
        Value slot = b.i32(Sample.RAW_SLOT);
        Value word = b.constant(Type.of(kind, 1), 0);
        for (int k = 0; k < bytes; k++) {
            int flaw = random.nextInt(12 * bytes);
            int place = (isBigEndian ? bytes - 1 - k : k) + (flaw == 0 ? 1 : 0);
            boolean isSigned = flaw == 1 || (place == bytes - 1 && random.nextBoolean());
            Access access = Access.indexed(isSigned ? Element.I8 : Element.U8, Region.RAW);
            Value piece = b.load(access, slot, b.op(ADD, start, flaw == 2 ? k + 1 : k));
            if (flaw == 3) b.store(access, slot, start, b.i32(k));
            piece = b.convert(kind == Kind.I64 && flaw == 4 ? ZERO_EXTEND : CONVERT, kind, piece);
            word = b.op(values.oneOf(List.of(OR, XOR, ADD)), word, b.op(SHL, piece, (long) Byte.SIZE * place));
        }
        b.store(Access.indexed(Element.of(kind), Region.RAW), slot, start, word);
    }

    private void useNarrowLanes() {
        List<Type> narrow = values.types.stream().filter(Type::isNarrow).toList();
        if (narrow.isEmpty()) return;
        Type type = values.oneOf(narrow);
        int slot = type.kind == Kind.I8 ? 0 : random.nextInt(1, 3);
        Access access = Access.indexed(Element.of(type.kind), Sample.REGIONS.get(slot));
        transfer(access, b.i32(slot), b.op(AND, values.next(Type.I32, 1), INDEX_MASK / 2), type, false);
    }

    private void useLocal() {
        Access access = Access.indexed(values.oneOf(List.of(Element.values())), Region.PRIVATE);
        Value index = b.op(AND, values.next(Type.I32, 1), 3);
        Type type = Type.of(access.element().kind, 1);
        Value local = values.oneOf(locals);
        transfer(access, local, index, type, true);
        if (random.nextBoolean()) return;
        // Two names may be one local. What is read back goes into an array, where every test looks.
        b.store(access, values.oneOf(locals), index, values.withoutNaN(values.next(type, 1)));
        Value readBack = b.load(access, local, index);
        b.store(
                Access.indexed(access.element(), Region.RAW),
                b.i32(Sample.RAW_SLOT),
                index,
                values.withoutNaN(readBack));
    }

    private void useFetchedRow() {
        // No table of rows has a negative index, so any slot can stand for the nested array.
        Value index = b.op(OR, values.next(Type.I32, 1), Integer.MIN_VALUE);
        Value row = b.emit(FETCH, Type.I32, 0, null, b.i32(Sample.FETCHED_SLOT), b.i32(0), index);
        values.scope.add(b.emit(LENGTH, Type.I32, row));
        transfer(Access.indexed(Element.I32, Region.INTS), row, checkedIndex(row), Type.I32, false);
    }

    private void useSlot(int slot) {
        boolean isRaw = slot == Sample.RAW_SLOT;
        Element element = isRaw ? values.oneOf(List.of(Element.values())) : Sample.elementOf(slot);
        if (element == Element.I8 && random.nextBoolean()) element = Element.U8;
        Access access = Access.indexed(element, Sample.REGIONS.get(slot));
        Type type = Type.of(element.kind, lanesFor(element));
        Value memory = slot == 7 && random.nextBoolean() ? chosenSlot : b.i32(slot);
        if (!type.isVector() && random.nextInt(3) > 0) {
            Value index = checkedIndex(memory);
            if (b.isOpen() && random.nextInt(4) == 0) readNeighbour(access, memory, index);
            transfer(access, memory, index, type, isRaw);
            return;
        }
        if (isRaw) access = new Access(element, Region.RAW, 1 << random.nextInt(4), random.nextInt(9));
        else if (random.nextInt(3) == 0) access = access.plus(element.bytes * random.nextInt(16));
        Type index = Type.of(random.nextInt(5) == 0 ? Kind.I64 : Kind.I32, random.nextBoolean() ? type.lanes : 1);
        if (!values.types.contains(index)) index = Type.I32;
        transfer(access, memory, b.op(AND, values.next(index, 1), INDEX_MASK), type, isRaw);
    }

    private void readNeighbour(Access access, Value slot, Value index) {
        Value neighbour = b.op(ADD, index, random.nextInt(4) == 0 ? 1 : -1);
        Value safe = b.op(BELOW, neighbour, b.emit(LENGTH, Type.I32, slot));
        Block read = b.block();
        Block skip = b.block();
        Block after = b.block();
        b.branch(safe, read, skip);
        if (b.tryEnter(read)) b.jump(after, b.load(access, slot, neighbour));
        if (b.tryEnter(skip)) b.jump(after, b.constant(Type.of(access.element().kind, 1), 0));
        values.scope.add(b.enter(after)[0]);
    }

    private int lanesFor(Element element) {
        return values.oneOf(values.types.stream()
                        .filter(type -> type.kind == element.kind)
                        .toList())
                .lanes;
    }

    /** Mostly an affine function of loop counters, as real code has. */
    private Value checkedIndex(Value slot) {
        Value index;
        if (counters.isEmpty() || random.nextInt(6) == 0) {
            index = random.nextBoolean() ? b.i32(random.nextInt(3)) : b.op(AND, values.leaf(Type.I32), INDEX_MASK);
        } else {
            index = b.convert(CONVERT, Kind.I32, counters.getLast());
            int choice = random.nextInt(40);
            if (choice < 3) index = b.op(MUL, index, random.nextInt(2, 5));
            else if (choice < 6) index = b.op(SUB, b.i32(random.nextInt(90, 98)), index);
            else if (choice < 9) index = b.op(ADD, index, b.convert(CONVERT, Kind.I32, values.oneOf(counters)));
            else if (choice < 10) index = b.op(ADD, index, values.leaf(Type.I32));
            if (random.nextInt(3) == 0) index = b.op(ADD, index, values.oneOf(List.of(-1, 1, 1, 1, 2, 3)));
        }
        check.accept(b.op(BELOW, index, b.emit(LENGTH, Type.I32, slot)));
        return index;
    }

    private void transfer(Access access, Value memory, Value index, Type type, boolean showsBits) {
        for (int repeat = random.nextInt(4) == 0 ? 3 : 1; repeat > 0 && b.isOpen(); repeat--) {
            List<Value> args = new ArrayList<>(List.of(memory, index));
            boolean isStore = random.nextInt(5) < 2;
            if (isStore) args.add(showsBits ? values.withoutNaN(values.next(type, 2)) : values.next(type, 2));
            if (type.isVector() && (isStore || !type.isNarrow()) && random.nextBoolean())
                args.add(values.next(type.withKind(Kind.BOOL), 2));
            Value result =
                    b.emit(isStore ? STORE : LOAD, isStore ? Type.VOID : type, 0, access, args.toArray(Value[]::new));
            if (!isStore) values.scope.add(result);
        }
    }
}
