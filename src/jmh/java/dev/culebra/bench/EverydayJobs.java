package dev.culebra.bench;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.bench.everyday.Entities;
import dev.culebra.bench.everyday.Everyday;
import dev.culebra.bench.everyday.Everyday.Sample;
import dev.culebra.bench.everyday.FastSums;
import dev.culebra.bench.everyday.Forms;
import dev.culebra.bench.everyday.Idioms;
import dev.culebra.bench.everyday.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Makes a job of each everyday loop: the same lambda as it stands, and in {@code Jit.run}. */
final class EverydayJobs {
    private EverydayJobs() {}

    static List<Catalog.Entry> all() {
        List<Catalog.Entry> entries = new ArrayList<>();
        add(entries, Group.OBJECTS, Entities::new);
        add(entries, Group.ROWS, Rows::new);
        add(entries, Group.IDIOMS, Idioms::new);
        add(entries, Group.FORMS, Forms::new);
        add(entries, Group.FAST_SUMS, FastSums::new);
        return entries;
    }

    private static void add(List<Catalog.Entry> entries, Group group, Supplier<Everyday> make) {
        List<Sample> samples = make.get().samples();
        for (int k = 0; k < samples.size(); k++) {
            int place = k;
            // Other groups have a few of the same names.
            String name = group.key() + "/" + samples.get(k).name();
            entries.add(new Catalog.Entry(
                    group, name, () -> jobOf(make.get().samples().get(place), group)));
        }
    }

    private static Job jobOf(Sample sample, Group group) {
        Engine engine = group == Group.FAST_SUMS ? Jit.engine().fastMath() : Jit.engine();
        Jit.Task task = sample.task();
        return new Job()
                .way(Contender.JAVA, () -> {
                    task.run();
                    return task;
                })
                .way(Contender.CULEBRA, () -> {
                    engine.run(task);
                    return task;
                })
                .inPlace(sample.reset(), sample.result()::get)
                .within(group == Group.FAST_SUMS ? 1e-2 : 1e-9)
                .onDefaultEngine();
    }
}
