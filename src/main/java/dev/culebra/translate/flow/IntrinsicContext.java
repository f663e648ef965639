package dev.culebra.translate.flow;

import dev.culebra.classfile.MemberAccess;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.exit.InitialisationOrder;
import dev.culebra.translate.heap.Appends;
import dev.culebra.translate.heap.ArrayAccess;
import dev.culebra.translate.heap.Companions;
import dev.culebra.translate.heap.ConstantHints;
import dev.culebra.translate.heap.ElementAccess;
import dev.culebra.translate.heap.FieldAccess;
import dev.culebra.translate.heap.FieldVariables;
import dev.culebra.translate.heap.ObjectOps;
import dev.culebra.translate.heap.Strips;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.StagedValues;
import dev.culebra.translate.state.VirtualObjects;

/** The parts of a walk that an intrinsic may use. None of them walks control flow: an intrinsic gives a method to walk for that. */
public record IntrinsicContext(
        CurrentPoint here,
        MemberAccess memberAccess,
        Findings findings,
        PathTable paths,
        FrameLayout frameLayout,
        VirtualObjects virtuals,
        OutsideValues outside,
        ArrayMemory arrayMemory,
        ExitBuilder exits,
        InitialisationOrder initialisation,
        ConstantHints hints,
        FieldVariables fieldVariables,
        FieldAccess fieldAccess,
        ObjectOps objectOps,
        StagedValues staged,
        Strips strips,
        ElementAccess elementAccess,
        ArrayAccess arrayAccess,
        LoopNest loopNest,
        Companions companions,
        Appends appends) {

    /** Tells whether the current instruction runs at most once in a call. */
    public boolean runsOnce() {
        return !loopNest.isInside() && !here.isInRecursion();
    }
}
