package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.HexFormat;

/**
 * Handles JVMTI's ClassFileLoadHook event, which the JVM sends just before it loads or redefines a class. The handler
 * is machine code, because Java code here would load classes in turn, and would keep the library's loader for ever.
 *
 * <p>It counts redefinitions by the hash of the class's name, so two classes may share a count. A retransformation that
 * {@link Jvmti#classFileOf} asked for is not counted: the handler copies the class file, and gives the JVM a broken
 * one, so that nothing is redefined. It knows such a request by the name of the calling method, which lets several
 * copies of the library share a JVM without alarming each other.
 */
public final class ClassFileHook {
    private static final int BUCKETS = 0x1000;

    // These are the offsets in STATE, which the code below also has.
    private static final long WATCHED_TOTAL = 0;
    static final long COPY_LENGTH = 4;
    static final long READER_JVMTI = 8;
    static final long READER_JNI = 16;
    static final long COPY = 24;
    private static final long READER_NAME = 32;
    private static final long IS_WATCHED = 0x1000;
    private static final long COUNTS = 0x2000;

    static final MemorySegment STATE = Arena.global().allocate(COUNTS + BUCKETS * Integer.BYTES, Long.BYTES);

    /** It takes (jvmti, jni, redefined class, loader, name, domain, length, bytes, &new length, &new bytes). */
    private static final String HANDLER = """
            hook:
                4885d2               test rdx, rdx
                0f85>redefined       jnz
                c3                   ret, since a first load changes nothing
            redefined:
                53415441554156       push rbx, r12, r13, r14
                4883ec18             sub rsp, 24
                4889fb               mov rbx, rdi
                4989f4               mov r12, rsi
                4d89c5               mov r13, r8
                49be<STATE>          mov r14, STATE
            isCallerTheReader:
                31f6                 xor esi, esi
                31d2                 xor edx, edx
                4889e1               mov rcx, rsp
                4c8d442408           lea r8, [rsp + 8]
                488b03               mov rax, [rbx]
                488b8090000000       mov rax, [rax + GetFrameLocation]
                e8>callC             call
                85c0                 test eax, eax
                0f85>count           jnz
                4889df               mov rdi, rbx
                488b3424             mov rsi, [rsp]
                4889e2               mov rdx, rsp
                31c9                 xor ecx, ecx
                4531c0               xor r8d, r8d
                488b03               mov rax, [rbx]
                488b80f8010000       mov rax, [rax + GetMethodName]
                e8>callC             call
                85c0                 test eax, eax
                0f85>count           jnz
                488b3424             mov rsi, [rsp]
                498d7e20             lea rdi, [r14 + READER_NAME]
                b90c000000           mov ecx, 12, which is the name's length with its zero
                f3a6                 repe cmpsb
                0f94442408           sete [rsp + 8]
                4889df               mov rdi, rbx
                488b3424             mov rsi, [rsp]
                488b03               mov rax, [rbx]
                488b8070010000       mov rax, [rax + Deallocate]
                e8>callC             call
                807c240800           cmp byte [rsp + 8], 0
                0f85>copy            jne
            count:
                31c0                 xor eax, eax
            nextByte:
                410fb64d00           movzx ecx, byte [r13]
                85c9                 test ecx, ecx
                0f84>hashed          jz
                6bc01f               imul eax, eax, 31
                01c8                 add eax, ecx
                49ffc5               inc r13
                e9>nextByte          jmp
            hashed:
                25ff0f0000           and eax, BUCKETS - 1
                f041ff848600200000   lock inc dword [r14 + COUNTS + 4 * rax]
                4180bc060010000000   cmp byte [r14 + IS_WATCHED + rax], 0
                0f84>done            je
                f041ff06             lock inc dword [r14 + WATCHED_TOTAL]
                e9>done              jmp
            copy:
                493b5e08             cmp rbx, [r14 + READER_JVMTI]
                0f85>done            jne
                4d3b6610             cmp r12, [r14 + READER_JNI]
                0f85>done            jne
                4889df               mov rdi, rbx
                be01000000           mov esi, 1
                488b442450           mov rax, &new length
                8930                 mov [rax], esi
                488b542458           mov rdx, &new bytes
                488b03               mov rax, [rbx]
                488b8068010000       mov rax, [rax + Allocate]
                e8>callC             call
                4889df               mov rdi, rbx
                8b742440             mov esi, length
                41897604             mov [r14 + COPY_LENGTH], esi
                498d5618             lea rdx, [r14 + COPY]
                488b03               mov rax, [rbx]
                488b8068010000       mov rax, [rax + Allocate]
                e8>callC             call
                85c0                 test eax, eax
                0f85>done            jnz
                498b7e18             mov rdi, [r14 + COPY]
                488b742448           mov rsi, bytes
                8b4c2440             mov ecx, length
                f3a4                 rep movsb
            done:
                4883c418             add rsp, 24
                415e415d415c5b       pop r14, r13, r12, rbx
                c3                   ret
            """;

    private ClassFileHook() {}

    /** Gives the handler, as one of the {@link JvmtiStubs}. */
    static String code() {
        STATE.asSlice(READER_NAME).copyFrom(MemorySegment.ofArray(JvmtiConnection.READER.getBytes(US_ASCII)));
        return HANDLER.replace("<STATE>", HexFormat.of().toHexDigits(Long.reverseBytes(STATE.address())));
    }

    /** From now on a redefinition of this class adds to {@link #watchedTotal}. Gives its bucket for {@link #count}. */
    public static int watch(Class<?> type) {
        int bucket = hashOf(type.getName().replace('.', '/')) & (BUCKETS - 1);
        STATE.set(JAVA_BYTE, IS_WATCHED + bucket, (byte) 1);
        // A redefinition must either see the mark, or be in the count that the caller reads next.
        VarHandle.fullFence();
        return bucket;
    }

    /** Hashes as the handler does, which sees the name in the JVM's form of UTF-8. */
    private static int hashOf(String name) {
        int hash = 0;
        for (int k = 0; k < name.length(); k++) {
            char c = name.charAt(k);
            if (c > 0 && c < 0x80) {
                hash = 31 * hash + c;
                continue;
            }
            hash = c < 0x800
                    ? 31 * hash + (0xc0 | c >> 6)
                    : 31 * (31 * hash + (0xe0 | c >> 12)) + (0x80 | (c >> 6 & 0x3f));
            hash = 31 * hash + (0x80 | (c & 0x3f));
        }
        return hash;
    }

    /** How many redefinitions have begun in this bucket. */
    public static int count(int bucket) {
        return STATE.get(JAVA_INT, COUNTS + (long) bucket * Integer.BYTES);
    }

    /** A number that grows whenever the redefinition of a watched class begins. */
    public static int watchedTotal() {
        return STATE.get(JAVA_INT, WATCHED_TOTAL);
    }

    /** Counts one redefinition for all that may have happened while there was no handler. */
    static void countUnseen() {
        STATE.set(JAVA_INT, WATCHED_TOTAL, watchedTotal() + 1);
    }
}
