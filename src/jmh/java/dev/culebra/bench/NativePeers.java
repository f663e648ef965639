package dev.culebra.bench;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The kernels of src/jmh/c, built by whichever of clang, gcc and ISPC are on the PATH, and called on Java's arrays. */
final class NativePeers {
    private static final Path FOLDER = Path.of("target", "bench");
    private static final String C_OPTIONS = "-O3 -march=native -mprefer-vector-width=512 -fPIC -c";
    private static final List<String> C_SOURCES = List.of("kernels.c", "nests.c", "bytes.c");

    private NativePeers() {}

    /** Builds a library with each compiler that is installed, and returns their versions. */
    static List<String> build() throws IOException {
        Files.createDirectories(FOLDER);
        for (Contender contender : Contender.values()) Files.deleteIfExists(library(contender));
        Optional<String> clang = installed("clang").or(() -> installed("clang-19")), gcc = installed("gcc");
        Optional<String> linker = gcc.or(() -> clang);
        if (linker.isEmpty()) return List.of();
        List<String> versions = new ArrayList<>();
        clang.ifPresent(compiler -> versions.add(build(
                Contender.CLANG, compiler, C_OPTIONS + " -ffp-contract=off -fno-math-errno", C_SOURCES, linker.get())));
        gcc.ifPresent(compiler ->
                versions.add(build(Contender.GCC, compiler, C_OPTIONS + " -ffast-math", C_SOURCES, linker.get())));
        installed("ispc")
                .ifPresent(compiler -> versions.add(build(
                        Contender.ISPC,
                        compiler,
                        "-O3 --pic --woff --opt=disable-fma --target=host",
                        List.of("kernels.ispc"),
                        linker.get())));
        return List.copyOf(versions);
    }

    private static String build(Contender peer, String compiler, String options, List<String> sources, String linker) {
        List<String> link =
                new ArrayList<>(List.of(linker, "-shared", "-o", library(peer).toString()));
        for (String source : sources) {
            String object = FOLDER.resolve(source + ".o").toString();
            Processes.run((compiler + " " + options + " src/jmh/c/" + source + " -o " + object).split(" ", -1));
            link.add(object);
        }
        link.add("-lm");
        // Linked apart, since a library linked with -ffast-math switches the whole process to flush-to-zero.
        Processes.run(link.toArray(String[]::new));
        return Processes.run(compiler, "--version").lines().findFirst().orElse(compiler);
    }

    private static Optional<String> installed(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .filter(folder -> Files.isExecutable(Path.of(folder, program)))
                .findAny()
                .map(_ -> program);
    }

    private static Path library(Contender peer) {
        return FOLDER.resolve(peer + ".so");
    }

    /** A call of the function in each library that has it. */
    static Map<Contender, Supplier<Object>> bind(String function, int count, Object... arrays) {
        Map<Contender, Supplier<Object>> ways = new EnumMap<>(Contender.class);
        for (Contender peer : Contender.values()) {
            if (!Files.exists(library(peer))) continue;
            SymbolLookup.libraryLookup(library(peer), Arena.global())
                    .find(function)
                    .ifPresent(address -> ways.put(peer, call(address, count, arrays)));
        }
        return ways;
    }

    private static Supplier<Object> call(MemorySegment address, int count, Object[] arrays) {
        MemoryLayout[] pointers = Collections.nCopies(arrays.length, ADDRESS).toArray(MemoryLayout[]::new);
        FunctionDescriptor type = FunctionDescriptor.ofVoid(JAVA_INT).appendArgumentLayouts(pointers);
        MethodHandle downcall = Linker.nativeLinker().downcallHandle(address, type, Linker.Option.critical(true));
        Object[] segments = Arrays.stream(arrays).map(NativePeers::segment).toArray();
        MethodHandle bound =
                MethodHandles.insertArguments(MethodHandles.insertArguments(downcall, 0, count), 0, segments);
        Object result = arrays[arrays.length - 1];
        return () -> {
            try {
                bound.invokeExact();
                return result;
            } catch (Throwable e) {
                throw new IllegalStateException(e);
            }
        };
    }

    private static MemorySegment segment(Object array) {
        return switch (array) {
            case double[] a -> MemorySegment.ofArray(a);
            case float[] a -> MemorySegment.ofArray(a);
            case long[] a -> MemorySegment.ofArray(a);
            case byte[] a -> MemorySegment.ofArray(a);
            case short[] a -> MemorySegment.ofArray(a);
            default -> MemorySegment.ofArray((int[]) array);
        };
    }
}
