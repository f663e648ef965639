package dev.culebra.formula;

import dev.culebra.formula.Syntax.Application;
import dev.culebra.formula.Syntax.Apply;
import dev.culebra.formula.Syntax.Chain;
import dev.culebra.formula.Syntax.Definition;
import dev.culebra.formula.Syntax.Expression;
import dev.culebra.formula.Syntax.Link;
import dev.culebra.formula.Syntax.Numeral;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the names in a syntax tree and flattens it to a {@link Tape}.
 *
 * <p>The tree is walked once, in the order of the text. A function's body is written out where it is defined, after a
 * placeholder for each parameter, and a call copies that stretch of steps with the arguments put in. For
 * {@code sq(t) = t*t; sq(x)}:
 *
 * <pre>
 * 0 parameter   1 multiply 0 0   2 variable x   3 multiply 2 2
 * </pre>
 *
 * At the end, the steps that the result does not need are dropped: here 0 and 1.
 */
final class Expander {
    /** A function's steps are those from {@code start} up to {@code end}, its parameters first. */
    private record Template(int arity, int start, int end, int result) {}

    private final TapeBuilder steps = new TapeBuilder(FormulaLimits.STEPS, "with its definitions expanded");
    private final LanguageVersion version;
    private final boolean areDeclared;
    private final List<String> variables = new ArrayList<>();
    private final Map<String, Integer> variableIndices = new HashMap<>();

    // These three maps give the step that a name stands for.
    private final Map<String, Integer> usedVariables = new HashMap<>();
    private final Map<String, Integer> values = new HashMap<>();
    private Map<String, Integer> parameters = Map.of();

    private final Set<String> usedConstants = new HashSet<>();
    private final Map<String, Template> functions = new HashMap<>();
    private final List<Definition> definitions;

    private Expander(LanguageVersion version, List<Definition> definitions, @Nullable List<String> declared) {
        this.version = version;
        this.definitions = definitions;
        areDeclared = declared != null;
        if (declared != null) for (String name : declared) declare(name);
    }

    static Query expand(FormulaText source, Syntax syntax, @Nullable List<String> declared) {
        Expander expander = new Expander(source.version, syntax.definitions(), declared);
        for (Definition definition : syntax.definitions()) {
            if (definition.isFunction()) expander.defineFunction(definition);
            else expander.defineValue(definition);
        }
        int result = expander.expand(syntax.result());
        return new Query(source, List.copyOf(expander.variables), expander.firstUses(), expander.steps, result);
    }

    // Definitions

    private void defineValue(Definition definition) {
        Token name = definition.name();
        int value = expand(definition.body());
        Integer use = usedVariables.get(name.text());
        if (areDeclared && variableIndices.containsKey(name.text())) {
            throw new Mistake(name.start(), name.describe() + " is a variable; give the definition another name");
        }
        if (use != null) throw usedTooEarly(name, steps.get(use).offset());
        if (values.put(name.text(), value) != null) throw definedTwice(name);
    }

    private void defineFunction(Definition definition) {
        int start = steps.size();
        parameters = new HashMap<>();
        for (Token parameter : definition.parameters()) {
            int placeholder = add(Step.of(Operation.PARAMETER, parameter.start()));
            if (parameters.put(parameter.text(), placeholder) != null) throw definedTwice(parameter);
        }
        int result = expand(definition.body());
        Template template = new Template(parameters.size(), start, steps.size(), result);
        parameters = Map.of();
        if (functions.put(definition.name().text(), template) != null) throw definedTwice(definition.name());
    }

    // Expressions

    private int expand(Expression expression) {
        int offset = expression.token().start();
        if (expression instanceof Numeral literal) return add(Step.number(literal.value(), literal.error(), offset));
        if (expression instanceof Apply apply) return add(Step.of(apply.operation(), offset, expand(apply.operands())));
        if (expression instanceof Application call) return call(call);
        if (!(expression instanceof Chain chain)) return resolve(expression.token());
        int left = expand(chain.first());
        for (Link link : chain.links()) {
            left = add(Step.of(link.operation(), link.token().start(), left, expand(link.operand())));
        }
        return left;
    }

    private int[] expand(List<Expression> expressions) {
        int[] results = new int[expressions.size()];
        for (int k = 0; k < results.length; k++) results[k] = expand(expressions.get(k));
        return results;
    }

    private int resolve(Token token) {
        String name = token.text();
        Integer known = parameters.get(name);
        if (known == null) known = values.get(name);
        if (known == null) known = usedVariables.get(name);
        if (known != null) return known;

        Integer index = variableIndices.get(name);
        if (index == null && token.kind() == Token.Kind.NAME && (isPi(name) || name.equals("e"))) {
            usedConstants.add(name);
            return add(Step.number(isPi(name) ? Math.PI : Math.E, token.start()));
        }
        if (index == null && areDeclared) throw unknownName(token);
        if (usedConstants.contains(name)) {
            throw new Mistake(token.start(), token.describe() + " is a variable here, but a constant earlier");
        }
        int step = add(Step.variable(index == null ? declare(name) : index, token.start()));
        usedVariables.put(name, step);
        return step;
    }

