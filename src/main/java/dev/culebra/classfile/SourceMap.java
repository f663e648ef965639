package dev.culebra.classfile;

import dev.culebra.ir.Position;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A class's source map, in the format of JSR 45. Kotlin numbers the lines of an inlined function as if they came after
 * the end of the file. One <em>stratum</em> of its map says where they really are, and another where the call is.
 */
final class SourceMap {
    private static final String CALLS = "KotlinDebug";

    /** This matches {@code + id name}, and the line after it has the name of the file's class. */
    private static final Pattern FILE = Pattern.compile("(\\+ +)?(\\d{1,9}) +(.*)");
    /** This matches {@code line#file,count:classLine,step}, of which only the two lines are needed. */
    private static final Pattern LINES =
            Pattern.compile("(\\d{1,9})(?:#(\\d{1,9}))?(?:,(\\d{1,9}))?:(\\d{1,9})(?:,(\\d{1,9}))?");

    private record SourceFile(String name, String owner) {}

    /** Each of {@code count} lines from {@code first} on became {@code step} lines of the class. */
    private record LineRun(SourceFile file, int first, int count, int step) {}

    // These hold runs by their first line in the class.
    private final NavigableMap<Integer, LineRun> origins = new TreeMap<>();
    private final NavigableMap<Integer, LineRun> calls = new TreeMap<>();

    /** Reads a map, and passes over what it does not understand. */
    SourceMap(String text) {
        String[] lines = text.split("\r?\n", -1);
        if (lines.length < 3 || !lines[0].equals("SMAP")) return;
        Map<String, SourceFile> files = new HashMap<>();
        NavigableMap<Integer, LineRun> runs = null;
        String section = "";
        SourceFile file = null;
        for (int k = 3; k < lines.length; k++) {
            String line = lines[k].strip();
            if (line.startsWith("*")) section = line;
            if (line.startsWith("*S")) {
                String stratum = line.substring(2).strip();
                runs = stratum.equals(lines[2].strip()) ? origins : stratum.equals(CALLS) ? calls : null;
                files.clear();
            }
            Matcher parts = (section.equals("*F") ? FILE : LINES).matcher(line);
            if (runs == null || !parts.matches()) continue;
            if (section.equals("*F")) {
                String path = parts.group(1) != null && k + 1 < lines.length ? lines[++k].strip() : "";
                files.put(parts.group(2), new SourceFile(parts.group(3), path.replace('/', '.')));
                file = files.get("0");
            } else if (section.equals("*L")) {
                if (parts.group(2) != null) file = files.get(parts.group(2));
                if (file == null) continue;
                LineRun run =
                        new LineRun(file, numberOf(parts, 1), numberOf(parts, 3), Math.max(1, numberOf(parts, 5)));
                runs.put(numberOf(parts, 4), run);
            }
        }
    }

    private static int numberOf(Matcher parts, int group) {
        return parts.group(group) == null ? 1 : Integer.parseInt(parts.group(group));
    }

    /**
     * Gives the true place of a position whose line is the class's. A line of Kotlin's own library, such as the loop of
     * {@code forEach}, stands at the user's call of it. Gives null for a line that the compiler made up.
     */
    @Nullable
    Position resolve(Position raw) {
        Position origin = find(origins, raw);
        if (origin == null) return raw;
        Position call = find(calls, raw);
        Position outer = call == null ? origin : call;
        Position user = new Position(raw.method(), outer.file(), outer.line(), raw.offset(), raw.caller());
        boolean isLibrary = origin.method().startsWith("kotlin.");
        if (call == null) return isLibrary ? null : user;
        String owner = origin.method().substring(origin.method().lastIndexOf('.') + 1);
        return isLibrary ? user : new Position(owner, origin.file(), origin.line(), raw.offset(), user);
    }

    private static @Nullable Position find(NavigableMap<Integer, LineRun> runs, Position raw) {
        Map.Entry<Integer, LineRun> entry = runs.floorEntry(raw.line());
        if (entry == null) return null;
        LineRun run = entry.getValue();
        int index = (raw.line() - entry.getKey()) / run.step;
        return index < run.count ? new Position(run.file.owner, run.file.name, run.first + index, null) : null;
    }
}
