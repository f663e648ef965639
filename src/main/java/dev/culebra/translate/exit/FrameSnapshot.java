package dev.culebra.translate.exit;

import dev.culebra.binding.FrameRecipe;
import dev.culebra.binding.Recipe;
import dev.culebra.binding.ResumePoint;
import dev.culebra.binding.ResumePoint.Start;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodFrames;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.classfile.Snippets;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Virtual;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Describes the stack of inlined calls at one exit, so that Java can go on from there.
 *
 * <p>Java goes on in copies of the methods, and some methods have none: the JDK's, constructors, and those of a module that
 * is not open. An exit inside such a call goes back to the call itself, which is right if it has not changed memory yet.
 * Each method here throws a {@link Refusal} if Java cannot be given what it would need.
 */
final class FrameSnapshot {
    private final List<FrameRecipe> frames = new ArrayList<>();
    private final CurrentPoint here;
    private final MemberAccess access;
    private final RecipeBuilder recipes;

    FrameSnapshot(CurrentPoint here, MemberAccess access, RecipeBuilder recipes) {
        this.here = here;
        this.access = access;
        this.recipes = recipes;
    }

    /** Describes the whole stack before an instruction of the current method. */
    List<FrameRecipe> before(int index) {
        InlinedCall opaque = here.frame().outermostOpaque;
        if (here.isInRecursion() || (opaque != null && !canGoBackTo(opaque))) throw cannotResume();
        InlinedCall top = opaque == null ? here.frame() : Objects.requireNonNull(opaque.caller);
        if (top.isPlumbing) throw cannotResume();

        recipes.describe(opaque == null ? here.state() : Objects.requireNonNull(opaque.stateBefore));
        add(
                top,
                opaque == null ? index : top.index,
                opaque == null ? here.state().operands : opaque.outer,
                Start.INSTRUCTION);
        for (InlinedCall callee = top; callee.caller != null; callee = callee.caller) {
            InlinedCall caller = callee.caller;
            boolean passesResultOn = caller.method.isHidden() && caller.method.code[caller.index + 1].isReturn();
            if (!caller.isPlumbing && !passesResultOn) add(caller, caller.index, callee.outer, Start.CALLEE);
        }
        return frames.reversed();
    }

    /**
     * Describes enough for Java to run a block of the current method that is sure to throw. Nothing catches the exception,
     * so the callers need no state.
     */
    List<FrameRecipe> throwingFrom(int place) {
        InlinedCall top = here.frame();
        if (!access.canRun(top.method, top.method.reachableFrom(place))) return throwingCallOf(top);
        recipes.describe(here.state());
        frames.add(frameOf(top.method, top.method.nodes[place].start, here.state().operands, Start.INSTRUCTION));
        return withCallersOf(top);
    }

    /** As {@link #throwingFrom}, where the current instruction is a call of the JDK that is sure to throw. */
    List<FrameRecipe> throwingCall() {
        InlinedCall top = here.frame();
        if (!canMakeCall(top)) return throwingCallOf(top);
        recipes.describe(here.state());
        return withCall(top, here.state().operands, true);
    }

    /** Java makes the nearest call that it can again, which then throws. */
    private List<FrameRecipe> throwingCallOf(InlinedCall innermost) {
        for (InlinedCall call = innermost; call.caller != null; call = call.caller) {
            if (!canGoBackTo(call) || !canMakeCall(call.caller)) continue;
            recipes.describe(Objects.requireNonNull(call.stateBefore));
            return withCall(
                    call.caller, call.outer, call == innermost && Snippets.class.isAssignableFrom(call.method.owner));
        }
        throw cannotResume();
    }

    private boolean canGoBackTo(InlinedCall call) {
        return call.stateBefore != null && here.state().changedCalls < call.opaqueDepth;
    }

    private boolean canMakeCall(InlinedCall frame) {
        BitSet call = new BitSet();
        call.set(frame.index);
        return access.canRun(frame.method, call);
    }

