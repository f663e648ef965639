package dev.culebra.classfile;

import java.lang.reflect.Modifier;

/** Says which methods can be copied into another class and still do the same there. */
final class CopyRules {
    /** The JVM allows a method so many bytes of code. */
    private static final int MAX_BYTES = 65_535;
    /** A copy takes no more bytes than this for an instruction, or for a local that it loads or saves. */
    private static final int BYTES_PER_INSTRUCTION = 40;

    private static final int BYTES_PER_PLACE = 16;

    private CopyRules() {}

    /** Looks at all but the code. A constructor's object cannot be passed on half made, nor a method's lock. */
    static boolean allowKindOf(MethodBody method) {
        Class<?> owner = method.owner;
        boolean isLibrary =
                Classes.isJdk(owner) || Classes.isApi(owner) || (Classes.isOurs(owner) && !Classes.isOwnLoop(owner));
        return !isLibrary && !method.name.startsWith("<") && !Modifier.isSynchronized(method.access);
    }

    static boolean allowCodeOf(MethodBody method) {
        long places = method.maxStack + (long) method.maxLocals * (method.resumableHeaders().length + 1);
        long handlers = (long) method.handlers.size() * method.handlers.size();
        long bytes = BYTES_PER_INSTRUCTION * (method.code.length + handlers) + BYTES_PER_PLACE * places;
        for (Bytecode instruction : method.code) {
            if (instruction.isCall() && asksForCaller(instruction)) return false;
            bytes += (long) BYTES_PER_PLACE * 2 * instruction.keys.length;
        }
        return bytes < MAX_BYTES && method.frames().isRegular();
    }

    /** These give or check the rights of the very class that calls them, or find classes through its loader. */
    private static boolean asksForCaller(Bytecode call) {
        return switch (call.owner) {
            case "java/lang/reflect/Method", "java/lang/reflect/Field", "java/lang/reflect/Constructor" -> true;
            case "java/lang/invoke/MethodHandles" -> call.name.equals("lookup");
            case "java/io/ObjectInputStream", "java/io/ObjectInput" -> call.result == 'L';
            case "java/lang/Class" -> call.name.equals("newInstance");
            default -> call.owner.startsWith("java/util/concurrent/atomic/") && call.name.equals("newUpdater");
        };
    }
}
