package dev.culebra.runtime;

import dev.culebra.runtime.OperatingSystem.Protection;
import java.lang.foreign.MemorySegment;

/**
 * The machine code between Java and the JVM's tool interface. Every routine follows System V, and reaches a function of
 * the JVM through {@code callC}, with its address in rax. On Windows two adapters translate the calls in and out.
 */
final class JvmtiStubs {
    /**
     * Takes (jni, jvmti, methods, count), and registers the methods in the current thread's class. This is one piece of
     * code, because any Java in between could free the local references.
     */
    private static final String REGISTER = """
            register:
                5752515050       push rdi, rdx, rcx, rax, rax
                4889f7           mov rdi, rsi
                4889e6           mov rsi, rsp
                488b07           mov rax, [rdi]
                488b8088000000   mov rax, [rax + GetCurrentThread]
                e8>callC         call
                488b3424         mov rsi, [rsp]
                488b7c2420       mov rdi, [rsp + 32]
                488b07           mov rax, [rdi]
                488b80f8000000   mov rax, [rax + GetObjectClass]
                e8>callC         call
                4889c6           mov rsi, rax
                5858595a5f       pop rax, rax, rcx, rdx, rdi
                488b07           mov rax, [rdi]
                488b80b8060000   mov rax, [rax + RegisterNatives]
                e9>callC         jmp
            """;

    /** Takes (jni, class, number, table's owner, a, b, c, d), and calls that function of the table. */
    private static final String CALL = """
            call:
                4863d2           movsxd rdx, edx
                488b01           mov rax, [rcx]
                488b44d0f8       mov rax, [rax + 8 * rdx - 8]
                4889cf           mov rdi, rcx
                4c89c6           mov rsi, r8
                4c89ca           mov rdx, r9
                488b4c2408       mov rcx, [rsp + 8]
                4c8b442410       mov r8, [rsp + 16]
                e9>callC         jmp
            """;

    /** Takes (jni, class, jvmti, class to retransform, where to store jni). */
    private static final String RETRANSFORM = """
            retransform:
                498938           mov [r8], rdi
                51               push rcx
                4889d7           mov rdi, rdx
                be01000000       mov esi, 1
                4889e2           mov rdx, rsp
                488b07           mov rax, [rdi]
                488b80b8040000   mov rax, [rax + RetransformClasses]
                e8>callC         call
                59               pop rcx
                c3               ret
            """;

    /** Takes (jni, class, address), and gives the eight bytes there. */
    private static final String LOAD = """
            load:
                488b02           mov rax, [rdx]
                c3               ret
            """;

    /** Takes (jni, class, address), and decodes the name there. */
    private static final String DECODE = """
            decode:
                4889d6           mov rsi, rdx
                488b07           mov rax, [rdi]
                488b8038050000   mov rax, [rax + NewStringUTF]
                e9>callC         jmp
            """;

    private static final String SYSTEM_V = """
            callC:
                ffe0             jmp rax
            """;

    /**
     * {@code callC} passes five arguments out, and {@code fromC} passes ten in to the routine in rax. No routine uses a
     * vector register, so rsi and rdi are all that must be saved.
     */
    private static final String MICROSOFT = """
            callC:
                4150             push r8
                4883ec20         sub rsp, 32, which is the callee's shadow space
                4989c9           mov r9, rcx
                4989d0           mov r8, rdx
                4889f2           mov rdx, rsi
                4889f9           mov rcx, rdi
                ffd0             call rax
                4883c428         add rsp, 40
                c3               ret
            fromC:
                575650           push rdi, rsi, and rax to align the stack
                ff742468         push the tenth argument
                ff742468         push the ninth
                ff742468         push the eighth
                ff742468         push the seventh
                4889cf           mov rdi, rcx
                4889d6           mov rsi, rdx
                4c89c2           mov rdx, r8
                4c89c9           mov rcx, r9
                4c8b442460       mov r8, the fifth argument
                4c8b4c2468       mov r9, the sixth
                ffd0             call rax
                4883c428         add rsp, 40
                5e5f             pop rsi, rdi
                c3               ret
            """;

    private static final String[] ROUTINES = {"register", "call", "retransform", "load", "decode", "hook"};

    private final HexAssembler code = new HexAssembler();
    private final long page;

    /** The JVM may call the hook after the library has been unloaded, so the page is never freed. */
    JvmtiStubs(MemorySegment allMemory) {
        code.add(REGISTER + CALL + RETRANSFORM + LOAD + DECODE + ClassFileHook.code());
        code.add(Windows.IS_HOST ? MICROSOFT : SYSTEM_V);
        for (String routine : ROUTINES) {
            // On Windows an entry is "lea rax, routine; jmp fromC", and elsewhere "jmp routine".
            code.add(routine + ".entry:\n" + (Windows.IS_HOST ? "488d05>" + routine + "\ne9>fromC" : "e9>" + routine));
        }
        OperatingSystem system = OperatingSystem.HOST;
        page = system.map(system.pageBytes());
        allMemory.asSlice(page, system.pageBytes()).copyFrom(MemorySegment.ofArray(code.finish()));
        system.protect(page, system.pageBytes(), Protection.READ_EXECUTE);
    }

    /** Gives the address at which this machine's C code calls a routine. */
    long entryOf(String routine) {
        return page + code.offsetOf(routine + ".entry");
    }
}