    /** The arguments are still in their places above the top of the stack. The JDK checks only the lengths of arrays. */
    private List<FrameRecipe> withCall(InlinedCall caller, LocalsAndStack operands, boolean needsOnlyLengths) {
        Bytecode call = caller.method.code[caller.index];
        int end = operands.locals + caller.method.frames().depthAt(caller.index);
        int first = call.name.equals("<init>") ? end + 1 : end;
        for (char parameter : call.parameters.toCharArray()) first -= MethodFrames.sizeOf(parameter);

        char[] kinds = new char[end];
        Arrays.fill(kinds, MethodFrames.DEAD);
        @Nullable Recipe[] places = new Recipe[end];
        if (needsOnlyLengths) recipes.leaveArraysBlank();
        boolean draws = first < end
                && call.name.startsWith("next")
                && operands.places[first] instanceof Virtual made
                && Classes.isJdk(made.type);
        if (needsOnlyLengths || draws) recipes.ignoreStates();
        for (int place = first; place < end; place++) describe(operands.places[place], place, kinds, places);
        ResumePoint point = new ResumePoint(caller.method, caller.index, new String(kinds), Start.THROWING_CALL);
        frames.add(new FrameRecipe(point, places));
        return withCallersOf(caller);
    }

    private List<FrameRecipe> withCallersOf(InlinedCall top) {
        for (InlinedCall caller = top.caller; caller != null; caller = caller.caller) {
            if (caller.method.isHidden()) continue;
            ResumePoint point = new ResumePoint(caller.method, caller.index, "", Start.THROWING_CALLEE);
            if (access.canRun(caller.method, new BitSet())) frames.add(new FrameRecipe(point, new Recipe[0]));
        }
        return frames.reversed();
    }

    private void add(InlinedCall call, int index, LocalsAndStack operands, Start start) {
        if (!access.canCopy(call.method)) throw cannotResume();
        frames.add(frameOf(call.method, index, operands, start));
    }

    /** An instruction may have popped its operands already, but they stay in their places. */
    private FrameRecipe frameOf(MethodBody method, int index, LocalsAndStack operands, Start start) {
        MethodFrames layout = method.frames();
        int end = start == Start.CALLEE ? operands.top : operands.locals + layout.depthAt(index);
        char[] kinds = new char[end];
        Arrays.fill(kinds, MethodFrames.DEAD);
        @Nullable Recipe[] places = new Recipe[end];
        for (int local = 0; local < operands.locals; local++) {
            if (layout.kindAt(index, local) == MethodFrames.DEAD) continue;
            if (isListIterator(operands.places[local]) && layout.isOnlyIterated(index, local))
                describeIterator(operands, local, kinds, places);
            else describe(operands.places[local], local, kinds, places);
            if (kinds[local] != layout.kindAt(index, local)) throw cannotResume();
        }
        // A copy makes an object when it calls the constructor, and holds null until then.
        BitSet unconstructed = layout.unconstructedAt(index);
        for (int place = operands.locals; place < end; place++) {
            boolean isReceiver = place == end - 1 && start == Start.INSTRUCTION && method.code[index].iterates();
            if (isReceiver && isListIterator(operands.places[place])) describeIterator(operands, place, kinds, places);
            else
                describe(
                        unconstructed.get(place - operands.locals) ? Ref.NULL : operands.places[place],
                        place,
                        kinds,
                        places);
        }
        return new FrameRecipe(new ResumePoint(method, index, new String(kinds), start), places);
    }

    private void describe(@Nullable Object value, int place, char[] kinds, @Nullable Recipe[] places) {
        if (value == null) return;
        if (!(value instanceof Value || value instanceof Ref)) throw cannotResume();
        Class<?> type = value instanceof Value primitive ? Primitives.classOf(primitive.type) : Object.class;
        kinds[place] = type.descriptorString().charAt(0);
        places[place] = recipes.of(value, type);
    }

    private static boolean isListIterator(@Nullable Object value) {
        return value instanceof Ref ref && Ref.isListIterator(ref);
    }

    private void describeIterator(LocalsAndStack operands, int place, char[] kinds, @Nullable Recipe[] places) {
        kinds[place] = 'L';
        places[place] = recipes.ofLoopIterator((Virtual) Objects.requireNonNull(operands.places[place]));
    }

    private Refusal cannotResume() {
        return new Refusal(
                "code that Java cannot take over in the middle of "
                        + here.frame().method.title(),
                "Move it out of any constructor, synchronized method or recursion, into a short method.");
    }
}
