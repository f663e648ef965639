package dev.culebra.engine;

import java.util.List;
import java.util.Locale;

/** The library's system properties. Each can also be set in the environment: {@code culebra.isa} as CULEBRA_ISA. */
final class Settings {
    private Settings() {}

    /** Which of the {@code choices} a property has, in any letter case. Anything else is ignored with a warning. */
    static String choice(String property, String otherwise, String... choices) {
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

    static boolean flag(String property) {
        return choice(property, "false", "true", "false").equals("true");
    }
}
