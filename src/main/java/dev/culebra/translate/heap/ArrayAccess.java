package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.BytecodePrinter;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Table;
import dev.culebra.ir.Value;
import dev.culebra.staging.StagingPlan;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.state.Arithmetic;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.LoopRetry;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Chars;
import dev.culebra.translate.state.Ref.Grid;
import dev.culebra.translate.state.Ref.Local;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.StagedValues;
import dev.culebra.translate.state.VirtualObjects;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * Makes arrays, and reads and writes their elements. An array made in the kernel starts as virtual, with a value for
 * each element. An index that is not constant then has its loop unrolled, or picks by comparisons, or as a last resort
 * has the array kept on the native stack.
 */
public final class ArrayAccess {
    /** The kernel replaces rows of the nested array that is made at a site, so they cannot be parts of one flat array. */
    private static final Fact<Long> NEEDS_OWN_ROWS = new Fact<>();

    /** A flat array and the rows that Java makes of it are in the heap together, where Java alone needs only the rows. */
    private static final int MAX_GRID_BYTES =
            Math.clamp(Runtime.getRuntime().maxMemory() / 32, 1 << 20, StagingPlan.MAX_BYTES);

    private final List<Long> lastStored = new ArrayList<>();

    private final CurrentPoint here;
    private final PathTable paths;
    private final FrameLayout frameLayout;
    private final LoopNest loopNest;
    private final VirtualObjects virtuals;
    private final OutsideValues outside;
    private final ArrayMemory arrayMemory;
    private final ExitBuilder exits;
    private final ConstantHints hints;
    private final RefChooser chooser;
    private final ElementAccess elementAccess;
    private final FrozenArrays frozenArrays;
    private final FreshArrays freshArrays;
    private final StagedValues staged;
    private final Findings findings;

    public ArrayAccess(
            CurrentPoint here,
            PathTable paths,
            FrameLayout frameLayout,
            LoopNest loopNest,
            VirtualObjects virtuals,
            OutsideValues outside,
            ArrayMemory arrayMemory,
            ExitBuilder exits,
            ConstantHints hints,
            RefChooser chooser,
            ElementAccess elementAccess,
            FrozenArrays frozenArrays,
            FreshArrays freshArrays,
            StagedValues staged,
            Findings findings) {
        this.here = here;
        this.paths = paths;
        this.frameLayout = frameLayout;
        this.loopNest = loopNest;
        this.virtuals = virtuals;
        this.outside = outside;
        this.arrayMemory = arrayMemory;
        this.exits = exits;
        this.hints = hints;
        this.chooser = chooser;
        this.elementAccess = elementAccess;
        this.frozenArrays = frozenArrays;
        this.freshArrays = freshArrays;
        this.staged = staged;
        this.findings = findings;
    }

    /** Gives the integer constants that copies of a loop have stored since the last call of this. */
    public List<Long> takeStoredConstants() {
        List<Long> stored = List.copyOf(lastStored);
        lastStored.clear();
        return stored;
    }

