package dev.culebra.engine.site;

import dev.culebra.engine.call.Call;

/** A call, bound to the version that takes it or that it came closest to. */
public record Match(Version version, Call call) {
    /** Whether the version takes the call. */
    public boolean isHit() {
        return call.meetsAssumptions();
    }
}
