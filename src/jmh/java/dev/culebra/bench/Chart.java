package dev.culebra.bench;

import static dev.culebra.bench.Contender.JAVA;

import java.util.List;

/** The results as SVG: for each benchmark a bar from plain Java's speed to Culebra's, and a mark at the best peer's. */
final class Chart {
    private static final int WIDTH = 860, PLOT_LEFT = 320, PLOT_RIGHT = 790, TOP = 76, ROW = 17, GAP = 9;
    private static final String FASTER = "#1a7f64", SLOWER = "#c8442c";

    private Svg svg;

    /** The ends of the axis, as powers of two. */
    private int lowest = -1, highest = 1;

    private Chart() {}

    static String of(List<Result> results) {
        return new Chart()
                .draw(results.stream()
                        .filter(result -> result.group().isSteadyState())
                        .toList());
    }

    private String draw(List<Result> results) {
        for (Result result : results) {
            include(result.against(JAVA));
            result.bestPeer().ifPresent(peer -> include(speedUp(result, peer)));
        }
        long groups = results.stream().map(Result::group).distinct().count();
        int bottom = (int) (TOP + results.size() * ROW + groups * GAP);
        svg = new Svg(WIDTH, bottom + 14, "Speed as a multiple of plain Java's");
        legend();
        axis(bottom);
        int y = TOP;
        Group group = null;
        for (Result result : results) {
            if (result.group() != group) {
                group = result.group();
                svg.add("<path d='M16 %dH%d' stroke='#e4e8ec'/>", y + GAP / 2, WIDTH - 16);
                y += GAP;
                svg.add("<text x='16' y='%d' fill='%s'>%s</text>", y + 12, Svg.FAINT, group.title);
            }
            bar(result, y);
            y += ROW;
        }
        return svg.finish();
    }

    private void legend() {
        svg.heading("Logarithmic scale; further right is faster");
        svg.add("<rect x='480' y='18' width='22' height='11' fill='%s'/><text x='508' y='28'>Culebra</text>", FASTER);
        svg.add(
                "<rect x='570' y='18' width='22' height='11' fill='%s'/><text x='598' y='28'>Culebra, slower</text>",
                SLOWER);
        mark(706, 23.5);
        svg.add("<text x='716' y='28'>Best peer, if any</text>");
    }

    private void axis(int bottom) {
        for (int power = lowest; power <= highest; power++) {
            double x = position(Math.scalb(1.0, power));
            svg.add("<path d='M%.1f %dV%d' stroke='%s'/>", x, TOP - 2, bottom, power == 0 ? Svg.INK : Svg.GRID);
            String label = power < 0 ? "1/" + (1 << -power) : (1 << power) + "×";
            svg.add("<text x='%.1f' y='%d' text-anchor='middle' fill='%s'>%s</text>", x, TOP - 8, Svg.FAINT, label);
        }
    }

    private void bar(Result result, int y) {
        double ratio = result.against(JAVA), from = position(Math.min(ratio, 1)), to = position(Math.max(ratio, 1));
        svg.add("<text x='%d' y='%d' text-anchor='end'>%s</text>", PLOT_LEFT - 10, y + 12, result.name());
        svg.add(
                "<rect x='%.1f' y='%d' width='%.1f' height='11' fill='%s'/>",
                from, y + 3, to - from, ratio < 1 ? SLOWER : FASTER);
        svg.add(
                "<text x='%d' y='%d' text-anchor='end' font-weight='bold'>%s</text>",
                WIDTH - 16, y + 12, Result.ratio(ratio));
        result.bestPeer().ifPresent(peer -> mark(position(speedUp(result, peer)), y + 8.5));
    }

    private void mark(double x, double y) {
        svg.add("<circle cx='%.1f' cy='%.1f' r='4' fill='white' stroke='%s' stroke-width='1.5'/>", x, y, Svg.INK);
    }

    private static double speedUp(Result result, Contender peer) {
        return result.against(JAVA) / result.against(peer);
    }

    private void include(double ratio) {
        lowest = Math.min(lowest, Math.getExponent(ratio));
        highest = Math.max(highest, Math.getExponent(ratio) + 1);
    }

    private double position(double ratio) {
        return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (Math.log(ratio) / Math.log(2) - lowest) / (highest - lowest);
    }
}
