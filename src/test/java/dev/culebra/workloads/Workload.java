package dev.culebra.workloads;

import java.util.List;
import java.util.function.Supplier;

/** One job done twice: in plain Java loops, and through the library. Each way returns a primitive array. */
public interface Workload {
    static List<Supplier<Workload>> all() {
        return List.of(
                ImageFilter::new,
                HeatStencil::new,
                ColumnFilter::new,
                Softmax::new,
                VectorSearch::new,
                Histogram::new,
                AstInterpreter::new,
                BytecodeVm::new,
                AudioMixer::new,
                RayTracer::new,
                OptionDesk::new,
                Terrain::new,
                Graphs::new);
    }

    void setUp(long seed);

    Object plain();

    Object jitted();

    /** The relative error allowed, where Math functions or the order of a sum make the last bits differ. */
    default double tolerance() {
        return 0;
    }
}
