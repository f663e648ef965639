package dev.culebra.examples;

import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a script that ends. Each loop has a counter that nothing else assigns, and each function a first parameter,
 * {@code fuel}, that every call lowers, so functions may call themselves and each other.
 */
final class RandomScript {
    private static final List<String> OPERATORS =
            List.of("+", "+", "-", "-", "*", "*", "/", "%", "<", "<=", ">", ">=", "==", "!=", "&&", "||");
    private static final List<String> NUMBERS = List.of("0", "1", "2", "3", "7", "0.5", "0.1", "100");

    private final Choices random;
    /** How many parameters each function has after its fuel. */
    private final int[] arities;

    private final List<String> variables = new ArrayList<>();
    private int names;

    RandomScript(Choices random) {
        this.random = random;
        arities = random.ints(random.nextInt(4), 0, 4).toArray();
    }

    String script() {
        StringBuilder text = new StringBuilder();
        for (int f = 0; f < arities.length; f++) {
            text.append("fun f").append(f).append("(fuel");
            for (int k = 0; k < arities[f]; k++) text.append(", ").append(declare());
            text.append(") {\nif fuel <= 0 { return ").append(expression(0)).append("; }\n");
            text.append(body()).append("}\n");
        }
        return text + "var fuel = 3;\n" + body();
    }

    /** Every variable counts towards the result. */
    private String body() {
        String text = declaration() + statements(2) + "return " + String.join(" + ", variables) + ";\n";
        variables.clear();
        return text;
    }

    private String statements(int depth) {
        StringBuilder text = new StringBuilder();
        for (int k = random.nextInt(1, 4); k > 0; k--) random.removable(() -> text.append(statement(depth)));
        return text.toString();
    }

    private String statement(int depth) {
        return switch (random.nextInt(depth == 0 ? 3 : 8)) {
            case 0 -> declaration();
            case 1, 2 -> pick(variables) + " = " + expression(2) + ";\n";
            case 3, 4 -> "if " + expression(2) + " {\n" + block(depth) + "} else {\n" + block(depth) + "}\n";
            case 5 -> "if " + expression(1) + " > 2 { return " + expression(2) + "; }\n";
            default -> {
                String counter = "i" + names++;
                yield "var %1$s = 0;\nwhile %1$s < %2$d {\n%3$s%4$s = %4$s + %1$s;\n%1$s = %1$s + 1;\n}\n"
                        .formatted(counter, random.nextInt(5), block(depth), pick(variables));
            }
        };
    }

    private String block(int depth) {
        int outer = variables.size();
        String text = statements(depth - 1);
        variables.subList(outer, variables.size()).clear();
        return text;
    }

    private String declaration() {
        String value = expression(2);
        return "var " + declare() + " = " + value + ";\n";
    }

    private String declare() {
        variables.add("v" + names++);
        return variables.getLast();
    }

    private String expression(int depth) {
        return random.part(() -> random.nextInt(20) == 0 ? term(0) : term(depth));
    }

    private String term(int depth) {
        if (depth == 0) return variables.isEmpty() || random.nextInt(3) == 0 ? pick(NUMBERS) : pick(variables);
        int choice = random.nextInt(10);
        if (choice == 0) return pick(List.of("-", "!")) + expression(depth - 1);
        if (choice == 1 && arities.length > 0) {
            int callee = random.nextInt(arities.length);
            StringBuilder call = new StringBuilder("f" + callee + "(fuel - 1");
            for (int k = 0; k < arities[callee]; k++) call.append(", ").append(expression(depth - 1));
            return call + ")";
        }
        return "(" + expression(depth - 1) + " " + pick(OPERATORS) + " " + expression(random.nextInt(depth)) + ")";
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
