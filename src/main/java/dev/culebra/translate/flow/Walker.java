package dev.culebra.translate.flow;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Assumption;
import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.LoopIterator;
import dev.culebra.binding.PathStep;
import dev.culebra.binding.ResumePoint;
import dev.culebra.binding.Translation;
import dev.culebra.binding.Translation.Slot;
import dev.culebra.binding.Translation.WrittenField;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.exit.InitialisationOrder;
import dev.culebra.translate.heap.Appends;
import dev.culebra.translate.heap.ArrayAccess;
import dev.culebra.translate.heap.Companions;
import dev.culebra.translate.heap.ConstantHints;
import dev.culebra.translate.heap.DynamicCalls;
import dev.culebra.translate.heap.ElementAccess;
import dev.culebra.translate.heap.EnumFields;
import dev.culebra.translate.heap.FieldAccess;
import dev.culebra.translate.heap.FieldVariables;
import dev.culebra.translate.heap.FreshArrays;
import dev.culebra.translate.heap.FrozenArrays;
import dev.culebra.translate.heap.ObjectOps;
import dev.culebra.translate.heap.RefChooser;
import dev.culebra.translate.heap.RowFetches;
import dev.culebra.translate.heap.StagedSources;
import dev.culebra.translate.heap.StagingPaths;
import dev.culebra.translate.heap.Strips;
import dev.culebra.translate.state.AbstractState;
import dev.culebra.translate.state.AbstractState.Edge;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.Specialisations;
import dev.culebra.translate.state.StagedValues;
import dev.culebra.translate.state.VirtualHeap;
import dev.culebra.translate.state.VirtualObjects;
import dev.culebra.translate.state.WrittenFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One walk over a kernel's bytecode: an abstract interpretation that emits IR as it goes. A primitive is an IR value,
 * which the builder folds, and a reference is a {@link Ref}. Calls are entered, so the one walk inlines, devirtualises,
 * and removes allocations.
 *
 * <p>This class only puts the parts together, each after those that it needs, and collects what they have made.
 */
public final class Walker {
    private final CurrentPoint here;
    private final Library library;
    private final Findings findings;
    private final PathTable paths;
    private final WrittenFields writtenFields;
    private final FrameLayout frameLayout;
    private final VirtualObjects virtuals;
    private final OutsideValues outside;
    private final ExitBuilder exits;
    private final StagingPaths stagingPaths;
    private final FrozenArrays frozenArrays;
    private final Companions companions;
    private final Appends appends;
    private final MethodWalker methods;

