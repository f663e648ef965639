package dev.culebra.bench;

import static dev.culebra.bench.Contender.JAVA;

import java.util.List;
import java.util.Locale;

/** The results as SVG: for each benchmark a bar from plain Java's speed to Culebra's, and a mark at the best peer's. */
final class Chart {
    private static final int WIDTH = 860, PLOT_LEFT = 320, PLOT_RIGHT = 790, TOP = 76, ROW = 17, GAP = 9;
    private static final String FASTER = "#1a7f64", SLOWER = "#c8442c", INK = "#1f2328", FAINT = "#656d76";

    private final StringBuilder svg = new StringBuilder();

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
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' width='%1$d' height='%2$d'",
                WIDTH, bottom + 14);
        add(" font-family='Helvetica, Arial, sans-serif' font-size='12' fill='%s'>", INK);
        add("<title>Culebra's speed as a multiple of plain Java's</title>");
        add("<rect width='100%%' height='100%%' rx='6' fill='white'/>");
        legend();
        axis(bottom);
        int y = TOP;
        Group group = null;
        for (Result result : results) {
            if (result.group() != group) {
                group = result.group();
                add("<path d='M16 %dH%d' stroke='#e4e8ec'/>", y + GAP / 2, WIDTH - 16);
                y += GAP;
                add("<text x='16' y='%d' fill='%s'>%s</text>", y + 12, FAINT, group.title);
            }
            bar(result, y);
            y += ROW;
        }
        add("</svg>");
        return svg.toString();
    }

    private void legend() {
        add("<text x='16' y='28' font-size='16' font-weight='bold'>Speed as a multiple of plain Java's</text>");
        add("<text x='16' y='46' fill='%s'>Logarithmic scale; further right is faster</text>", FAINT);
        add("<rect x='480' y='18' width='22' height='11' fill='%s'/><text x='508' y='28'>Culebra</text>", FASTER);
        add(
                "<rect x='570' y='18' width='22' height='11' fill='%s'/><text x='598' y='28'>Culebra, slower</text>",
                SLOWER);
        mark(706, 23.5);
        add("<text x='716' y='28'>Best peer, if any</text>");
    }

    private void axis(int bottom) {
        for (int power = lowest; power <= highest; power++) {
            double x = position(Math.scalb(1.0, power));
            add("<path d='M%.1f %dV%d' stroke='%s'/>", x, TOP - 2, bottom, power == 0 ? INK : "#e4e8ec");
            String label = power < 0 ? "1/" + (1 << -power) : (1 << power) + "×";
            add("<text x='%.1f' y='%d' text-anchor='middle' fill='%s'>%s</text>", x, TOP - 8, FAINT, label);
        }
    }

    private void bar(Result result, int y) {
        double ratio = result.against(JAVA), from = position(Math.min(ratio, 1)), to = position(Math.max(ratio, 1));
        add("<text x='%d' y='%d' text-anchor='end'>%s</text>", PLOT_LEFT - 10, y + 12, result.name());
        add(
                "<rect x='%.1f' y='%d' width='%.1f' height='11' fill='%s'/>",
                from, y + 3, to - from, ratio < 1 ? SLOWER : FASTER);
        add(
                "<text x='%d' y='%d' text-anchor='end' font-weight='bold'>%s</text>",
                WIDTH - 16, y + 12, Result.ratio(ratio));
        result.bestPeer().ifPresent(peer -> mark(position(speedUp(result, peer)), y + 8.5));
    }

    private void mark(double x, double y) {
        add("<circle cx='%.1f' cy='%.1f' r='4' fill='white' stroke='%s' stroke-width='1.5'/>", x, y, INK);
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

    @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not on the class path.
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
