package dev.culebra;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which package may know which. The engine knows them all, and the API and the command line stand on the engine. */
class ArchitectureTest {
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.culebra");

    @ParameterizedTest(name = "{0} knows {1}")
    @CsvSource(textBlock = """
                    ir,       ''
                    interp,   ir
                    bytecode, ir math runtime
                    formula,  ir math
                    math,     ''
                    opt,      ir
                    vector,   ir
                    regalloc, ''
                    x86,      ir regalloc
                    x86.asm,  ''
                    runtime,  ''
                    """)
    void aStageKnowsOnlyWhatItNeeds(String stage, String known) {
        String[] allowed = Stream.of((stage + " " + known).split(" "))
                .map(name -> "dev.culebra." + name + "..")
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("dev.culebra." + stage + "..")
                .should()
                .dependOnClassesThat(resideInAPackage("dev.culebra..").and(resideOutsideOfPackages(allowed)))
                .check(LIBRARY);
    }

    @Test
    void onlyTheRuntimeCallsNativeCode() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.culebra.runtime")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Linker.class, SymbolLookup.class)
                .check(LIBRARY);
    }

    @Test
    void libraryUsersNeverLoadTheCommandLine() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.culebra.cli")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("picocli..", "dev.culebra.cli")
                .check(LIBRARY);
    }
}
