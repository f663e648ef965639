package dev.culebra.engine;

import dev.culebra.bytecode.Assumption;
import dev.culebra.bytecode.Path;
import dev.culebra.bytecode.Translation;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Keeps a site from compiling more than it gains. A call with a new constant runs as Java, and its time is credited to
 * that constant; the constant is compiled once it has cost as much as compiling would. So 100,000 trees that are each
 * evaluated once are never compiled, and a tree that is evaluated for long soon is.
 *
 * <p>Finding the constant and reading the clock take longer than a short call does. So a hot site looks at a random
 * sample of its waiting calls, about one for each {@link #SAMPLE_NANOS} of their work, and lets each stand for the rest.
 */
final class Waitlist {
    private static final int MAX_CANDIDATES = 1024;
    private static final long SAMPLE_NANOS = 50_000;
    /** Bounds how long it takes to notice that calls have become slow. */
    private static final long MAX_CALLS_PER_SAMPLE = 512;

    /** A constant that has no version yet. */
    static final class Candidate {
        final Kernel kernel;
        private final long key;
        private volatile long credit;

        private Candidate(long key, Kernel kernel) {
            this.key = key;
            this.kernel = kernel;
        }

        boolean hasPaid(long price) {
            return credit >= price;
        }
    }

    private final LinkedHashMap<Long, Candidate> byRecentUse = new LinkedHashMap<>(16, 0.75f, true);
    private long workPerSample = 1;

    /** Whether a call missed on something that {@code Jit.constant} asked for. */
    static boolean isNewConstant(Call miss) {
        Assumption failed = Objects.requireNonNull(miss.failed);
        if (failed.isHint()) return true;
        for (Assumption other : Objects.requireNonNull(miss.version.translation).assumptions()) {
            if (other.isHint() && (other.paths()[0] == failed.paths()[0] || subjectOf(other) == subjectOf(failed))) {
                return true;
            }
        }
        return false;
    }

    private static Path subjectOf(Assumption assumption) {
        Path[] paths = assumption.paths();
        return paths[0].source == Path.Source.CONSTANT ? paths[paths.length - 1] : paths[0];
    }

    synchronized Candidate candidateFor(Call miss) {
        long key = keyOf(miss);
        Candidate candidate = byRecentUse.get(key);
        if (candidate == null) {
            String name = miss.version.kernel.name;
            String obstacle = name + " has new constants or classes, and runs as Java until it has done enough work to"
                    + " pay for compiling\n  A strict engine compiles at once.";
            candidate = new Candidate(key, Kernel.inJava(name, obstacle, null));
            byRecentUse.put(key, candidate);
            if (byRecentUse.size() > MAX_CANDIDATES) byRecentUse.pollFirstEntry();
        }
        return candidate;
    }

    /** A hash of what the call has where the version assumed otherwise. A collision only shares credit. */
    private static long keyOf(Call miss) {
        Assumption failed = Objects.requireNonNull(miss.failed);
        Path subject = subjectOf(failed);
        Object found = miss.values[subject.id];
        if (found == null) return 0;
        if (subject.type.isPrimitive()) return Translation.bitsOf(found);
        if (!isNewConstant(miss)) return System.identityHashCode(found.getClass());
        if (!found.getClass().isArray() || found instanceof Object[]) return System.identityHashCode(found);
        return Arrays.deepHashCode(new Object[] {found});
    }

    /** Records a call that ran as Java. {@code isSample} says whether it stands for others that were not looked at. */
    synchronized void credit(Candidate candidate, long work, long nanos, boolean isSample) {
        long units = Math.max(work, 1);
        long represented = isSample ? Math.min(nanos * workPerSample / units, SAMPLE_NANOS) : 0;
        candidate.credit = candidate.credit + Math.max(nanos, represented);
        workPerSample = Math.clamp(SAMPLE_NANOS * units / Math.max(nanos, 1), 1, MAX_CALLS_PER_SAMPLE * units);
    }

    synchronized void remove(Candidate candidate) {
        byRecentUse.remove(candidate.key);
    }

    /** Whether to look at a call with so much work. It writes nothing that threads share. */
    boolean isSampled(long work) {
        return ((ThreadLocalRandom.current().nextInt() >>> 8) * workPerSample >>> 24) < work;
    }
}
