package dev.culebra.translate;

import static dev.culebra.translate.Oracle.agrees;
import static dev.culebra.translate.Oracle.agreesWithExits;
import static dev.culebra.translate.Oracle.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import java.io.Serializable;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** What Java builds for a kernel has the identities that Java would have given it, and runs no code twice. */
@SuppressWarnings({"ReferenceEquality", "BoxedPrimitiveEquality", "ArrayRecordComponent"})
class IdentityTest {
    record Point(int x) {}

    record Segment(Point from, Point to) {
        @Override
        public String toString() {
            return from + (from == to ? " is " : " is not ") + to;
        }
    }

    /** Its text tells whether its two objects are one. */
    record Both(Object a, Object b) {
        @Override
        public String toString() {
            return a == b ? "one" : "two";
        }
    }

    static final class Carrier extends RuntimeException {
        private static final long serialVersionUID = 1;
        final transient Object load;

        Carrier(Object load) {
            super(String.valueOf(load));
            this.load = load;
        }
    }

    @Test
    void anObjectWithTwoNamesIsOneAfterALoop() {
        agrees((n, d) -> {
            Point first = new Point(d.ints[0]);
            Point least = first;
            for (int i = 0; i < n; i++) if (d.ints[i] < least.x) least = new Point(d.ints[i]);
            return new Segment(first, least);
        });
        agrees((n, d) -> {
            Point last = new Point(0);
            Point kept = last;
            for (int i = 0; i < n; i++) {
                last = new Point(0);
                if (d.ints[i] > 0) kept = last;
            }
            return new Segment(last, kept);
        });
        agrees((n, d) -> {
            Point least = null;
            Point most = null;
            for (int i = 0; i < n; i++) {
                Point point = new Point(d.ints[i]);
                if (least == null || point.x < least.x) least = point;
                if (most == null || point.x > most.x) most = point;
            }
            return new Segment(least, most);
        });
        agrees((n, d) -> {
            Point first = new Point(d.ints[0]);
            Segment span = new Segment(first, first);
            for (int i = 1; i < n; i++) {
                Point point = new Point(d.ints[i]);
                span = new Segment(point.x <= span.from.x ? point : span.from, point.x >= 0 ? point : span.to);
            }
            return span;
        });
        agrees((n, d) -> {
            Point before = new Point(0);
            Point now = before;
            Point best = now;
            for (int i = 0; i < n; i++) {
                before = now;
                if (d.ints[i] != 0) now = new Point(d.ints[i]);
                if (now.x > best.x) best = now;
            }
            return new Segment[] {new Segment(before, now), new Segment(now, best), new Segment(best, before)};
        });
    }

    @Test
    void anObjectWithTwoNamesIsOneAfterABranch() {
        agrees((n, d) -> {
            Point one = new Point(1);
            return new Segment(one, n > 2 ? one : new Point(1));
        });
        agrees((n, d) -> {
            Point shared = new Point(n);
            Segment other = n > 2 ? new Segment(shared, shared) : new Segment(new Point(n), shared);
            return new Object[] {other, new Both(other.from, shared)};
        });
        agrees((n, d) -> {
            String text = "n" + n;
            return new Both(text, n > 2 ? text : "m" + n);
        });
        agrees((n, d) -> {
            Long box = 1000L + n;
            return new Both(box, n > 2 ? box : Long.valueOf(2000));
        });
        agrees((n, d) -> {
            int[] small = {n};
            return new Both(small, n > 2 ? small : new int[] {n});
        });
    }

    @Test
    void anExceptionHoldsTheObjectsThemselves() {
        agrees((n, d) -> {
            Point one = new Point(1);
            Point either = n > 2 ? one : new Point(1);
            d.out[0] = 1;
            if (n > 0) throw new Carrier(new Segment(one, either));
            return null;
        });
        Point outside = new Point(7);
        int[] out = {0};
        IntFunction<Object> thrower = Jit.engine().strict().wrap(n -> {
            Point either = n > 2 ? outside : new Point(n);
            out[0] = n;
            if (n > 0) throw new Carrier(either);
            return null;
        });
        assertSame(outside, assertThrows(Carrier.class, () -> thrower.apply(3)).load);
        assertTrue(Jit.explain(thrower).isNative());
    }

