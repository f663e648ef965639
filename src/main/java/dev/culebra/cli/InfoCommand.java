package dev.culebra.cli;

import dev.culebra.engine.compile.Host;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.options.Settings;
import dev.culebra.runtime.Cpu;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "info", description = "Shows the JDK, the CPU, native access, and the instruction set chosen.")
@SuppressWarnings("NullAway.Init") // picocli sets the field.
final class InfoCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Override
    public void run() {
        // This is asked first, because the JDK enables native access once it has warned about a native call.
        boolean hasNativeAccess = InfoCommand.class.getModule().isNativeAccessEnabled();
        InstructionSet ceiling = Settings.CEILING;
        InstructionSet isa = Host.bestUnder(ceiling);
        String features = switch (Cpu.host().level()) {
            case 4 -> ", x86-64-v4 (AVX-512)";
            case 3 -> ", x86-64-v3 (AVX2)";
            default -> "";
        };
        row("Version", command.root().version()[0]);
        row(
                "JDK",
                Runtime.version() + ", " + System.getProperty("java.vendor") + ", in "
                        + System.getProperty("java.home"));
        row("System", System.getProperty("os.name") + " " + System.getProperty("os.version"));
        row(
                "CPU",
                System.getProperty("os.arch") + features + ", "
                        + Runtime.getRuntime().availableProcessors() + " processors");
        row("Native access", hasNativeAccess ? "enabled" : "not enabled; pass --enable-native-access=ALL-UNNAMED");
        row(
                "Instruction set",
                isa.name().toLowerCase(Locale.ROOT)
                        + (isa == InstructionSet.JAVA ? ": " + Host.obstacleUnder(ceiling) : ""));
    }

    private void row(String label, String value) {
        command.commandLine().getOut().printf("%-17s%s%n", label + ":", value);
    }
}
