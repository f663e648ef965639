package dev.culebra.programs;

import dev.culebra.Jit;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** Compiles programs in memory, many to a run of javac. */
final class Javac {
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    private static final String CLASS_PATH = home(Jit.class) + File.pathSeparator + home(Subject.class);

    private final JavaFileManager files = COMPILER.getStandardFileManager(null, null, null);

    /** Compiles each batch of programs when its first is asked for. */
    Iterator<CompiledProgram> compile(Iterator<Program> programs, int batchSize) {
        Queue<CompiledProgram> ready = new ArrayDeque<>();
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !ready.isEmpty() || programs.hasNext();
            }

            @Override
            public CompiledProgram next() {
                if (ready.isEmpty()) {
                    List<Program> batch = new ArrayList<>();
                    while (batch.size() < batchSize && programs.hasNext()) batch.add(programs.next());
                    ready.addAll(compile(batch));
                }
                return ready.remove();
            }
        };
    }

    private List<CompiledProgram> compile(List<Program> programs) {
        StringBuilder source = new StringBuilder(Program.IMPORTS);
        for (int k = 0; k < programs.size(); k++)
            source.append(programs.get(k).source("P" + k)).append('\n');
        Map<String, ByteArrayOutputStream> classes = compile(source);
        Function<String, @Nullable InputStream> files = name -> classes.containsKey(name)
                ? new ByteArrayInputStream(classes.get(name).toByteArray())
                : null;
        return IntStream.range(0, programs.size())
                .mapToObj(k -> new CompiledProgram(programs.get(k), () -> Copy.of("P" + k, files)))
                .toList();
    }

    private Map<String, ByteArrayOutputStream> compile(CharSequence source) {
        Map<String, ByteArrayOutputStream> classes = new HashMap<>();
        JavaFileManager inMemory = new ForwardingJavaFileManager<>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("memory:/" + name), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return classes.computeIfAbsent(name + ".class", _ -> new ByteArrayOutputStream());
                    }
                };
            }
        };
        JavaFileObject file =
                new SimpleJavaFileObject(URI.create("memory:/Programs.java"), JavaFileObject.Kind.SOURCE) {
                    @Override
                    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                        return source;
                    }
                };
        StringWriter errors = new StringWriter();
        List<String> options = List.of("-proc:none", "-nowarn", "-Xlint:none", "-Xmaxerrs", "1", "-cp", CLASS_PATH);
        if (!COMPILER.getTask(errors, inMemory, null, options, null, List.of(file))
                .call()) {
            throw new IllegalStateException("The grammar gave a program that is not Java:\n" + errors);
        }
        return classes;
    }

    private static Path home(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
