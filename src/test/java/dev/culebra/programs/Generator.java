package dev.culebra.programs;

import static dev.culebra.programs.Sort.BOOLEAN;
import static dev.culebra.programs.Sort.BYTE;
import static dev.culebra.programs.Sort.CHAR;
import static dev.culebra.programs.Sort.DOUBLE;
import static dev.culebra.programs.Sort.FIXED;
import static dev.culebra.programs.Sort.FLOAT;
import static dev.culebra.programs.Sort.INT;
import static dev.culebra.programs.Sort.LONG;
import static dev.culebra.programs.Sort.OBJECT;
import static dev.culebra.programs.Sort.QUAD;
import static dev.culebra.programs.Sort.SHORT;
import static dev.culebra.programs.Sort.STATEMENT;

import dev.culebra.programs.Grammar.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes the program of a given number by expanding {@link Grammar}'s rules, keeping track of what is in scope.
 *
 * <p>A program is one lambda and its helper methods. The lambda is the body of a {@code Range} operation, or has an
 * ordinary loop over the data (a <em>sweep</em>), or is scalar code that is called many times. So that most sweeps
 * vectorise, the variables around one are usually either read or accumulated in it, not both. Every other loop makes a
 * few trips at most.
 */
final class Generator {
    private enum Role {
        ASSIGNABLE,
        READ_ONLY,
        INDEX,
        ACCUMULATOR,
        LABEL
    }

    private record Name(String text, Sort sort, Role role) {}

    /** What the code being made can see: {@code index} is {@code $i}, and {@code loops} how many more may nest. */
    private record Scope(List<Name> names, String index, Sort result, int loops) {
        Scope nested() {
            return new Scope(new ArrayList<>(names), index, result, loops);
        }
    }

    private static final Pattern DOLLAR = Pattern.compile("\\$([a-zL]+)");
    private static final Pattern HOLE = Pattern.compile("@([a-z]*)");
    private static final int[] DIVISORS = {1, -1, 2, -2, 3, 5, -7, 8, 10, 255, 641, 1000, 65536, Integer.MIN_VALUE};

    private final SplittableRandom random;
    private final Grammar grammar;
    private final List<Node> helpers = new ArrayList<>();
    private int names;
    private int statementsLeft;
    private int helpersLeft = 2;

    private Generator(long number) {
        random = new SplittableRandom(number).split();
        grammar = new Grammar(random);
        statementsLeft = random.nextInt(10) == 0 ? 24 : 2 + random.nextInt(9);
    }

    static Program generate(long number) {
        Generator generator = new Generator(number);
        int shape = generator.random.nextInt(10);
        if (generator.grammar.has("results")) shape = 6 + shape % 4;
        if (generator.grammar.has("new-constants")) shape = 9;
        Node call = shape < 5 ? generator.rangeOperation() : generator.wrappedFunction(shape < 8);
        Node helpers = new Node(FIXED, "@".repeat(generator.helpers.size()), generator.helpers, List.of());
        return new Program(number, Node.of(FIXED, "@@", call, helpers));
    }

    private Node rangeOperation() {
        List<String> operations = new ArrayList<>(List.of("count", "filter", "filterInto", "sumLong"));
        if (grammar.sorts.contains(LONG)) operations.addAll(List.of("sumLong", "minLong", "maxLong"));
        if (grammar.sorts.contains(DOUBLE)) operations.addAll(List.of("sumDouble", "minDouble", "maxDouble"));
        String operation = grammar.has("stores") && random.nextInt(3) > 0 ? "forEach" : pick(operations);
        Sort result = operation.equals("forEach")
                ? STATEMENT
                : operation.endsWith("Long") ? LONG : operation.endsWith("Double") ? DOUBLE : BOOLEAN;
        String type = switch (result) {
            case STATEMENT -> "Body";
            case LONG -> "LongTerm";
            case DOUBLE -> "DoubleTerm";
            default -> "Condition";
        };
        return entry(operation + "((Range." + type + ") i", methodBody(methodScope("i", result, 2)));
    }

