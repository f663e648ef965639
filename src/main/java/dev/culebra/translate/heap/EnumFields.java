package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Restart;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** A bound field to which the kernel assigns enum constants, as a state machine does. It is written as an ordinal. */
public final class EnumFields {
    private static final Fact<FieldInfo> WRITTEN = new Fact<>();

    private final CurrentPoint here;
    private final MemberAccess memberAccess;
    private final Findings findings;
    private final PathTable paths;
    private final OutsideValues outside;
    private final ArrayMemory arrayMemory;
    private final RefChooser chooser;
    private final FieldVariables fieldVariables;

    public EnumFields(
            CurrentPoint here,
            MemberAccess memberAccess,
            Findings findings,
            PathTable paths,
            OutsideValues outside,
            ArrayMemory arrayMemory,
            RefChooser chooser,
            FieldVariables fieldVariables) {
        this.here = here;
        this.memberAccess = memberAccess;
        this.findings = findings;
        this.paths = paths;
        this.outside = outside;
        this.arrayMemory = arrayMemory;
        this.chooser = chooser;
        this.fieldVariables = fieldVariables;
    }

    static boolean isEligible(FieldInfo field) {
        return field.type.isEnum() && FieldInfo.declaredBy(field.type).size() <= Limits.OBJECTS;
    }

    boolean isWritten(FieldInfo field) {
        return findings.holds(WRITTEN, field);
    }

    Ref read(@Nullable Bound owner, FieldInfo field, AccessPath path) {
        Value ordinal = (Value) fieldVariables.read(owner, field, ordinalBefore(field, path), int.class);
        Object[] constants = field.type.getEnumConstants();
        Ref[] options = new Ref[constants.length];
        for (int k = 0; k < options.length; k++) options[k] = paths.constant(constants[k], false);
        return ordinal.isConstant() ? options[(int) ordinal.imm] : chooser.choose(ordinal, options);
    }

    void write(@Nullable Bound owner, FieldInfo field, AccessPath path, Ref value) {
        // A read before this has assumed which constant the field holds.
        if (findings.learn(WRITTEN, field)) throw Restart.droppingPaths();
        Value ordinal = ordinalOf(value);
        if (ordinal == null) throw mayBeNull(field);
        if (fieldVariables.write(owner, field, ordinal)) return;
        MethodHandle constantAt =
                MethodHandles.insertArguments(PathStep.ELEMENT.handle(), 0, (Object) field.type.getEnumConstants());
        MethodHandle writer =
                MethodHandles.filterArguments(memberAccess.setter(field), owner == null ? 0 : 1, constantAt);
        fieldVariables.addWritten(owner, field, ordinalBefore(field, path), writer);
    }

    private AccessPath ordinalBefore(FieldInfo field, AccessPath path) {
        AccessPath ordinal = paths.step(PathStep.ORDINAL, path);
        if (paths.pin(paths.step(PathStep.MIN, ordinal, paths.constant(0)), false) < 0) throw mayBeNull(field);
        return ordinal;
    }

    private static Refusal mayBeNull(FieldInfo field) {
        return Refusal.ofKernel(
                "a write to the field " + field + ", which may be null",
                "Give the enum a constant such as NONE, and use that in place of null.");
    }

    /** Gives the ordinal of a reference, or null unless it is sure to be a constant of an enum. */
    public @Nullable Value ordinalOf(Ref ref) {
        Ref[] options = ref instanceof Choice choice ? choice.options : new Ref[] {ref};
        Value[] ordinals = new Value[options.length];
        boolean areInOrder = true;
        for (int k = 0; k < ordinals.length; k++) {
            if (!(outside.decided(options[k]) instanceof Bound bound && bound.sample instanceof Enum<?> constant))
                return null;
            ordinals[k] = here.b().i32(constant.ordinal());
            areInOrder &= constant.ordinal() == k;
        }
        if (!(ref instanceof Choice choice)) return ordinals[0];
        return areInOrder ? choice.selector : arrayMemory.select(choice.selector, ordinals);
    }
}