    public void execute(Bytecode instruction) {
        LocalsAndStack operands = here.state().operands;
        int opcode = instruction.opcode;
        if (opcode == Opcodes.ARRAYLENGTH) {
            operands.push(arrayMemory.lengthOf(exits.nonNull(operands.popRef())));
        } else if (opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD) {
            Value index = operands.popValue();
            operands.push(load(checked(operands.popRef(), index), index));
        } else if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) {
            Object value = operands.pop();
            Value index = operands.popValue();
            store(checked(operands.popRef(), index), index, value);
            if (loopNest.isCopying() && value instanceof Value number && number.isConstant())
                lastStored.add(number.imm);
        } else if (opcode == Opcodes.NEWARRAY) {
            operands.push(allocate(Primitives.ofNewArray(instruction.operand).arrayType(), operands.popValue()));
        } else if (opcode == Opcodes.ANEWARRAY) {
            operands.push(allocate(
                    Classes.named(instruction, here.frame().method.owner).arrayType(), operands.popValue()));
        } else if (opcode == Opcodes.MULTIANEWARRAY) {
            Object[] lengths = operands.pop(instruction.operand);
            for (Object length : lengths) exits.checkLength((Value) length);
            operands.push(allocateNested(Classes.named(instruction, here.frame().method.owner), lengths, 0));
        } else {
            throw new Refusal(
                    "the instruction " + BytecodePrinter.nameOf(opcode), "Recompile the class for Java 6 or later.");
        }
    }

    /** Checks that an array is not null and has this index, and gives it decided. */
    public Ref checked(Ref array, Value index) {
        Ref known = exits.nonNull(array);
        Value length = arrayMemory.lengthOf(known);
        // A math routine masks its indices, and must not have exits.
        if (!Classes.isMath(here.frame().method.owner)) exits.checkIndex(index, length);
        return known;
    }

    public Object load(Ref array, Value index) {
        if (array instanceof Virtual virtual) return loadVirtual(virtual, index);
        if (array instanceof Chars chars) {
            return chars.string instanceof Bound string
                    ? elementAccess.loadNarrow(string, index)
                    : staged.loadElement((Staged) chars.string, index);
        }
        if (!Primitives.isArray(Ref.classOf(array))) return elementAccess.elementOf(array, index);
        Class<?> element = Ref.classOf(array).getComponentType();
        if (index.isConstant() && array instanceof Bound bound && frozenArrays.isFrozen(bound)) {
            return here.b().constant(Primitives.typeOf(element), frozenArrays.bitsOf(bound, (int) index.imm));
        }
        if (array instanceof Bound flags && element == boolean.class) return elementAccess.loadNarrow(flags, index);
        return arrayMemory.load(array, index);
    }

    public void store(Ref array, Value index, Object value) {
        Class<?> type = Ref.classOf(array);
        if (array instanceof Virtual virtual) {
            storeVirtual(virtual, index, value);
        } else if (!(value instanceof Value primitive)) {
            if (array instanceof Grid grid && findings.learn(NEEDS_OWN_ROWS, grid.site)) throw new Restart();
            elementAccess.store(array, index, (Ref) value);
        } else if (array instanceof Staged row) {
            staged.storeElement(row, index, primitive);
        } else if (array instanceof Bound flags && type == boolean[].class) {
            if (flags.sample != AccessPath.UNKNOWN && frozenArrays.thaw(flags)) throw new Restart();
            elementAccess.storeFlag(flags, index, primitive);
        } else {
            noteWrite(array, type);
            here.b()
                    .store(
                            arrayMemory.accessOf(array),
                            arrayMemory.memoryOf(array),
                            arrayMemory.placeIn(array, index),
                            primitive);
        }
    }

    /** Records a store into an array that is in memory. */
    public void noteWrite(Ref array, Class<?> type) {
        if (array instanceof Chars) throw arrayMemory.restartWithoutViewingChars();
        boolean isOwn = array instanceof Local || array instanceof Grid || (array instanceof Row row && row.isFresh);
        if (type == boolean[].class && !isOwn) {
            throw new Refusal(
                    "a store into a row of a boolean[][] that is too large to copy, or that repeats a row",
                    "Use a byte[][].");
        }
        here.noteChange(array instanceof Local local && local.address.op == Op.LOCAL ? local.age : -1);
        if (isOwn) return;
        if (array instanceof Bound bound && bound.sample != AccessPath.UNKNOWN && frozenArrays.thaw(bound))
            throw new Restart();
        frameLayout.markWritten(arrayMemory.memoryOf(array), type);
        here.noteStore();
    }

    // Virtual arrays

    private Object loadVirtual(Virtual array, Value index) {
        Object[] elements = here.state().heap.get(array);
        if (index.isConstant()) return elements[(int) index.imm];
        LoopRetry unrolled = planUnrolling(array, index);
        if (unrolled != null) throw unrolled;
        Class<?> element = array.type.getComponentType();
        if (!element.isPrimitive()) return chooser.choose(index, Arrays.copyOf(elements, elements.length, Ref[].class));
        if (elements.length <= Limits.SELECTED_ELEMENTS) return arrayMemory.select(index, elements);
        long[] entries = new long[elements.length];
        for (int k = 0; k < entries.length; k++) {
            if (!((Value) elements[k]).isConstant()) {
                arrayMemory.moveToMemory(array);
                return here.anything(Primitives.typeOf(element));
            }
            entries[k] = ((Value) elements[k]).imm;
        }
        return load(arrayMemory.table(array.type, new Table(Primitives.elementOf(element), entries)), index);
    }

    private void storeVirtual(Virtual array, Value index, Object given) {
        Class<?> element = array.type.getComponentType();
        Object value = given instanceof Value primitive ? Arithmetic.narrow(here.b(), primitive, element) : given;
        if (given instanceof Ref ref && element != Object.class) checkStorable(ref, element);
        if (index.isConstant()) {
            here.state().heap.set(array, (int) index.imm, value);
            return;
        }
        LoopRetry unrolled = planUnrolling(array, index);
        if (unrolled != null) throw unrolled;
        Object[] elements = here.state().heap.get(array).clone();
        if (!(value instanceof Value primitive)) {
            throw new Refusal(
                    "a store of a reference at a computed index",
                    "Keep indices in an int[], or a primitive array for each of the objects' fields.");
        }
        if (elements.length > Limits.SELECTED_ELEMENTS) {
            arrayMemory.moveToMemory(array);
            return;
        }
        for (int k = 0; k < elements.length; k++)
            elements[k] = arrayMemory.where(index, k, primitive, (Value) elements[k]);
        here.state().heap.put(array, elements);
    }

    private void checkStorable(Ref value, Class<?> element) {
        for (Ref option : value instanceof Ref.Choice choice ? choice.options : new Ref[] {value}) {
            Ref known = outside.decided(option);
            if (known != Ref.NULL && !ObjectOps.isInstance(known, element)) {
                throw new Refusal("a store that throws ArrayStoreException", "Give the array a wider element type.");
            }
        }
    }

    private @Nullable LoopRetry planUnrolling(Virtual array, Value index) {
        int length = here.state().heap.get(array).length;
        boolean needsConstants =
                loopNest.isCopying() || !array.type.getComponentType().isPrimitive();
        return length <= Limits.UNROLLED_ELEMENTS || needsConstants ? hints.planUnrolling(index, length, false) : null;
    }

    // Allocation

    private Ref allocateNested(Class<?> type, Object[] lengths, int level) {
        Value count = (Value) lengths[level];
        int dimensions = type.getName().lastIndexOf('[') + 1;
        boolean isFull = dimensions > 1 && dimensions == lengths.length - level && Primitives.isArrayAtAnyDepth(type);
        if (isFull
                && !elementAccess.rowStores.areStored(type)
                && !(count.isConstant() && count.imm <= Limits.CHOICES)
                && !findings.holds(NEEDS_OWN_ROWS, here.frame().site())) {
            return allocateGrid(type, Arrays.asList(Arrays.copyOfRange(lengths, level, lengths.length, Value[].class)));
        }
        Ref array = allocate(type, count);
        if (level == lengths.length - 1) return array;
        if (array instanceof Row rows) {
            repeat(count, k -> store(rows, k, allocateNested(type.getComponentType(), lengths, level + 1)));
            return rows;
        }
        for (int k = 0; k < here.state().heap.get((Virtual) array).length; k++) {
            here.count();
            here.state().heap.set((Virtual) array, k, allocateNested(type.getComponentType(), lengths, level + 1));
        }
        return array;
    }

    private Grid allocateGrid(Class<?> type, List<Value> lengths) {
        Class<?> row = type;
        while (!Primitives.isArray(row)) row = row.getComponentType();
        limitProduct(lengths, MAX_GRID_BYTES / Primitives.elementOf(row.getComponentType()).bytes, type);
        Value total = here.b().i32(1);
        for (Value length : lengths) total = here.b().op(Op.MUL, total, length);
        Ref flat = freshArrays.allocate(row, total, hints.pathOf(total) == null);
        return new Grid(
                type,
                flat != null ? flat : allocateInMemory(row, total),
                lengths,
                0,
                here.b().i32(0),
                here.frame().site());
    }

    /** Lengths that are fixed for the call are checked by Java, and any others by the kernel. */
    private void limitProduct(List<Value> lengths, int limit, Class<?> type) {
        Refusal tooLarge = new Refusal(
                "a new " + Classes.nameOf(type) + " of more than " + (MAX_GRID_BYTES >> 20) + " MB",
                "Make it before the kernel.");
        Builder b = here.b();
        AccessPath fixed = paths.constant(1);
        Value product = b.i64(1);
        for (Value length : lengths) {
            AccessPath path = hints.pathOf(length);
            fixed = fixed == null || path == null || !paths.hasSample(path)
                    ? null
                    : paths.step(PathStep.PRODUCT, fixed, path);
            Value factor = b.convert(Op.CONVERT, Kind.I64, b.op(Op.MAX, length, 1));
            product = b.op(Op.MIN, b.op(Op.MUL, product, factor), Integer.MAX_VALUE);
        }
        if (fixed == null) exits.giveUpUnless(b.op(Op.LE, product, limit), tooLarge);
        else if (paths.pin(paths.step(PathStep.EXCEEDS, fixed, paths.constant(limit)), false) != 0) throw tooLarge;
    }

    public Ref allocate(Class<?> type, Value length) {
        exits.checkLength(length);
        Class<?> element = type.getComponentType();
        boolean isTiny = length.isConstant() && length.imm <= Limits.UNROLLED_ELEMENTS;
        boolean isSmall = length.isConstant() && length.imm <= Limits.SEPARATE_ELEMENTS;
        boolean isJavas = elementAccess.rowStores.areStored(type)
                || arrayMemory.mustBeOnHeap(here.frame().site())
                || (element.isPrimitive() ? here.frame().isOfStream() && !isTiny : !isTiny && RowStores.suits(type));
        Ref onHeap = isJavas ? freshArrays.allocateOnHeap(type, length) : null;
        if (onHeap != null) return onHeap;
        if (element.isPrimitive()
                && (!isSmall || arrayMemory.mustBeInMemory(here.frame().site()))) {
            Ref fresh = freshArrays.allocate(type, length, false);
            return fresh != null ? fresh : allocateInMemory(type, length);
        }
        if (!isSmall) {
            throw new Refusal(
                    "a new " + Classes.nameOf(type) + " whose length is not a small constant",
                    "Make it before the kernel, or put Jit.constant around its length.");
        }
        Object[] elements = new Object[(int) length.imm];
        Arrays.fill(elements, here.zeroOf(element));
        return virtuals.create(type, type, false, elements);
    }

    private Local allocateInMemory(Class<?> type, Value length) {
        Builder b = here.b();
        int capacity = length.isConstant() ? (int) length.imm : capacityFor(length);
        long bytes = (long) capacity * Primitives.elementOf(type.getComponentType()).bytes;
        if (arrayMemory.stackBytes() + bytes > Limits.LOCAL_BYTES)
            throw tooLarge(Limits.LOCAL_BYTES / 1024 + " KB in all");
        Value address = arrayMemory.reserve((int) bytes);
        Local array = new Local(type, address, length, virtuals.takeId());
        arrayMemory.noteMade(array);

        Value zero = (Value) here.zeroOf(type.getComponentType());
        repeat(length, k -> b.store(arrayMemory.accessOf(array), address, k, zero));
        return array;
    }

    /** Emits a loop that counts from zero up to a length. */
    private void repeat(Value length, Consumer<Value> iteration) {
        Builder b = here.b();
        Block header = b.loop(Block.Role.PLAIN, b.i32(0));
        Block body = b.block();
        Block done = b.block();
        Value k = header.params()[0];
        b.branch(b.op(Op.LT, k, length), body, done);
        if (b.tryEnter(body)) {
            iteration.accept(k);
            b.jump(header, b.op(Op.ADD, k, 1));
        }
        b.enter(done);
    }

    /** A length that is fixed for the call is checked by Java, and any other by the kernel. */
    private int capacityFor(Value length) {
        AccessPath path = hints.pathOf(length);
        if (path == null || !paths.hasSample(path)) {
            Value fits = here.b().op(Op.LE, length, Limits.COMPUTED_LENGTH);
            exits.giveUpUnless(fits, tooLarge(Limits.COMPUTED_LENGTH + " elements, when the length is computed"));
            return Limits.COMPUTED_LENGTH;
        }
        long sample = Math.clamp(Primitives.bitsOf(paths.sampleOf(path)), Limits.COMPUTED_LENGTH, Limits.LOCAL_BYTES);
        int capacity = Integer.highestOneBit((int) sample * 2 - 1);
        AccessPath bound = paths.step(PathStep.MAX, path, paths.constant(capacity));
        if (Primitives.bitsOf(paths.sampleOf(bound)) > capacity)
            throw tooLarge(Limits.LOCAL_BYTES / 1024 + " KB in all");
        return (int) paths.pin(bound, false);
    }

    private static Refusal tooLarge(String limit) {
        return new Refusal("a local array that may be larger than " + limit, "Make it before the kernel.");
    }
}
