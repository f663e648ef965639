package dev.culebra.engine.formula;

import dev.culebra.backend.Stencil;
import dev.culebra.backend.StencilBackend;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.trace.Trace;
import dev.culebra.formula.StencilKind;
import dev.culebra.formula.StencilLowering;
import dev.culebra.formula.StencilWriter;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.opt.Pass;
import dev.culebra.runtime.CodeMemory;
import dev.culebra.vector.Vectorizer;
import dev.culebra.x86.X86Stencils;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** The stencils for one instruction set. Each is compiled when a formula first needs it, and then serves them all. */
final class StencilLibrary implements StencilWriter.Library {
    private static final StencilLibrary NARROW = new StencilLibrary(InstructionSet.AVX2, Target.NARROW);
    private static final StencilLibrary WIDE = new StencilLibrary(InstructionSet.AVX512, Target.WIDE);

    final InstructionSet isa;

    private final StencilBackend backend;
    private final StencilTable stencils = new StencilTable();
    private final AtomicReferenceArray<NativeCode> entries = new AtomicReferenceArray<>(Frame.MAX_SLOTS + 1);
    private final Stencil jumpUnless;
    private final Stencil repeat;

    /** Stencils know only the addresses of the routines that they call, so this keeps those installed. */
    @SuppressWarnings("ModifiedButNotUsed")
    private final List<MemorySegment> routines = new ArrayList<>();

    private StencilLibrary(InstructionSet isa, Target target) {
        this.isa = isa;
        backend = new X86Stencils(target);
        jumpUnless = backend.jumpUnless();
        repeat = backend.repeat(rowsPerTrip());
    }

    static StencilLibrary of(InstructionSet isa) {
        return isa == InstructionSet.AVX2 ? NARROW : WIDE;
    }

    @Override
    public int lanes() {
        return backend.target().vectorBits() / Double.SIZE;
    }

    int rowsPerTrip() {
        return StencilKind.VECTORS * lanes();
    }

    @Override
    public Stencil get(long key) {
        Stencil known = stencils.get(key);
        return known != null ? known : compile(key);
    }

    @Override
    public Stencil jumpUnless() {
        return jumpUnless;
    }

    @Override
    public Stencil repeat() {
        return repeat;
    }

    private synchronized Stencil compile(long key) {
        Stencil stencil = stencils.get(key);
        if (stencil != null) return stencil;
        StencilKind kind = new StencilKind(key);
        stencil = kind.isCall()
                ? backend.call(kind.toString(), installRoutine(kind))
                : backend.compile(StencilLowering.stencil(kind, lanes(), Routine.MATH));
        stencils.put(key, stencil);
        return stencil;
    }

    /** A routine has one trip's rows, so it needs no safepoint and few of the passes. */
    private long installRoutine(StencilKind kind) {
        Program scalar = Pass.CLEAN.run(Pass.INLINE_MATH.run(StencilLowering.routine(kind, lanes(), Routine.MATH)));
        List<Function> bodies = new ArrayList<>(scalar.functions);
        bodies.set(0, Vectorizer.run(scalar.entry(), backend.target()).function());
        MemorySegment code = CodeMemory.install(backend.compileRoutine(Pass.CLEAN.run(new Program(bodies, 0))));
        Trace.installed("formula routine " + kind, code);
        routines.add(code);
        return code.address();
    }

    /** Returns the program through which Java runs any loop with so many slots. A race only makes it twice. */
    NativeCode entry(int slots) {
        NativeCode entry = entries.get(slots);
        if (entry == null) {
            Builder empty = new Builder(new Function("entry", List.of(), Type.VOID, false));
            empty.ret();
            entry = new NativeCode(backend.entry(slots), null, new Program(List.of(empty.finish()), slots));
            entries.set(slots, entry);
        }
        return entry;
    }
}
