package dev.culebra.engine.options;

import java.util.List;
import java.util.Locale;

/** The library's system properties. Each can also be set in the environment: {@code culebra.isa} as CULEBRA_ISA. */
public final class Settings {
    public static final boolean STRICT = flag("culebra.strict");
    public static final boolean FAST_MATH = flag("culebra.fastmath");
    public static final boolean BACKGROUND = flag("culebra.background");
    public static final InstructionSet CEILING =
            InstructionSet.valueOf(choice("culebra.isa", "avx512", "avx512", "avx2", "interpreter", "java")
                    .toUpperCase(Locale.ROOT));
    public static final String LOG = choice("culebra.log", "off", "off", "events", "ir", "asm");
    public static final boolean PERF_MAP = flag("culebra.perfmap");

    private Settings() {}

    /** Which of the {@code choices} a property has, in any letter case. Anything else is ignored with a warning. */
    private static String choice(String property, String otherwise, String... choices) {
        String value = System.getProperty(property);
        if (value == null)
            value = System.getenv(property.toUpperCase(Locale.ROOT).replace('.', '_'));
        if (value == null || value.isBlank()) return otherwise;
        for (String choice : choices) {
            if (choice.equalsIgnoreCase(value.strip())) return choice;
        }
        String warning = "Ignoring " + property + "=" + value + ": expected one of " + List.of(choices);
        System.getLogger("dev.culebra").log(System.Logger.Level.WARNING, warning);
        return otherwise;
    }

    private static boolean flag(String property) {
        return choice(property, "false", "true", "false").equals("true");
    }
}
