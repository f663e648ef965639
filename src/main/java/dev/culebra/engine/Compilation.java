package dev.culebra.engine;

import dev.culebra.Isa;
import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import dev.culebra.x86.Backend;

/** A program taken through the passes and made ready to run. */
final class Compilation {
    final Pipeline passes;
    /** What runs. */
    final Program program;

    final Executable executable;
    final long backEndNanos;

    Compilation(Pipeline passes) {
        long start = System.nanoTime();
        this.passes = passes;
        if (passes.isa == Isa.INTERPRETER) {
            this.program = passes.result;
            this.executable = new InterpretedCode(program);
        } else {
            Leaf leaf = Leaf.of(passes.result);
            this.program = leaf == null ? passes.result : leaf.program();
            this.executable =
                    new NativeCode(Backend.compile(program, Machine.targetOf(passes.isa)), leaf, program.slots);
        }
        this.backEndNanos = System.nanoTime() - start;
    }

    long totalNanos() {
        return passes.totalNanos() + backEndNanos;
    }

    String assembly() {
        return executable instanceof NativeCode code ? Span.join(code.listing()) : "";
    }
}
