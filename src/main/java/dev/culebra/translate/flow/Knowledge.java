package dev.culebra.translate.flow;

import dev.culebra.classfile.BranchHistory;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.WrittenFields;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * All that a walk starts with, and that outlives it.
 *
 * @param unwrap gives the lambda inside a wrapped function, and null for any other object
 * @param forcedExits for tests, picks the {@link InlinedCall#site}s at which to leave for no reason
 */
public record Knowledge(
        MemberAccess memberAccess,
        UnaryOperator<@Nullable Object> unwrap,
        Library library,
        Intrinsics intrinsics,
        Findings findings,
        PathTable paths,
        WrittenFields writtenFields,
        @Nullable BranchHistory history,
        @Nullable LongPredicate forcedExits) {}
