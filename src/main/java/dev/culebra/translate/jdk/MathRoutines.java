package dev.culebra.translate.jdk;

import dev.culebra.classfile.ClassFile;
import dev.culebra.classfile.ClassFile.Member;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Function;
import dev.culebra.ir.Position;
import dev.culebra.ir.Type;
import dev.culebra.math.PortableMath;
import dev.culebra.translate.flow.Knowledge;
import dev.culebra.translate.flow.Walker;
import dev.culebra.translate.state.Budget;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.WrittenFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The routines of {@code dev.culebra.math} as pure functions, each translated once and shared. */
public final class MathRoutines {
    private static final Map<Member, Function> TRANSLATED = new HashMap<>();

    private MathRoutines() {}

    /** Gives the routine on doubles that has this name in {@link PortableMath}. */
    public static Function get(String name) {
        Member unary = ClassFile.of(PortableMath.class).member(name, "(D)D");
        return unary != null ? get(unary) : get(name, "(DD)D");
    }

    static Function get(String name, String descriptor) {
        return get(MethodResolver.resolve(PortableMath.class, name, descriptor));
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

        Budget budget = new Budget();
        Knowledge nothing = new Knowledge(
                new MemberAccess(null),
                UnaryOperator.identity(),
                Jdk.INSTANCE,
                Jdk.INSTANCE,
                new Findings(false),
                new PathTable(method.owner, budget),
                new WrittenFields(),
                null,
                null);
        return new Walker(nothing, new CurrentPoint(function, budget, Position.NONE)).translatePure(method);
    }
}
