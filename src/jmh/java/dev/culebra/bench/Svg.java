package dev.culebra.bench;

import java.util.Locale;

/** A picture in the making, in the style that all the charts share. */
final class Svg {
    static final String INK = "#1f2328", FAINT = "#656d76", GRID = "#e4e8ec";

    private final StringBuilder text = new StringBuilder();
    private final String title;

    Svg(int width, int height, String title) {
        this.title = title;
        add("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' width='%1$d' height='%2$d'", width, height);
        add(" font-family='Helvetica, Arial, sans-serif' font-size='12' fill='%s'>", INK);
        add("<title>%s</title>", title);
        add("<rect width='100%%' height='100%%' rx='6' fill='white'/>");
    }

    /** Shows the title, with a line below it. */
    void heading(String subtitle) {
        add("<text x='16' y='28' font-size='16' font-weight='bold'>%s</text>", title);
        add("<text x='16' y='46' fill='%s'>%s</text>", FAINT, subtitle);
    }

    @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not on the class path.
    void add(String format, Object... values) {
        text.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    String finish() {
        return text + "</svg>\n";
    }
}
