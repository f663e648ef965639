package dev.culebra.cli;

import dev.culebra.Formula;
import dev.culebra.Jit;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.Stage;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "explain",
        description = "Shows how a formula's loop over rows is compiled: by default, a summary and the assembly.",
        footer = "%nExample: culebra explain 'a*a - b*b' --stage vector")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ExplainCommand implements Callable<Integer> {
    /** The constants are in lower case, because the help shows them as users type them. */
    enum View {
        tokens,
        ast,
        ir,
        optimized,
        vector,
        asm
    }

    @Spec
    private CommandSpec command;

    @Mixin
    private FormulaArgument formula;

    @Option(names = "--stage", paramLabel = "STAGE", description = "Prints only one of: ${COMPLETION-CANDIDATES}.")
    private @Nullable View view;

    @Option(names = "--html", paramLabel = "FILE", description = "Writes every stage to a web page.")
    private @Nullable Path page;

    @Override
    public Integer call() throws IOException {
        KernelReport report = ((KernelReport.Holder) Jit.explain(Formula.parse(formula.text()))).kernelReport();
        PrintWriter out = command.commandLine().getOut();
        if (page != null) write(page, report.html());
        if (view != null) {
            String text = text(view, report);
            if (text.isEmpty()) throw new CommandFailure("there is no " + view + " stage: " + report.reason());
            out.println(text.stripTrailing());
        } else {
            out.println((report + "\n\n" + (page == null ? report.assembly() : "Wrote " + page)).stripTrailing());
        }
        return ExitCode.OK;
    }

    private static void write(Path file, String html) {
        try {
            Files.write(file, html.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new CommandFailure("cannot write " + file + " (" + e + ")");
        }
    }

    private static String text(View view, KernelReport report) {
        return switch (view) {
            case tokens, ast -> stageText(report.stages(), view.name(), 0);
            case ir -> stageText(report.stages(), Stage.TRANSLATE, 0);
            case optimized -> stageText(report.stages(), Stage.VECTORIZE, -1);
            case vector -> report.ir();
            case asm -> report.assembly();
        };
    }

    /** Returns the text of the stage that is {@code distance} after the named one, or nothing if there is none. */
    private static String stageText(List<Stage> stages, String name, int distance) {
        int place = stages.stream().map(Stage::name).toList().indexOf(name);
        return place < 0 ? "" : stages.get(place + distance).text();
    }
}
