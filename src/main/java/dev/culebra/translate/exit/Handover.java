package dev.culebra.translate.exit;

import dev.culebra.binding.Exit;
import dev.culebra.binding.Exit.Reason;
import dev.culebra.binding.FrameRecipe;
import dev.culebra.binding.Recipe;
import dev.culebra.classfile.BranchHistory;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Position;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.Restart;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how Java takes over at a point, and writes the {@link Exit} for it.
 *
 * <p>Where nothing has been stored and no loop is involved, Java simply runs the call or the iteration again. Otherwise it
 * goes on from a {@link FrameSnapshot}. If that cannot be had, because of an object that Java cannot rebuild or a call that
 * it cannot enter, the next walk leaves that allocation or call to Java as a whole.
 */
final class Handover {
    /** An exit, and the words that it hands out. */
    @SuppressWarnings("ArrayRecordComponent")
    record PlannedExit(Exit exit, Value[] words) {}

    /** A redo hands these out: nothing, or the fields, index and state at the start of the iteration. */
    private Value[] restart = {};

    private final CurrentPoint here;
    private final MemberAccess access;
    private final Findings findings;
    private final RecipeBuilder.Parts parts;

    Handover(CurrentPoint here, MemberAccess access, Findings findings, RecipeBuilder.Parts parts) {
        this.here = here;
        this.access = access;
        this.findings = findings;
        this.parts = parts;
    }

    void startIteration(Object[] indexAndState) {
        List<Value> words = new ArrayList<>(List.of(here.state().fields));
        for (Object value : indexAndState) words.add((Value) value);
        restart = words.toArray(new Value[0]);
    }

    boolean isInIteration() {
        return restart.length > 0;
    }

    PlannedExit redo(@Nullable Refusal cause) {
        return new PlannedExit(new Exit.Redo(isInIteration(), cause), restart);
    }

    /** Has Java go on before an instruction of the current method, or start again if it cannot and may. */
    PlannedExit resume(int index, Reason reason, @Nullable Refusal cause) {
        boolean mayRedo = !here.state().hasStored;
        RecipeBuilder recipes = newRecipes(!mayRedo, true);
        try {
            return plan(new FrameSnapshot(here, access, recipes).before(index), recipes, reason, cause, null);
        } catch (Refusal obstacle) {
            if (obstacle.isLimit()) throw obstacle;
            // A stream that only Java can finish, or whose result only Java can make, would have every call redone.
            Virtual culprit = recipes.culprit();
            boolean needsJdk =
                    culprit != null && (Ref.isStream(culprit) || culprit.type == DoubleSummaryStatistics.class);
            if (mayRedo && !needsJdk) return redo(cause);
            throw avoid(recipes, obstacle, cause == null ? obstacle : cause);
        }
    }

    /** As {@link #resume}, for an exit that the kernel can do without. Gives null if it would take anything more. */
    @Nullable
    PlannedExit resumeIfEasy(int index, Reason reason, BranchHistory.@Nullable Way branch) {
        RecipeBuilder recipes = newRecipes(reason == Reason.FORCED, true);
        try {
            return plan(new FrameSnapshot(here, access, recipes).before(index), recipes, reason, null, branch);
        } catch (Refusal obstacle) {
            if (obstacle.isLimit()) throw obstacle;
            return null;
        }
    }

    /** Has Java run a block that is sure to throw, or with a negative place the current call of the JDK. */
    PlannedExit throwing(int place) {
        RecipeBuilder recipes = newRecipes(true, false);
        FrameSnapshot snapshot = new FrameSnapshot(here, access, recipes);
        try {
            return plan(
                    place < 0 ? snapshot.throwingCall() : snapshot.throwingFrom(place),
                    recipes,
                    Reason.THROWS,
                    null,
                    null);
        } catch (Refusal obstacle) {
            throw obstacle.isLimit() ? obstacle : avoid(recipes, obstacle, obstacle);
        }
    }

    PlannedExit returning(Ref result) {
        RecipeBuilder recipes = newRecipes(true, false);
        recipes.describe(here.state());
        try {
            Recipe recipe = recipes.result(result);
            return new PlannedExit(new Exit.Return(recipe, recipes.ownWords(), recipes.stackArrays()), recipes.words());
        } catch (Refusal obstacle) {
            Virtual culprit = recipes.culprit();
            if (culprit != null && findings.leaveToJava(culprit.site, obstacle)) throw new Restart();
            throw obstacle;
        }
    }

    private RecipeBuilder newRecipes(boolean mayRestart, boolean handsOutIteration) {
        int first = handsOutIteration && isInIteration() ? here.state().fields.length : restart.length;
        return new RecipeBuilder(
                parts, mayRestart, Arrays.copyOfRange(restart, Math.min(first, restart.length), restart.length));
    }

    private PlannedExit plan(
            List<FrameRecipe> frames,
            RecipeBuilder recipes,
            Reason reason,
            @Nullable Refusal cause,
            BranchHistory.@Nullable Way branch) {
        for (FrameRecipe frame : frames) parts.paths().hold(frame.point().method().owner);
        FrameRecipe top = frames.getLast();
        Position position = here.frame().position();
        if (reason != Reason.NEEDS_JAVA && !top.point().method().isHidden()) {
            position = top.point().method().position(top.point().index(), null);
        }
        boolean isInIteration = isInIteration() && reason != Reason.THROWS;
        return new PlannedExit(
                new Exit.Resume(
                        List.copyOf(frames),
                        reason,
                        cause,
                        position,
                        isInIteration,
                        recipes.ownWords(),
                        recipes.stackArrays(),
                        branch),
                recipes.words());
    }

    /** Gives the restart that leaves the obstacle to Java, or if that has been tried the refusal of the kernel. */
    private RuntimeException avoid(RecipeBuilder recipes, Refusal obstacle, Refusal cause) {
        Virtual culprit = recipes.culprit();
        // The stages of a stream go to Java one by one, and each passes on what Java is needed for.
        Refusal reason = culprit != null && RecipeBuilder.isOfStream(culprit) ? cause : obstacle;
        if (culprit != null && findings.leaveToJava(culprit.site, reason)) return new Restart();
        for (InlinedCall call = here.frame(); call != null; call = call.caller) {
            boolean wasMisjudged = !call.isPlumbing && access.mayCopy(call.method) && !access.canCopy(call.method);
            if (wasMisjudged && findings.learn(Findings.UNCOPYABLE, call.method)) return new Restart();
        }
        InlinedCall opaque = here.frame().outermostOpaque;
        InlinedCall caller = here.isInRecursion() ? here.frameOfEntry() : opaque == null ? null : opaque.caller;
        cause.at(here.frame().position());
        if (caller != null && findings.leaveToJava(caller.site(), cause)) return new Restart();
        for (InlinedCall call = here.frame(); call != null; call = call.caller) {
            Class<?> owner = call.method.owner;
            if (call.isPlumbing || Classes.isJdk(owner) || access.isOpen(owner)) continue;
            return MemberAccess.closed(owner, "code that needs Java after a store")
                    .at(here.frame().position());
        }
        return cause.forKernel(cause == obstacle ? "" : ", where Java cannot take over");
    }
}