    public Walker(Knowledge known, CurrentPoint start) {
        here = start;
        MemberAccess memberAccess = known.memberAccess();
        UnaryOperator<@Nullable Object> unwrap = known.unwrap();
        library = known.library();
        Intrinsics intrinsics = known.intrinsics();
        findings = known.findings();
        paths = known.paths();
        writtenFields = known.writtenFields();

        frameLayout = new FrameLayout();
        var loopNest = new LoopNest(here, findings);
        virtuals = new VirtualObjects(here, findings);
        var specialisations = new Specialisations(findings);
        outside = new OutsideValues(here, paths, frameLayout, loopNest);
        var staged = new StagedValues(here, findings, paths, frameLayout, outside);
        var arrayMemory = new ArrayMemory(here, findings, paths, outside, staged);

        exits = new ExitBuilder(here, memberAccess, library, findings, paths, virtuals, outside, arrayMemory);
        var initialisation = new InitialisationOrder(here, paths, exits);

        var hints = new ConstantHints(here, findings, paths, frameLayout, loopNest, specialisations);
        frozenArrays = new FrozenArrays(findings, paths);
        var strips = new Strips(here, findings, paths, loopNest, outside, exits, hints);
        var sources = new StagedSources(here, findings, paths, outside, staged, strips);
        stagingPaths = new StagingPaths(findings, paths, frameLayout, outside, staged, sources, frozenArrays);
        var chooser = new RefChooser(here, outside, arrayMemory);
        var fieldVariables = new FieldVariables(here, findings, paths, writtenFields, outside);
        var enumFields =
                new EnumFields(here, memberAccess, findings, paths, outside, arrayMemory, chooser, fieldVariables);
        var fieldAccess = new FieldAccess(
                here,
                memberAccess,
                library,
                paths,
                outside,
                arrayMemory,
                exits,
                initialisation,
                fieldVariables,
                enumFields,
                staged,
                stagingPaths);
        var objectOps = new ObjectOps(here, library, paths, virtuals, outside, exits, initialisation, staged);
        var rowFetches = new RowFetches(here, frameLayout, exits);
        var elementAccess = new ElementAccess(
                here,
                findings,
                paths,
                frameLayout,
                loopNest,
                specialisations,
                outside,
                staged,
                arrayMemory,
                hints,
                chooser,
                rowFetches,
                sources,
                stagingPaths);
        var freshArrays = new FreshArrays(here, paths, frameLayout, loopNest, arrayMemory, exits, hints);
        var arrayAccess = new ArrayAccess(
                here,
                paths,
                frameLayout,
                loopNest,
                virtuals,
                outside,
                arrayMemory,
                exits,
                hints,
                chooser,
                elementAccess,
                frozenArrays,
                freshArrays,
                staged,
                findings);
        var dynamicCalls =
                new DynamicCalls(here, paths, virtuals, outside, initialisation, hints, fieldAccess, objectOps);

        companions = new Companions(here, findings, paths, frameLayout, exits, fieldVariables);
        appends = new Appends(here, findings, paths, outside, exits, staged, companions);
        var context = new IntrinsicContext(
                here,
                memberAccess,
                findings,
                paths,
                frameLayout,
                virtuals,
                outside,
                arrayMemory,
                exits,
                initialisation,
                hints,
                fieldVariables,
                fieldAccess,
                objectOps,
                staged,
                strips,
                elementAccess,
                arrayAccess,
                loopNest,
                companions,
                appends);
        var calls = new CallResolver(
                here,
                memberAccess,
                unwrap,
                library,
                intrinsics,
                paths,
                virtuals,
                arrayMemory,
                exits,
                initialisation,
                enumFields,
                fieldAccess,
                context);
        var instructions =
                new InstructionWalker(here, library, paths, exits, dynamicCalls, fieldAccess, objectOps, arrayAccess);
        var branches = new Branches(here, virtuals, outside, fieldAccess);
        var carriedLoops = new CarriedLoops(here, loopNest, virtuals, arrayMemory, exits, branches);
        var loopSpecialiser = new LoopSpecialiser(here, findings, loopNest, hints, branches, carriedLoops);
        var pcSwitch = new PcSwitch(here, findings, frozenArrays, arrayAccess, branches, carriedLoops);
        var loopWalker =
                new LoopWalker(here, library, findings, loopNest, branches, carriedLoops, loopSpecialiser, pcSwitch);
        var recursion = new Recursion(
                here,
                findings,
                paths,
                virtuals,
                specialisations,
                outside,
                arrayMemory,
                exits,
                hints,
                fieldAccess,
                branches);
        methods = new MethodWalker(
                here, known, virtuals, exits, hints, calls, instructions, branches, loopWalker, recursion);

        here.register(frameLayout);
        here.register(arrayMemory);
        here.register(exits);
        here.register(appends);
    }

    /** Walks a kernel whose arguments Java reads by these paths. */
    public Translation translate(EntryPoint root, AccessPath[] arguments) {
        try {
            return translateOnce(root, arguments);
        } catch (Refusal refusal) {
            if (refusal.awaited() == null && !findings.isStale() && stagingPaths.findsOtherWay()) throw new Restart();
            throw refusal;
        }
    }

