package dev.culebra.classfile;

import dev.culebra.runtime.ClassFileHook;
import dev.culebra.runtime.Jvmti;
import dev.culebra.runtime.Jvmti.LoadedMethod;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the JVM says of a class, until the class is redefined.
 *
 * <p>JVMTI gives the instructions and the constants that the JVM runs, but not their exception handlers or bootstrap
 * methods. Those are only in a whole class file, which the JVM rebuilds from the loaded class. Agents see that file on
 * its way here and may change it, so a method is taken from it only if it {@linkplain #runs matches} what the JVM runs.
 */
final class LoadedClass {
    /** The magic number, the version and the number of constants come first. */
    private static final int POOL_OFFSET = 10;

    private final Class<?> type;
    private final int bucket;
    private final int redefinitions;
    private boolean hasFilesConstants;

    LoadedClass(Class<?> type) {
        this.type = type;
        bucket = ClassFileHook.watch(type);
        redefinitions = ClassFileHook.count(bucket);
    }

    /** The interpreter needs no native access, so this connects by itself only if that draws no warning. */
    static boolean isAvailable() {
        if (LoadedClass.class.getModule().isNativeAccessEnabled()) Jvmti.prepare();
        return Jvmti.isConnected();
    }

    /** This is false while the initialiser runs, and after it has thrown. It needs {@link #isAvailable}. */
    static boolean isInitialised(Class<?> type) {
        return Jvmti.isInitialised(type);
    }

    boolean isCurrent() {
        return redefinitions == ClassFileHook.count(bucket);
    }

    List<LoadedMethod> methods() {
        List<LoadedMethod> methods = Jvmti.methodsOf(type);
        if (methods != null) return methods;
        String problem = "";
        try {
            // Reflection links a class without initialising it.
            var _ = type.getFields();
        } catch (LinkageError error) {
            // The class is linked all the same if only a field's type is missing.
            problem = " (" + error + ")";
        }
        methods = Jvmti.methodsOf(type);
        if (methods != null) return methods;
        throw new Refusal(
                "a use of " + Classes.nameOf(type) + ", which does not link" + problem,
                "Put what it needs on the class path.");
    }

    /**
     * For a class of the JDK this is the file that was shipped. The compiler knows many of those methods by name, and
     * must find out whether they still are what their names say.
     */
    ClassBytes read() {
        // A redefinition is counted when it begins. Asking for the file waits until it has ended.
        if (redefinitions > 0) Jvmti.classFileOf(type);
        byte[] rebuilt = Jvmti.classFileOf(type);
        byte[] bytes = Classes.isJdk(type) ? ClassResources.read(type) : rebuilt;
        if (bytes == null) {
            throw new Refusal(
                    "code of " + Classes.nameOf(type) + ", whose class file the JVM does not show",
                    "Call it outside the kernel.");
        }
        ClassBytes file = new ClassBytes(bytes);
        // A redefinition keeps the old constants and appends the new.
        byte[] pool = Jvmti.constantPoolOf(type);
        int end = Short.BYTES + file.header - POOL_OFFSET;
        hasFilesConstants =
                end <= pool.length && Arrays.equals(bytes, POOL_OFFSET, file.header, pool, Short.BYTES, end);
        if (file.source != null && file.source.endsWith(".kt")) file.sourceMap = sourceMapBeside(bytes, file.header);
        return file;
    }

    /** The JVM drops a source map unless a debugger wants it, so it is read from the loader's file, if that fits. */
    private @Nullable SourceMap sourceMapBeside(byte[] loaded, int poolEnd) {
        try {
            byte[] offered = ClassResources.read(type);
            boolean fits = offered.length > poolEnd
                    && Arrays.equals(loaded, POOL_OFFSET, poolEnd, offered, POOL_OFFSET, poolEnd);
            return fits ? new ClassBytes(offered).sourceMap : null;
        } catch (Refusal | IndexOutOfBoundsException missingOrCutShort) {
            return null;
        }
    }

    /** Tells whether the JVM runs the method as the file from {@link #read} has it. */
    boolean runs(LoadedMethod method, ClassBytes file) {
        return hasFilesConstants
                && Arrays.equals(file.codeOf(method.name(), method.descriptor()), Jvmti.bytecodesOf(method))
                && isCurrent();
    }
}
