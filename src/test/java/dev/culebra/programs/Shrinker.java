package dev.culebra.programs;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Cuts a failing program down. A step replaces one piece by the simplest of its sort, or by a piece inside it.
 *
 * @param rank of the step that led here; the bigger ones have just failed, so they are tried last
 */
record Shrinker(Javac javac, CompiledProgram compiled, int rank) {
    private static final int CANDIDATES_PER_COMPILE = 24;

    /** Takes steps after which the program still fails, until there is none. */
    CompiledProgram least(Predicate<CompiledProgram> stillFails) {
        Shrinker least = this;
        while (true) {
            Optional<Shrinker> next =
                    least.steps().filter(step -> stillFails.test(step.compiled)).findFirst();
            if (next.isEmpty()) return least.compiled;
            least = next.get();
        }
    }

    Stream<Shrinker> steps() {
        List<Program> candidates = new ArrayList<>(candidates(compiled.program()));
        Collections.rotate(candidates, -rank);
        Iterator<CompiledProgram> smaller = javac.compile(candidates.iterator(), CANDIDATES_PER_COMPILE);
        return IntStream.range(0, candidates.size())
                .mapToObj(k -> new Shrinker(javac, smaller.next(), (rank + k) % candidates.size()));
    }

    /** The step that leaves least comes first. */
    private static List<Program> candidates(Program program) {
        int size = program.tree().toString().length();
        Map<String, Program> candidates = new LinkedHashMap<>();
        stepsWithin(program.tree(), tree -> {
            Program candidate = new Program(program.number(), tree);
            String text = tree.toString();
            if (text.length() < size && candidate.declaresAllNames()) candidates.putIfAbsent(text, candidate);
        });
        List<String> texts = new ArrayList<>(candidates.keySet());
        texts.sort(Comparator.comparingInt(String::length));
        return texts.stream().map(candidates::get).toList();
    }

    private static void stepsWithin(Node node, Consumer<Node> steps) {
        for (int k = 0; k < node.children().size(); k++) {
            int position = k;
            Node child = node.children().get(k);
            Consumer<Node> replace = replacement -> steps.accept(node.withChild(position, replacement));
            if (child.sort() != Sort.FIXED) {
                replace.accept(Node.of(child.sort(), child.sort().simplest));
                nearestOfSort(child, child.sort(), replace);
            }
            stepsWithin(child, replace);
        }
    }

    private static void nearestOfSort(Node node, Sort sort, Consumer<Node> found) {
        for (Node child : node.children()) {
            if (child.sort() == sort) found.accept(child);
            else nearestOfSort(child, sort, found);
        }
    }
}
