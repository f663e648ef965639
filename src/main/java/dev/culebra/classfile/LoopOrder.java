package dev.culebra.classfile;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The order in which to walk a graph: a node comes after all that lead to it, back edges aside, and each loop's nodes
 * are adjacent, header first. It serves a method's basic blocks, and the copies of a loop under {@code Jit.constant}.
 */
public final class LoopOrder {
    /** The node at each place. Nodes that node 0 does not reach have none. */
    public final int[] nodes;
    /** The place of each node, or -1. */
    public final int[] places;
    /** For the place of a loop's header, the place of the loop's last node; otherwise -1. */
    public final int[] loopEnds;

    private LoopOrder(int[] nodes, int[] places, int[] loopEnds) {
        this.nodes = nodes;
        this.places = places;
        this.loopEnds = loopEnds;
    }

    /** Orders the nodes of a graph. Gives null if some loop has two ways in. */
    public static @Nullable LoopOrder of(int[][] successors) {
        int count = successors.length;
        int[] firstBelow = new int[count];
        int[] finished = new int[count];
        int[] postorder = postorder(successors, firstBelow, finished);
        int[][] predecessors = predecessors(successors, postorder);

        // Postorder meets inner loops first. Each is then collapsed into its header.
        int[] header = new int[count];
        int[] size = new int[count];
        boolean[] isHeader = new boolean[count];
        Arrays.fill(header, -1);
        int[] work = new int[count + 1];
        for (int node : postorder) {
            size[node] = 1;
            work[0] = node;
            for (int top = 1; top > 0; ) {
                int inside = work[--top];
                for (int from : predecessors[inside]) {
                    boolean isBelow = firstBelow[node] <= finished[from] && finished[from] <= finished[node];
                    if (!isBelow && inside == node) continue;
                    if (!isBelow) return null;
                    isHeader[node] = true;
                    while (header[from] >= 0) from = header[from];
                    if (from == node) continue;
                    header[from] = node;
                    size[node] += size[from];
                    work[top++] = from;
                }
            }
        }

        int[] nodes = new int[postorder.length];
        int[] places = new int[count];
        int[] loopEnds = new int[postorder.length];
        Arrays.fill(places, -1);
        int[] nextPlaceIn = new int[count + 1];
        for (int k = postorder.length - 1; k >= 0; k--) {
            int node = postorder[k];
            int place = nextPlaceIn[header[node] + 1];
            nextPlaceIn[header[node] + 1] += size[node];
            nextPlaceIn[node + 1] = place + 1;
            nodes[place] = node;
            places[node] = place;
            loopEnds[place] = isHeader[node] ? place + size[node] - 1 : -1;
        }
        return new LoopOrder(nodes, places, loopEnds);
    }

    /** A node's descendants are those that finish from {@code firstBelow} up to itself. */
    private static int[] postorder(int[][] successors, int[] firstBelow, int[] finished) {
        int[] order = new int[successors.length];
        int[] taken = new int[successors.length];
        boolean[] seen = new boolean[successors.length];
        int[] path = new int[successors.length];
        int done = 0;
        seen[0] = true;
        for (int depth = 0; depth >= 0; ) {
            int node = path[depth];
            int[] next = successors[node];
            if (taken[node] == next.length) {
                finished[node] = done;
                order[done++] = node;
                depth--;
                continue;
            }
            int successor = next[next.length - ++taken[node]];
            if (seen[successor]) continue;
            seen[successor] = true;
            firstBelow[successor] = done;
            path[++depth] = successor;
        }
        return Arrays.copyOf(order, done);
    }

    private static int[][] predecessors(int[][] successors, int[] reached) {
        int[] counts = new int[successors.length];
        for (int node : reached) for (int next : successors[node]) counts[next]++;
        int[][] predecessors = new int[successors.length][];
        for (int node = 0; node < counts.length; node++) predecessors[node] = new int[counts[node]];
        for (int node : reached) for (int next : successors[node]) predecessors[next][--counts[next]] = node;
        return predecessors;
    }
}
