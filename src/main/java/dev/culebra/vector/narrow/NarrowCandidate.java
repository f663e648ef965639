package dev.culebra.vector.narrow;

import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.HoistedTests;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.analysis.StoreGroup;
import java.util.List;
import java.util.Set;

/**
 * What the vectoriser knows of a loop that might run in narrow lanes. All loads of a trip may come before its stores.
 *
 * @param variables the parameters of the header that are carried round, apart from inductions
 * @param records the places that it stores to, in the order in which a trip must store them. The fields of a record
 *     are in order of address, and together fill all the memory that the loop moves over.
 * @param guarded the loads of native memory that may read only in the page where a trip starts
 */
public record NarrowCandidate(
        LoopBody body,
        ShapeAnalysis shapes,
        HoistedTests tests,
        NeededValues needed,
        List<Value> variables,
        List<List<StoreGroup>> records,
        Set<Value> guarded) {}
