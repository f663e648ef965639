package dev.culebra.translate.state;

import dev.culebra.classfile.LoopOrder;
import dev.culebra.translate.state.AbstractState.Edge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks the nodes of a graph in the order of its {@link LoopOrder}, each once all the edges into it have arrived. */
public abstract class BlockWorklist {
    private final CurrentPoint here;
    protected final LoopOrder flow;
    private final List<@Nullable List<Edge>> waiting;

    protected BlockWorklist(CurrentPoint here, LoopOrder flow) {
        this.here = here;
        this.flow = flow;
        waiting = new ArrayList<>(Collections.nCopies(flow.nodes.length, null));
    }

    /** Joins the edges and walks their node, or the whole loop if it is a header. */
    protected abstract void enter(int place, List<Edge> edges);

    /** Walks one node from the current point. */
    protected abstract void visit(int place);

    protected final void send(int place, Edge edge) {
        List<Edge> edges = waiting.get(place);
        if (edges == null) {
            edges = new ArrayList<>(2);
            waiting.set(place, edges);
        }
        edges.add(edge);
    }

    /** Walks the nodes from one place to another, both included. */
    protected final void walk(int first, int last) {
        for (int place = first; place <= last; place = Math.max(place, flow.loopEnds[place]) + 1) {
            if (waiting.get(place) == null) continue;
            List<Edge> edges = take(place);
            if (!edges.isEmpty()) enter(place, edges);
        }
    }

    /** Walks a loop's body from the current point, and gives the edges that lead back to its header. */
    public final List<Edge> walkBody(int header) {
        visit(header);
        walk(header + 1, flow.loopEnds[header]);
        return take(header);
    }

    private List<Edge> take(int place) {
        return standing(waiting.set(place, null));
    }

    protected final List<Edge> standing(@Nullable List<Edge> edges) {
        List<Edge> standing = new ArrayList<>(2);
        if (edges != null) for (Edge edge : edges) if (!here.isAbandoned(edge)) standing.add(edge);
        return standing;
    }
}
