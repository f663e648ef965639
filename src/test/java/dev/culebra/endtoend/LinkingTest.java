package dev.culebra.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.Jit;
import dev.culebra.Range;
import java.io.Serializable;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A call in a kernel reaches the method that it reaches in Java, and a record compares in Java's order. */
@SuppressWarnings({"EqualsHashCode", "EqualsUnsafeCast", "SuperCallToObjectMethod"}) // These are the subject.
class LinkingTest {
    private interface Function extends IntUnaryOperator, Serializable {}

    private static void check(Function function) {
        IntUnaryOperator compiled = Jit.engine().strict().wrap(function);
        for (int x = 0; x < 3; x++) assertEquals(function.applyAsInt(x), compiled.applyAsInt(x));
    }

    private interface Marker {}

    private static class EqualToAll {
        @Override
        public boolean equals(Object other) {
            return true;
        }
    }

    private static final class Marked extends EqualToAll implements Marker {
        int compare(Object other) {
            return (Marker.super.equals(other) ? 1 : 0) + (super.equals(other) ? 2 : 0);
        }
    }

    @Test
    void anInterfacesSuperHasObjectsMethodsNotTheSuperclasses() {
        check(x -> new Marked().compare(new Marked()));
    }

    private interface Top extends Serializable {
        int apply(int x);

        default int twice(int x) {
            return 2 * apply(x) + secret();
        }

        private int secret() {
            return 100;
        }
    }

    private interface Left extends Top {
        @Override
        default int twice(int x) {
            return Top.super.twice(x) + 1000;
        }
    }

    private interface Right extends Top {}

    private static class Plain implements Right {
        @Override
        public int apply(int x) {
            return x + secret();
        }

        public int secret() {
            return 7;
        }
    }

    @Test
    void theMostSpecificDefaultRuns() {
        final class Both extends Plain implements Left {}
        Right both = new Both();
        check(x -> both.twice(x) + 10_000 * new Plain().twice(x));
    }

    @Test
    void aLambdaCallsItsInterfacesSuper() {
        Left outside = x -> x + 5;
        check(x -> outside.twice(x) + ((Left) y -> 3 * y).twice(x));
    }

    private interface Secretive extends Serializable {
        private int value() {
            return 1;
        }

        default int tell() {
            return value();
        }
    }

    private interface Open extends Secretive {
        int value();
    }

    @Test
    void aLambdaDoesNotOverrideAPrivateMethod() {
        Open open = () -> 20;
        check(x -> open.tell() + open.value());
    }

    private abstract static class Source<T> {
        abstract T next(T previous);
    }

    private static final class Counter extends Source<Integer> {
        @Override
        Integer next(Integer previous) {
            return previous + 1;
        }
    }

    @Test
    void aBridgeLeadsToItsMethod() {
        Source<Integer> source = new Counter();
        check(x -> source.next(x));
    }

    @Test
    void aMethodOfAPackageIsOverriddenFromElsewhereOnlyThroughAWiderOne(@TempDir Path folder) throws Exception {
        Compiled.javac(folder, "A", """
                package p;
                public class A {
                    int m() { return 1; }
                    public static int call(A a) { return a.m(); }
                    public static class Wide extends A { protected int m() { return 2; } }
                }""");
        Compiled.javac(folder, "B", """
                package q;
                public class B extends p.A {
                    public int m() { return 3; }
                    public static class Through extends p.A.Wide { protected int m() { return 4; } }
                    public static class Below extends B { public int m() { return 5; } }
                    public static dev.culebra.Range.LongTerm term() {
                        return i -> 1000 * call(new B()) + 100 * call(new Through()) + 10 * call(new Below())
                                + ((B) new Below()).m();
                    }
                }""");
        try (URLClassLoader loader = Compiled.loader(folder)) {
            var term =
                    (Range.LongTerm) loader.loadClass("q.B").getMethod("term").invoke(null);
            assertEquals(1415, term.applyAsLong(0));
            assertEquals(1415, Jit.engine().strict().range(1).sumLong(term));
        }
    }

    private static final class Noisy {
        final int[] log;
        final int digit;

        Noisy(int[] log, int digit) {
            this.log = log;
            this.digit = digit;
        }

        @Override
        public boolean equals(Object other) {
            log[0] = 10 * log[0] + digit;
            return digit == ((Noisy) other).digit;
        }
    }

    private record Mixed(Noisy a, int b, Noisy c, double d, Noisy e) {}

    @Test
    void aRecordComparesItsComponentsInJavasOrder() {
        int[] log = {0};
        check(x -> {
            log[0] = 0;
            Mixed left = new Mixed(new Noisy(log, 1), 0, new Noisy(log, 2), 0, new Noisy(log, 3));
            Mixed right = new Mixed(new Noisy(log, 1), x & 1, new Noisy(log, 2), x & 2, new Noisy(log, 3));
            return left.equals(right) ? -log[0] : log[0];
        });
    }
}