    @Test
    void aBoxFromOutsideComesBackAsItself() {
        Integer outside = 1000;
        IntFunction<Integer> alone = Jit.engine().strict().wrap(n -> {
            Integer sum = outside;
            for (int i = 0; i < n; i++) sum += i + 1;
            return sum;
        });
        assertSame(outside, alone.apply(0));
        assertEquals(1003, alone.apply(2));
        IntFunction<Both> inside = Jit.engine().strict().wrap(n -> new Both(n > 0 ? outside : Integer.valueOf(n), n));
        assertSame(outside, inside.apply(1).a);
        assertSame(Integer.valueOf(-5), inside.apply(-5).a);
        assertTrue(Jit.explain(alone).isNative() && Jit.explain(inside).isNative());
    }

    @Test
    @SuppressWarnings({"removal", "deprecation", "BoxedPrimitiveConstructor"})
    void aBoxThatIsMadeWithNewIsNeverTheSharedOne() {
        agreesWithExits(d -> {}, (n, d) -> n == 3 ? new Both(new Integer(n), n) : null);
    }

    static Segment apart(int n) {
        if (n <= 0) return new Segment(new Point(0), new Point(0));
        Segment inner = apart(n - 1);
        return new Segment(inner.to, new Point(inner.from.x + n));
    }

    static Segment together(int n) {
        if (n > 0) return together(n - 1);
        Point only = new Point(n);
        return new Segment(only, only);
    }

    static Point same(Point point, int n) {
        return n <= 0 ? point : same(point, n - 1);
    }

    @Test
    void recursionKeepsIdentities() {
        agrees((n, d) -> apart(n));
        agrees((n, d) -> together(n));
        agrees((n, d) -> {
            Point point = new Point(n);
            return new Segment(point, same(n > 3 ? point : new Point(n), n));
        });
        agrees((n, d) -> {
            Segment segment = apart(n);
            return segment.from == segment.to;
        });
        refuses("recursion of IdentityTest.together", (n, d) -> {
            Segment segment = together(n);
            return segment.from == segment.to;
        });
    }

    static int stock = 10;

    record Order(int count) {
        Order {
            if (count > stock) throw new IllegalArgumentException();
        }
    }

    record Weights(double[] all) {
        Weights {
            if (all[0] < 0) throw new IllegalArgumentException();
        }
    }

    record Noted(Data log, int count) {
        Noted {
            log.count = count;
        }
    }

    record Hashed(Object key) {
        Hashed {
            if (Objects.hashCode(key) == 1) throw new IllegalArgumentException();
        }
    }

    record Small(double x) {
        Small {
            if (Math.exp(x) > 1e9) throw new IllegalArgumentException();
        }
    }

    record Copied(int[] all) {
        Copied {
            all = all.clone();
        }
    }

    @Test
    void aConstructorThatCouldTellIsNotRunAgain() {
        refuses("Order, whose constructor", (n, d) -> new Order(n));
        refuses("Weights, whose constructor", (n, d) -> new Weights(d.doubles));
        refuses("Noted, whose constructor", (n, d) -> new Noted(d, n));
        refuses("Hashed, whose constructor", (n, d) -> new Hashed(n));
        refuses("Small, whose constructor", (n, d) -> new Small(n));
        refuses("Copied, whose constructor", (n, d) -> new Copied(d.ints));
        agrees((n, d) -> new Order(n + 3).count + new Copied(d.ints).all[n]);
    }

    record Checked(Point at, int[] values, String name, int size) {
        static final Point LIMIT = new Point(8);

        Checked {
            Objects.requireNonNull(at);
            assert size != 1 : size;
            if (at.x() > LIMIT.x || Math.abs(size) >= values.length || name.isEmpty()) {
                throw new IllegalArgumentException(name + size);
            }
        }

        @Override
        public String toString() {
            return at + name + size;
        }
    }

    @Test
    void aConstructorMayCheckWhatCannotChange() {
        agrees((n, d) -> new Checked(new Point(n), d.ints, "name", n - 1));
    }

    record Early(int size) {
        Early {
            if (size > 3) throw new IllegalArgumentException(this + " of " + size);
        }
    }

    @Test
    void aRecordUnderConstructionIsNotRebuilt() {
        agrees((n, d) -> new Early(d.out[0] = n).size);
    }

    @Test
    void noStandInIsSeenForALambdaOrARange() {
        Oracle.leaves("a cast of a lambda", (n, d) -> {
            Object lambda = (IntSupplier) () -> n;
            d.out[0] = 1;
            try {
                return n < 3 ? "" : (String) lambda;
            } catch (ClassCastException e) {
                return ((IntSupplier) lambda).getAsInt();
            }
        });
        agrees((n, d) -> {
            Object lambda = (Supplier<Integer> & Serializable) () -> n;
            d.out[0] = 1;
            if (n > 2) throw new Carrier(lambda instanceof Serializable);
            return null;
        });
        refuses("a Range", (n, d) -> Jit.range(n).parallel());
    }
}
