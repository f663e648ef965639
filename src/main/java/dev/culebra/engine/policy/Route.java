package dev.culebra.engine.policy;

/** The two ways in which a site can take a call. */
public enum Route {
    /** Through the site's versions, with all that finding, binding and leaving native code cost. */
    NATIVE,
    /** Straight to the user's lambda. */
    JAVA;

    Route other() {
        return this == NATIVE ? JAVA : NATIVE;
    }
}
