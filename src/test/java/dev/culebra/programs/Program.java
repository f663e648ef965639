package dev.culebra.programs;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A generated program. Its number also decides its inputs. The tree's children are the entry and the helpers. */
record Program(long number, Node tree) {
    static final String IMPORTS = """
            import static java.lang.foreign.ValueLayout.*;

            import dev.culebra.Jit;
            import dev.culebra.Range;
            import dev.culebra.programs.*;

            """;

    private static final Pattern WORD = Pattern.compile("(?<![.\\w])[a-zL]\\w*");
    private static final Pattern LOCAL = Pattern.compile("\\b[vhL]\\d+\\b");

    Set<Trait> traits() {
        String text = tree.toString();
        Set<Trait> traits = EnumSet.allOf(Trait.class);
        traits.removeIf(trait -> !trait.isIn(text));
        return traits;
    }

    /** Names are unique, and shrinking only widens scopes, so a use is in scope if its declaration is still there. */
    boolean declaresAllNames() {
        Set<String> declared = new HashSet<>();
        tree.addDeclaredTo(declared);
        return LOCAL.matcher(tree.toString()).results().allMatch(name -> declared.contains(name.group()));
    }

    /** A class that implements {@link Subject}, on one line. */
    String source(String className) {
        List<String> methods = new ArrayList<>();
        List<Node> helpers = tree.children().get(1).children();
        for (Node helper : helpers) methods.add(helper.toString());
        methods.add(tree.children().get(0).toString());
        // Callees come first, so each has been given its inputs before its callers are searched for theirs.
        for (int k = 0; k < helpers.size(); k++) {
            if (helpers.get(k).declares().isEmpty()) continue;
            String marker = "/*" + helpers.get(k).declares().getFirst() + "*/";
            StringBuilder parameters = new StringBuilder();
            StringBuilder arguments = new StringBuilder();
            for (String input : inputsIn(methods.get(k))) {
                parameters.append(", ").append(Inputs.typeOf(input)).append(' ').append(input);
                arguments.append(", ").append(input);
            }
            methods.set(k, methods.get(k).replaceFirst(Pattern.quote(marker), parameters.toString()));
            methods.replaceAll(method -> method.replace(marker, arguments));
        }
        StringBuilder source = new StringBuilder("class " + className + " implements Subject { ");
        source.append("public Object run(Runner runner, Inputs in) { ");
        for (String input : inputsIn(methods.getLast())) {
            source.append("%s %s = in.get(\"%s\"); ".formatted(Inputs.typeOf(input), input, input));
        }
        methods.reversed().forEach(source::append);
        return source.append("} ").toString();
    }

    /** A source file that repeats the comparison when it is run. */
    String reproducer() {
        String name = "Program" + number;
        String source = source(name).replace(Grammar.REFUSABLE, "").strip();
        String traits = traits().stream().map(trait -> ", Trait." + trait).collect(Collectors.joining());
        String main = "public static void main(String[] args) { Comparison.print(%s.class, %dL%s); } }"
                .formatted(name, number, traits);
        return IMPORTS + indented(source.substring(0, source.length() - 1) + main);
    }

    private static Set<String> inputsIn(String source) {
        Set<String> inputs = new TreeSet<>();
        for (Matcher word = WORD.matcher(source); word.find(); ) {
            if (Inputs.typeOf(word.group()) != null) inputs.add(word.group());
        }
        return inputs;
    }

    private static String indented(String source) {
        StringBuilder text = new StringBuilder();
        int depth = 0;
        String lines = source.replaceAll(" +", " ").replaceAll("([;{}]) (?!else|while \\(\\+)", "$1\n");
        for (String line :
                lines.replaceAll("(for \\(.*;)\n(.*;)\n", "$1 $2 ").lines().toList()) {
            if (line.startsWith("}")) depth--;
            text.append("    ".repeat(Math.max(depth, 0))).append(line).append('\n');
            if (line.endsWith("{")) depth++;
        }
        return text.toString();
    }
}
