package dev.culebra.bench;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Time against rows as SVG, with a line for each contender. Both axes are logarithmic. */
final class RowsPlot {
    private static final int WIDTH = 860, HEIGHT = 420, LEFT = 76, RIGHT = 770, TOP = 68, BOTTOM = 372;
    private static final List<String> COLOURS = List.of("#1a7f64", "#c8442c", "#3b6bb5");

    private final Svg svg = new Svg(WIDTH, HEIGHT, "Time from a formula's text to all its results");
    private final double rowDecades, lowest, highest;

    private RowsPlot(Map<Integer, Map<Contender, Double>> points) {
        DoubleSummaryStatistics nanos = points.values().stream()
                .flatMap(point -> point.values().stream())
                .collect(Collectors.summarizingDouble(Math::log10));
        rowDecades =
                Math.log10(points.keySet().stream().mapToInt(rows -> rows).max().orElseThrow());
        lowest = Math.floor(nanos.getMin());
        highest = Math.ceil(nanos.getMax());
    }

    static String of(Map<Integer, Map<Contender, Double>> points) {
        RowsPlot plot = new RowsPlot(points);
        plot.svg.heading("Fresh formulas of 25 nodes, in a warm JVM; lower is faster");
        plot.axes();
        for (int k = 0; k < COLOURS.size(); k++) plot.line(points, FreshFormulas.CONTENDERS.get(k), COLOURS.get(k));
        return plot.svg.finish();
    }

    private void axes() {
        for (int rows = 1; Math.log10(rows) <= rowDecades; rows *= 10) {
            svg.add("<path d='M%.1f %dV%d' stroke='%s'/>", x(rows), TOP, BOTTOM, Svg.GRID);
            svg.add(
                    "<text x='%.1f' y='%d' text-anchor='middle' fill='%s'>%,d</text>",
                    x(rows), BOTTOM + 16, Svg.FAINT, rows);
        }
        svg.add("<text x='%d' y='%d' text-anchor='middle'>Rows</text>", (LEFT + RIGHT) / 2, BOTTOM + 36);
        for (int power = (int) lowest; power <= highest; power++) {
            double nanos = Math.pow(10, power);
            svg.add("<path d='M%d %.1fH%d' stroke='%s'/>", LEFT, y(nanos), RIGHT, Svg.GRID);
            svg.add(
                    "<text x='%d' y='%.1f' text-anchor='end' fill='%s'>%s</text>",
                    LEFT - 8, y(nanos) + 4, Svg.FAINT, Result.time(nanos).replaceAll("\\.0+ ", " "));
        }
    }

    private void line(Map<Integer, Map<Contender, Double>> points, Contender contender, String colour) {
        StringBuilder path = new StringBuilder();
        double lastY = 0;
        for (var point : points.entrySet()) {
            lastY = y(point.getValue().get(contender));
            path.append(String.format(Locale.ROOT, "%.1f,%.1f ", x(point.getKey()), lastY));
            svg.add("<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>", x(point.getKey()), lastY, colour);
        }
        svg.add(
                "<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>",
                path.toString().strip(), colour);
        svg.add(
                "<text x='%d' y='%.1f' fill='%s' font-weight='bold'>%s</text>",
                RIGHT + 10, lastY + 4, colour, contender.title);
    }

    private double x(int rows) {
        return LEFT + (RIGHT - LEFT) * Math.log10(rows) / rowDecades;
    }

    private double y(double nanos) {
        return BOTTOM - (BOTTOM - TOP) * (Math.log10(nanos) - lowest) / (highest - lowest);
    }
}
