package dev.culebra.report;

import dev.culebra.ir.Position;
import dev.culebra.report.SourceFinder.SourceText;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The lines of source that a kernel came from, with verdicts beside them. The rest of each file stays off the page. */
public final class SourceView {
    /** What is said of a line, and whether that is bad news. */
    record Verdict(String text, boolean isMiss) {}

    /** The part of one file that is shown. Both maps are by line. */
    static final class Excerpt {
        final String name;
        final SourceText text;
        final BitSet shown = new BitSet();
        final Map<Integer, List<Position>> positions = new HashMap<>();
        final Map<Integer, List<Verdict>> verdicts = new HashMap<>();

        private Excerpt(String name, SourceText text) {
            this.name = name;
            this.text = text;
        }
    }

    private final Map<String, Optional<Excerpt>> byPath = new LinkedHashMap<>();
    private final Map<String, Excerpt> byMethod = new HashMap<>();

    /**
     * Shows the lines from the first to the last of some positions in each method, and those of their callers.
     *
     * @param near a class of the package in which the files are
     * @param margin how many more lines to show on either side
     */
    public void add(Class<?> near, List<Position> positions, int margin) {
        Map<String, Integer> previousLines = new HashMap<>();
        for (Position position : positions) {
            for (Position at = position; at != null; at = at.caller()) {
                Excerpt excerpt = at.line() > 0 ? excerptOf(near, at.file()) : null;
                if (excerpt == null || at.line() > excerpt.text.lines().size()) continue;
                byMethod.put(keyOf(at), excerpt);
                excerpt.positions
                        .computeIfAbsent(at.line(), _ -> new ArrayList<>())
                        .add(at);
                int previous = previousLines.getOrDefault(keyOf(at), at.line());
                previousLines.put(keyOf(at), at.line());
                int end = Math.min(
                        Math.max(previous, at.line()) + margin,
                        excerpt.text.lines().size());
                excerpt.shown.set(Math.max(1, Math.min(previous, at.line()) - margin), end + 1);
            }
        }
    }

    /** Puts a verdict beside a position, or if its source is not shown, beside the nearest call that is. */
    public void addVerdict(Position position, String text, boolean isMiss) {
        for (Position at = position; at != null; at = at.caller()) {
            Excerpt excerpt = byMethod.get(keyOf(at));
            if (excerpt == null || !excerpt.shown.get(at.line())) continue;
            List<Verdict> verdicts = excerpt.verdicts.computeIfAbsent(at.line(), _ -> new ArrayList<>());
            Verdict verdict = new Verdict(text, isMiss);
            if (!verdicts.contains(verdict)) verdicts.add(verdict);
            return;
        }
    }

    Collection<Excerpt> excerpts() {
        return byPath.values().stream()
                .flatMap(Optional::stream)
                .filter(each -> !each.shown.isEmpty())
                .toList();
    }

    private @Nullable Excerpt excerptOf(Class<?> near, String file) {
        return byPath.computeIfAbsent(
                        near.getPackageName() + "/" + file,
                        _ -> Optional.ofNullable(SourceFinder.find(near, file)).map(text -> new Excerpt(file, text)))
                .orElse(null);
    }

    private static String keyOf(Position position) {
        return position.file() + ":" + position.method();
    }
}
