package dev.culebra.programs;

import dev.culebra.Jit;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** Compiles programs in memory, many to a run of javac, and loads them. */
final class Javac {
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    private static final String CLASS_PATH = home(Jit.class) + File.pathSeparator + home(Subject.class);

    private final JavaFileManager files = COMPILER.getStandardFileManager(null, null, null);

    List<Subject> load(List<Program> programs) {
        StringBuilder source = new StringBuilder(Program.IMPORTS);
        for (int k = 0; k < programs.size(); k++)
            source.append(programs.get(k).source("P" + k)).append('\n');
        ClassLoader loader = new Loader(compile(source));
        List<Subject> subjects = new ArrayList<>();
        try {
            for (int k = 0; k < programs.size(); k++) {
                Constructor<?> constructor = loader.loadClass("P" + k).getDeclaredConstructor();
                constructor.setAccessible(true);
                subjects.add((Subject) constructor.newInstance());
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        return subjects;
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
        List<String> options = List.of("-proc:none", "-nowarn", "-Xlint:none", "-cp", CLASS_PATH);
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

    private static final class Loader extends ClassLoader {
        private final Map<String, ByteArrayOutputStream> classes;

        Loader(Map<String, ByteArrayOutputStream> classes) {
            super(Subject.class.getClassLoader());
            this.classes = classes;
            setDefaultAssertionStatus(true);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!classes.containsKey(name + ".class")) throw new ClassNotFoundException(name);
            byte[] bytes = classes.get(name + ".class").toByteArray();
            return defineClass(name, bytes, 0, bytes.length);
        }

        @Override
        public @Nullable InputStream getResourceAsStream(String name) {
            if (!classes.containsKey(name)) return super.getResourceAsStream(name);
            return new ByteArrayInputStream(classes.get(name).toByteArray());
        }
    }
}
