package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.ir.Table;
import dev.culebra.ir.Value;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * Reads and writes fields. One of a virtual object is in the heap. One of a bound object is a path, or a constant if
 * its owner is constant and it cannot change; if the kernel writes it, it is among the {@link WrittenFields}.
 */
final class FieldAccess {
    private final Walk w;
    private final Map<Variable, MethodHandle> getters = new HashMap<>();

    FieldAccess(Walk w) {
        this.w = w;
    }

    void execute(Instruction instruction) {
        Operands operands = w.state.operands;
        Variable field = Variable.resolve(instruction, w.activation.method.owner);
        boolean isWrite = instruction.opcode == Opcodes.PUTFIELD || instruction.opcode == Opcodes.PUTSTATIC;
        Object value = isWrite ? operands.pop() : null;
        Ref owner = field.isStatic ? null : w.nonNull(operands.popRef());
        if (field.isStatic && !Tables.needsNoInitialiser(field)) w.initialise(field.owner);
        if (owner != null && OffHeap.isSlice(owner)) throw Rights.closed(field.owner, "the field " + field);
        if (value == null) operands.push(owner == null ? readStatic(field) : read(owner, field));
        else if (owner instanceof Virtual object) w.state.heap.set(object, field.index, value);
        else writeBound((Bound) owner, field, value);
    }

    /** The owner is decided and not null. */
    Object read(Ref owner, Variable field) {
        if (owner instanceof Virtual object) return w.state.heap.get(object)[field.index];
        Bound bound = (Bound) owner;
        if (bound.isConstant() && (bound.isHinted ? field.isFinal : field.isTrusted())) {
            return w.constant(field.type, Handles.call(getterOf(field), bound.sample), bound.isHinted);
        }
        return readBound(bound, field);
    }

    private Object readBound(@Nullable Bound owner, Variable field) {
        Path path = pathOf(owner, field);
        if (owner != null && owner.isHinted && holdsNode(field))
            return w.paths.pin(w.paths.bound(path, field.type), true);
        return w.lessons.writtenEnums.contains(field)
                ? w.enums.read(owner, field, path)
                : read(owner, field, path, field.type);
    }

    /** A recursive guest function's body cannot be a final field, but it is part of the tree all the same. */
    private static boolean holdsNode(Variable field) {
        Class<?> type = field.type;
        return Modifier.isAbstract(type.getModifiers())
                && !type.isPrimitive()
                && !type.isArray()
                && !type.isEnum()
                && !Classes.isJdk(type);
    }

    /** The current value of what {@code key} names, given the path of its value before the call. */
    Object read(@Nullable Bound owner, Object key, Path initial, Class<?> type) {
        int number = w.lessons.fields.numberOf(key, owner, w.paths);
        return number >= 0 && number < w.state.fields.length ? w.state.fields[number] : w.valueOf(initial, type);
    }

    private Path pathOf(@Nullable Bound owner, Variable field) {
        if (Modifier.isVolatile(field.field.getModifiers())) {
            throw new Refusal("the volatile field " + field, "Read it into a local variable before the kernel.");
        }
        w.paths.hold(field.owner);
        Path[] operands = owner == null ? new Path[0] : new Path[] {w.paths.pathOf(owner)};
        Path known = w.paths.known(field, operands);
        Path path = known != null ? known : w.paths.step(field, field.toString(), getterOf(field), operands);
        if (w.dryRun != null) w.dryRun.noteRead(field, path);
        return path;
    }

    private MethodHandle getterOf(Variable field) {
        MethodHandle getter = getterOrNull(field);
        if (getter == null) throw Rights.closed(field.owner, "a read of the field " + field);
        return getter;
    }

    private @Nullable MethodHandle getterOrNull(Variable field) {
        if (!getters.containsKey(field)) {
            MethodHandle getter = Library.accessorOf(field);
            if (getter == null) getter = w.rights.getterOrNull(field);
            if (getter == null && Lambdas.isLambda(field.owner)) getter = serializedCapture(field);
            getters.put(field, getter);
        }
        return getters.get(field);
    }

    /** A lambda in a module that is not open still gives its captures to serialization. */
    private static MethodHandle serializedCapture(Variable field) {
        int index = Integer.parseInt(field.field.getName().substring("arg$".length())) - 1;
        MethodHandle capture = MethodHandles.filterReturnValue(
                Rights.erase(Lambdas.writeReplaceOf(field.owner)),
                MethodHandles.insertArguments(Accessor.CAPTURE.handle(), 0, index));
        return field.type.isPrimitive() ? capture.asType(capture.type().changeReturnType(field.type)) : capture;
    }

    boolean canReadAll(Class<?> type) {
        for (Variable field : Variable.layoutOf(type)) if (getterOrNull(field) == null) return false;
        return true;
    }

    Object[] readAll(Bound object) {
        Ref known = w.decided(object);
        List<Variable> layout = Variable.layoutOf(object.type);
        Object[] values = new Object[layout.size()];
        for (int k = 0; k < values.length; k++) values[k] = read(known, layout.get(k));
        return values;
    }

    private Object readStatic(Variable field) {
        String name = field.field.getName();
        Table table = Tables.of(field, w.rights);
        if (table != null) return w.arrays.table(field.type, table);
        if (getterOrNull(field) == null) {
            Object known = Library.constantOf(field);
            if (known != null) return w.paths.constant(known, false);
            if (name.equals("$assertionsDisabled"))
                return w.b.i32(field.owner.getNestHost().desiredAssertionStatus() ? 0 : 1);
            if (field.field.isEnumConstant()) return w.paths.constant(Library.enumConstant(field.owner, name), false);
        }
        if (!field.isFinal) return readBound(null, field);
        w.paths.hold(field.owner);
        if (Initialisers.isDone(field.owner)) return w.constant(field.type, Handles.call(getterOf(field)), false);
        return readDuringInitialiser(field);
    }

    /** The initialiser is calling the kernel. A final field that it has assigned is likely, not sure, to stay so. */
    private Object readDuringInitialiser(Variable field) {
        Path path = pathOf(null, field);
        Object value = w.paths.sampleOf(path);
        if (!field.type.isPrimitive()) {
            Bound object = w.paths.bound(path, field.type);
            return value == null ? object : w.paths.pin(object, false);
        }
        if (Primitives.bitsOf(value) != 0) w.paths.pin(path, false);
        return w.input(path);
    }

    private void writeBound(@Nullable Bound owner, Variable field, Object value) {
        if (EnumFields.isEligible(field) && Initialisers.isDone(field.type)) {
            w.enums.write(owner, field, pathOf(owner, field), (Ref) value);
            return;
        }
        if (!field.type.isPrimitive()) {
            throw new Refusal(
                    "a store of a reference into the field " + field, "Return an index, and store the object in Java.");
        }
        Path initial = pathOf(owner, field);
        if (!write(owner, field, (Value) value)) addWritten(owner, field, initial, w.rights.setter(field));
    }

    /** False if this walk does not know that it is written. */
    boolean write(@Nullable Bound owner, Object key, Value value) {
        int number = w.lessons.fields.numberOf(key, owner, w.paths);
        if (number >= 0 && number < w.state.fields.length) w.state.fields[number] = value;
        return number >= 0;
    }

    void addWritten(@Nullable Bound owner, Object key, Path initial, MethodHandle writer) {
        if (w.dryRun != null) throw new DryRun.Stop();
        w.lessons.fields.add(key, owner, initial, writer, w.paths);
        w.lessons.isStale = true;
    }
}