    private Node wrappedFunction(boolean sweeps) {
        if (sweeps && !grammar.has("results") && grammar.has("stores") && random.nextInt(3) == 0) {
            return entry("run((Jit.Task) ()", sweepingBody(methodScope("shift", STATEMENT, 2)));
        }
        Sort result = grammar.has("results") ? OBJECT : pick(List.of(INT, LONG, DOUBLE));
        List<Sort> parameters = switch (result) {
            case INT -> List.of(INT, FLOAT, BYTE, BOOLEAN);
            case OBJECT -> List.of(INT, INT);
            case LONG -> List.of(LONG, LONG, INT, SHORT, CHAR, INT, DOUBLE);
            default -> List.of(DOUBLE, DOUBLE, FLOAT, INT);
        };
        Scope scope = methodScope("i", result, 2);
        List<String> declared = new ArrayList<>();
        for (Sort sort : parameters) declared.add(declare(scope, sort));
        String type = result.name().charAt(0) + result.hole().substring(1);
        String head = "%sCalls(%d, (Runner.%sCall) (i, %s)"
                .formatted(result.hole(), sweeps ? 1 : 6, type, String.join(", ", declared));
        Node body = sweeps ? sweepingBody(scope) : methodBody(scope);
        if (grammar.has("new-constants")) {
            body = Node.of(FIXED, "@ @", Node.of(STATEMENT, declared.getFirst() + " += Jit.constant(i);"), body);
        }
        Node entry = entry(head, body);
        return new Node(FIXED, "@", List.of(entry), declared);
    }

    /** The head casts the lambda, as javac would otherwise check its body once more to choose among overloads. */
    private static Node entry(String head, Node body) {
        return Node.of(FIXED, "return runner." + head + " -> { @ }); } ", body);
    }

    private static Scope methodScope(String index, Sort result, int loops) {
        return new Scope(new ArrayList<>(List.of(new Name(index, INT, Role.INDEX))), index, result, loops);
    }

    private Node methodBody(Scope scope) {
        List<Node> body = objects(scope);
        body.addAll(declarations(scope, random.nextInt(3)));
        for (int k = random.nextInt(4); k > 0; k--) body.add(statement(scope, 3));
        while (statementsLeft > 10) body.add(statement(scope, 3));
        return withEnding(scope, body);
    }

    private Node sweepingBody(Scope scope) {
        List<Node> body = objects(scope);
        body.addAll(declarations(scope, 1 + random.nextInt(3)));
        do {
            Node sweep = expand(grammar.rules("sweep"), scope, 4);
            boolean repeated = random.nextInt(8) == 0;
            body.add(repeated ? Node.of(STATEMENT, "for (int pass = 0; pass < shift; pass++) { @ }", sweep) : sweep);
        } while (random.nextInt(6) == 0);
        return withEnding(scope, body);
    }

    /** Starts a method with a few variables of each sort that has rules for a fresh object. */
    private List<Node> objects(Scope scope) {
        List<Node> declarations = new ArrayList<>();
        for (Sort sort : grammar.sorts) {
            List<Rule> rules = grammar.rules("fresh", sort);
            for (int k = rules.isEmpty() ? 0 : 1 + random.nextInt(5) / 2; k > 0; k--) {
                declarations.add(declaration(scope, sort, expand(rules, scope, 1)));
            }
        }
        return declarations;
    }

    private List<Node> declarations(Scope scope, int count) {
        List<Node> declarations = new ArrayList<>();
        for (int k = 0; k < count; k++) {
            Sort sort = variableSort();
            declarations.add(declaration(scope, sort, expression(sort, scope, 1)));
        }
        return declarations;
    }

    private Node declaration(Scope scope, Sort sort, Node value) {
        String name = declare(scope, sort);
        return new Node(STATEMENT, sort.type + " " + name + " = @;", List.of(value), List.of(name));
    }

