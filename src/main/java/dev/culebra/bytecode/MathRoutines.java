package dev.culebra.bytecode;

import dev.culebra.bytecode.ClassFile.Member;
import dev.culebra.bytecode.State.Edge;
import dev.culebra.ir.Function;
import dev.culebra.ir.Type;
import dev.culebra.math.PortableMath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The routines of {@code dev.culebra.math} as pure functions, each translated once and shared. */
public final class MathRoutines {
    private static final Map<Member, Function> TRANSLATED = new HashMap<>();

    private MathRoutines() {}

    /** The routine on doubles that has this name in {@link PortableMath}. */
    public static Function get(String name) {
        Member unary = ClassFile.of(PortableMath.class).member(name, "(D)D");
        return unary != null ? get(unary) : get(name, "(DD)D");
    }

    static Function get(String name, String descriptor) {
        return get(Classes.resolve(PortableMath.class, name, descriptor));
    }

    /** What stands in for this call of {@link Math}. */
    static MethodBody bodyOf(Instruction call) {
        return Classes.resolve(PortableMath.class, call.name, call.descriptor).body();
    }

    static synchronized Function get(Member routine) {
        Function function = TRANSLATED.get(routine);
        if (function == null) {
            function = translate(routine.body());
            TRANSLATED.put(routine, function);
        }
        return function;
    }

    private static Function translate(MethodBody method) {
        List<Type> parameters = new ArrayList<>();
        for (char letter : method.parameters.toCharArray()) parameters.add(Primitives.typeOf(Primitives.named(letter)));
        Type result = Primitives.typeOf(Primitives.named(method.descriptor.charAt(method.descriptor.length() - 1)));
        String name =
                (method.owner == PortableMath.class ? method.name : method.title()) + (result == Type.F32 ? "F" : "");
        Function function = new Function(name, parameters, result, true);

        Lessons lessons = new Lessons(false);
        Paths paths = new Paths(method.owner, lessons.budget);
        Walk w = new Walk(new Rights(null), UnaryOperator.identity(), paths, lessons, function);
        for (Edge edge : new Activation(w, method, w.b.parameters(), null, null).run()) {
            w.resume(edge);
            w.b.ret(w.state.operands.popValue());
        }
        if (!w.exits.all.isEmpty() || !w.paths.all.isEmpty() || w.lessons.isStale) {
            throw new IllegalStateException(method.title() + " is not pure", w.exits.lastCause);
        }
        return w.b.finish();
    }
}
