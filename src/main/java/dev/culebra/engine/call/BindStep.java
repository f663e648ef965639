package dev.culebra.engine.call;

import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IFNE;
import static org.objectweb.asm.Opcodes.IFNONNULL;
import static org.objectweb.asm.Opcodes.IF_ACMPEQ;
import static org.objectweb.asm.Opcodes.IF_ACMPNE;
import static org.objectweb.asm.Opcodes.LCMP;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Assumption;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Edition;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.classgen.MethodWriter.Variable;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One step in reading and checking a call's values, which are numbered. A step has no effect. Each kind says, side by
 * side, how a cold call runs it and how a hot call's binder has it written out.
 */
sealed interface BindStep {
    /** Gives false if the call cannot go on. */
    boolean run(@Nullable Object[] arguments, @Nullable Object[] values);

    /** The code jumps to the writer's miss label if the call cannot go on. */
    void emit(BinderWriter binder, MethodWriter code);

    /** Why a call that fails this step must run as Java. It is empty if another version might take the call. */
    default String obstacle() {
        return "";
    }

    /** Checks that no class has been redefined since the translation was made. */
    record Current(Edition edition) implements BindStep {
        @Override
        public boolean run(@Nullable Object[] arguments, @Nullable Object[] values) {
            return !edition.isOutdated();
        }

        @Override
        public void emit(BinderWriter binder, MethodWriter code) {
            code.push(Edition.class, edition);
            code.callVirtual(Edition.class, "isOutdated", boolean.class);
            code.jump(IFNE, binder.miss);
        }
    }

    /** Takes an argument as it is. */
    record Argument(int id, int position) implements BindStep {
        @Override
        public boolean run(@Nullable Object[] arguments, @Nullable Object[] values) {
            values[id] = arguments[position];
            return true;
        }

        @Override
        public void emit(BinderWriter binder, MethodWriter code) {
            binder.define(id, binder.argument(position));
        }
    }

    /** Reads a constant, or a capture, field or element of earlier values. */
    record Read(AccessPath path) implements BindStep {
        @Override
        public boolean run(@Nullable Object[] arguments, @Nullable Object[] values) {
            values[path.id] = anyUnknown(path.operands, values) ? AccessPath.UNKNOWN : path.read(arguments, values);
            return true;
        }

        @Override
        public void emit(BinderWriter binder, MethodWriter code) {
            if (path.source == AccessPath.Source.STEP) {
                List<Variable> operands = new ArrayList<>();
                for (AccessPath operand : path.operands) operands.add(binder.variableOf(operand.id));
                binder.invoke(path.reader(), operands);
            } else if (path.type.isPrimitive()) {
                code.push(Translation.bitsOf(path.constant()));
                code.fromBits(path.type);
            } else {
                code.push(AccessPath.class, path);
                code.callVirtual(AccessPath.class, "constant", Object.class);
            }
            binder.define(path.id, code.store(path.type));
        }
    }

    /** Checks an assumption of the translation. One about a value that is not known yet passes. */
    record Check(Assumption assumption) implements BindStep {
        @Override
        public boolean run(@Nullable Object[] arguments, @Nullable Object[] values) {
            return anyUnknown(assumption.paths(), values) || assumption.holds(values);
        }

        @Override
        public void emit(BinderWriter binder, MethodWriter code) {
            AccessPath[] paths = assumption.paths();
            int first = paths[0].id;
            switch (assumption.test()) {
                case NULL -> {
                    binder.load(first);
                    code.jump(IFNONNULL, binder.miss);
                }
                case CLASS -> {
                    binder.loadNonNull(first);
                    code.callVirtual(Object.class, "getClass", Class.class);
                    code.push(Object.class, Objects.requireNonNull(assumption.expected()));
                    code.jump(IF_ACMPNE, binder.miss);
                }
                case BITS -> {
                    binder.loadBits(first);
                    code.push(Translation.bitsOf(assumption.expected()));
                    code.instruction(LCMP);
                    code.jump(IFNE, binder.miss);
                }
                case SAME -> {
                    binder.loadNonNull(first);
                    binder.load(paths[1].id);
                    code.jump(IF_ACMPNE, binder.miss);
                }
                case DISTINCT -> {
                    for (int i = 1; i < paths.length && !binder.isTooLarge(); i++) {
                        for (int j = 0; j < i; j++) {
                            binder.load(paths[i].id);
                            binder.load(paths[j].id);
                            code.jump(IF_ACMPEQ, binder.miss);
                        }
                    }
                }
                case CONTENTS -> {
                    binder.loadNonNull(first);
                    code.push(Object.class, Objects.requireNonNull(assumption.expected()));
                    code.callStatic(Assumption.class, "sameContents", boolean.class, Object.class, Object.class);
                    code.jump(IFEQ, binder.miss);
                }
            }
        }
    }

    /** Checks a rule about one or two segments. Each comes with the value that it was got from. */
    record Require(SegmentRule rule, int segment, int source, int other, int otherSource) implements BindStep {
        @Override
        public boolean run(@Nullable Object[] arguments, @Nullable Object[] values) {
            return rule.holds(
                    segmentAt(segment, values), values[source], segmentAt(other, values), values[otherSource]);
        }

        private static MemorySegment segmentAt(int id, @Nullable Object[] values) {
            return (MemorySegment) Objects.requireNonNull(values[id]);
        }

        @Override
        public void emit(BinderWriter binder, MethodWriter code) {
            code.push(SegmentRule.class, rule);
            for (int[] pair : new int[][] {{segment, source}, {other, otherSource}}) {
                binder.load(pair[0]);
                code.cast(MemorySegment.class);
                binder.loadBoxed(pair[1]);
            }
            Class<?> memory = MemorySegment.class;
            code.callVirtual(SegmentRule.class, "holds", boolean.class, memory, Object.class, memory, Object.class);
            code.jump(IFEQ, binder.miss);
        }

        @Override
        public String obstacle() {
            return rule.obstacle;
        }
    }

    private static boolean anyUnknown(AccessPath[] paths, @Nullable Object[] values) {
        for (AccessPath path : paths) {
            if (values[path.id] == AccessPath.UNKNOWN) return true;
        }
        return false;
    }
}
