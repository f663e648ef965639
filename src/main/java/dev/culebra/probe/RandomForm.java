package dev.culebra.probe;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Random;

/**
 * Makes a {@link Random} in a given state. Only its serialized form can give it a Gaussian value to hand out next. That ends
 * with a flag, the value, the seed and one closing byte.
 */
public final class RandomForm {
    private static final class Trial {
        static final boolean PASSES = passes();

        private static boolean passes() {
            try {
                Random made = of(1, true, 0.5);
                return made.nextGaussian() == 0.5
                        && made.nextLong() == of(1, false, 0).nextLong();
            } catch (RuntimeException filteredOrChanged) {
                return false;
            }
        }
    }

    /** The constructor scrambles its argument with this, as is specified. */
    private static final long SCRAMBLER = 0x5DEECE66DL;

    private static final int FLAG_FROM_END = 1 + Double.BYTES + Long.BYTES + 1;

    private RandomForm() {}

    /** Tells whether this JVM lets {@link #of} make one that has a spare value. */
    public static boolean takesSpare() {
        return Trial.PASSES;
    }

    /** The seed is the generator's state, as it is after scrambling. */
    @SuppressWarnings("BanSerializableRead") // It reads only what it has just written.
    public static Random of(long seed, boolean hasSpare, double spare) {
        Random plain = new Random(seed ^ SCRAMBLER);
        if (!hasSpare) return plain;
        try {
            ByteArrayOutputStream written = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(written)) {
                out.writeObject(plain);
            }
            byte[] form = written.toByteArray();
            ByteBuffer.wrap(form)
                    .position(form.length - FLAG_FROM_END)
                    .put((byte) 1)
                    .putDouble(spare);
            return (Random) new ObjectInputStream(new ByteArrayInputStream(form)).readObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }
}
