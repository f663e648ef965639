package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.translate.flow.IntrinsicContext;
import org.jspecify.annotations.Nullable;

/** Translates calls of some methods in the {@link IntrinsicTable}. Most are enums, since a cold JVM is slow to link lambdas. */
interface Intrinsic {
    /** Gives what {@link Intrinsics} describes. A receiver is the first argument, and is not null. */
    @Nullable
    Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments);
}
