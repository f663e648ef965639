package dev.culebra.programs;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A piece of source: text with one {@code @} for each child, and the names that the text itself declares. */
record Node(Sort sort, String text, List<Node> children, List<String> declares) {
    static Node of(Sort sort, String text, Node... children) {
        return new Node(sort, text, List.of(children), List.of());
    }

    static Node sequence(List<Node> statements) {
        return new Node(Sort.STATEMENT, "@ ".repeat(statements.size()), statements, List.of());
    }

    Node withChild(int position, Node child) {
        List<Node> changed = new ArrayList<>(children);
        changed.set(position, child);
        return new Node(sort, text, changed, declares);
    }

    void addDeclaredTo(Set<String> names) {
        names.addAll(declares);
        for (Node child : children) child.addDeclaredTo(names);
    }

    @Override
    public String toString() {
        StringBuilder source = new StringBuilder();
        appendTo(source);
        return source.toString();
    }

    private void appendTo(StringBuilder source) {
        int from = 0;
        for (Node child : children) {
            int hole = text.indexOf('@', from);
            source.append(text, from, hole);
            child.appendTo(source);
            from = hole + 1;
        }
        source.append(text, from, text.length());
    }
}
