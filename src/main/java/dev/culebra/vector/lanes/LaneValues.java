package dev.culebra.vector.lanes;

import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.analysis.ValueMap;
import java.util.ArrayList;
import java.util.List;

/** Remembers what each value of the scalar loop has become in one trip. */
public final class LaneValues {
    private record Waiting(Value variable, Value source, Value incoming) {}

    private final ShapeAnalysis shapes;
    private final StripBuilder strips;
    private final ClosedForms first;
    private final ValueMap<Lanes> widened;
    private final List<Waiting> waiting = new ArrayList<>();

    /** {@code first} has the closed values as they are in the trip's first lane. */
    public LaneValues(LoopBody body, ShapeAnalysis shapes, StripBuilder strips, ClosedForms first) {
        this.shapes = shapes;
        this.strips = strips;
        this.first = first;
        widened = new ValueMap<>(body);
    }

    public Lanes get(Value value) {
        Shape shape = shapes.of(value);
        return shape.isClosed() ? Lanes.strided(first.get(value), shape.stride()) : widened.get(value);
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

    /** Binds a variable to what {@code source} was one iteration earlier, as soon as the source is known. */
    public void bindBehind(Value variable, Value source, Value incoming) {
        if (shapes.of(source).isClosed() || widened.has(source)) bind(variable, strips.shiftIn(get(source), incoming));
        else waiting.add(new Waiting(variable, source, incoming));
    }
}
