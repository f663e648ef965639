package dev.culebra;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which package may know which. The engine knows them all, and the API and the command line stand on the engine. */
class ArchitectureTest {
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.culebra");

    /**
     * Each row names a package and all others that it may use. A name that ends in {@code ..} includes the packages
     * below it, and {@code STAGES} stands for every package but the API, the command line and the engine.
     */
    @ParameterizedTest(name = "{0} knows {1}")
    @CsvSource(textBlock = """
                    ir,                ''
                    math,              ''
                    runtime,           ''
                    regalloc,          ''
                    interp,            ir
                    report,            ir analysis
                    backend,           ir
                    analysis,          ir
                    formula,           ir backend range
                    range,             ir
                    probe,             ''
                    classfile,         ir probe range runtime
                    classgen,          ''
                    stream,            classfile
                    staging,           ir classfile classgen
                    binding,           ir classfile probe range staging
                    resume,            binding classfile math runtime
                    translate.state,   ir binding classfile probe range staging
                    translate.exit,    ir binding classfile probe range staging translate.state
                    translate.heap,    ir binding classfile probe range staging translate.state translate.exit
                    translate.flow,    ir binding classfile probe range staging math translate.state translate.exit translate.heap
                    translate.jdk,     ir binding classfile probe range staging math stream translate.state translate.exit translate.heap translate.flow
                    translate,         ir binding classfile range translate..
                    opt.safepoint,     ir analysis
                    opt,               ir analysis opt.safepoint
                    opt.nest.model,    ir
                    opt.nest.schedule, ir opt.nest.model
                    opt.nest,          ir analysis opt.nest..
                    vector.analysis,   ir analysis
                    vector.lanes,      ir analysis vector.analysis
                    vector.recurrence, ir analysis vector.analysis vector.lanes
                    vector.narrow,     ir analysis vector.analysis vector.lanes
                    vector.plan,       ir analysis vector.analysis vector.lanes vector.recurrence vector.narrow
                    vector.emit,       ir analysis vector.analysis vector.lanes vector.recurrence vector.narrow vector.plan
                    vector.fission,    ir analysis vector.analysis vector.lanes vector.recurrence vector.plan
                    vector.rare,       ir analysis vector.analysis vector.recurrence vector.plan vector.fission
                    vector,            ir analysis vector..
                    x86.asm,           ''
                    x86.legalize,      ir
                    x86.mir,           ir regalloc x86.asm x86.legalize
                    x86.select,        ir analysis regalloc x86.asm x86.mir
                    x86.emit,          ir regalloc x86.asm x86.mir
                    x86,               ir backend regalloc x86..
                    engine.options,    ''
                    engine.trace,      engine.options
                    engine.classgen,   classfile runtime engine.options
                    engine.code,       STAGES engine.options engine.trace
                    engine.compile,    STAGES engine.options engine.trace engine.code
                    engine.call,       STAGES engine.options engine.trace engine.classgen engine.code engine.compile
                    engine.compare,    engine.compile
                    engine.policy,     STAGES engine.options engine.trace engine.code engine.compile engine.call
                    engine.formula,    STAGES engine.options engine.trace engine.code engine.compile engine.call
                    engine.site,       STAGES engine..
                    engine.range,      STAGES engine..
                    engine.wrap,       STAGES engine..
                    """)
    void aPackageKnowsOnlyWhatItNeeds(String name, String known) {
        DescribedPredicate<JavaClass> allowed = resideInAPackage("dev.culebra." + name);
        for (String other : known.split(" ", -1)) {
            if (other.equals("STAGES")) {
                allowed = allowed.or(resideOutsideOfPackages("dev.culebra", "dev.culebra.cli", "dev.culebra.engine.."));
            } else if (!other.isEmpty()) {
                allowed = allowed.or(resideInAPackage("dev.culebra." + other));
            }
        }
        noClasses()
                .that()
                .resideInAPackage("dev.culebra." + name)
                .should()
                .dependOnClassesThat(resideInAPackage("dev.culebra..").and(DescribedPredicate.not(allowed)))
                .check(LIBRARY);
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(LIBRARY);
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
