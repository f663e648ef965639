package dev.culebra.engine.compile;

import dev.culebra.ir.Program;
import dev.culebra.report.Page;
import java.util.List;

/** Chooses what a report's page shows of a kernel's stages. */
final class StagePage {
    private StagePage() {}

    /** A pass that changed nothing gets no column. Of the IR, the first and the last start unfolded. */
    static String html(String title, String summary, List<Stage> stages) {
        Program last = null;
        for (Stage stage : stages) if (stage.program() != null) last = stage.program();
        Page page = new Page(title, summary);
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
}
