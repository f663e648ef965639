package dev.culebra.engine.compile;

import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.report.Page;
import dev.culebra.report.SourceView;
import dev.culebra.vector.LoopReport;
import java.util.ArrayList;
import java.util.List;

/** Chooses what a report's page shows of a kernel's stages. */
final class StagePage {
    private StagePage() {}

    /** A pass that changed nothing gets no column. Of the IR, the first and the last start unfolded. */
    static String html(String title, String summary, SourceView source, List<Stage> stages) {
        Program last = null;
        for (Stage stage : stages) if (stage.program() != null) last = stage.program();
        Page page = new Page(title, summary);
        page.addSource(source);
        Program previous = null;
        for (Stage stage : stages) {
            Program program = stage.program();
            if (program == null) page.addListing(stage.name(), stage.listing());
            else if (program != previous) page.addProgram(stage.name(), program, previous == null || program == last);
            previous = program;
            if (stage.nanos() > 0) page.addTime(stage.name(), stage.nanos());
        }
        return page.html();
    }

    /** Gives the source of each method that was translated, with its signature's line, and what became of each loop. */
    static SourceView sourceOf(List<MethodBody> methods, List<LoopReport> loops) {
        SourceView source = new SourceView();
        for (MethodBody method : methods) {
            List<Position> positions = new ArrayList<>();
            for (int k = 0; k < method.code.length; k++) positions.add(method.position(k, null));
            if (!method.isHidden()) source.add(method.owner, positions, 1);
        }
        for (LoopReport loop : loops)
            source.addVerdict(loop.position(), "This loop " + loop.note() + ".", loop.isMissed());
        return source;
    }

    /** Gives the lines round a construct that was refused, and round its calls, as far as they are in one package. */
    static SourceView sourceOf(Refusal refusal, Class<?> near) {
        SourceView source = new SourceView();
        source.add(near, List.of(refusal.position()), 3);
        source.addVerdict(refusal.position(), refusal.summary(), true);
        return source;
    }
}
