package dev.culebra.classfile;

import org.jspecify.annotations.Nullable;

/** Does what an {@code invokedynamic} that concatenates strings does. */
public final class StringConcatenation {
    private StringConcatenation() {}

    public static String apply(Bytecode site, @Nullable Object[] parts) {
        Object[] constants = site.bootstrapArguments;
        String pattern = constants.length > 0 ? (String) constants[0] : "\1".repeat(parts.length);
        StringBuilder text = new StringBuilder();
        int nextPart = 0;
        int nextConstant = 1;
        for (int k = 0; k < pattern.length(); k++) {
            char c = pattern.charAt(k);
            if (c == '\1') text.append(parts[nextPart++]);
            else if (c == '\2') text.append(constants[nextConstant++]);
            else text.append(c);
        }
        return text.toString();
    }
}
