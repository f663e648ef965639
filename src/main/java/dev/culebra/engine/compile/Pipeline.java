package dev.culebra.engine.compile;

import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.trace.Trace;
import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.Verifier;
import dev.culebra.opt.MultiplyAddFuser;
import dev.culebra.opt.Pass;
import dev.culebra.opt.nest.NestOptimizer;
import dev.culebra.vector.LoopReport;
import dev.culebra.vector.Vectorized;
import dev.culebra.vector.Vectorizer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a front end's IR to a back end's. The steps are a table, and one loop times, dumps and verifies
 * them. {@link Pass} gives the reasons for the order of the passes on either side of the vectoriser.
 */
final class Pipeline {
    /** A row of the table. */
    private interface PipelineStep {
        Program run(Program program, Pipeline pipeline);
    }

    private record Optimize(Pass pass) implements PipelineStep {
        @Override
        public Program run(Program program, Pipeline pipeline) {
            return pass.run(program);
        }

        @Override
        public String toString() {
            return pass.toString();
        }
    }

    private static final class Restructure implements PipelineStep {
        @Override
        public Program run(Program program, Pipeline pipeline) {
            pipeline.plain = program;
            return pipeline.nests.run(program);
        }

        @Override
        public String toString() {
            return "restructure nests";
        }
    }

    private static final class Fuse implements PipelineStep {
        @Override
        public Program run(Program program, Pipeline pipeline) {
            Program fused = pipeline.allowsFastMath ? MultiplyAddFuser.run(program) : program;
            pipeline.relaxesMath |= fused != program;
            return fused;
        }

        @Override
        public String toString() {
            return "fuse";
        }
    }

    private static final class Vectorize implements PipelineStep {
        @Override
        public Program run(Program program, Pipeline pipeline) {
            List<Function> bodies = new ArrayList<>(program.functions);
            for (int k = 0; k < bodies.size(); k++) {
                Function function = bodies.get(k);
                if (k > 0 && function.isPure) continue;
                Vectorized vectorized =
                        Vectorizer.run(function, Host.backendFor(pipeline.isa).target(), pipeline.allowsFastMath);
                pipeline.relaxesMath |= vectorized.reordersSum();
                bodies.set(k, vectorized.function());
                pipeline.loops.addAll(vectorized.loops());
            }
            return bodies.equals(program.functions) ? program : new Program(bodies, program.slots);
        }

        @Override
        public String toString() {
            return Stage.VECTORIZE;
        }
    }

    private static final List<PipelineStep> STEPS = steps();

    private static List<PipelineStep> steps() {
        List<PipelineStep> steps = new ArrayList<>();
        for (Pass pass : Pass.BEFORE_VECTORIZING) {
            // A hoisted load stands behind a test, which would hide its subscripts.
            if (pass == Pass.HOIST) steps.add(new Restructure());
            // The math routines depend on each of their roundings.
            if (pass == Pass.INLINE_MATH) steps.add(new Fuse());
            steps.add(new Optimize(pass));
        }
        steps.add(new Vectorize());
        for (Pass pass : Pass.AFTER_VECTORIZING) steps.add(new Optimize(pass));
        return steps;
    }

    final Program source;
    final InstructionSet isa;
    final List<LoopReport> loops = new ArrayList<>();
    /** The optimised program with its loops as they were written: none restructured, and none vectorised. */
    final Program scalar;

    final Program result;

    /** Whether {@code fastMath} has changed any arithmetic. */
    boolean relaxesMath;

    final NestOptimizer nests;
    /** The program before any nest was restructured. */
    private Program plain;

    private final boolean allowsFastMath;
    private final long[] nanos;

    Pipeline(String name, Program source, InstructionSet isa, boolean allowsFastMath) {
        this(name, source, isa, allowsFastMath, null);
    }

    private Pipeline(
            String name, Program source, InstructionSet isa, boolean allowsFastMath, @Nullable List<Program> kept) {
        this.source = source;
        this.isa = isa;
        this.allowsFastMath = allowsFastMath;
        this.nests = new NestOptimizer(Host.backendFor(isa).target(), allowsFastMath);
        this.plain = source;
        this.nanos = new long[STEPS.size()];
        boolean isDumped = Trace.DUMPS_IR && kept == null;
        if (isDumped) Trace.dump(name + ", as translated", source);
        Program program = source;
        Program beforeVectorizing = source;
        assert verify(program, "the front end");
        for (int k = 0; k < nanos.length; k++) {
            PipelineStep step = STEPS.get(k);
            Program before = program;
            if (step instanceof Vectorize) beforeVectorizing = before;
            long start = System.nanoTime();
            program = step.run(before, this);
            nanos[k] = System.nanoTime() - start;
            if (kept != null) kept.add(program);
            if (isDumped && program != before) Trace.dump(name + ", after " + step, program);
            assert program == before || verify(program, step);
        }
        this.scalar = nests.copied.isEmpty() ? beforeVectorizing : withRemainingPasses(plain);
        this.result = program;
        if (!nests.copied.isEmpty()) NestReports.merge(nests, loops);
    }

    private static Program withRemainingPasses(Program plain) {
        List<Pass> passes = Pass.BEFORE_VECTORIZING;
        Program program = plain;
        for (Pass pass : passes.subList(passes.indexOf(Pass.HOIST), passes.size())) program = pass.run(program);
        return program;
    }

    private static boolean verify(Program program, Object author) {
        try {
            Verifier.verify(program);
            return true;
        } catch (IllegalStateException e) {
            throw new IllegalStateException("bad IR from " + author + ": " + e.getMessage(), e);
        }
    }

    /** The width of the widest vector loop. */
    int lanes() {
        int lanes = 1;
        for (LoopReport loop : loops) lanes = Math.max(lanes, loop.lanes());
        return lanes;
    }

    long totalNanos() {
        long total = 0;
        for (long each : nanos) total += each;
        return total;
    }

    /** The program after each pass, with the time that the pass took. They were not kept, so they are made again. */
    List<Stage> stages() {
        List<Program> programs = new ArrayList<>();
        var _ = new Pipeline("", source, isa, allowsFastMath, programs);
        List<Stage> stages = new ArrayList<>();
        for (int k = 0; k < nanos.length; k++) {
            stages.add(Stage.of(STEPS.get(k).toString(), programs.get(k), nanos[k]));
        }
        return stages;
    }
}
