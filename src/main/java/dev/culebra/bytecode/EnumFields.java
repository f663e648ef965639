package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Choice;
import dev.culebra.ir.Value;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** A bound field to which the kernel assigns enum constants, as a state machine does. It is written as an ordinal. */
final class EnumFields {
    private final Walk w;

    EnumFields(Walk w) {
        this.w = w;
    }

    static boolean isEligible(Variable field) {
        return field.type.isEnum() && Variable.declaredBy(field.type).size() <= Limits.OBJECTS;
    }

    Ref read(@Nullable Bound owner, Variable field, Path path) {
        Value ordinal = (Value) w.fields.read(owner, field, ordinalBefore(field, path), int.class);
        Object[] constants = field.type.getEnumConstants();
        Ref[] options = new Ref[constants.length];
        for (int k = 0; k < options.length; k++) options[k] = w.paths.constant(constants[k], false);
        return ordinal.isConstant() ? options[(int) ordinal.imm] : w.rows.choose(ordinal, options);
    }

    void write(@Nullable Bound owner, Variable field, Path path, Ref value) {
        if (w.lessons.writtenEnums.add(field)) {
            // A read before this has assumed which constant the field holds.
            w.lessons.hasIdlePaths = true;
            throw new Lessons.Restart();
        }
        Value ordinal = ordinalOf(value);
        if (ordinal == null) throw mayBeNull(field);
        if (w.fields.write(owner, field, ordinal)) return;
        MethodHandle constantAt =
                MethodHandles.insertArguments(Accessor.ELEMENT.handle(), 0, (Object) field.type.getEnumConstants());
        MethodHandle writer = MethodHandles.filterArguments(w.rights.setter(field), owner == null ? 0 : 1, constantAt);
        w.fields.addWritten(owner, field, ordinalBefore(field, path), writer);
    }

    private Path ordinalBefore(Variable field, Path path) {
        Path ordinal = w.paths.step(Accessor.ORDINAL, path);
        if (w.paths.pin(w.paths.step(Accessor.MIN, ordinal, w.paths.constant(0)), false) < 0) throw mayBeNull(field);
        return ordinal;
    }

    private static Refusal mayBeNull(Variable field) {
        return Refusal.ofKernel(
                "a write to the field " + field + ", which may be null", "Give it a constant for that.");
    }

    /** Null unless it is sure to be a constant of an enum. */
    @Nullable
    Value ordinalOf(Ref ref) {
        Ref[] options = ref instanceof Choice choice ? choice.options : new Ref[] {ref};
        Value[] ordinals = new Value[options.length];
        boolean areInOrder = true;
        for (int k = 0; k < ordinals.length; k++) {
            if (!(w.decided(options[k]) instanceof Bound bound && bound.sample instanceof Enum<?> constant))
                return null;
            ordinals[k] = w.b.i32(constant.ordinal());
            areInOrder &= constant.ordinal() == k;
        }
        if (!(ref instanceof Choice choice)) return ordinals[0];
        return areInOrder ? choice.selector : w.arrays.select(choice.selector, ordinals);
    }
}
