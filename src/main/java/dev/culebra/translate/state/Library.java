package dev.culebra.translate.state;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile.Member;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.MethodBody;
import dev.culebra.ir.Function;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** What the translator needs to know of classes whose fields it cannot reach. It knows no class of the JDK itself. */
public interface Library {
    /** Tells whether an object of this class of the JDK may be made in a kernel. */
    boolean canBeVirtual(Class<?> type);

    /** Gives a public method that reads a private field, if there is one. */
    @Nullable
    MethodHandle getterOf(FieldInfo field);

    /** Gives the value of a private static field, if a public method gives it or any object will do. */
    @Nullable
    Object constantOf(FieldInfo field);

    /** Tells whether this class never changes the static arrays that its initialiser fills with literals. */
    boolean hasConstantTables(Class<?> owner);

    /** Guesses from its name alone whether a call can be translated. */
    boolean mayBeNative(Bytecode call);

    /** Tells whether this call has no effect, and gives the same result whenever it is made again. */
    boolean isRepeatable(Bytecode call);

    /** Gives how often this method of a generator rejects a draw: 0 if that is rare, and NaN for any other method. */
    double chanceOfRetry(MethodBody method);

    /** Gives the class that stands for a list's iterator. Its fields are the list and the next index. */
    Class<?> listIterator();

    /** Gives a routine of {@code dev.culebra.math} as a pure function. */
    Function routine(Member routine);
}
