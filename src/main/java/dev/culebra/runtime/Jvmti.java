package dev.culebra.runtime;

import static dev.culebra.runtime.ClassFileHook.STATE;
import static dev.culebra.runtime.JvmtiConnection.CONNECTION;
import static dev.culebra.runtime.JvmtiConnection.call;
import static dev.culebra.runtime.JvmtiConnection.callOn;
import static dev.culebra.runtime.JvmtiConnection.check;
import static dev.culebra.runtime.JvmtiConnection.load;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks the JVM's tool interface about loaded classes. The queries need {@link #isConnected}, and throw {@link
 * NativeFailure} if the JVM refuses.
 */
public final class Jvmti {
    /** A declared method. Its {@code id} is valid only while the class is loaded, so this holds the class. */
    public record LoadedMethod(Class<?> owner, long id, int access, String name, String descriptor) {}

    private static final int DEALLOCATE = 47;
    private static final int GET_CLASS_STATUS = 49;
    private static final int GET_CLASS_METHODS = 52;
    private static final int GET_METHOD_NAME = 64;
    private static final int GET_METHOD_MODIFIERS = 66;
    private static final int GET_BYTECODES = 75;
    private static final int GET_CONSTANT_POOL = 146;

    private static final int CLASS_NOT_PREPARED = 22;
    private static final int STATUS_INITIALIZED = 4;

    // A query's results are at these offsets.
    private static final long FIRST = 0;
    private static final long SECOND = 8;
    private static final long THIRD = 16;

    private static final Object START_LOCK = new Object();
    private static volatile boolean isStarted;
    /** Someone has had to do without the connection, and what they found out is void once it exists. */
    private static boolean wasMissed;

    private Jvmti() {}

    /** Starts to connect on another thread, once. */
    public static void prepare() {
        if (isStarted) return;
        synchronized (START_LOCK) {
            if (isStarted) return;
            if (wasMissed) ClassFileHook.countUnseen();
            CONNECTION.start();
            isStarted = true;
        }
    }

    /** Connects, and gives the empty string or the reason why it could not. */
    public static String obstacle() {
        prepare();
        boolean wasInterrupted = false;
        while (CONNECTION.isAlive()) {
            try {
                CONNECTION.join();
            } catch (InterruptedException later) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) Thread.currentThread().interrupt();
        return CONNECTION.obstacle;
    }

    /** This waits for a connection that is under way, but starts none. */
    public static boolean isConnected() {
        if (!isStarted) {
            synchronized (START_LOCK) {
                wasMissed = !isStarted;
                if (wasMissed) return false;
            }
        }
        return obstacle().isEmpty();
    }

    /** Whether the class's initialiser has returned. Asking has no effect on the class. */
    public static boolean isInitialised(Class<?> type) {
        try (Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(JAVA_LONG).address();
            check("GetClassStatus", callOn(GET_CLASS_STATUS, CONNECTION.jvmti, type, out, 0, 0));
            return (load(out) & STATUS_INITIALIZED) != 0;
        }
    }

    /** The methods that a class declares, with its constructors and initialiser; null if it is not linked yet. */
    public static @Nullable List<LoadedMethod> methodsOf(Class<?> type) {
        try (Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(JAVA_LONG, 3).address();
            int error = callOn(GET_CLASS_METHODS, CONNECTION.jvmti, type, out + FIRST, out + SECOND, 0);
            if (error == CLASS_NOT_PREPARED) return null;
            check("GetClassMethods", error);
            long table = load(out + SECOND);
            int count = (int) load(out + FIRST);
            List<LoadedMethod> methods = new ArrayList<>();
            for (int k = 0; k < count; k++) {
                long id = load(table + (long) k * Long.BYTES);
                check("GetMethodModifiers", call(GET_METHOD_MODIFIERS, CONNECTION.jvmti, id, out + THIRD, 0, 0));
                check("GetMethodName", call(GET_METHOD_NAME, CONNECTION.jvmti, id, out + FIRST, out + SECOND, 0));
                String name = takeString(load(out + FIRST));
                String descriptor = takeString(load(out + SECOND));
                methods.add(new LoadedMethod(type, id, (int) load(out + THIRD), name, descriptor));
            }
            deallocate(table);
            return methods;
        }
    }

    /** The instructions that the JVM now runs for a method. */
    public static byte[] bytecodesOf(LoadedMethod method) {
        try (Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(JAVA_LONG, 2).address();
            check("GetBytecodes", call(GET_BYTECODES, CONNECTION.jvmti, method.id, out + FIRST, out + SECOND, 0));
            return take(load(out + SECOND), (int) load(out + FIRST));
        } finally {
            Reference.reachabilityFence(method.owner);
        }
    }

    /** The count and the entries that {@link #bytecodesOf} refers to, as a class file would have them. */
    public static byte[] constantPoolOf(Class<?> type) {
        try (Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(JAVA_LONG, 3).address();
            check(
                    "GetConstantPool",
                    callOn(GET_CONSTANT_POOL, CONNECTION.jvmti, type, out + FIRST, out + SECOND, out + THIRD));
            byte[] entries = take(load(out + THIRD), (int) load(out + SECOND));
            ByteBuffer pool = ByteBuffer.allocate(Short.BYTES + entries.length);
            return pool.putShort((short) load(out + FIRST)).put(entries).array();
        }
    }

    /**
     * The class file that retransforming a linked class would install; null if the class cannot be retransformed. The
     * JVM makes it from the loaded class, and passes it through the agents that retransform. The request is then made
     * to fail, before it stops any thread or discards any compiled code. It waits for a redefinition of the class that
     * is under way, and may then give the older file.
     */
    public static byte @Nullable [] classFileOf(Class<?> type) {
        // An agent that runs a kernel while it transforms for us would overwrite the request that is under way.
        return Thread.holdsLock(Jvmti.class) ? null : retransformInVain(type);
    }

    private static synchronized byte @Nullable [] retransformInVain(Class<?> type) {
        try (Arena arena = Arena.ofConfined()) {
            // Only the newest environment sees every agent's changes, and shows the broken file to none of them.
            long reader = CONNECTION.newEnvironment(arena);
            try {
                STATE.set(JAVA_LONG, ClassFileHook.READER_JNI, 0);
                STATE.set(JAVA_LONG, ClassFileHook.READER_JVMTI, reader);
                STATE.set(JAVA_LONG, ClassFileHook.COPY, 0);
                CONNECTION.listen(reader, arena);
                var _ = JvmtiConnection.culebraRead(reader, type, STATE.address() + ClassFileHook.READER_JNI);
            } finally {
                STATE.set(JAVA_LONG, ClassFileHook.READER_JVMTI, 0);
                JvmtiConnection.dispose(reader);
            }
            long copy = load(STATE.address() + ClassFileHook.COPY);
            return copy == 0 ? null : take(copy, (int) load(STATE.address() + ClassFileHook.COPY_LENGTH));
        }
    }

    /** Copies and frees what the JVM allocated. */
    private static byte[] take(long address, int length) {
        byte[] bytes = new byte[length];
        MemorySegment.ofArray(bytes).copyFrom(CONNECTION.memory.asSlice(address, length));
        deallocate(address);
        return bytes;
    }

    private static String takeString(long address) {
        String text = JvmtiConnection.decode(address);
        deallocate(address);
        return text;
    }

    private static void deallocate(long address) {
        check("Deallocate", call(DEALLOCATE, CONNECTION.jvmti, address, 0, 0, 0));
    }
}
