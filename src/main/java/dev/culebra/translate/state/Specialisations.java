package dev.culebra.translate.state;

import dev.culebra.classfile.MethodBody;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.Findings.Fact;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Says which primitive arguments of a recursive method are constants, so that it has a function for each value. */
public final class Specialisations {
    /** A parameter is known by its ordinal among all the primitives in the method's arguments. */
    private record Parameter(MethodBody method, long ordinal) {}

    private static final Fact<Long> CONSTANT_ARGUMENT = new Fact<>();

    private final Map<Value, Parameter> parameters = new HashMap<>();

    private final Findings findings;

    public Specialisations(Findings findings) {
        this.findings = findings;
    }

    public void noteParameter(Value value, MethodBody method, long ordinal) {
        parameters.put(value, new Parameter(method, ordinal));
    }

    /** Tells whether the value is a parameter of a recursive function that could be made a constant. */
    public boolean canSpecialise(Value value) {
        Parameter parameter = parameters.get(value);
        return parameter != null
                && findings.honoursHints()
                && !constantsOf(parameter.method).contains(parameter.ordinal);
    }

    /** Has the next walk make this parameter a constant. */
    public Restart restartWithConstant(Value value) {
        Parameter parameter = Objects.requireNonNull(parameters.get(value));
        constantsOf(parameter.method).add(parameter.ordinal);
        return new Restart();
    }

    /** Gives the ordinals of the method's arguments that are constants. */
    public Set<Long> constantsOf(MethodBody method) {
        return findings.subjectsIn(method, CONSTANT_ARGUMENT);
    }
}
