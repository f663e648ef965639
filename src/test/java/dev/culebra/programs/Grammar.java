package dev.culebra.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * A random part of grammar.txt. A program with a few types and features uses each of them often and in combination,
 * which finds more than programs that have a little of everything.
 */
final class Grammar {
    record Rule(String kind, Sort sort, int weight, String text, Set<Sort> needs) {}

    private record Feature(String name, int percent, String requires, boolean isRefusable, List<Rule> rules) {}

    /** Follows the text of each rule that the library may refuse. */
    static final String REFUSABLE = "/*?*/";

    private static final List<Feature> FEATURES = read();
    /** Features that every program gets, to hunt in one area. */
    private static final List<String> FORCED =
            List.of(System.getProperty("programs.features", "").split(","));

    /** The sorts that features bring with them. */
    private static final Map<String, List<Sort>> BROUGHT = Map.of(
            "records", List.of(Sort.DOUBLE, Sort.VEC),
            "approximate", List.of(Sort.DOUBLE),
            "remainder", List.of(Sort.DOUBLE),
            "local-arrays", List.of(Sort.QUAD),
            "results", List.of(Sort.OBJECT),
            "cells", List.of(Sort.CELL),
            "points", List.of(Sort.POINT),
            "new-arrays", List.of(Sort.ARRAY),
            "new-matrices", List.of(Sort.ARRAY, Sort.MATRIX),
            "links", List.of(Sort.LINK));

    final Set<Sort> sorts = EnumSet.of(Sort.INT, Sort.BOOLEAN);
    private final Set<String> features = new HashSet<>();
    /** Each rule as many times as it weighs, by kind and by kind with sort. */
    private final Map<String, List<Rule>> rules = new HashMap<>();

    Grammar(SplittableRandom random) {
        for (Sort sort : List.of(Sort.LONG, Sort.FLOAT, Sort.DOUBLE)) if (random.nextInt(100) < 35) sorts.add(sort);
        for (Sort sort : List.of(Sort.BYTE, Sort.SHORT, Sort.CHAR)) if (random.nextInt(100) < 15) sorts.add(sort);
        long seed = random.nextLong();
        for (Feature feature : FEATURES) {
            boolean possible = feature.requires.isEmpty() || has(feature.requires);
            // Each feature has its own draw, so that a new one changes only the programs that have it.
            boolean drawn =
                    new SplittableRandom(seed + feature.name.hashCode()).nextInt(100) < feature.percent && possible;
            if (drawn || FORCED.contains(feature.name)) features.add(feature.name);
        }
        if (has("escapes")) features.addAll(List.of("cells", "new-arrays", "array-variables"));
        // Such a program has no JVM to agree with, and is compared with its own earlier calls, which needs equal state.
        if (has("approximate")) features.remove("lazy");
        for (String feature : features) sorts.addAll(BROUGHT.getOrDefault(feature, List.of()));
        for (Feature feature : FEATURES) if (has(feature.name)) feature.rules.forEach(this::offer);
    }

    boolean has(String feature) {
        return features.contains(feature);
    }

    List<Rule> rules(String kind) {
        return rules.getOrDefault(kind, List.of());
    }

    List<Rule> rules(String kind, Sort sort) {
        return rules(kind + sort.letter);
    }

    private void offer(Rule rule) {
        if (!sorts.containsAll(rule.needs)) return;
        for (String key : List.of(rule.kind, rule.kind + rule.sort.letter)) {
            List<Rule> choices = rules.computeIfAbsent(key, _ -> new ArrayList<>());
            for (int k = 0; k < rule.weight; k++) choices.add(rule);
        }
    }

    private static List<Feature> read() {
        List<Feature> features = new ArrayList<>();
        try (InputStream file = Grammar.class.getResourceAsStream("grammar.txt")) {
            for (String line : new String(file.readAllBytes(), UTF_8).lines().toList()) {
                if (line.isBlank() || line.startsWith("//")) continue;
                if (line.startsWith("[")) features.add(feature(line.substring(1, line.length() - 1)));
                else addRules(line.split(":? ", 4), features.getLast());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return features;
    }

    private static Feature feature(String heading) {
        String[] words = heading.replace(", refusable", "").split(" ");
        String requires = words.length > 2 ? words[3] : "";
        return new Feature(
                words[0], Integer.parseInt(words[1]), requires, heading.endsWith("refusable"), new ArrayList<>());
    }

    private static void addRules(String[] words, Feature feature) {
        for (int k = 0; k < words[1].length(); k++) {
            Sort sort = Sort.of(words[1].charAt(k));
            String text =
                    words[3].replace("#T", sort.type).replace("#B", sort.box).replace('#', sort.letter);
            Set<Sort> needs = EnumSet.of(sort);
            for (Sort other : Sort.values()) if (text.contains("@" + other.hole())) needs.add(other);
            if (feature.isRefusable) text += REFUSABLE;
            feature.rules.add(new Rule(words[0], sort, Integer.parseInt(words[2]), text, needs));
        }
    }
}
