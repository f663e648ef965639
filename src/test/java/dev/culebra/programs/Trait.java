package dev.culebra.programs;

import java.util.regex.Pattern;

/** Something in a program's source that changes what the program can be held to. */
public enum Trait {
    /** It calls a function that Java allows to differ in the last place. */
    APPROXIMATE("Math\\.(exp|log|sin|pow|tanh|atan2)\\("),
    /** It uses a class that is not initialised yet, which a strict engine may initialise sooner than Java would. */
    LAZY("Lazy\\."),
    /** It uses objects in ways of which the library compiles only some. */
    REFUSABLE(Pattern.quote(Grammar.REFUSABLE));

    private final Pattern sign;

    Trait(String sign) {
        this.sign = Pattern.compile(sign);
    }

    boolean isIn(String source) {
        return sign.matcher(source).find();
    }
}
