package dev.culebra.bench;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Optional;
import java.util.function.Supplier;

/** The matrix product of OpenBLAS on one thread, called on Java's arrays. */
final class OpenBlas {
    private static final int ROW_MAJOR = 101, NOT_TRANSPOSED = 111;
    private static final FunctionDescriptor DGEMM = FunctionDescriptor.ofVoid(
            JAVA_INT,
            JAVA_INT,
            JAVA_INT,
            JAVA_INT,
            JAVA_INT,
            JAVA_INT,
            JAVA_DOUBLE,
            ADDRESS,
            JAVA_INT,
            ADDRESS,
            JAVA_INT,
            JAVA_DOUBLE,
            ADDRESS,
            JAVA_INT);

    private OpenBlas() {}

    /** Gives nothing if the library is not installed. */
    static Optional<Supplier<Object>> product(int n, double[] a, double[] b) {
        SymbolLookup library;
        try {
            library = SymbolLookup.libraryLookup("libopenblas.so.0", Arena.global());
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
        Linker linker = Linker.nativeLinker();
        MethodHandle setThreads = linker.downcallHandle(
                library.find("openblas_set_num_threads").orElseThrow(), FunctionDescriptor.ofVoid(JAVA_INT));
        MethodHandle dgemm =
                linker.downcallHandle(library.find("cblas_dgemm").orElseThrow(), DGEMM, Linker.Option.critical(true));
        double[] c = new double[n * n];
        MemorySegment left = MemorySegment.ofArray(a),
                right = MemorySegment.ofArray(b),
                result = MemorySegment.ofArray(c);
        return Optional.of(() -> {
            try {
                setThreads.invokeExact(1);
                dgemm.invokeExact(
                        ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, n, n, n, 1.0, left, n, right, n, 0.0, result, n);
                return c;
            } catch (Throwable e) {
                throw new IllegalStateException(e);
            }
        });
    }
}
