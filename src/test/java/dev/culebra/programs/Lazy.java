package dev.culebra.programs;

import java.util.function.IntSupplier;

/**
 * Classes whose initialisers show when they ran: they read what changes between trials, or have an effect. Each run of
 * a program has a {@link Copy} of its own.
 */
public final class Lazy {
    private Lazy() {}

    public static final class Reads {
        public static final int VALUE = Fixtures.setting;
    }

    static class Source {
        int read() {
            return 1;
        }
    }

    static final class Setting extends Source implements IntSupplier {
        @Override
        int read() {
            return Fixtures.setting;
        }

        @Override
        public int getAsInt() {
            return Fixtures.setting;
        }
    }

    public static final class ReadsByOverride {
        private static final Source SOURCE = new Setting();
        public static final int VALUE = SOURCE.read();
    }

    public static final class ReadsByInterface {
        private static final IntSupplier SOURCE = new Setting();
        public static final int VALUE = SOURCE.getAsInt();
    }

    public static final class ReadsAnother {
        public static final int VALUE = 3 * ReadsByOverride.VALUE;
    }

    /** It changes a field that the kernel may have read or written already. */
    public static final class Writes {
        static {
            Fixtures.stock += 100;
        }

        public static int negate(int x) {
            return -x;
        }
    }

    public static final class MayFail {
        public static final int VALUE = 100 / (Fixtures.setting & 3);
    }

    @SuppressWarnings("MutablePublicArray")
    public static final class Table {
        public static final int[] CUBES = {0, 1, 8, 27};
    }

    @SuppressWarnings("NonFinalStaticField")
    public static final class Counter {
        public static int count = Fixtures.note(2);
    }

    /** It has no default method, so the classes that implement it do not initialise it. */
    public interface Plain {
        int STAMP = Fixtures.note(3);
    }

    public interface WithDefault {
        int STAMP = Fixtures.note(4);

        default int twice(int x) {
            return 2 * x;
        }
    }

    public static class Parent {
        public static final int INHERITED = Fixtures.note(5);
    }

    public static final class Child extends Parent implements Plain, WithDefault {
        static {
            Fixtures.note(6);
        }
    }

    public enum Level {
        LOW,
        HIGH;

        public final int height = Fixtures.setting + ordinal();
    }
}
