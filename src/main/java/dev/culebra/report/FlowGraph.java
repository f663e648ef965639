package dev.culebra.report;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import java.util.List;
import java.util.Locale;

/**
 * Draws a control-flow graph in SVG. A block goes one row below the lowest block that leads forward to it, and in the
 * leftmost lane that is free. An edge that skips rows keeps a lane to itself on the way, so it crosses no block. Back
 * edges bow out to the left.
 */
final class FlowGraph {
    /** More than this cannot be read as a picture. */
    private static final int MAX_BLOCKS = 400;

    private static final int WIDTH = 38;
    private static final int HEIGHT = 16;
    private static final int LANE = 46;
    private static final int ROW = 30;
    private static final int LEFT = 56;
    private static final int MARGIN = 4;

    private final List<Block> blocks;
    private final HotPath hot;
    private final int[] row;
    private final int[] lane;
    /** This holds how many lanes of each row are taken. */
    private final int[] taken;

    private final StringBuilder svg = new StringBuilder();

    private FlowGraph(Function function, HotPath hot) {
        this.hot = hot;
        blocks = function.blocks();
        row = new int[blocks.size()];
        lane = new int[blocks.size()];
        taken = new int[blocks.size()];
    }

    static String draw(Function function, HotPath hot) {
        int count = function.blocks().size();
        if (count > MAX_BLOCKS) return "<p>" + count + " blocks are too many to draw.</p>";
        return new FlowGraph(function, hot).draw();
    }

    private String draw() {
        int rows = 0;
        for (Block block : blocks) {
            int id = block.id();
            for (Block from : block.predecessors()) {
                if (from.id() < id) row[id] = Math.max(row[id], row[from.id()] + 1);
            }
            lane[id] = taken[row[id]]++;
            rows = Math.max(rows, row[id] + 1);
        }
        for (Block block : blocks) {
            for (Block to : block.successors()) {
                if (to.id() > block.id()) forwardEdge(block.id(), to.id());
                else backEdge(block, to);
            }
        }
        for (Block block : blocks) node(block);
        int lanes = 0;
        for (int count : taken) lanes = Math.max(lanes, count);
        return format(
                "<svg class=\"graph\" role=\"img\" aria-label=\"control-flow graph\" width=\"%d\" height=\"%d\">%s</svg>",
                x(lanes), top(rows), svg);
    }

    private void forwardEdge(int from, int to) {
        int at = x(lane[from]);
        svg.append(format("<path d=\"M%d %d", at, top(row[from]) + HEIGHT));
        for (int r = row[from] + 1; r <= row[to]; r++) {
            int next = x(r == row[to] ? lane[to] : taken[r]++);
            int middle = top(r) - (ROW - HEIGHT) / 2;
            svg.append(format("C%d %d %d %d %d %d", at, middle, next, middle, next, top(r)));
            svg.append(r == row[to] ? "m-3 -4l3 4l3 -4" : "v" + HEIGHT);
            at = next;
        }
        svg.append("\"/>");
    }

    private void backEdge(Block latch, Block header) {
        int fromY = top(row[latch.id()]) + HEIGHT * 3 / 4;
        int toY = top(row[header.id()]) + HEIGHT / 4;
        int bow = Math.min(LEFT / 2, header.loopDepth() * 8 - 8);
        svg.append(format(
                "<path class=\"back\" d=\"M%d %dC%d %d %d %d %d %dm-4 -3l4 3l-4 3\"/>",
                x(lane[latch.id()]) - WIDTH / 2, fromY, bow, fromY, bow, toY, x(lane[header.id()]) - WIDTH / 2, toY));
    }

    private void node(Block block) {
        String kind = block.isCold() ? "cold" : block.loop() == null ? "plain" : "loop";
        if (hot.contains(block)) kind += " hot";
        svg.append(format(
                "<g class=\"%s\" data-block=\"%d\" transform=\"translate(%d %d)\">"
                        + "<rect x=\"%d\" width=\"%d\" height=\"%d\" rx=\"4\"/><text y=\"12\">%s</text></g>",
                kind, block.id(), x(lane[block.id()]), top(row[block.id()]), -WIDTH / 2, WIDTH, HEIGHT, block));
    }

    private static int x(int lane) {
        return LEFT + lane * LANE;
    }

    private static int top(int row) {
        return MARGIN + row * ROW;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
