package dev.culebra.engine.policy;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Assumption;
import dev.culebra.binding.Translation;
import dev.culebra.engine.call.Call;
import dev.culebra.engine.compile.Kernel;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Objects;

/**
 * Keeps a site from compiling more than it gains. Its first versions are compiled at once. After that a call that needs a
 * new one runs as Java, and its time is credited to what is new about it; that is compiled once it has cost as much as
 * compiling would. So 100,000 trees that are each evaluated once are never compiled, and a tree that is evaluated for
 * long soon is.
 */
public final class Waitlist {
    private static final int FREE_COMPILES = 16;
    /** The first compiles in a JVM take far longer than the next will. */
    private static final long MAX_PRICE_NANOS = 10_000_000;
    /** A version that pushes another out has to earn more, or a site with too many would compile half the time. */
    private static final int FULL_SURCHARGE = 32;

    private static final int MAX_CANDIDATES = 1024;

    /** A constant or a class that has no version yet. */
    public static final class Candidate {
        /** What reports show while it waits. */
        public final Kernel kernel;

        private final long key;
        private volatile long credit;

        private Candidate(long key, Kernel kernel) {
            this.key = key;
            this.kernel = kernel;
        }
    }

    private final LinkedHashMap<Long, Candidate> byRecentUse = new LinkedHashMap<>(16, 0.75f, true);
    private volatile int compiles;
    private volatile long price;

    /** A compile that has run into a limit has been slow, and the next is likely to be as slow and as futile. */
    public synchronized void noteCompile(long nanos, boolean hasHitLimit) {
        compiles = hasHitLimit ? Math.max(compiles + 1, FREE_COMPILES) : compiles + 1;
        price = hasHitLimit ? nanos : Math.min(nanos, MAX_PRICE_NANOS);
    }

    /** Records that so many versions were dropped, and may be made again without waiting. */
    public synchronized void refund(int versions) {
        compiles = Math.max(0, Math.min(compiles, FREE_COMPILES) - versions);
    }

    /** Whether the site's next compile needs no credit. */
    public boolean isFree() {
        return compiles < FREE_COMPILES;
    }

    public boolean hasPaid(Candidate candidate, boolean isFull) {
        return candidate.credit >= (isFull ? FULL_SURCHARGE * price : price);
    }

    /** Finds the candidate of a call that broke an assumption of a translation, or adds it. */
    public synchronized Candidate candidateFor(String name, Translation missed, Call miss) {
        long key = keyOf(missed, miss);
        Candidate candidate = byRecentUse.get(key);
        if (candidate == null) {
            String why = name + " has new constants or classes, and runs as Java until it has done enough work to"
                    + " pay for compiling\n  A strict engine compiles at once.";
            candidate = new Candidate(key, Kernel.inJava(name, why));
            byRecentUse.put(key, candidate);
            if (byRecentUse.size() > MAX_CANDIDATES) byRecentUse.pollFirstEntry();
        }
        return candidate;
    }

    /** Records a call that waited. It stands for so many {@code calls} in all, since a hot site looks at a sample. */
    public synchronized void credit(Candidate candidate, long nanos, double calls) {
        long represented = (long) Math.min(nanos * calls, TieringPolicy.SAMPLE_NANOS);
        candidate.credit = candidate.credit + Math.max(nanos, represented);
    }

    public synchronized void remove(Candidate candidate) {
        byRecentUse.remove(candidate.key);
    }

    /** Whether a call missed on something that {@code Jit.constant} asked for. */
    public static boolean isNewConstant(Translation missed, Assumption failed) {
        if (failed.isHint()) return true;
        for (Assumption other : missed.assumptions()) {
            if (other.isHint() && (other.paths()[0] == failed.paths()[0] || subjectOf(other) == subjectOf(failed))) {
                return true;
            }
        }
        return false;
    }

    private static AccessPath subjectOf(Assumption assumption) {
        AccessPath[] paths = assumption.paths();
        return paths[0].source == AccessPath.Source.CONSTANT ? paths[paths.length - 1] : paths[0];
    }

    /** A hash of what the call has where the translation assumed otherwise. A collision only shares credit. */
    private static long keyOf(Translation missed, Call miss) {
        Assumption failed = Objects.requireNonNull(miss.failedAssumption());
        AccessPath subject = subjectOf(failed);
        Object found = miss.values()[subject.id];
        if (found == null) return 0;
        if (subject.type.isPrimitive()) return Translation.bitsOf(found);
        if (!isNewConstant(missed, failed)) return System.identityHashCode(found.getClass());
        if (!found.getClass().isArray() || found instanceof Object[]) return System.identityHashCode(found);
        return Arrays.deepHashCode(new Object[] {found});
    }
}
