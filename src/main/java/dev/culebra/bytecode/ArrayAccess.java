package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Local;
import dev.culebra.bytecode.Ref.Row;
import dev.culebra.bytecode.Ref.Slice;
import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.Opcodes;

/**
 * Makes arrays, and reads and writes their elements. An array made in the kernel starts as virtual, with a value for
 * each element. An index that is not constant then has its loop unrolled, or picks by comparisons, or as a last resort
 * has the array kept on the native stack.
 */
final class ArrayAccess {
    final FrozenArrays frozen;
    /** The integer constants that copies of a loop have stored, since {@link Dispatch} cleared them. */
    final List<Long> lastStored = new ArrayList<>();

    private final Walk w;

    ArrayAccess(Walk w) {
        this.w = w;
        frozen = new FrozenArrays(w);
    }

    /** Whether an array of this class holds primitives, or in the end rows of them. */
    static boolean hasSlot(Class<?> type) {
        return type.isArray() && (type.getComponentType().isPrimitive() || hasSlot(type.getComponentType()));
    }

    void execute(Instruction instruction) {
        Operands operands = w.state.operands;
        int opcode = instruction.opcode;
        if (opcode == Opcodes.ARRAYLENGTH) {
            operands.push(lengthOf(w.nonNull(operands.popRef())));
        } else if (opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD) {
            Value index = operands.popValue();
            operands.push(load(checked(operands.popRef(), index), index));
        } else if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) {
            Object value = operands.pop();
            Value index = operands.popValue();
            store(checked(operands.popRef(), index), index, value);
            if (w.loops.copying > 0 && value instanceof Value number && number.isConstant()) lastStored.add(number.imm);
        } else if (opcode == Opcodes.NEWARRAY) {
            operands.push(allocate(Primitives.ofNewArray(instruction.operand).arrayType(), operands.popValue()));
        } else if (opcode == Opcodes.ANEWARRAY) {
            operands.push(allocate(
                    Classes.named(instruction, w.activation.method.owner).arrayType(), operands.popValue()));
        } else if (opcode == Opcodes.MULTIANEWARRAY) {
            Object[] lengths = operands.pop(instruction.operand);
            for (Object length : lengths) w.exits.checkLength((Value) length);
            operands.push(allocateNested(Classes.named(instruction, w.activation.method.owner), lengths, 0));
        } else {
            throw new Refusal("the instruction " + Mnemonics.nameOf(opcode), "Recompile the class.");
        }
    }

    /** The array, decided, where it is not null and has this index. */
    Ref checked(Ref array, Value index) {
        Ref known = w.nonNull(array);
        Value length = lengthOf(known);
        // A math routine masks its indices, and must not have exits.
        if (!Classes.isMath(w.activation.method.owner)) w.exits.checkIndex(index, length);
        return known;
    }

    /** Of an array or a list that is decided and not null; as are the arrays below, whose indices are checked. */
    Value lengthOf(Ref array) {
        if (array instanceof Virtual virtual) return w.b.i32(w.state.heap.get(virtual).length);
        if (array instanceof Local local) return local.length;
        if (array instanceof Slice slice) return slice.length;
        if (array instanceof Row row) {
            Value given = FreshArrays.lengthOf(row);
            return given != null ? given : w.b.emit(Op.LENGTH, Type.I32, row.slot);
        }
        Bound bound = (Bound) array;
        if (bound.isConstant() && (bound.type.isArray() || Library.isImmutable(bound.type))) {
            return w.b.i32(Accessor.size(Objects.requireNonNull(bound.sample)));
        }
        if (holdsPrimitives(bound.type)) return w.b.emit(Op.LENGTH, Type.I32, w.slotOf(bound));
        Path size = w.paths.step(Accessor.SIZE, w.paths.pathOf(bound));
        return bound.isHinted ? w.b.i32((int) w.paths.pin(size, true)) : w.input(size);
    }

    static boolean holdsPrimitives(Class<?> type) {
        return type.isArray() && type.getComponentType().isPrimitive();
    }

    Object load(Ref array, Value index) {
        if (array instanceof Virtual virtual) return loadVirtual(virtual, index);
        if (!holdsPrimitives(Ref.classOf(array))) return w.rows.elementOf(array, index);
        Class<?> element = Ref.classOf(array).getComponentType();
        if (index.isConstant() && array instanceof Bound bound && frozen.isFrozen(bound)) {
            return w.b.constant(Primitives.typeOf(element), frozen.bitsOf(bound, (int) index.imm));
        }
        if (index.isConstant() && array instanceof Local local && local.address.op == Op.TABLE) {
            return w.b.constant(
                    Primitives.typeOf(element), local.address.table().get((int) index.imm));
        }
        return w.b.load(accessOf(array), memoryOf(array), placeIn(array, index));
    }

    void store(Ref array, Value index, Object value) {
        Class<?> type = Ref.classOf(array);
        if (array instanceof Virtual virtual) {
            storeVirtual(virtual, index, value);
        } else if (!(value instanceof Value primitive)) {
            throw new Refusal(
                    "a store of a reference into an array from outside the kernel",
                    "Store indices into an int[], and move the objects in Java.");
        } else {
            noteWrite(array, type);
            w.b.store(accessOf(array), memoryOf(array), index, primitive);
        }
    }

    /** Of an array in memory. */
    void noteWrite(Ref array, Class<?> type) {
        if (array instanceof Local || (array instanceof Row row && row.isFresh)) return;
        if (array instanceof Slice slice) w.matrices.stopCopying(slice.source);
        if (type == boolean[].class) {
            throw Refusal.ofKernel("a store into a boolean[], which native code cannot be given", "Use a byte[].");
        }
        if (array instanceof Bound bound && bound.sample != Translator.UNKNOWN) frozen.thaw(bound);
        w.layout.markWritten(memoryOf(array), type);
        w.noteStore();
    }

    Value memoryOf(Ref array) {
        if (array instanceof Local local) return local.address;
        if (array instanceof Slice slice) return slice.slot;
        return array instanceof Row row ? row.slot : w.slotOf((Bound) array);
    }

    Value placeIn(Ref array, Value index) {
        return array instanceof Slice slice ? w.b.op(Op.ADD, slice.start, index) : index;
    }

    static Access accessOfCopy(Class<?> element) {
        return Access.indexed(Primitives.elementOf(element), Region.CONSTANT);
    }

    Access accessOf(Ref array) {
        if (array instanceof Slice slice) return accessOfCopy(slice.type.getComponentType());
        Access access = Primitives.accessOf(Ref.classOf(array).getComponentType());
        if (!(array instanceof Local local)) return access;
        return Access.indexed(access.element(), local.age == Local.TABLE ? Region.CONSTANT : Region.PRIVATE);
    }

    Local table(Class<?> type, Table table) {
        return new Local(type, w.b.emit(Op.TABLE, Type.I64, 0, table), w.b.i32(table.length()), Local.TABLE);
    }

    // Virtual arrays

    private Object loadVirtual(Virtual array, Value index) {
        Object[] elements = w.state.heap.get(array);
        if (index.isConstant()) return elements[(int) index.imm];
        tryUnrolling(array, index);
        Class<?> element = array.type.getComponentType();
        if (!element.isPrimitive()) return w.rows.choose(index, Arrays.copyOf(elements, elements.length, Ref[].class));
        if (elements.length <= Limits.SELECTED_ELEMENTS) return select(index, elements);
        long[] entries = new long[elements.length];
        for (int k = 0; k < entries.length; k++) {
            if (!((Value) elements[k]).isConstant()) {
                moveToMemory(array);
                return w.anything(Primitives.typeOf(element));
            }
            entries[k] = ((Value) elements[k]).imm;
        }
        return load(table(array.type, new Table(Primitives.elementOf(element), entries)), index);
    }

    private void storeVirtual(Virtual array, Value index, Object given) {
        Class<?> element = array.type.getComponentType();
        Object value = given instanceof Value primitive ? Arithmetic.narrow(w.b, primitive, element) : given;
        if (given instanceof Ref ref && element != Object.class) checkStorable(ref, element);
        if (index.isConstant()) {
            w.state.heap.set(array, (int) index.imm, value);
            return;
        }
        tryUnrolling(array, index);
        Object[] elements = w.state.heap.get(array).clone();
        if (!(value instanceof Value primitive)) {
            throw new Refusal("a store of a reference at a computed index", "Keep primitives in the array.");
        }
        if (elements.length > Limits.SELECTED_ELEMENTS) {
            moveToMemory(array);
            return;
        }
        for (int k = 0; k < elements.length; k++) elements[k] = where(index, k, primitive, (Value) elements[k]);
        w.state.heap.put(array, elements);
    }

    private void checkStorable(Ref value, Class<?> element) {
        for (Ref option : value instanceof Ref.Choice choice ? choice.options : new Ref[] {value}) {
            Ref known = w.decided(option);
            if (known != Ref.NULL && !References.isInstance(known, element)) {
                throw new Refusal("a store that throws ArrayStoreException", "Give the array a wider element type.");
            }
        }
    }

    /** Value k where the index is k. */
    Value select(Value index, Object[] values) {
        Value chosen = (Value) values[0];
        for (int k = 1; k < values.length; k++) chosen = where(index, k, (Value) values[k], chosen);
        return chosen;
    }

    private Value where(Value index, int k, Value then, Value otherwise) {
        return w.b.op(Op.SELECT, w.b.op(Op.EQ, index, k), then, otherwise);
    }

    private void tryUnrolling(Virtual array, Value index) {
        int length = w.state.heap.get(array).length;
        boolean needsConstants =
                w.loops.copying > 0 || !array.type.getComponentType().isPrimitive();
        if (length <= Limits.UNROLLED_ELEMENTS || needsConstants) w.hints.unrollFor(index, length, false);
    }

    void moveToMemory(Virtual array) {
        w.lessons.arraysInMemory.add(array.site);
        w.lessons.isStale = true;
    }

    // Allocation

    private Ref allocateNested(Class<?> type, Object[] lengths, int level) {
        Ref array = allocate(type, (Value) lengths[level]);
        if (level == lengths.length - 1) return array;
        for (int k = 0; k < w.state.heap.get((Virtual) array).length; k++) {
            w.count();
            w.state.heap.set((Virtual) array, k, allocateNested(type.getComponentType(), lengths, level + 1));
        }
        return array;
    }

    Ref allocate(Class<?> type, Value length) {
        w.exits.checkLength(length);
        Class<?> element = type.getComponentType();
        boolean isSmall = length.isConstant() && length.imm <= Limits.SEPARATE_ELEMENTS;
        if (element.isPrimitive() && (!isSmall || w.lessons.arraysInMemory.contains(w.activation.site()))) {
            Ref fresh = new FreshArrays(w).allocate(type, length);
            return fresh != null ? fresh : allocateInMemory(type, length);
        }
        if (!isSmall) {
            throw new Refusal(
                    "a new " + Classes.nameOf(type) + " whose length is not a small constant",
                    "Make it before the kernel, or put Jit.constant around its length.");
        }
        Object[] elements = new Object[(int) length.imm];
        Arrays.fill(elements, w.zeroOf(element));
        return w.newVirtual(type, type, false, elements);
    }

    private Local allocateInMemory(Class<?> type, Value length) {
        Builder b = w.b;
        int capacity = length.isConstant() ? (int) length.imm : capacityFor(length);
        long bytes = (long) capacity * Primitives.elementOf(type.getComponentType()).bytes;
        if (w.localBytes + bytes > Limits.LOCAL_BYTES) throw tooLarge(Limits.LOCAL_BYTES / 1024 + " KB in all");
        w.localBytes += (int) bytes;
        Value address = b.emit(Op.LOCAL, Type.I64, Math.max(Long.BYTES, (bytes + 7) & -8), null);
        Local array = new Local(type, address, length, w.nextObject++);

        Block header = b.loop(Block.Role.PLAIN, b.i32(0));
        Block body = b.block();
        Block done = b.block();
        Value k = header.params()[0];
        b.branch(b.op(Op.LT, k, length), body, done);
        if (b.tryEnter(body)) {
            b.store(accessOf(array), address, k, (Value) w.zeroOf(type.getComponentType()));
            b.jump(header, b.op(Op.ADD, k, 1));
        }
        b.enter(done);
        return array;
    }

    /** A length that is fixed for the call is checked by Java, and any other by the kernel. */
    private int capacityFor(Value length) {
        Path path = w.hints.pathOf(length);
        if (path == null || !w.paths.hasSample(path)) {
            Value fits = w.b.op(Op.LE, length, Limits.COMPUTED_LENGTH);
            w.exits.giveUpUnless(fits, tooLarge(Limits.COMPUTED_LENGTH + " elements, when the length is computed"));
            return Limits.COMPUTED_LENGTH;
        }
        long sample = Math.clamp(Primitives.bitsOf(w.paths.sampleOf(path)), Limits.COMPUTED_LENGTH, Limits.LOCAL_BYTES);
        int capacity = Integer.highestOneBit((int) sample * 2 - 1);
        Path bound = w.paths.step(Accessor.MAX, path, w.paths.constant(capacity));
        if (Primitives.bitsOf(w.paths.sampleOf(bound)) > capacity)
            throw tooLarge(Limits.LOCAL_BYTES / 1024 + " KB in all");
        return (int) w.paths.pin(bound, false);
    }

    private static Refusal tooLarge(String limit) {
        return new Refusal("a local array that may be larger than " + limit, "Make it before the kernel.");
    }
}
