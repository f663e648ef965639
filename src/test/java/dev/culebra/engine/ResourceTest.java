package dev.culebra.engine;

import static dev.culebra.engine.Kernels.assertCollected;
import static dev.culebra.engine.Kernels.assertNative;
import static dev.culebra.engine.Kernels.coldAndHot;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.runtime.Stack;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.objectweb.asm.ClassReader;

/** Stacks, code and classes are held no longer than they are needed. */
class ResourceTest {
    private static long depth(long n) {
        return n == 0 ? 0 : depth(n - 1) * 3 ^ n;
    }

    @Test
    void runawayRecursionThrowsAndTheFunctionStillWorks() throws Exception {
        LongUnaryOperator f = Jit.wrap(ResourceTest::depth);
        for (Thread.Builder threads : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            FutureTask<?> check = new FutureTask<>(
                    () -> {
                        assertNative(() -> assertThrows(StackOverflowError.class, () -> f.applyAsLong(-1)));
                        coldAndHot(() -> assertEquals(depth(50), f.applyAsLong(50)));
                        assertThrows(StackOverflowError.class, () -> f.applyAsLong(-1));
                        assertEquals(depth(2000), f.applyAsLong(2000));
                    },
                    null);
            threads.start(check);
            check.get();
        }
    }

    @Test
    void virtualThreadsDoNotHoldAStackEach() throws Exception {
        int threads = 10_000;
        int before = Stack.count();
        CountDownLatch allBlocked = new CountDownLatch(threads);
        IntUnaryOperator f = Jit.engine().strict().wrap(n -> {
            if (n < 0) return awaitOthers(allBlocked);
            return (int) depth(n);
        });
        assertNative(() -> assertEquals(1, f.applyAsInt(1)));
        List<Future<Integer>> results = new ArrayList<>();
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            // Each blocks in the middle of a call, in the Java code that its kernel left for.
            for (int k = 0; k < threads; k++) results.add(executor.submit(() -> f.applyAsInt(100) + f.applyAsInt(-1)));
        }
        for (Future<Integer> result : results) assertEquals((int) depth(100), result.get());
        // One for each carrier, and a few for threads that waited with a stack while the JDK linked a call site.
        assertTrue(
                Stack.count() - before <= 100 + Runtime.getRuntime().availableProcessors(),
                () -> Stack.count() + " stacks");
    }

    private static int awaitOthers(CountDownLatch latch) {
        latch.countDown();
        try {
            latch.await();
            return 0;
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void codeIsNotWritable() throws IOException {
        IntUnaryOperator f = Jit.wrap(x -> x * 5);
        var address = Pattern.compile("\\p{XDigit}{10,}").matcher(Jit.explain(f).assembly());
        assertTrue(address.find());
        long code = Long.parseLong(address.group(), 16);
        List<String> permissions = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .map(line -> line.split("[- ]", 3))
                .filter(parts ->
                        Long.parseUnsignedLong(parts[0], 16) <= code && code < Long.parseUnsignedLong(parts[1], 16))
                .map(parts -> parts[2].substring(0, 4))
                .toList();
        assertEquals(List.of("r-xp"), permissions);
        assertEquals(10, f.applyAsInt(2));
    }

    @Test
    void aConstantIsNotKeptAlive() {
        assertCollected(specialiseOnAnObject());
    }

    private static WeakReference<?> specialiseOnAnObject() {
        PolicyTest.Line line = new PolicyTest.Line(2, 1);
        coldAndHot(() ->
                assertEquals(4, Jit.range(2).sumLong(i -> Jit.constant(line).at(i))));
        return new WeakReference<>(line);
    }

    /** Loaded anew by each {@link Loader}. */
    public static final class Plugin implements Runnable, IntSupplier {
        interface Own {
            int of(int x);
        }

        private int weight = 3;

        @Override
        public void run() {
            Own own = Jit.engine().strict().wrap(x -> x * weight);
            for (int k = 0; k < 2000; k++) {
                weight = own.of(1);
                if (Jit.engine().strict().range(4).sumLong(i -> weight) != 12) throw new AssertionError();
                Jit.engine().isa(Isa.JAVA).range(1).forEach(i -> weight = 3);
            }
        }

        @Override
        public int getAsInt() {
            return weight;
        }
    }

    private static final class Loader extends ClassLoader {
        Loader() {
            super(ResourceTest.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            // The outer class too, since it is the nest's host.
            if (!name.startsWith(ResourceTest.class.getName())) return super.loadClass(name, resolve);
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) return loaded;
            try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length, ResourceTest.class.getProtectionDomain());
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        Object newPlugin() throws ReflectiveOperationException {
            return loadClass(Plugin.class.getName()).getConstructor().newInstance();
        }
    }

    @Test
    void aLoaderWithItsOwnKernelsIsCollected() throws Exception {
        assertCollected(usePlugin(plugin -> ((Runnable) plugin).run()));
    }

    @Test
    void aLoaderWhoseClassAnotherKernelInlinedIsCollected() throws Exception {
        assertCollected(usePlugin(plugin -> coldAndHot(() -> assertEquals(6, twice((IntSupplier) plugin)))));
        assertNative(() -> assertEquals(6, twice(new Plugin())));
    }

    /** Uses nothing but the library and the JDK. */
    public static final class Application implements Runnable {
        @Override
        public void run() {
            int[] out = new int[100];
            for (int k = 0; k < 2000; k++) Jit.engine().strict().range(100).forEach(i -> out[i] = Math.floorMod(i, 7));
            if (out[99] != 1) throw new AssertionError();
        }
    }

    @Test
    void aLoaderThatBundlesTheLibraryIsCollected() throws Exception {
        assertCollected(runBundled());
    }

    private static WeakReference<?> runBundled() throws Exception {
        URL[] parts = Stream.of(Jit.class, ClassReader.class, Application.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (URLClassLoader loader = new URLClassLoader(parts, ClassLoader.getPlatformClassLoader())) {
            ((Runnable) loader.loadClass(Application.class.getName())
                            .getConstructor()
                            .newInstance())
                    .run();
            return new WeakReference<>(loader);
        }
    }

    private static long twice(IntSupplier supplier) {
        return Jit.range(2).sumLong(i -> supplier.getAsInt());
    }

    private static WeakReference<?> usePlugin(Consumer<Object> use) throws Exception {
        Loader loader = new Loader();
        use.accept(loader.newPlugin());
        return new WeakReference<>(loader);
    }
}
