package dev.culebra.engine.site;

import dev.culebra.classgen.HiddenClass;
import dev.culebra.classgen.MethodWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import org.objectweb.asm.Opcodes;

/**
 * The way into a hot site that has no wrapper to hold its handle as a constant. A virtual call is several loads shorter
 * than a call of a handle that is not constant. Each site has a subclass that overrides the method of its root's type.
 */
@SuppressWarnings("unused") // The parameters are the subclasses'.
public abstract class HotEntry {
    public void call(Object task) {
        throw new AbstractMethodError();
    }

    public void call(int from, int to, Object body) {
        throw new AbstractMethodError();
    }

    public int call(int from, int to, int count, Object condition) {
        throw new AbstractMethodError();
    }

    public int call(int from, int to, int count, Object condition, Object out) {
        throw new AbstractMethodError();
    }

    public long call(int from, int to, long state, Object term) {
        throw new AbstractMethodError();
    }

    public double call(int from, int to, double state, Object term) {
        throw new AbstractMethodError();
    }

    static HotEntry to(MutableCallSite target) {
        HiddenClass subclass = new HiddenClass(MethodHandles.lookup(), "Entry", HotEntry.class);
        MethodWriter code = new MethodWriter(subclass, Opcodes.ACC_PUBLIC, "call", target.type());
        code.pushTarget(target);
        for (MethodWriter.Variable parameter : code.parameters) code.load(parameter);
        code.invokeExact(target.type());
        code.returns(target.type().returnType());
        code.end();
        return subclass.defineAndCreate(HotEntry.class);
    }
}
