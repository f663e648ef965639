package dev.culebra.engine;

import dev.culebra.bytecode.Assumption;
import dev.culebra.bytecode.Path;
import dev.culebra.bytecode.Translation;
import dev.culebra.bytecode.Translator;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a translation that tells whether a call is a version's, without preparing it for native code. It is all
 * that a version which runs as Java needs. Java is right for any call, so checks that would copy arrays are left out.
 *
 * @param paths those that the assumptions need, in order
 */
record Guards(List<Path> paths, List<Assumption> assumptions) {
    static Guards of(Translation translation) {
        List<Path> all = translation.paths();
        boolean[] isCostly = new boolean[all.size()];
        for (Path path : all) isCostly[path.id] = path.isCostly() || anyOf(path.operands, isCostly);
        boolean[] isNeeded = new boolean[all.size()];
        List<Assumption> assumptions = new ArrayList<>();
        for (Assumption assumption : translation.assumptions()) {
            if (anyOf(assumption.paths(), isCostly)) continue;
            assumptions.add(assumption);
            for (Path path : assumption.paths()) isNeeded[path.id] = true;
        }
        List<Path> paths = new ArrayList<>();
        for (Path path : all.reversed()) {
            if (!isNeeded[path.id]) continue;
            paths.add(path);
            for (Path operand : path.operands) isNeeded[operand.id] = true;
        }
        return new Guards(List.copyOf(paths.reversed()), assumptions);
    }

    private static boolean anyOf(Path[] paths, boolean[] isMarked) {
        for (Path path : paths) {
            if (isMarked[path.id]) return true;
        }
        return false;
    }

    /** As {@link Translation#bind}. What depends on an argument that is {@link Translator#UNKNOWN} passes. */
    @Nullable
    Assumption check(@Nullable Object[] arguments, @Nullable Object[] values) {
        int next = 0;
        for (Path path : paths) {
            values[path.id] = anyUnknown(path.operands, values) ? Translator.UNKNOWN : path.read(arguments, values);
            for (; next < assumptions.size() && assumptions.get(next).after() == path.id; next++) {
                Assumption assumption = assumptions.get(next);
                if (!anyUnknown(assumption.paths(), values) && !assumption.holds(values)) return assumption;
            }
        }
        return null;
    }

    private static boolean anyUnknown(Path[] paths, @Nullable Object[] values) {
        for (Path path : paths) {
            if (values[path.id] == Translator.UNKNOWN) return true;
        }
        return false;
    }
}