    private Sort variableSort() {
        return pick(grammar.sorts.stream().filter(sort -> sort != OBJECT).toList());
    }

    /** Stores or returns the last variables, without which most of the method would be dead code. */
    private Node withEnding(Scope scope, List<Node> body) {
        if (scope.result.hasIdentity()) return Node.of(FIXED, "@ return @;", Node.sequence(body), graph(scope));
        List<Name> live = scope.names.reversed().stream()
                .filter(name -> name.role == Role.ASSIGNABLE && name.sort.isNumber())
                .limit(4)
                .toList();
        if (scope.result == STATEMENT) {
            body.add(store(scope));
            for (Name name : live) {
                body.add(Node.of(STATEMENT, "%cc[%s] += %s;".formatted(name.sort.letter, scope.index, name.text)));
            }
            return Node.sequence(body);
        }
        Sort sum = scope.result == BOOLEAN ? INT : scope.result;
        Node result = expression(sum, scope, 2);
        for (Name name : live) {
            boolean bits = name.sort.isFloating() && !sum.isFloating();
            String term = bits ? "Double.hashCode(" + name.text + ")" : name.text;
            result = Node.of(sum, "((" + sum.type + ") (@ + " + term + "))", result);
        }
        if (scope.result == BOOLEAN) {
            Node test = expression(BOOLEAN, scope, 2);
            result = random.nextBoolean() ? test : Node.of(BOOLEAN, "(@ ^ (@ & 2) == 0)", test, result);
        }
        return Node.of(FIXED, "@ return @;", Node.sequence(body), result);
    }

    /** A kernel's result also holds its last objects, so that all sharing among them shows. */
    private Node graph(Scope scope) {
        Node graph = expression(scope.result, scope, 2);
        if (scope.result != OBJECT) return graph;
        List<Name> objects = scope.names.reversed().stream()
                .filter(name -> name.sort.hasIdentity())
                .limit(4)
                .toList();
        for (Name name : objects) {
            String pair = pick(grammar.rules("pair")).text();
            graph = Node.of(OBJECT, pair, Node.of(OBJECT, name.text), graph);
        }
        return graph;
    }

    private Node store(Scope scope) {
        Sort sort = pick(grammar.sorts.stream().filter(Sort::isNumber).toList());
        return Node.of(STATEMENT, sort.letter + "c[" + scope.index + "] = @;", expression(sort, scope, 3));
    }

    private Node statement(Scope scope, int depth) {
        statementsLeft--;
        return expand(grammar.rules("stmt"), scope, depth);
    }

    private Node block(Scope scope, int depth) {
        List<Node> statements = new ArrayList<>();
        do statements.add(statement(scope, depth));
        while (statementsLeft > 0 && random.nextInt(5) < 2);
        return Node.sequence(statements);
    }

    private Node loopBody(Rule loop, Map<String, String> chosen, Scope outer, int depth) {
        boolean sweep = loop.kind().equals("sweep");
        String counter = chosen.get("new");
        Scope scope = new Scope(new ArrayList<>(), sweep ? counter : outer.index, outer.result, outer.loops - 1);
        boolean tidy = sweep && random.nextInt(5) > 0;
        for (Name name : outer.names) {
            boolean restricted = tidy && name.role == Role.ASSIGNABLE && !name.sort.hasIdentity();
            Role role = !restricted ? name.role : random.nextInt(3) == 0 ? Role.READ_ONLY : Role.ACCUMULATOR;
            scope.names.add(new Name(name.text, name.sort, role));
        }
        scope.names.add(new Name(counter, INT, Role.INDEX));
        scope.names.add(new Name(chosen.get("L"), STATEMENT, Role.LABEL));
        if (!sweep) return block(scope, depth);
        List<Node> body = declarations(scope, random.nextInt(2));
        body.add(block(scope, depth));
        body.add(grammar.has("stores") && random.nextBoolean() ? store(scope) : statement(scope, 0));
        return Node.sequence(body);
    }

