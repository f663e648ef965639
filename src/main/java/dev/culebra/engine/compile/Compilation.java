package dev.culebra.engine.compile;

import dev.culebra.engine.code.Executable;
import dev.culebra.engine.code.InterpretedCode;
import dev.culebra.engine.code.Leaf;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.schedule.Change;
import dev.culebra.opt.nest.schedule.Technique;

/** A program taken through the passes and made ready to run. */
public final class Compilation {
    final Pipeline passes;
    /** What runs. */
    final Program program;

    public final Executable executable;
    final long backEndNanos;

    Compilation(Pipeline passes) {
        long start = System.nanoTime();
        this.passes = passes;
        if (passes.isa == InstructionSet.INTERPRETER) {
            this.program = passes.result;
            this.executable = new InterpretedCode(program);
        } else {
            Leaf leaf = Leaf.of(passes.result);
            this.program = leaf == null ? passes.result : leaf.program();
            this.executable = new NativeCode(Host.backendFor(passes.isa).compile(program), leaf, program);
        }
        this.backEndNanos = System.nanoTime() - start;
    }

    /** The width of the widest vector loop. */
    public int lanes() {
        return passes.lanes();
    }

    /** Whether {@code fastMath} has reordered a sum or fused a product, so that Java and other compilations may give other bits. */
    public boolean relaxesMath() {
        return passes.relaxesMath;
    }

    /** The optimised program before any loop was vectorised. */
    public Program scalarProgram() {
        return passes.scalar;
    }

    /** The same program for the reference interpreter, which needs no native memory. */
    public Executable interpreted() {
        return new InterpretedCode(passes.result);
    }

    /** Whether it has a loop or recursion. */
    public boolean repeats() {
        for (Function function : passes.scalar.functions) {
            boolean isEntry = function == passes.scalar.entry();
            if (isEntry ? !function.loops().isEmpty() : !function.isPure) return true;
        }
        return false;
    }

    /** Whether a nest runs in cache tiles, and so many times as fast as it would in Java. */
    public boolean isTiled() {
        for (Change change : passes.nests.changes) if (change.technique() == Technique.TILE) return true;
        return false;
    }

    public boolean hasInnerLoop() {
        for (Loop loop : passes.scalar.entry().loops()) if (loop.parent() != null) return true;
        return false;
    }

    /** Whether the source has a loop with a recursive call, or a branch besides the test that ends it. */
    public boolean branchesInLoop() {
        for (Block block : passes.source.entry().blocks()) {
            if (block.loop() == null) continue;
            if (!block.isLoopHeader() && block.successors().length > 1) return true;
            for (Value value : block.body()) if (value.mayRecurse()) return true;
        }
        return false;
    }

    /** Whether a loop leaves native code to fetch rows. */
    public boolean fetchesInLoop() {
        for (Block block : passes.scalar.entry().blocks()) {
            for (Value value : block.body())
                if (value.op == Op.FETCH && block.loop() != null && !block.isCold()) return true;
        }
        return false;
    }

    long totalNanos() {
        return passes.totalNanos() + backEndNanos;
    }

    String assembly() {
        return executable instanceof NativeCode code ? Span.join(code.listing()) : "";
    }
}
