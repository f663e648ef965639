package dev.culebra.programs;

/** Classes whose objects generated kernels make, share and return. */
public final class Made {
    private Made() {}

    public static final class Cell {
        public int value;
        public Cell next;
        public int[] data;

        public Cell(int value) {
            this.value = value;
        }

        public Cell then(Cell other) {
            next = other;
            return this;
        }

        public Cell add(int term) {
            value += term;
            return this;
        }
    }

    /** It has only final fields, so nothing but its identity tells it from a copy. */
    public static final class Point {
        public final int x;

        public Point(int x) {
            this.x = x;
        }

        public Point least(Point other) {
            return other.x < x ? other : this;
        }
    }

    public record Pair(Object first, Object second) {}

    public static final class Holder {
        public Object first;
        public Object second;
    }

    public static Holder holder(Object first, Object second) {
        Holder holder = new Holder();
        holder.first = first;
        holder.second = second;
        return holder;
    }

    public record Counted(int value) {
        public Counted {
            Fixtures.note(1);
        }
    }

    public record Halved(int value) {
        public Halved {
            value /= 2;
        }
    }

    public record Order(int amount) {
        public Order {
            if (amount > Fixtures.stock) throw new IllegalArgumentException("only " + Fixtures.stock + " left");
        }
    }

    /** The constructor would reject the order if it ran again. */
    public static Order take(int amount) {
        Order order = new Order(amount);
        Fixtures.stock -= amount;
        return order;
    }

    @SuppressWarnings("ArrayRecordComponent")
    public record Weights(int[] values) {
        public Weights {
            if (values[0] < 0) throw new IllegalArgumentException("negative weight");
        }

        public Weights less(int amount) {
            values[0] -= amount;
            return this;
        }
    }

    /** Its {@code equals} has an effect and fails on null, which shows the order in which a record compares. */
    public static final class Id {
        private final int value;

        public Id(int value) {
            this.value = value;
        }

        @Override
        @SuppressWarnings({"EqualsUnsafeCast", "EqualsBrokenForNull"})
        public boolean equals(Object other) {
            Fixtures.note(value);
            return value == ((Id) other).value;
        }

        @Override
        public int hashCode() {
            return value;
        }
    }

    public record Key(Id first, int kind, Id last) {}

    public record Measure(double amount, float error, long unit) {}

    public interface Marker {}

    public interface Ranked {
        default int rank(int x) {
            return x + 1;
        }
    }

    public interface Senior extends Ranked {
        @Override
        default int rank(int x) {
            return 2 * Ranked.super.rank(x);
        }
    }

    public static class Lenient implements Ranked {
        @Override
        public int rank(int x) {
            return -x;
        }

        @Override
        public boolean equals(Object other) {
            return true;
        }

        @Override
        public int hashCode() {
            return 0;
        }
    }

    /** Each {@code super} call has a different method to find. */
    public static final class Heir extends Lenient implements Marker, Senior {
        public boolean isSame(Object other) {
            return Marker.super.equals(other);
        }

        public boolean isLike(Object other) {
            return super.equals(other);
        }

        public int ranks(int x) {
            return 31 * Senior.super.rank(x) + super.rank(x);
        }
    }
}
