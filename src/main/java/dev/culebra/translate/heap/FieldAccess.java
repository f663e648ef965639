package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.Handles;
import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Table;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.exit.InitialisationOrder;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.StagedValues;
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
public final class FieldAccess {
    private final Map<FieldInfo, MethodHandle> getters = new HashMap<>();

    private final CurrentPoint here;
    private final MemberAccess memberAccess;
    private final Library library;
    private final PathTable paths;
    private final OutsideValues outside;
    private final ArrayMemory arrayMemory;
    private final ExitBuilder exits;
    private final InitialisationOrder initialisation;
    private final FieldVariables fieldVariables;
    private final EnumFields enumFields;
    private final StagedValues staged;
    private final StagingPaths stagingPaths;

    public FieldAccess(
            CurrentPoint here,
            MemberAccess memberAccess,
            Library library,
            PathTable paths,
            OutsideValues outside,
            ArrayMemory arrayMemory,
            ExitBuilder exits,
            InitialisationOrder initialisation,
            FieldVariables fieldVariables,
            EnumFields enumFields,
            StagedValues staged,
            StagingPaths stagingPaths) {
        this.here = here;
        this.memberAccess = memberAccess;
        this.library = library;
        this.paths = paths;
        this.outside = outside;
        this.arrayMemory = arrayMemory;
        this.exits = exits;
        this.initialisation = initialisation;
        this.fieldVariables = fieldVariables;
        this.enumFields = enumFields;
        this.staged = staged;
        this.stagingPaths = stagingPaths;
    }

    public void execute(Bytecode instruction) {
        LocalsAndStack operands = here.state().operands;
        FieldInfo field = FieldInfo.resolve(instruction, here.frame().method.owner);
        boolean isWrite = instruction.opcode == Opcodes.PUTFIELD || instruction.opcode == Opcodes.PUTSTATIC;
        Object value = isWrite ? operands.pop() : null;
        Ref owner = field.isStatic ? null : exits.nonNull(operands.popRef());
        if (field.isStatic && !ConstantTables.needsNoInitialiser(field)) initialisation.require(field.owner);
        if (owner != null && (Ref.isSegmentSlice(owner) || Ref.isMadeBuffer(owner)))
            throw MemberAccess.closed(field.owner, "the field " + field);
        if (value == null) operands.push(owner == null ? readStatic(field) : read(owner, field));
        else if (owner instanceof Virtual object) here.state().heap.set(object, field.index, value);
        else if (owner instanceof Staged object) writeStaged(object, field, value);
        else writeBound((Bound) owner, field, value);
    }

    /** Reads a field of an object that is decided and not null. */
    public Object read(Ref owner, FieldInfo field) {
        if (owner instanceof Virtual object) return here.state().heap.get(object)[field.index];
        if (owner instanceof Staged object) return staged.read(object, plain(field), getterOf(field), memberAccess);
        Bound bound = (Bound) owner;
        if (bound.isConstant() && (bound.isHinted ? field.isFinal : field.isTrusted())) {
            return outside.constant(field.type, Handles.call(getterOf(field), bound.sample), bound.isHinted);
        }
        return readBound(bound, field);
    }

    private Object readBound(@Nullable Bound owner, FieldInfo field) {
        AccessPath path = pathOf(owner, field);
        if (owner != null && owner.isHinted && holdsNode(field)) return paths.pin(paths.bound(path, field.type), true);
        return enumFields.isWritten(field)
                ? enumFields.read(owner, field, path)
                : fieldVariables.read(owner, field, path, field.type);
    }

    /** A recursive guest function's body cannot be a final field, but it is part of the tree all the same. */
    private static boolean holdsNode(FieldInfo field) {
        Class<?> type = field.type;
        return Modifier.isAbstract(type.getModifiers())
                && !type.isPrimitive()
                && !type.isArray()
                && !type.isEnum()
                && !Classes.isJdk(type);
    }

    private static FieldInfo plain(FieldInfo field) {
        if (!Modifier.isVolatile(field.field.getModifiers())) return field;
        throw new Refusal(
                "the volatile field " + field,
                "Use a local variable in the loop. Read the field before it, or write it afterwards.");
    }

    private AccessPath pathOf(@Nullable Bound owner, FieldInfo field) {
        paths.hold(plain(field).owner);
        if (owner != null && !field.isFinal) stagingPaths.noteInPlace(field, owner, false);
        AccessPath[] operands = owner == null ? new AccessPath[0] : new AccessPath[] {paths.pathOf(owner)};
        AccessPath known = paths.known(field, operands);
        return known != null ? known : paths.step(field, field.toString(), getterOf(field), operands);
    }

