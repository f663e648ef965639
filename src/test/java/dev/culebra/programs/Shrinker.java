package dev.culebra.programs;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Consumer;

/**
 * Cuts a failing program down. A step replaces one piece by the simplest of its sort, or by a piece inside it; of the
 * steps after which the program still fails, the one that leaves least is taken, until there is none.
 */
final class Shrinker {
    private static final int CANDIDATES_PER_COMPILE = 24;

    private final Javac javac;
    private final BiPredicate<Program, Subject> stillFails;

    Shrinker(Javac javac, BiPredicate<Program, Subject> stillFails) {
        this.javac = javac;
        this.stillFails = stillFails;
    }

    Program shrink(Program program) {
        // The big steps that did not work seldom will after a small one, so a pass goes on from where it was.
        int skip = 0;
        boolean progress = false;
        while (true) {
            List<Program> candidates = candidates(program);
            int found = firstFailing(candidates, skip);
            if (found >= 0) program = candidates.get(found);
            else if (!progress) return program;
            progress = found >= 0;
            skip = Math.max(found, 0);
        }
    }

    private int firstFailing(List<Program> candidates, int from) {
        for (int start = from; start < candidates.size(); start += CANDIDATES_PER_COMPILE) {
            List<Program> batch =
                    candidates.subList(start, Math.min(start + CANDIDATES_PER_COMPILE, candidates.size()));
            List<Subject> subjects = javac.load(batch);
            for (int k = 0; k < batch.size(); k++) if (stillFails.test(batch.get(k), subjects.get(k))) return start + k;
        }
        return -1;
    }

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
