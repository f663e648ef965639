package dev.culebra.formula;

import dev.culebra.formula.Syntax.Application;
import dev.culebra.formula.Syntax.Apply;
import dev.culebra.formula.Syntax.Chain;
import dev.culebra.formula.Syntax.Choices;
import dev.culebra.formula.Syntax.Definition;
import dev.culebra.formula.Syntax.Expression;
import dev.culebra.formula.Syntax.Link;
import dev.culebra.formula.Syntax.Numeral;
import dev.culebra.formula.Syntax.Predicate;
import dev.culebra.formula.Syntax.When;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the names in a syntax tree and flattens it to a {@link Query}.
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

    /** A longer chain of choices is computed from its end, so that its values need not all be alive at once. */
    private static final int LONG_CHAIN = 32;

    private final TapeBuilder steps = new TapeBuilder(FormulaLimits.STEPS, "with its definitions expanded");
    private final FormulaText source;
    private final List<Definition> definitions;

    // These two describe the variables that are taken from the text.
    private final List<String> found = new ArrayList<>();
    private final List<@Nullable Double> defaults = new ArrayList<>();

    // These three maps give the step that a name stands for.
    private final Map<String, Integer> usedVariables = new HashMap<>();
    private final Map<String, Integer> values = new HashMap<>();
    private Map<String, Integer> parameters = Map.of();

    private final Set<String> usedConstants = new HashSet<>();
    private final Map<String, Template> functions = new HashMap<>();

    private boolean hasLongChain;

    private Expander(FormulaText source, List<Definition> definitions) {
        this.source = source;
        this.definitions = definitions;
    }

    static Query expand(FormulaText source, Syntax syntax) {
        Expander expander = new Expander(source, syntax.definitions());
        for (Definition definition : syntax.definitions()) {
            if (definition.isFunction()) expander.defineFunction(definition);
            else expander.defineValue(definition);
        }
        int result = expander.expand(syntax.result());
        return new Query(source, expander.variables(), expander.stepsFor(result));
    }

    private Step[] stepsFor(int result) {
        if (hasLongChain) return steps.lastOperandsFirst(result);
        return definitions.isEmpty() ? steps.upTo(result) : steps.neededFor(result);
    }

    private Variables variables() {
        List<String> names = source.declared != null ? source.declared : List.copyOf(found);
        int[] firstUses = new int[names.size()];
        for (int k = 0; k < firstUses.length; k++) {
            Integer step = usedVariables.get(names.get(k));
            firstUses[k] = step == null ? Variables.UNUSED : steps.get(step).offset();
        }
        return new Variables(names, firstUses, defaults);
    }

    // Definitions

    private void defineValue(Definition definition) {
        Token name = definition.name();
        int value = expand(definition.body());
        Integer use = usedVariables.get(name.text());
        if (source.isDeclared(name.text())) {
            throw new Mistake(name.start(), name.describe() + " is a variable; give the definition another name");
        }
        if (use != null) throw usedTooEarly(name, steps.get(use).offset());
        if (values.put(name.text(), value) != null) throw definedTwice(name);
    }

    private void defineFunction(Definition definition) {
        int start = steps.size();
        parameters = new HashMap<>();
        for (Token parameter : definition.parameters()) {
            int placeholder = write(parameter, Operation.PARAMETER);
            if (parameters.put(parameter.text(), placeholder) != null) throw definedTwice(parameter);
        }
        int result = expand(definition.body());
        Template template = new Template(parameters.size(), start, steps.size(), result);
        parameters = Map.of();
        if (functions.put(definition.name().text(), template) != null) throw definedTwice(definition.name());
    }

    // Expressions

    private int expand(Expression expression) {
        if (expression instanceof Chain chain) return chain(chain);
        Token token = expression.token();
        if (expression instanceof Numeral literal)
            return steps.add(Step.number(literal.value(), literal.error(), token.start()));
        if (expression instanceof Application call) return call(call);
        if (expression instanceof Choices choices) return choices(choices);
        if (expression instanceof Predicate test) return predicate(test);
        if (!(expression instanceof Apply apply)) return resolve(token);
        int[] operands = expand(apply.operands());
        checkCondition(token, apply.operands().getFirst(), operands[0]);
        if (token.text().equals("^") && isCondition(operands[0]) && isCondition(operands[1])) {
            if (source.version.refusesMoreAmbiguities()) throw Ambiguities.powerOfConditions(token);
        }
        return write(token, apply.operation(), operands);
    }

    private int[] expand(List<Expression> expressions) {
        int[] results = new int[expressions.size()];
        for (int k = 0; k < results.length; k++) results[k] = expand(expressions.get(k));
        return results;
    }

    private int chain(Chain chain) {
        int left = expand(chain.first());
        for (Link link : chain.links()) {
            int right = expand(link.operand());
            checkCondition(link.token(), chain.first(), left);
            checkCondition(link.token(), link.operand(), right);
            boolean isEquality = link.operation() == Operation.EQUAL || link.operation() == Operation.NOT_EQUAL;
            if (isEquality && isMissing(chain.first()) != isMissing(link.operand())) {
                checkComparable(chain.first(), left);
                checkComparable(link.operand(), right);
            }
            left = write(link.token(), link.operation(), left, right);
        }
        return left;
    }

    private void checkCondition(Token operator, Expression operand, int step) {
        if (!operator.takesOnlyConditions() || isCondition(step)) return;
        if (!Constants.isTruth(operand.token().text())) throw Ambiguities.noCondition(operator);
    }

    private boolean isCondition(int step) {
        return steps.get(step).operation().isCondition();
    }

    private static boolean isMissing(Expression operand) {
        return operand instanceof Syntax.Name && Constants.isMissing(Prefix.strip(operand.token()));
    }

    /** Nothing equals NaN. So a word for it cannot be compared, and if it may name a column, that must be given. */
    private void checkComparable(Expression operand, int index) {
        if (!isMissing(operand)) return;
        Step step = steps.get(index);
        if (step.operation() == Operation.VARIABLE && source.declared == null) {
            if (found.get(step.variable()).equals(operand.token().text())) defaults.set(step.variable(), null);
        } else if (step.operation() == Operation.NUMBER
                && step.offset() == operand.token().start()) {
            throw new Mistake(
                    step.offset(), "nothing equals " + operand.token().describe() + "; " + Hints.TEST_FOR_MISSING);
        }
    }

    private int choices(Choices choices) {
        List<When> cases = choices.cases();
        Expression subject = choices.subject();
        int compared = subject == null ? 0 : expand(subject);
        int[] conditions = new int[cases.size()];
        int[] results = new int[cases.size()];
        for (int k = 0; k < conditions.length; k++) {
            When when = cases.get(k);
            conditions[k] = expand(when.condition());
            if (subject != null) checkComparable(when.condition(), conditions[k]);
            if (subject != null) conditions[k] = write(when.token(), Operation.EQUAL, compared, conditions[k]);
            results[k] = expand(when.value());
        }
        hasLongChain |= cases.size() > LONG_CHAIN;
        Expression otherwise = choices.otherwise();
        int result = otherwise == null ? number(choices.token(), Double.NaN) : expand(otherwise);
        for (int k = conditions.length - 1; k >= 0; k--)
            result = write(cases.get(k).token(), Operation.IF, conditions[k], results[k], result);
        return result;
    }

    private int predicate(Predicate test) {
        Token word = test.token();
        int subject = expand(test.subject());
        List<Expression> others = test.values();
        if (others.isEmpty()) return write(word, Operation.NOT_EQUAL, subject, subject);
        if (word.isWord("between")) {
            int isAbove = write(word, Operation.GREATER_OR_EQUAL, subject, expand(others.get(0)));
            return write(
                    word, Operation.AND, isAbove, write(word, Operation.LESS_OR_EQUAL, subject, expand(others.get(1))));
        }
        int any = write(word, Operation.EQUAL, subject, expand(others.getFirst()));
        for (Expression other : others.subList(1, others.size())) {
            any = write(word, Operation.OR, any, write(word, Operation.EQUAL, subject, expand(other)));
        }
        return any;
    }

    // Names

    private int resolve(Token token) {
        String name = token.text();
        Integer known = parameters.get(name);
        if (known == null) known = values.get(name);
        if (known == null) known = usedVariables.get(name);
        if (known != null) return known;

        Integer index = source.indexOf(name);
        Double constant = index == null ? Constants.ofMathematics(token) : null;
        Double word = token.kind() == Token.Kind.NAME ? Constants.ofWord(name) : null;
        if (constant != null) {
            usedConstants.add(name);
            return number(token, constant);
        }
        if (index == null && (source.declared != null || token.kind() == Token.Kind.PREFIXED_NAME)) {
            if (word == null || Names.otherCaseAmong(name, source.declaredNames()) != null) throw unknownName(token);
            return number(token, word);
        }
        if (usedConstants.contains(name)) {
            throw new Mistake(token.start(), token.describe() + " is a variable here, but a constant earlier");
        }
        if (index == null) {
            index = found.size();
            found.add(name);
            defaults.add(word);
        }
        int step = steps.add(Step.variable(index, token.start()));
        usedVariables.put(name, step);
        return step;
    }

    private int call(Application call) {
        Token name = call.token();
        int count = call.arguments().size();
        Template template = name.kind() == Token.Kind.PREFIXED_NAME ? null : functions.get(name.text());
        if (template != null) {
            if (count != template.arity) throw Hints.wrongCount(call, template.arity);
            return instantiate(template, expand(call.arguments()), name);
        }
        if (count == 0 && Constants.isPi(name.text())) return number(name, Math.PI);
        if (count == 0 && Constants.isTruth(name.text())) return number(name, name.isWord("true") ? 1 : 0);
        if (!Builtins.has(name)) throw unknownFunction(name);
        return Builtins.write(steps, source.version, call, expand(call.arguments()));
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
            steps.offset = step.offset();
            copies[k] = operands.length == 0 ? steps.add(step) : steps.write(step.operation(), operands);
        }
        return template.result < start ? template.result : copies[template.result - start];
    }

    private int write(Token token, Operation operation, int... operands) {
        steps.offset = token.start();
        return steps.write(operation, operands);
    }

    private int number(Token token, double value) {
        return steps.add(Step.number(value, token.start()));
    }

    // Mistakes

    private Mistake unknownName(Token name) {
        if (isDefinedLater(name, false)) return usedTooEarly(name, name.start());
        boolean isPrefixed = name.kind() == Token.Kind.PREFIXED_NAME;
        List<String> known = new ArrayList<>(source.declaredNames());
        known.addAll(values.keySet());
        known.addAll(parameters.keySet());
        String advice = isPrefixed ? "" : Spelling.suggestion(name.text(), known);
        if (advice.isEmpty() && (Builtins.has(name) || functions.containsKey(name.text())))
            advice = "; " + Hints.PUT_IN_BRACKETS;
        return new Mistake(
                name.start(), (isPrefixed ? "unknown constant " : "unknown variable ") + name.describe() + advice);
    }

    private Mistake unknownFunction(Token name) {
        if (isDefinedLater(name, true)) {
            return new Mistake(
                    name.start(),
                    name.describe() + " is not defined yet; a function can call neither itself nor a later one");
        }
        String text = name.text();
        boolean isValue = source.isDeclared(text)
                || Constants.isPi(text)
                || usedVariables.containsKey(text)
                || values.containsKey(text)
                || parameters.containsKey(text);
        String advice = isValue ? "; " + Hints.MULTIPLY : Hints.unknownFunction(name);
        if (advice.isEmpty()) advice = Spelling.suggestion(text, functions.keySet());
        return new Mistake(name.start(), "unknown function " + name.describe() + advice);
    }

    private boolean isDefinedLater(Token name, boolean asFunction) {
        for (Definition definition : definitions) {
            if (definition.isFunction() == asFunction
                    && definition.name().text().equals(name.text())) return true;
        }
        return false;
    }

    private static Mistake usedTooEarly(Token name, int offset) {
        return new Mistake(offset, name.describe() + " is used before it is defined");
    }

    private static Mistake definedTwice(Token name) {
        return new Mistake(name.start(), name.describe() + " is defined twice");
    }
}
