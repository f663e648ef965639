package dev.culebra.translate.exit;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Recipe;
import dev.culebra.classfile.ClassStatus;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.PathTable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps Java's order of class initialisation. Translation looks down paths that may never run, so it runs no
 * initialiser. A path that needs one <em>awaits</em> the class: it leaves for Java, which initialises the class, and
 * the engine then translates again.
 */
public final class InitialisationOrder {
    private final Set<Class<?>> usable = new HashSet<>();

    private final CurrentPoint here;
    private final PathTable paths;
    private final ExitBuilder exits;

    public InitialisationOrder(CurrentPoint here, PathTable paths, ExitBuilder exits) {
        this.here = here;
        this.paths = paths;
        this.exits = exits;
    }

    /** Java would initialise the class here, unless it has. */
    public void require(Class<?> type) {
        if (usable.contains(type)) return;
        if (!Initialisers.isDone(type)) requireUnfinished(type, ClassStatus.of(type));
        usable.add(type);
    }

    /** Making a lambda initialises those of its interfaces that have a default method. */
    public void requireInterfaces(Lambdas.LambdaShape lambda) {
        List<Class<?>> interfaces = new ArrayList<>(lambda.interfaces);
        for (Class<?> type : lambda.interfaces) Classes.addInterfaces(type, interfaces);
        for (Class<?> type : interfaces) if (!Classes.isJdk(type) && ClassStatus.hasInstanceCode(type)) require(type);
    }

    private void requireUnfinished(Class<?> type, ClassStatus status) {
        ClassStatus.Failure failure = status.failure;
        if (failure != null) exits.failToInitialise(type, new Recipe.FailedClass(failure));
        status.lookAtOwnStack();
        if (!status.isUsable()) throw awaiting(type);
        // The initialiser is calling the kernel. Another thread must wait for it, and it may yet fail.
        paths.hold(type);
        AccessPath isUsable = paths.known(status);
        if (isUsable == null) isUsable = paths.step(status, Classes.nameOf(type) + " is usable", testOf(status));
        if (paths.pin(isUsable, false) == 0) throw awaiting(type);
    }

    private static MethodHandle testOf(ClassStatus status) {
        try {
            return MethodHandles.lookup().bind(status, "isUsable", MethodType.methodType(boolean.class));
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }

    private Refusal awaiting(Class<?> type) {
        return Refusal.awaiting(
                type,
                isFirstAction(),
                "the first use of " + Classes.nameOf(type) + ", whose static initialiser has not run yet",
                "It compiles once Java has initialised the class.");
    }

    /** Tells whether every call comes here, having done and read nothing that an initialiser could see or change. */
    private boolean isFirstAction() {
        if (here.isInRecursion() || !paths.readsOnlyCaptures() || here.frame().isCaught(null, new BitSet()))
            return false;
        for (Block block = here.b().current(); ; block = block.dominator()) {
            for (Value value : block.body())
                if (!value.op.isLanewise() && value.op != Op.INPUT && !value.isConstant()) return false;
            if (block.dominator() == block) return true;
            if (block.dominator().terminator().op != Op.JUMP) return false;
        }
    }
}
