package dev.culebra.bench;

import static dev.culebra.bench.Contender.JAVA;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.DoubleStream;

/** The results as Markdown: a table for each group, then where Culebra lost. */
final class Tables {
    /** A smaller difference is within the noise between two JVMs. */
    private static final double LOSS = 0.95;

    private final StringBuilder text = new StringBuilder();

    private Tables() {}

    static String of(List<Result> results) {
        Tables tables = new Tables();
        results.stream()
                .collect(groupingBy(Result::group, TreeMap::new, toList()))
                .forEach(tables::group);
        tables.losses(results);
        return tables.text.toString();
    }

    private void group(Group group, List<Result> results) {
        List<Contender> contenders = results.stream()
                .flatMap(result -> result.nanos().keySet().stream())
                .distinct()
                .sorted()
                .toList();
        boolean hasPeers = results.stream().anyMatch(result -> result.bestPeer().isPresent());
        List<String> titles = new ArrayList<>(List.of("Benchmark"));
        contenders.forEach(contender -> titles.add(contender.title));
        if (group.isSteadyState()) titles.add("vs Java");
        if (hasPeers) titles.add("vs best peer");
        table(group.title + " (`" + group.key() + "`)", titles);
        for (Result result : results) {
            List<String> cells = new ArrayList<>(List.of(result.shortName()));
            for (Contender contender : contenders) {
                Double nanos = result.nanos().get(contender);
                cells.add(nanos == null ? "" : Result.time(nanos));
            }
            if (group.isSteadyState()) cells.add(Result.ratio(result.against(JAVA)));
            if (hasPeers)
                cells.add(result.bestPeer()
                        .map(peer -> Result.ratio(result.against(peer)))
                        .orElse(""));
            row(cells);
        }
        if (results.size() > 1 && group.isSteadyState() && group != Group.CALLS) {
            List<String> cells = new ArrayList<>(List.of("*geometric mean*"));
            cells.addAll(Collections.nCopies(contenders.size(), ""));
            cells.add(mean(results.stream().mapToDouble(result -> result.against(JAVA))));
            if (hasPeers)
                cells.add(mean(results.stream()
                        .flatMapToDouble(result -> result.bestPeer().stream().mapToDouble(result::against))));
            row(cells);
        }
    }

    private static String mean(DoubleStream ratios) {
        return "*" + Result.ratio(Math.exp(ratios.map(Math::log).average().orElseThrow())) + "*";
    }

    private void losses(List<Result> results) {
        text.append("\n### Where Culebra lost in this run\n\n");
        int start = text.length();
        for (Contender winner : Contender.values()) {
            List<String> names = results.stream()
                    .filter(result -> result.nanos().containsKey(winner) && result.against(winner) < LOSS)
                    .map(Result::name)
                    .toList();
            if (!names.isEmpty())
                text.append("- **")
                        .append(winner.title)
                        .append("** was faster at ")
                        .append(String.join(", ", names))
                        .append(".\n");
        }
        if (text.length() == start) text.append("Nowhere by more than 5%.\n");
    }

    private void table(String heading, List<String> titles) {
        text.append("\n### ").append(heading).append("\n\n");
        row(titles);
        text.append("|---|").append("--:|".repeat(titles.size() - 1)).append('\n');
    }

    private void row(List<String> cells) {
        text.append("| ").append(String.join(" | ", cells)).append(" |\n");
    }
}
