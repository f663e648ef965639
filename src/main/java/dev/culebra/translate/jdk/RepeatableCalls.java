package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.CallTree;
import java.util.Set;
import org.objectweb.asm.Opcodes;

/** The methods of the JDK that a record's constructor may call twice, since nobody could tell. */
final class RepeatableCalls {
    /** The static methods on primitives of these classes are functions of their arguments. */
    private static final Set<String> NUMERIC =
            Set.of("Math", "StrictMath", "Integer", "Long", "Float", "Double", "Short", "Byte", "Character", "Boolean");

    private static final Set<String> NULL_TESTS = Set.of("requireNonNull", "isNull", "nonNull");

    private static final Set<String> STRING_TESTS = Set.of("length", "isEmpty", "isBlank", "charAt", "equals");

    private RepeatableCalls() {}

    static boolean include(Bytecode call) {
        if (call.owner.equals("java/util/Objects"))
            return NULL_TESTS.contains(call.name) || call.name.startsWith("check");
        if (!call.owner.startsWith("java/lang/")) return false;
        String owner = call.owner.substring("java/lang/".length());
        if (owner.equals("Record")) return call.name.equals("<init>");
        if (owner.equals("String")) return STRING_TESTS.contains(call.name);
        if (!NUMERIC.contains(owner) || call.name.equals("random")) return false;
        if (call.opcode != Opcodes.INVOKESTATIC) return call.name.endsWith("Value");
        // Java's exp may differ from native code's in the last place, and a test of it with that.
        return !call.parameters.contains("L") && !CallTree.isInexactMath(call);
    }
}
