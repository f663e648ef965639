package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;

/**
 * Obtains JVMTI in a running JVM, with no agent and no library of our own.
 *
 * <p>A downcall cannot pass a class, so this binds its native methods to {@link JvmtiStubs} that call on into JVMTI. To
 * bind them it needs a JNI reference to this class, and the one object that JVMTI gives out unasked is the current
 * thread. That is why this is a thread; it also lets the work overlap with loading the compiler.
 */
@SuppressWarnings("restricted") // Native access is this package's job.
final class JvmtiConnection extends Thread {
    /** The name of the native method that {@link ClassFileHook} recognises. */
    static final String READER = "culebraRead";

    private static final int JNI_VERSION = 0x00010008;
    private static final int JVMTI_VERSION = 0x30010200;

    // Functions have the numbers that the specifications give them, which start at 1.
    private static final int GET_ENV = 7;
    private static final int SET_EVENT_NOTIFICATION_MODE = 2;
    private static final int SET_EVENT_CALLBACKS = 122;
    private static final int DISPOSE_ENVIRONMENT = 127;
    private static final int ADD_CAPABILITIES = 142;

    /** These are can_get_bytecodes, can_get_constant_pool and can_retransform_classes. */
    private static final long CAPABILITIES = 1L << 3 | 1L << 35 | 1L << 37;

    private static final int FIRST_EVENT = 50;
    private static final int CLASS_FILE_LOAD_HOOK = 54;

    /** This is made only to be started, since until it has ended a thread may hold its maker's class loaders. */
    static final JvmtiConnection CONNECTION = new JvmtiConnection();

    /** All of the address space, for reading what the JVM points to. */
    MemorySegment memory = MemorySegment.NULL;

    /** The environment that lasts as long as the JVM. */
    long jvmti;

    /** Why there is no connection; empty once there is one. */
    volatile String obstacle = "the JVM's tool interface could not be started";

    private long vm;
    private long hook;

    private JvmtiConnection() {
        super(null, null, "culebra-jvmti", 0, false);
        setDaemon(true);
        setContextClassLoader(null);
    }

    /** Calls a function of a JVMTI environment, and gives its error code. */
    static native int call(int function, long environment, long a, long b, long c, long d);

    static native int callOn(int function, long environment, Class<?> type, long b, long c, long d);

    static native int culebraRead(long environment, Class<?> type, long jniAddress);

    /** A cold JVM runs this many times as fast as it reads a segment, which counts for a class of many methods. */
    static native long load(long address);

    static native String decode(long address);

    @Override
    public void run() {
        if (Cpu.host().level() == 0) {
            obstacle = Cpu.host().obstacle();
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            connect(arena);
            obstacle = "";
        } catch (NativeFailure | IllegalArgumentException absent) {
            obstacle = "this JVM does not show the code that it has loaded (" + absent.getMessage() + ")";
        }
    }

    private void connect(Arena arena) {
        memory = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
        MemorySegment out = arena.allocate(JAVA_LONG, 2);
        MemorySegment findVms = SymbolLookup.libraryLookup(OperatingSystem.HOST.jvmLibrary(), arena)
                .find("JNI_GetCreatedJavaVMs")
                .orElseThrow();
        check("JNI_GetCreatedJavaVMs", Downcalls.call(findVms, out.address(), 1, out.address() + Long.BYTES));
        vm = out.get(JAVA_LONG, 0);
        MemorySegment getEnv =
                MemorySegment.ofAddress(memory.get(JAVA_LONG, memory.get(JAVA_LONG, vm) + (GET_ENV - 1) * Long.BYTES));
        check("GetEnv for JNI", Downcalls.call(getEnv, vm, out.address(), JNI_VERSION));
        check("GetEnv for JVMTI", Downcalls.call(getEnv, vm, out.address() + Long.BYTES, JVMTI_VERSION));
        jvmti = out.getAtIndex(JAVA_LONG, 1);

        JvmtiStubs stubs = new JvmtiStubs(memory);
        hook = stubs.entryOf("hook");
        long[] natives = {
            text(arena, "call"), text(arena, "(IJJJJJ)I"), stubs.entryOf("call"),
            text(arena, "callOn"), text(arena, "(IJLjava/lang/Class;JJJ)I"), stubs.entryOf("call"),
            text(arena, READER), text(arena, "(JLjava/lang/Class;J)I"), stubs.entryOf("retransform"),
            text(arena, "load"), text(arena, "(J)J"), stubs.entryOf("load"),
            text(arena, "decode"), text(arena, "(J)Ljava/lang/String;"), stubs.entryOf("decode")
        };
        long table = copy(arena, MemorySegment.ofArray(natives));
        long jni = out.get(JAVA_LONG, 0);
        int count = natives.length / 3;
        MemorySegment register = MemorySegment.ofAddress(stubs.entryOf("register"));
        check("RegisterNatives", Downcalls.call(register, jni, jvmti, table, count));
        listen(jvmti, arena);
    }

    private static long text(Arena arena, String text) {
        return copy(arena, MemorySegment.ofArray((text + '\0').getBytes(US_ASCII)));
    }

    /** The JDK's methods that take an array link a pattern switch, which costs a cold JVM milliseconds. */
    private static long copy(Arena arena, MemorySegment source) {
        return arena.allocate(source.byteSize(), Long.BYTES).copyFrom(source).address();
    }

    /** Makes another environment. It gets each event after all the older ones. */
    long newEnvironment(Arena arena) {
        MemorySegment out = arena.allocate(JAVA_LONG);
        check("GetEnv for JVMTI", call(GET_ENV, vm, out.address(), JVMTI_VERSION, 0, 0));
        return load(out.address());
    }

    /** Has the environment send its events to {@link ClassFileHook}. */
    void listen(long environment, Arena arena) {
        MemorySegment capabilities = arena.allocate(JAVA_LONG, 2);
        capabilities.set(JAVA_LONG, 0, CAPABILITIES);
        check("AddCapabilities", call(ADD_CAPABILITIES, environment, capabilities.address(), 0, 0, 0));
        MemorySegment callbacks = arena.allocate(JAVA_LONG, CLASS_FILE_LOAD_HOOK - FIRST_EVENT + 1);
        callbacks.setAtIndex(JAVA_LONG, CLASS_FILE_LOAD_HOOK - FIRST_EVENT, hook);
        check(
                "SetEventCallbacks",
                call(SET_EVENT_CALLBACKS, environment, callbacks.address(), callbacks.byteSize(), 0, 0));
        check(
                "SetEventNotificationMode",
                call(SET_EVENT_NOTIFICATION_MODE, environment, 1, CLASS_FILE_LOAD_HOOK, 0, 0));
    }

    static void dispose(long environment) {
        check("DisposeEnvironment", call(DISPOSE_ENVIRONMENT, environment, 0, 0, 0, 0));
    }

    static void check(String function, long error) {
        if ((int) error != 0) throw new NativeFailure(function + " failed with error " + (int) error);
    }
}
