package dev.culebra.vector.lanes;

import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.analysis.ValueMap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Remembers what each value of the scalar loop has become in one trip. */
public final class LaneValues {
    private record Waiting(Value variable, Value source, Value incoming) {}

    private final ShapeAnalysis shapes;
    private final StripBuilder strips;
    private final ClosedForms first;
    private final int direction;
    private final ValueMap<Lanes> widened;
    private final Set<Value> early = new HashSet<>();
    private final List<Waiting> waiting = new ArrayList<>();

    /** {@code first} has the closed values as they are in the trip's first lane. With {@code direction} -1, later lanes have earlier iterations. */
    public LaneValues(LoopBody body, ShapeAnalysis shapes, StripBuilder strips, ClosedForms first, int direction) {
        this.direction = direction;
        this.shapes = shapes;
        this.strips = strips;
        this.first = first;
        widened = new ValueMap<>(body);
    }

    /** Tells whether the trip has a value yet. */
    public boolean has(Value value) {
        return widened.has(value) || shapes.of(value).isClosed();
    }

    /** Binds a value before its turn, which the trip then leaves out. */
    public void bindAhead(Value value, Lanes lanes) {
        early.add(value);
        bind(value, lanes);
    }

    public boolean isBoundAhead(Value value) {
        return early.contains(value);
    }

    public Lanes get(Value value) {
        Shape shape = shapes.of(value);
        return shape.isClosed() ? Lanes.strided(first.get(value), direction * shape.stride()) : widened.get(value);
    }

    public void bind(Value value, Lanes lanes) {
        widened.put(value, lanes);
        for (int k = 0; k < waiting.size(); k++) {
            if (waiting.get(k).source != value) continue;
            Waiting delayed = waiting.remove(k);
            bindBehind(delayed.variable, value, delayed.incoming);
            k = -1;
        }
    }

    /**
     * Binds a variable or a load to what {@code source} was one iteration earlier, as soon as the source is known. For the
     * first lane, that is the last lane of {@code incoming}.
     */
    public void bindBehind(Value variable, Value source, Value incoming) {
        if (has(source)) {
            Lanes shifted = strips.shiftIn(get(source), incoming);
            bind(
                    variable,
                    variable.op == Op.LOAD ? strips.asLoaded(variable.access().element(), shifted) : shifted);
        } else {
            waiting.add(new Waiting(variable, source, incoming));
        }
    }
}
