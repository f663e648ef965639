package dev.culebra.engine;

import dev.culebra.bytecode.Assumption;
import dev.culebra.bytecode.Path;
import dev.culebra.bytecode.Translation;
import dev.culebra.bytecode.Translator;
import org.jspecify.annotations.Nullable;

/** Matches versions against a call of which some arguments are {@link Translator#UNKNOWN}. */
final class Placeholders {
    private Placeholders() {}

    /** Whether every assumption holds that does not depend on an unknown argument. */
    static boolean couldTake(Version version, @Nullable Object[] arguments) {
        Translation translation = version.translation;
        if (translation == null) return true;
        @Nullable Object[] values = new Object[translation.paths().size()];
        int next = 0;
        for (Path path : translation.paths()) {
            values[path.id] = anyUnknown(path.operands, values) ? Translator.UNKNOWN : path.read(arguments, values);
            for (; next < translation.assumptions().size(); next++) {
                Assumption assumption = translation.assumptions().get(next);
                if (assumption.after() != path.id) break;
                if (!anyUnknown(assumption.paths(), values) && !assumption.holds(values)) return false;
            }
        }
        return true;
    }

    private static boolean anyUnknown(Path[] paths, @Nullable Object[] values) {
        for (Path path : paths) {
            if (values[path.id] == Translator.UNKNOWN) return true;
        }
        return false;
    }
}