    private MethodHandle getterOf(FieldInfo field) {
        MethodHandle getter = getterOrNull(field);
        if (getter == null) throw MemberAccess.closed(field.owner, "a read of the field " + field);
        return getter;
    }

    private @Nullable MethodHandle getterOrNull(FieldInfo field) {
        if (!getters.containsKey(field)) {
            MethodHandle getter = library.getterOf(field);
            if (getter == null) getter = memberAccess.getterOrNull(field);
            if (getter == null && Classes.isLambda(field.owner)) getter = serializedCapture(field);
            getters.put(field, getter);
        }
        return getters.get(field);
    }

    /** A lambda in a module that is not open still gives its captures to serialization. */
    private static MethodHandle serializedCapture(FieldInfo field) {
        int index = Integer.parseInt(field.field.getName().substring("arg$".length())) - 1;
        MethodHandle capture = MethodHandles.filterReturnValue(
                MemberAccess.erase(Lambdas.writeReplaceOf(field.owner)),
                MethodHandles.insertArguments(PathStep.CAPTURE.handle(), 0, index));
        return field.type.isPrimitive() ? capture.asType(capture.type().changeReturnType(field.type)) : capture;
    }

    public boolean canReadAll(Class<?> type) {
        for (FieldInfo field : FieldInfo.layoutOf(type)) if (getterOrNull(field) == null) return false;
        return true;
    }

    public Object[] readAll(Bound object) {
        Ref known = outside.decided(object);
        List<FieldInfo> layout = FieldInfo.layoutOf(object.type);
        Object[] values = new Object[layout.size()];
        for (int k = 0; k < values.length; k++) values[k] = read(known, layout.get(k));
        return values;
    }

    private Object readStatic(FieldInfo field) {
        String name = field.field.getName();
        Table table = ConstantTables.of(field, memberAccess, library);
        if (table != null) return arrayMemory.table(field.type, table);
        if (getterOrNull(field) == null) {
            Object known = library.constantOf(field);
            if (known != null) return paths.constant(known, false);
            if (name.equals("$assertionsDisabled"))
                return here.b().i32(field.owner.getNestHost().desiredAssertionStatus() ? 0 : 1);
            if (field.field.isEnumConstant()) return paths.constant(enumConstant(field.owner, name), false);
        }
        if (!field.isFinal) return readBound(null, field);
        paths.hold(field.owner);
        if (Initialisers.isDone(field.owner)) return outside.constant(field.type, Handles.call(getterOf(field)), false);
        return readDuringInitialiser(field);
    }

    /** The initialiser is calling the kernel. A final field that it has assigned is likely, not sure, to stay so. */
    private Object readDuringInitialiser(FieldInfo field) {
        AccessPath path = pathOf(null, field);
        Object value = paths.sampleOf(path);
        if (!field.type.isPrimitive()) {
            Bound object = paths.bound(path, field.type);
            return value == null ? object : paths.pin(object, false);
        }
        if (Primitives.bitsOf(value) != 0) paths.pin(path, false);
        return outside.input(path);
    }

    private void writeBound(@Nullable Bound owner, FieldInfo field, Object value) {
        if (EnumFields.isEligible(field) && Initialisers.isDone(field.type)) {
            if (owner != null) stagingPaths.noteInPlace(field, owner, true);
            enumFields.write(owner, field, pathOf(owner, field), (Ref) value);
            return;
        }
        if (!field.type.isPrimitive()) throw storesReference(field);
        AccessPath initial = pathOf(owner, field);
        if (owner != null) stagingPaths.noteInPlace(field, owner, true);
        if (!fieldVariables.write(owner, field, (Value) value))
            fieldVariables.addWritten(owner, field, initial, memberAccess.setter(field));
    }

    private static Enum<?> enumConstant(Class<?> type, String name) {
        for (Object constant : type.getEnumConstants()) {
            if (((Enum<?>) constant).name().equals(name)) return (Enum<?>) constant;
        }
        throw Classes.unlinked(type, name);
    }

    private void writeStaged(Staged owner, FieldInfo field, Object value) {
        if (!(value instanceof Value primitive)) throw staged.unsupported(owner, storesReference(field));
        staged.write(owner, plain(field), getterOf(field), memberAccess, primitive);
    }

    private static Refusal storesReference(FieldInfo field) {
        return new Refusal(
                "a store of a reference into the field " + field,
                "That is cheap once, after a loop. Inside one, keep the object or its index in a local variable.");
    }
}
