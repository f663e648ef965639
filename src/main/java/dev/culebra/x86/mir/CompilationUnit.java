package dev.culebra.x86.mir;

import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.Target;
import dev.culebra.x86.legalize.Legalizer;
import dev.culebra.x86.mir.Procedure.Linkage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the procedures of one program share: each other, and their constants. */
public final class CompilationUnit {
    public final CallingConvention convention;
    public final boolean isFramed;
    public final boolean hasEvex;
    public final DataPool pool = new DataPool();
    /** This lists the entry, and then each callee that has been asked for. */
    public final List<Procedure> procedures = new ArrayList<>();

    private final Program program;
    private final Map<String, Procedure> callees = new HashMap<>();

    public CompilationUnit(Program program, Target target, CallingConvention convention) {
        this.convention = convention;
        this.program = program;
        this.isFramed = program.entry().parameters.isEmpty();
        this.hasEvex = target.hasMaskRegisters();
        add(program.entry(), isFramed ? Linkage.OUTERMOST : Linkage.C);
    }

    /** Gives the procedure for a callee. An entry that calls itself is compiled a second time, as a callee. */
    public Procedure callee(Function declared) {
        Procedure callee = callees.get(declared.name);
        if (callee == null) {
            callee = add(program.resolve(declared), isFramed && !declared.isPure ? Linkage.INTERNAL : Linkage.C);
            callees.put(declared.name, callee);
        }
        return callee;
    }

    /** Gives the largest frame of a procedure that can recurse, once registers are allocated. */
    public int bytesPerRecursion() {
        int most = 0;
        for (Procedure procedure : procedures) {
            if (procedure.linkage == Linkage.INTERNAL) most = Math.max(most, procedure.incomingOffset());
        }
        return most;
    }

    private Procedure add(Function function, Linkage linkage) {
        procedures.add(new Procedure(Legalizer.legalize(function, hasEvex), linkage, convention));
        return procedures.getLast();
    }
}
