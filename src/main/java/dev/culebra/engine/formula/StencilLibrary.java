package dev.culebra.engine.formula;

import dev.culebra.backend.Stencil;
import dev.culebra.backend.StencilBackend;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.compile.Host;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.trace.Trace;
import dev.culebra.formula.ColumnLayout;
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
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** The stencils for one instruction set. Each is compiled when a formula first needs it, and then serves them all. */
final class StencilLibrary implements StencilWriter.Library {
    private static final Map<InstructionSet, StencilLibrary> BY_ISA = new ConcurrentHashMap<>();

    final InstructionSet isa;

    private final StencilBackend backend;
    private final StencilTable stencils = new StencilTable();
    private final AtomicReferenceArray<NativeCode> entries = new AtomicReferenceArray<>(Frame.MAX_SLOTS + 1);
    private final Stencil jumpUnless;
    private final Stencil repeat;

    /** Stencils know only the addresses of the routines that they call, so this keeps those installed. */
    @SuppressWarnings("ModifiedButNotUsed")
    private final List<MemorySegment> routines = new ArrayList<>();

    private StencilLibrary(InstructionSet isa) {
        this.isa = isa;
        backend = new X86Stencils(isa == InstructionSet.AVX2 ? Target.NARROW : Target.WIDE);
        jumpUnless = backend.jumpUnless();
        repeat = backend.repeat(rowsPerTrip());
    }

    static StencilLibrary of(InstructionSet isa) {
        if (!BY_ISA.containsKey(isa)) BY_ISA.putIfAbsent(isa, new StencilLibrary(isa));
        return Objects.requireNonNull(BY_ISA.get(isa));
    }

    /** Tells whether a loop can be made without compiling anything, and without waiting to find out. */
    static boolean hasAllFor(ColumnLayout layout, InstructionSet ceiling) {
        StencilLibrary library = BY_ISA.isEmpty() ? null : BY_ISA.get(Host.bestUnder(ceiling));
        if (library == null || !layout.fitsOneCall() || library.entries.get(layout.slots) == null) return false;
        Probe probe = library.new Probe();
        StencilWriter.write(layout, probe);
        return !probe.hasMissed;
    }

    /** This notes that a stencil is missing, and gives an empty one in its place. */
    private final class Probe implements StencilWriter.Library {
        boolean hasMissed;

        @Override
        public int lanes() {
            return StencilLibrary.this.lanes();
        }

        @Override
        public Stencil get(long key) {
            Stencil known = stencils.get(key);
            hasMissed |= known == null;
            return known != null
                    ? known
                    : new Stencil("", new byte[0], new byte[0], new int[0], new int[0], String::new);
        }

        @Override
        public Stencil jumpUnless() {
            return jumpUnless;
        }

        @Override
        public Stencil repeat() {
            return repeat;
        }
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
