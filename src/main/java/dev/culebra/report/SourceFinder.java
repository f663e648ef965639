package dev.culebra.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks for a class's source where builds keep it: beside the class, in a jar of sources, or in the project above. */
final class SourceFinder {
    /** A class file may name any path as its source, and only a plain name of a source file is followed. */
    private static final Pattern FILE_NAME = Pattern.compile("[^/\\\\:]+\\.(java|kt|scala)");

    private static final Pattern PACKAGE = Pattern.compile("(?m)^[ \\t]*package\\s+(?!object\\s)([\\p{L}\\p{N}_$.`]+)");

    /** Gradle puts classes this far below the project, in {@code build/classes/java/main}. */
    private static final int MAX_CLIMB = 4;

    private static final long MAX_BYTES = 4 << 20;

    /**
     * A file's lines.
     *
     * @param isNewer whether it was changed after the class was compiled
     */
    record SourceText(List<String> lines, boolean isNewer) {}

    private final Class<?> type;
    private final String file;
    private long compiledAt = Long.MAX_VALUE;

    private SourceFinder(Class<?> type, String file) {
        this.type = type;
        this.file = file;
    }

    /** Finds the file of this name in the class's package, or gives null. */
    static @Nullable SourceText find(Class<?> type, String file) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        if (source == null
                || source.getLocation() == null
                || !FILE_NAME.matcher(file).matches()) return null;
        try {
            return new SourceFinder(type, file)
                    .searchFrom(Path.of(source.getLocation().toURI()));
        } catch (IOException | URISyntaxException | IllegalArgumentException | FileSystemNotFoundException unreadable) {
            return null;
        }
    }

    /** The home is a folder of classes, a jar, or the file that the source launcher was given. */
    private @Nullable SourceText searchFrom(Path home) throws IOException {
        String name = String.valueOf(home.getFileName());
        Path compiled = name.endsWith(".jar")
                ? home
                : home.resolve(type.getNestHost().getName().replace('.', '/') + ".class");
        if (Files.exists(compiled))
            compiledAt = Files.getLastModifiedTime(compiled).toMillis();
        Path project = home;
        for (int climbed = 0; project != null && climbed <= MAX_CLIMB; climbed++, project = project.getParent()) {
            for (Path root : sourceRootsOf(project)) {
                SourceText found = readUnder(root);
                if (found != null) return found;
            }
        }
        Path sources = home.resolveSibling(name.replaceFirst("\\.jar$", "") + "-sources.jar");
        if (!Files.isRegularFile(sources)) return null;
        compiledAt = Long.MAX_VALUE;
        try (FileSystem jar = FileSystems.newFileSystem(sources)) {
            return readUnder(jar.getPath("/"));
        }
    }

    private static List<Path> sourceRootsOf(Path project) throws IOException {
        Path src = project.resolve("src");
        List<Path> roots = new ArrayList<>(List.of(project, src));
        if (!Files.isDirectory(src) || !Files.isReadable(src)) return roots;
        try (Stream<Path> sets = Files.list(src)) {
            for (Path set : sets.sorted().toList()) {
                for (String language : List.of("java", "kotlin", "scala")) roots.add(set.resolve(language));
            }
        }
        return roots;
    }

    /** Kotlin and Scala let folders leave out the start of a package's name, so each ending of it is tried. */
    private @Nullable SourceText readUnder(Path root) throws IOException {
        for (String folder = type.getPackageName() + "."; ; folder = folder.substring(folder.indexOf('.') + 1)) {
            Path path = root.resolve((folder.equals(".") ? "" : folder.replace('.', '/')) + file);
            if (Files.isRegularFile(path) && Files.size(path) <= MAX_BYTES) {
                String text = new String(Files.readAllBytes(path), UTF_8).replace("\uFEFF", "");
                if (packageOf(text).equals(type.getPackageName())) {
                    return new SourceText(
                            text.lines().toList(),
                            Files.getLastModifiedTime(path).toMillis() > compiledAt);
                }
            }
            if (folder.isEmpty()) return null;
        }
    }

    /** Scala may name a package in several clauses. */
    private static String packageOf(String text) {
        List<String> parts = new ArrayList<>();
        for (Matcher clause = PACKAGE.matcher(text); clause.find(); ) {
            parts.add(clause.group(1).replace("`", ""));
            if (text.startsWith(";", clause.end())) break;
        }
        return String.join(".", parts);
    }
}