    private Node expression(Sort sort, Scope scope, int depth) {
        List<Rule> rules = sort == BOOLEAN ? grammar.rules("test") : grammar.rules("expr", sort);
        boolean leaf = depth <= 0 || rules.isEmpty() || random.nextInt(sort == BOOLEAN ? 12 : 4) == 0;
        if (leaf) rules = grammar.rules("leaf", sort);
        // A wrapped function may return a type that the program does not otherwise use.
        if (rules.isEmpty()) return Node.of(sort, "((" + sort.type + ") @)", expression(INT, scope, depth));
        return expand(rules, scope, depth);
    }

    /** Expands one of the rules that can be used here. */
    private Node expand(List<Rule> rules, Scope scope, int depth) {
        while (true) {
            Rule rule = pick(rules);
            Map<String, String> chosen = new HashMap<>();
            if (fits(rule, scope, depth) && chooseNames(rule, scope, chosen)) return fill(rule, chosen, scope, depth);
        }
    }

    private boolean fits(Rule rule, Scope scope, int depth) {
        String text = rule.text();
        if (text.contains("@block") || text.contains("@loop")) {
            return depth > 0 && statementsLeft > 0 && (scope.loops > 0 || !text.contains("@loop"));
        }
        // Two things are refused: a recursive method that picks a row, and some objects in a message after a store.
        if (text.contains("@recursion") && grammar.has("rows")) return false;
        boolean makesObjects = grammar.has("objects") || grammar.has("records") || grammar.has("local-arrays");
        if (text.contains("\" + @") && makesObjects) return false;
        return helpersLeft > 0 || !(text.contains("@call") || text.contains("@recursion"));
    }

    private boolean chooseNames(Rule rule, Scope scope, Map<String, String> chosen) {
        Sort sort = rule.sort();
        for (Matcher dollar = DOLLAR.matcher(rule.text()); dollar.find(); ) {
            String name = switch (dollar.group(1)) {
                case "i" -> scope.index;
                case "j" -> find(scope, INT, role -> role == Role.INDEX);
                case "r" -> find(scope, sort, role -> role != Role.ACCUMULATOR);
                case "v" -> find(scope, sort, role -> role == Role.ASSIGNABLE);
                case "acc" -> find(scope, sort, role -> role == Role.ACCUMULATOR);
                case "where" -> find(scope, INT, role -> role == Role.ACCUMULATOR);
                case "label" -> find(scope, STATEMENT, role -> role == Role.LABEL);
                case "new" -> "v" + names++;
                case "L" -> "L" + names++;
                case "small" -> Integer.toString(random.nextInt(random.nextBoolean() ? 8 : 70));
                case "divisor" -> "(" + DIVISORS[random.nextInt(DIVISORS.length)] + ")";
                default -> throw new IllegalArgumentException(rule.text());
            };
            if (name == null) return false;
            chosen.putIfAbsent(dollar.group(1), name);
        }
        return true;
    }

    private @Nullable String find(Scope scope, Sort sort, Predicate<Role> wanted) {
        String found = null;
        // The later a name was declared, the likelier it is.
        for (Name name : scope.names) {
            if (name.sort == sort && wanted.test(name.role) && (found == null || random.nextBoolean())) {
                found = name.text;
            }
        }
        return found;
    }

