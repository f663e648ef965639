package dev.culebra.translate.exit;

import dev.culebra.binding.CastMessage;
import dev.culebra.binding.Recipe;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.BytecodePrinter;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Handles;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.classfile.StringConcatenation;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.Arithmetic;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.Ref;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * The last instructions before a {@code throw} that follows a store, such as {@code new Fault("at " + names[i])}. Java
 * cannot redo the call, so it runs just these, by reflection. A primitive is a constant of a scratch
 * builder, so that the arithmetic is the walker's own.
 *
 * @param variables the locals and the stack on entry
 * @param links the handle or class that each instruction names
 */
@SuppressWarnings("ArrayRecordComponent")
record Tail(
        MethodBody method, int start, @Nullable Recipe[] variables, BitSet primitives, Map<Bytecode, Object> links)
        implements Recipe {
    /** Refuses now whatever could not be run then. */
    static Map<Bytecode, Object> link(MethodBody method, BitSet instructions, MemberAccess rights) {
        Map<Bytecode, Object> links = new HashMap<>();
        int unconstructed = 0;
        for (int i = instructions.nextSetBit(0); i >= 0; i = instructions.nextSetBit(i + 1)) {
            Bytecode instruction = method.code[i];
            int opcode = instruction.opcode;
            if (opcode == Opcodes.NEW) unconstructed++;
            boolean isSupported = opcode == Opcodes.INVOKEDYNAMIC
                    ? instruction.concatenates() || makesJdkLambda(instruction, method.owner)
                    : opcode < Opcodes.MONITORENTER || opcode > Opcodes.MULTIANEWARRAY;
            if (!isSupported || opcode == Opcodes.JSR || (instruction.name.equals("<init>") && --unconstructed < 0)) {
                throw new Refusal("the instruction " + BytecodePrinter.nameOf(opcode), "Make the exception in a method.");
            }
            if (opcode >= Opcodes.GETSTATIC && opcode <= Opcodes.INVOKEINTERFACE) {
                links.put(instruction, rights.link(instruction, method.owner));
            } else if (namesClass(opcode)) {
                links.put(instruction, Classes.named(instruction, method.owner));
            } else if (opcode == Opcodes.INVOKEDYNAMIC && !instruction.concatenates()) {
                links.put(
                        instruction,
                        rights.link(Lambdas.shapeOf(instruction, method.owner).call(), method.owner));
            } else if (opcode == Opcodes.LDC && !(instruction.constant instanceof Number)) {
                links.put(instruction, Classes.objectOf(instruction, method.owner));
            }
        }
        return links;
    }

    private static boolean namesClass(int opcode) {
        return opcode == Opcodes.NEW
                || opcode == Opcodes.ANEWARRAY
                || opcode == Opcodes.CHECKCAST
                || opcode == Opcodes.INSTANCEOF;
    }

    private static boolean makesJdkLambda(Bytecode site, Class<?> home) {
        return site.makesLambda() && Lambda.canStandFor(Lambdas.shapeOf(site, home));
    }

    @Override
    public Object make(Maker maker) throws Throwable {
        Run run = new Run(this);
        for (int k = 0; k < variables.length; k++) {
            Recipe recipe = variables[k];
            if (recipe != null) run.operands.places[k] = run.operandOf(maker.make(recipe), primitives.get(k));
        }
        run.operands.top = variables.length;
        for (int index = start; ; ) index = run.step(index);
    }

    private static final class Run {
        /** Operands cannot hold null itself. */
        private static final Object NULL = Ref.NULL;

        private final Tail tail;
        private final Builder b = new Builder(new Function("scratch", List.of(), Type.VOID, false));
        private final LocalsAndStack operands;

        Run(Tail tail) {
            this.tail = tail;
            operands = new LocalsAndStack(tail.method.maxLocals, tail.method.maxStack);
        }

        Object operandOf(@Nullable Object value, boolean isPrimitive) {
            if (value == null || !isPrimitive) return value == null ? NULL : value;
            Class<?> type = Objects.requireNonNull(Primitives.unboxed(value.getClass()));
            return b.constant(Primitives.typeOf(type), Primitives.bitsOf(value));
        }

        private @Nullable Object pop(Class<?> type) {
            Object operand = operands.pop();
            if (type.isPrimitive()) return Primitives.box(type, ((Value) operand).imm);
            return operand == NULL ? null : operand;
        }

        private Object popNonNull() {
            return Objects.requireNonNull(pop(Object.class));
        }

        private int popInt() {
            return (int) operands.popValue().imm;
        }

        /** Gives the next index. */
        int step(int index) throws Throwable {
            Bytecode instruction = tail.method.code[index];
            int opcode = instruction.opcode;
            if (opcode == Opcodes.ATHROW) throw (Throwable) popNonNull();
            if (instruction.isSwitch()) {
                int found = Arrays.binarySearch(instruction.keys, popInt());
                return instruction.targets[found >= 0 ? found : instruction.keys.length];
            }
            if (instruction.endsBlock()) return fallsThrough(opcode) ? index + 1 : instruction.targets[0];
            if (Arithmetic.dividesIntegers(opcode) && ((Value) operands.peek()).imm == 0) {
                throw new ArithmeticException("/ by zero");
            }
            if (!Arithmetic.execute(b, operands, tail.method.code, index))
                execute(instruction, tail.links.get(instruction));
            return index + 1;
        }

        private boolean fallsThrough(int opcode) {
            if (opcode == Opcodes.GOTO) return false;
            if (Arithmetic.testsPrimitives(opcode)) return Arithmetic.fallsThrough(b, operands, opcode).imm != 0;
            Object right = opcode == Opcodes.IFNULL || opcode == Opcodes.IFNONNULL ? NULL : operands.pop();
            return (operands.pop() == right) == (opcode == Opcodes.IFNONNULL || opcode == Opcodes.IF_ACMPNE);
        }

        private void execute(Bytecode instruction, @Nullable Object link) throws Throwable {
            switch (instruction.opcode) {
                case Opcodes.ACONST_NULL -> operands.push(NULL);
                case Opcodes.LDC -> operands.push(Objects.requireNonNull(link));
                case Opcodes.NEW -> {
                    // The JVM initialises the class here, before the constructor's arguments are computed.
                    Class<?> type = classOf(link);
                    if (!type.isHidden()) Class.forName(type.getName(), true, type.getClassLoader());
                    operands.push(new Object());
                }
                case Opcodes.INVOKEDYNAMIC -> operands.push(invokeDynamic(instruction, link));
                case Opcodes.FREM, Opcodes.DREM -> {
                    Class<?> type = instruction.opcode == Opcodes.FREM ? float.class : double.class;
                    double divisor = ((Number) Objects.requireNonNull(pop(type))).doubleValue();
                    double rest = ((Number) Objects.requireNonNull(pop(type))).doubleValue() % divisor;
                    operands.push(type == float.class ? b.f32((float) rest) : b.f64(rest));
                }
                case Opcodes.INSTANCEOF -> operands.push(b.i32(classOf(link).isInstance(pop(Object.class)) ? 1 : 0));
                case Opcodes.CHECKCAST -> {
                    Object value = operands.peek();
                    if (value == NULL || classOf(link).isInstance(value)) return;
                    throw new ClassCastException(CastMessage.of(value.getClass(), classOf(link)));
                }
                case Opcodes.NEWARRAY ->
                    operands.push(Array.newInstance(Primitives.ofNewArray(instruction.operand), popInt()));
                case Opcodes.ANEWARRAY -> operands.push(Array.newInstance(classOf(link), popInt()));
                case Opcodes.ARRAYLENGTH -> operands.push(b.i32(Array.getLength(popNonNull())));
                default -> {
                    if (link instanceof MethodHandle handle) call(handle, instruction.name.equals("<init>"));
                    else accessElement(instruction.opcode >= Opcodes.IASTORE);
                }
            }
        }

        private static Class<?> classOf(@Nullable Object link) {
            return (Class<?>) Objects.requireNonNull(link);
        }

        private Object invokeDynamic(Bytecode site, @Nullable Object link) {
            @Nullable Object[] parts = new Object[site.parameters.length()];
            for (int k = parts.length - 1; k >= 0; k--) {
                char letter = site.parameters.charAt(k);
                parts[k] = pop(letter == 'L' ? Object.class : Primitives.named(letter));
            }
            if (!(link instanceof MethodHandle implementation)) return StringConcatenation.apply(site, parts);
            return Lambda.proxy(
                    Lambdas.shapeOf(site, tail.method.owner).interfaces.get(0), implementation, parts);
        }

        private void call(MethodHandle handle, boolean constructs) throws Throwable {
            @Nullable Object[] arguments = new Object[handle.type().parameterCount()];
            for (int k = arguments.length - 1; k >= 0; k--)
                arguments[k] = pop(handle.type().parameterType(k));
            Object result = Handles.invoke(handle, arguments);
            Class<?> type = handle.type().returnType();
            if (constructs) {
                Object blank = operands.pop();
                for (int k = 0; k < operands.top; k++) if (operands.places[k] == blank) operands.places[k] = result;
            } else if (type != void.class) {
                operands.push(operandOf(result, type.isPrimitive()));
            }
        }

        private void accessElement(boolean isStore) {
            Object value = isStore ? operands.pop() : NULL;
            int index = popInt();
            Object array = popNonNull();
            int length = Array.getLength(array);
            if (index < 0 || index >= length) {
                throw new ArrayIndexOutOfBoundsException("Index " + index + " out of bounds for length " + length);
            }
            Class<?> element = array.getClass().getComponentType();
            if (!isStore) {
                operands.push(operandOf(Array.get(array, index), element.isPrimitive()));
            } else if (array instanceof @Nullable Object[] objects) {
                objects[index] = value == NULL ? null : value;
            } else {
                Array.set(array, index, Primitives.box(element, ((Value) value).imm));
            }
        }
    }
}