    private static boolean isPi(String name) {
        return name.equals("pi") || name.equals("PI") || name.equals("Pi") || name.equals("π");
    }

    private int declare(String name) {
        variableIndices.put(name, variables.size());
        variables.add(name);
        return variables.size() - 1;
    }

    private int call(Application call) {
        Token name = call.token();
        int count = call.arguments().size();
        Template template = functions.get(name.text());
        if (template != null) {
            if (count != template.arity) throw wrongCount(call, template.arity);
            return instantiate(template, expand(call.arguments()), name);
        }
        if (count == 0 && isPi(name.text())) return add(Step.number(Math.PI, name.start()));
        Operation operation = Operation.named(name.text());
        if (operation == null) throw unknownFunction(name);
        if (!operation.isVariadic()) {
            if (count != operation.arity) throw wrongCount(call, operation.arity);
            return add(Step.of(operation, name.start(), expand(call.arguments())));
        }
        if (count == 0) throw new Mistake(name.start(), name.describe() + " takes at least 1 argument");
        if (version.refusesAmbiguities()) Ambiguities.checkArguments(operation, call);
        int left = expand(call.arguments().get(0));
        // A lone argument is combined with itself, so and(5) is 1 and max(5) is 5.
        if (count == 1) return add(Step.of(operation, name.start(), left, left));
        for (Expression argument : call.arguments().subList(1, count)) {
            left = add(Step.of(operation, name.start(), left, expand(argument)));
        }
        return left;
    }

    private int instantiate(Template template, int[] arguments, Token call) {
        int start = template.start;
        steps.requireRoom(template.end - start, call.start());
        int[] copies = Arrays.copyOf(arguments, template.end - start);
        for (int k = template.arity; k < copies.length; k++) {
            Step step = steps.get(start + k);
            int[] operands = step.operands().clone();
            for (int n = 0; n < operands.length; n++) {
                if (operands[n] >= start) operands[n] = copies[operands[n] - start];
            }
            copies[k] = add(step.withOperands(operands));
        }
        return template.result < start ? template.result : copies[template.result - start];
    }

    private int add(Step step) {
        if (!isSquare(step)) return steps.add(step);
        return steps.add(Step.of(Operation.MULTIPLY, step.offset(), step.operands()[0], step.operands()[0]));
    }

    /** A square is exactly a product, and as one it does not count as a costly call. */
    private boolean isSquare(Step step) {
        if (step.operation() != Operation.POW) return false;
        Step exponent = steps.get(step.operands()[1]);
        return exponent.operation() == Operation.NUMBER && exponent.number() == 2;
    }

    // The tape

    private int[] firstUses() {
        int[] offsets = new int[variables.size()];
        for (int k = 0; k < offsets.length; k++) {
            Integer step = usedVariables.get(variables.get(k));
            offsets[k] = step == null ? Query.UNUSED : steps.get(step).offset();
        }
        return offsets;
    }

    // Mistakes

    private Mistake unknownName(Token name) {
        if (isDefinedLater(name, false)) return usedTooEarly(name, name.start());
        List<String> known = new ArrayList<>(variables);
        known.addAll(values.keySet());
        known.addAll(parameters.keySet());
        known.add("pi");
        String advice = Spelling.suggestion(name.text(), known);
        if (advice.isEmpty() && (Operation.named(name.text()) != null || functions.containsKey(name.text()))) {
            advice = "; " + FormulaParser.PUT_IN_BRACKETS;
        }
        return new Mistake(name.start(), "unknown variable " + name.describe() + advice);
    }

    private Mistake unknownFunction(Token name) {
        if (isDefinedLater(name, true)) {
            return new Mistake(
                    name.start(),
                    name.describe() + " is not defined yet; a function can call neither itself nor a later one");
        }
        List<String> known = new ArrayList<>(Operation.functionNames());
        known.addAll(functions.keySet());
        boolean isValue = variableIndices.containsKey(name.text()) || values.containsKey(name.text());
        String advice = isValue ? "" : Spelling.suggestion(name.text(), known);
        if (!isValue && Ambiguities.isAggregate(name.text())) advice = "; " + Ambiguities.ONE_ROW;
        return new Mistake(
                name.start(),
                "unknown function " + name.describe() + (advice.isEmpty() ? "; to multiply, write '*'" : advice));
    }

    private boolean isDefinedLater(Token name, boolean asFunction) {
        for (Definition definition : definitions) {
            if (definition.isFunction() == asFunction
                    && definition.name().text().equals(name.text())) return true;
        }
        return false;
    }

    private static Mistake wrongCount(Application call, int arity) {
        int count = call.arguments().size();
        String problem = call.token().describe() + " takes " + arity + (arity == 1 ? " argument" : " arguments")
                + ", not " + count;
        String advice = call.commaInNumber() != null && count > arity ? "; " + FormulaParser.DECIMAL_COMMA : "";
        return new Mistake(call.token().start(), problem + advice);
    }

    private static Mistake usedTooEarly(Token name, int offset) {
        return new Mistake(offset, name.describe() + " is used before it is defined");
    }

    private static Mistake definedTwice(Token name) {
        return new Mistake(name.start(), name.describe() + " is defined twice");
    }
}
