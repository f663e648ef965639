package dev.culebra.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import org.objectweb.asm.Opcodes;

/**
 * The way into a hot site that has no wrapper to hold its handle as a constant. A virtual call is several loads shorter
 * than a call of a handle that is not constant. Each site has a subclass that overrides the method of its root's type.
 */
@SuppressWarnings("unused") // The parameters are the subclasses'.
abstract class Entry {
    void call(Object task) {
        throw new AbstractMethodError();
    }

    void call(int from, int to, Object body) {
        throw new AbstractMethodError();
    }

    int call(int from, int to, int count, Object condition) {
        throw new AbstractMethodError();
    }

    int call(int from, int to, int count, Object condition, Object out) {
        throw new AbstractMethodError();
    }

    long call(int from, int to, long state, Object term) {
        throw new AbstractMethodError();
    }

    double call(int from, int to, double state, Object term) {
        throw new AbstractMethodError();
    }

    static Entry to(MutableCallSite target) {
        HiddenClass subclass = new HiddenClass(MethodHandles.lookup(), "HotEntry", Entry.class);
        MethodType noArguments = MethodType.methodType(void.class);
        MethodWriter constructor = new MethodWriter(subclass, 0, "<init>", noArguments);
        constructor.loadThis();
        constructor.call(Opcodes.INVOKESPECIAL, Entry.class, "<init>", noArguments);
        constructor.returns(void.class);
        constructor.end();

        MethodWriter code = new MethodWriter(subclass, 0, "call", target.type());
        code.pushTarget(target);
        for (MethodWriter.Local parameter : code.parameters) code.load(parameter);
        code.invokeExact(target.type());
        code.returns(target.type().returnType());
        code.end();

        Lookup inside = subclass.define();
        try {
            return (Entry) inside.lookupClass().getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("an entry has no constructor", e);
        }
    }
}