    private Translation translateOnce(EntryPoint root, AccessPath[] arguments) {
        Class<?> declared = root.type().returnType();
        List<Edge> returns = walkRoot(root, arguments);
        Refusal cause = returns.isEmpty() ? exits.whyUselessSince(0, root.header() == null) : null;
        if (cause != null) throw cause;

        Class<?> result = declared.isPrimitive() ? declared : boxedResult(returns);
        try {
            for (Edge edge : returns) emitReturn(edge, declared == void.class, result);
        } catch (Refusal refusal) {
            throw refusal.at(here.rootPosition());
        }
        Function entry = here.b().finish();
        if (Primitives.typeOf(result) != entry.result) {
            entry = new Copier(
                            entry, new Builder(new Function(entry.name, List.of(), Primitives.typeOf(result), false)))
                    .run();
        }

        Restart unlogged = appends.checkReads();
        if (unlogged != null) throw unlogged;
        List<Assumption> last = new ArrayList<>();
        frozenArrays.assume(frameLayout.slots(), last);
        writtenFields.assumeDistinct(paths, last);
        // This comes last, since its paths would outlive any later restart.
        Restart unstaged = stagingPaths.finish();
        if (unstaged != null) throw unstaged;
        List<WrittenField> fields = appends.finish(writtenFields.all);
        companions.finish();
        List<Slot> slots = frameLayout.slots();
        return new Translation(
                new Program(List.of(entry), slots.size()),
                result,
                paths.all(),
                paths.ordered(last),
                List.copyOf(frameLayout.inputs),
                slots,
                List.copyOf(fields),
                exits.all(),
                findings.notes(),
                methods.walked(),
                paths.anchor(),
                findings.holds(Findings.USES_INEXACT_MATH),
                findings.hidesInexactMath());
    }

    /** Walks a method that takes and gives primitives, reads nothing and never leaves. */
    public Function translatePure(MethodBody method) {
        for (Edge edge : methods.walkRoot(method, here.b().parameters())) {
            here.resume(edge);
            here.b().ret(here.state().operands.popValue());
        }
        if (!exits.all().isEmpty() || !paths.all().isEmpty() || findings.isStale()) {
            throw new IllegalStateException(method.title() + " is not pure", exits.whyUselessSince(0, false));
        }
        return here.b().finish();
    }

    private List<Edge> walkRoot(EntryPoint root, AccessPath[] arguments) {
        Value[] fields = new Value[writtenFields.all.size()];
        for (int k = 0; k < fields.length; k++)
            fields[k] = outside.input(writtenFields.all.get(k).initial());
        // A loop is never redone. Java would soon enter it again, and so run its start over and over.
        ResumePoint header = root.header();
        here.setState(new AbstractState(new LocalsAndStack(0, 2), new VirtualHeap(), fields, header != null));
        virtuals.start();
        Object[] values = new Object[arguments.length];
        for (int k = 0; k < values.length; k++)
            values[k] = outside.valueOf(arguments[k], root.type().parameterType(k));
        if (header == null) return methods.walkRoot(root.body(), values);
        for (int k = 0; k < values.length; k++) {
            if (values[k] instanceof Bound bound && bound.sample instanceof LoopIterator)
                values[k] = takeBack(bound, k);
        }
        methods.walkLoop(header, values);
        return List.of();
    }

    /** Turns the iterator that Java was given at an exit into a virtual one again, unless its list has changed. */
    private Ref takeBack(Bound iterator, int number) {
        AccessPath path = paths.pathOf((Bound) paths.examine(iterator));
        if (paths.pin(paths.step(PathStep.INTACT, path), false) == 0) return iterator;
        Class<?> type = library.listIterator();
        Virtual cursor = new Virtual(
                virtuals.takeId(), type, type, AbstractState.site(0, -3L - number), false, Virtual.Identity.EXACT);
        Bound list = paths.bound(paths.step(PathStep.ITERATED, path), List.class);
        appends.noteRead((Bound) paths.examine(list));
        Object[] fields = {list, outside.input(paths.step(PathStep.CURSOR, path))};
        here.state().heap.put(cursor, fields);
        return cursor;
    }

    /** Gives the primitive type that the first box returned holds, or void. */
    private static Class<?> boxedResult(List<Edge> returns) {
        for (Edge edge : returns) {
            Class<?> content =
                    edge.state().operands.peek() instanceof Virtual box ? Primitives.unboxed(box.type) : null;
            if (content != null) return content;
        }
        return void.class;
    }

    private void emitReturn(Edge edge, boolean isVoid, Class<?> type) {
        here.resume(edge);
        Object result = isVoid ? null : here.state().operands.pop();
        if (result instanceof Virtual box
                && box.identity != Virtual.Identity.MAY_BE_BOUND
                && Objects.equals(Primitives.unboxed(box.type), type)) {
            result = here.state().heap.get(box)[0];
        }
        if (result instanceof Ref object) {
            exits.returnObject(object);
        } else {
            exits.storeFields();
            here.b().ret(result == null ? new Value[0] : new Value[] {(Value) result});
        }
    }
}
