package dev.culebra.bytecode;

import dev.culebra.bytecode.ClassFile.Member;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;

/**
 * Tells whether a record's constructor may run a second time. Java can make a record in no other way, and the kernel
 * has run the constructor already. Nobody can tell if it assigns its arguments, has no effect, and looks at nothing
 * that can change. It then takes the same path as before, so code that is sure to throw is not reached.
 */
final class RecordConstructors {
    private static final int MAX_CALL_DEPTH = 3;

    /** Their static methods on primitives are functions of their arguments. */
    private static final Set<String> NUMERIC =
            Set.of("Math", "StrictMath", "Integer", "Long", "Float", "Double", "Short", "Byte", "Character", "Boolean");

    private static final Set<String> NULL_TESTS = Set.of("requireNonNull", "isNull", "nonNull");
    private static final Set<String> STRING_TESTS = Set.of("length", "isEmpty", "isBlank", "charAt", "equals");

    private RecordConstructors() {}

    /** The call of the canonical constructor. */
    static Instruction callOf(Class<?> record) {
        StringBuilder descriptor = new StringBuilder("(");
        for (Variable field : Variable.layoutOf(record)) descriptor.append(field.type.descriptorString());
        Instruction call = new Instruction(Opcodes.INVOKESPECIAL, 0, 0);
        call.owner = record.getName().replace('.', '/');
        call.calls("<init>", descriptor.append(")V").toString());
        return call;
    }

    static boolean isRepeatable(Class<?> record) {
        Instruction call = callOf(record);
        MethodBody constructor = Classes.resolve(record, call.name, call.descriptor).body();
        return assignsArguments(constructor, Variable.layoutOf(record)) && isRepeatable(constructor, MAX_CALL_DEPTH);
    }

    /** Whether the only fields that it writes are the record's, each with its own argument. */
    private static boolean assignsArguments(MethodBody constructor, List<Variable> layout) {
        Map<Variable, Integer> parameters = new HashMap<>();
        int local = 1;
        for (Variable field : layout) {
            parameters.put(field, local);
            local += field.type == long.class || field.type == double.class ? 2 : 1;
        }
        for (MethodBody.Node node : constructor.nodes) {
            for (int i = node.start; i < node.end && node.mayReturn; i++) {
                Instruction instruction = constructor.code[i];
                boolean writesLocal = instruction.isStore() || instruction.opcode == Opcodes.IINC;
                if (writesLocal && instruction.operand < local) return false;
                if (instruction.opcode != Opcodes.PUTFIELD) continue;
                Instruction source = constructor.code[i - 1];
                int own = parameters.getOrDefault(Variable.resolve(instruction, constructor.owner), -1);
                if (!source.isLoad() || source.operand != own || instruction.isTarget) return false;
            }
        }
        return true;
    }

    private static boolean isRepeatable(MethodBody method, int depth) {
        for (MethodBody.Node node : method.nodes) {
            for (int i = node.start; i < node.end && node.mayReturn; i++) {
                if (!isRepeatable(method.code[i], method, depth)) return false;
            }
        }
        return true;
    }

    private static boolean isRepeatable(Instruction instruction, MethodBody method, int depth) {
        int opcode = instruction.opcode;
        if (instruction.isCall()) return isRepeatableCall(instruction, method.owner, depth);
        return switch (opcode) {
            case Opcodes.GETSTATIC -> Variable.resolve(instruction, method.owner).isFinal;
            case Opcodes.GETFIELD ->
                Variable.resolve(instruction, method.owner).owner.isRecord();
            case Opcodes.PUTFIELD -> depth == MAX_CALL_DEPTH;
            case Opcodes.PUTSTATIC -> false;
            // The kernel concatenates only strings and numbers, which runs no code of the user's.
            case Opcodes.INVOKEDYNAMIC ->
                Bootstraps.concatenates(instruction)
                        || Bootstraps.makesLambda(instruction)
                        || Bootstraps.switches(instruction);
            default ->
                !(opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD)
                        && !(opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE);
        };
    }

    private static boolean isRepeatableCall(Instruction call, Class<?> from, int depth) {
        if (call.owner.startsWith("java/")) return isRepeatableInJdk(call);
        if (depth == 0 || call.name.equals("<init>")) return false;
        Member callee = Classes.resolve(call, from);
        if (callee.owner() == Enum.class) return call.name.equals("ordinal");
        boolean isExact = (callee.access & (Modifier.STATIC | Modifier.PRIVATE | Modifier.FINAL)) != 0
                || Modifier.isFinal(callee.owner().getModifiers());
        boolean isPlain = (callee.access & (Modifier.NATIVE | Modifier.SYNCHRONIZED)) == 0;
        return isExact && isPlain && !Classes.isJdk(callee.owner()) && isRepeatable(callee.body(), depth - 1);
    }

    private static boolean isRepeatableInJdk(Instruction call) {
        if (call.owner.equals("java/util/Objects")) return NULL_TESTS.contains(call.name) || call.name.startsWith("check");
        if (!call.owner.startsWith("java/lang/")) return false;
        String owner = call.owner.substring("java/lang/".length());
        if (owner.equals("Record")) return call.name.equals("<init>");
        if (owner.equals("String")) return STRING_TESTS.contains(call.name);
        if (!NUMERIC.contains(owner) || call.name.equals("random")) return false;
        if (call.opcode != Opcodes.INVOKESTATIC) return call.name.endsWith("Value");
        // Java's exp may differ from native code's in the last place, and a test of it with that.
        return !call.parameters.contains("L") && !InexactMath.isCalledBy(call);
    }
}
