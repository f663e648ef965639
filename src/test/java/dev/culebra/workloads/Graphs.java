package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.Arrays;
import java.util.Random;

/** PageRank over compressed rows, breadth-first search over int[][] adjacency lists, union-find, and Floyd-Warshall. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public class Graphs implements Workload {
    private static final int NODES = 3000, DENSE = 72, FAR = 1_000_000;

    record Csr(int[] offsets, int[] targets) {}

    private Csr incoming;
    private int[][] neighbours, weights, distance = new int[DENSE][DENSE];
    private double[] rank = new double[NODES], next = new double[NODES], out = new double[NODES + 3];
    private final int[] depth = new int[NODES], queue = new int[NODES], parent = new int[NODES];
    private int components;

    @Override
    public void setUp(long seed) {
        Random r = new Random(seed);
        neighbours = new int[NODES][];
        int[] offsets = new int[NODES + 1];
        for (int v = 0; v < NODES; v++) {
            neighbours[v] = r.ints(1 + r.nextInt(12), 0, NODES).toArray();
            offsets[v + 1] = offsets[v] + neighbours[v].length;
        }
        incoming = new Csr(
                offsets, Arrays.stream(neighbours).flatMapToInt(Arrays::stream).toArray());
        weights = new int[DENSE][DENSE];
        for (int[] row : weights) Arrays.setAll(row, j -> r.nextInt(6) == 0 ? 1 + r.nextInt(99) : FAR);
    }

    private double pull(int v) {
        double sum = 0;
        for (int e = incoming.offsets()[v]; e < incoming.offsets()[v + 1]; e++) {
            int u = incoming.targets()[e];
            sum += rank[u] / (incoming.offsets()[u + 1] - incoming.offsets()[u]);
        }
        return 0.15 / NODES + 0.85 * sum;
    }

    private void search() {
        Arrays.fill(depth, -1);
        int head = 0, tail = 0;
        queue[tail++] = 0;
        depth[0] = 0;
        while (head < tail) {
            int v = queue[head++];
            for (int w : neighbours[v])
                if (depth[w] < 0) {
                    depth[w] = depth[v] + 1;
                    queue[tail++] = w;
                }
        }
    }

    private int find(int v) {
        if (parent[v] != v) parent[v] = find(parent[v]);
        return parent[v];
    }

    private void connect() {
        components = NODES;
        for (int v = 0; v < NODES; v++) parent[v] = v;
        for (int v = 0; v < NODES; v++) {
            int a = find(v), b = find(incoming.targets()[incoming.offsets()[v]]);
            if (a != b) {
                parent[a] = b;
                components--;
            }
        }
    }

    private void shortestPaths() {
        for (int i = 0; i < DENSE; i++) System.arraycopy(weights[i], 0, distance[i], 0, DENSE);
        for (int k = 0; k < DENSE; k++)
            for (int i = 0; i < DENSE; i++)
                for (int j = 0; j < DENSE; j++)
                    if (distance[i][k] + distance[k][j] < distance[i][j])
                        distance[i][j] = distance[i][k] + distance[k][j];
    }

    private void swap() {
        double[] t = rank;
        rank = next;
        next = t;
    }

    private Object result() {
        System.arraycopy(rank, 0, out, 0, NODES);
        out[NODES] = Arrays.hashCode(depth);
        out[NODES + 1] = components;
        out[NODES + 2] = Arrays.deepHashCode(distance);
        return out;
    }

    @Override
    public Object plain() {
        Arrays.fill(rank, 1.0 / NODES);
        for (int round = 0; round < 5; round++) {
            for (int v = 0; v < NODES; v++) next[v] = pull(v);
            swap();
        }
        search();
        connect();
        shortestPaths();
        return result();
    }

    @Override
    public Object jitted() {
        Arrays.fill(rank, 1.0 / NODES);
        for (int round = 0; round < 5; round++) {
            Jit.range(NODES).forEach(v -> next[v] = pull(v));
            swap();
        }
        Jit.run(this::search);
        Jit.run(this::connect);
        Jit.run(this::shortestPaths);
        return result();
    }
}