    private Node fill(Rule rule, Map<String, String> chosen, Scope scope, int depth) {
        Sort sort = switch (rule.kind()) {
            case "stmt", "loop", "sweep" -> STATEMENT;
            case "test" -> BOOLEAN;
            case "source", "stage" -> FIXED;
            default -> rule.sort();
        };
        int below = sort == STATEMENT ? 1 + random.nextInt(2) : depth - 1;
        List<Node> children = new ArrayList<>();
        for (Matcher hole = HOLE.matcher(rule.text()); hole.find(); ) {
            String name = hole.group(1);
            children.add(
                    switch (name) {
                        case "" -> expression(rule.sort(), scope, below);
                        case "literal" -> Node.of(rule.sort(), Values.literal(rule.sort(), random));
                        // Where to load from, where to store to, and a condition that holds for few indices.
                        case "index", "at", "rare" -> expand(grammar.rules(name), scope, 0);
                        case "ints" -> intStream(scope, below);
                        case "loop" -> expand(grammar.rules(name), scope, depth);
                        case "block" -> block(scope.nested(), depth - 1);
                        case "body" -> loopBody(rule, chosen, scope, depth - 1);
                        // What a return statement needs here, which may be nothing.
                        case "result" ->
                            scope.result == STATEMENT ? Node.of(FIXED, "") : expression(scope.result, scope, 1);
                        case "call", "recursion" -> call(sort, scope, name.equals("recursion"));
                        default -> expression(sortOf(name), scope, below);
                    });
        }
        List<String> declared = new ArrayList<>();
        for (String fresh : List.of("new", "L")) if (chosen.containsKey(fresh)) declared.add(chosen.get(fresh));
        if (rule.text().startsWith(rule.sort().type + " $new")) add(scope, chosen.get("new"), rule.sort());
        String text = DOLLAR.matcher(HOLE.matcher(rule.text()).replaceAll("@")).replaceAll(m -> chosen.get(m.group(1)));
        return new Node(sort, text, children, declared);
    }

    /** Gives an {@code IntStream}: a source, and a few stages. */
    private Node intStream(Scope scope, int depth) {
        List<Node> parts = new ArrayList<>(List.of(expand(grammar.rules("source"), scope, depth)));
        for (int k = random.nextInt(4); k > 0; k--) parts.add(expand(grammar.rules("stage"), scope, depth));
        return new Node(FIXED, "@".repeat(parts.size()), parts, List.of());
    }

    /** Makes a helper method and a call of it. {@link Program} adds the inputs that it uses to its parameters. */
    private Node call(Sort result, Scope caller, boolean recursive) {
        helpersLeft--;
        String helper = "h" + names++;
        Scope scope = methodScope("i", result, recursive ? 0 : 1);
        Sort other = variableSort();
        if (recursive && !other.isNumber()) other = INT;
        List<String> declared = List.of(helper, declare(scope, result), declare(scope, other));
        String inputs = "/*" + helper + "*/";
        String head = "static %s %s(int i, int depth, %s %s, %s %s%s) { "
                .formatted(result.type, helper, result.type, declared.get(1), other.type, declared.get(2), inputs);
        String call = helper + "(%s, %s, @, @" + inputs + ")";
        List<Node> body = new ArrayList<>();
        for (int k = recursive ? 1 + random.nextInt(2) : 0; k > 0; k--) {
            String text = "if (depth > 0) " + declared.get(1) + " += " + call.formatted("i", "depth - 1") + ";";
            body.add(Node.of(STATEMENT, text, expression(result, scope, 1), expression(other, scope, 1)));
        }
        List<Node> parts = List.of(Node.sequence(body), methodBody(scope));
        helpers.add(new Node(Sort.HELPER, head + "@ @ } ", parts, declared));
        String text = call.formatted(caller.index, recursive ? caller.index + " & 3" : "0");
        return Node.of(result, text, expression(result, caller, 1), expression(other, caller, 1));
    }

    private String declare(Scope scope, Sort sort) {
        String name = "v" + names++;
        add(scope, name, sort);
        return name;
    }

    private static void add(Scope scope, String name, Sort sort) {
        scope.names.add(new Name(name, sort, sort == QUAD ? Role.READ_ONLY : Role.ASSIGNABLE));
    }

    private static Sort sortOf(String hole) {
        return Arrays.stream(Sort.values())
                .filter(sort -> sort.hole().equals(hole))
                .findFirst()
                .orElseThrow();
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
