package dev.culebra.ir;

/** Constant data that travels with the code. Tables are told apart by identity. */
public final class Table {
    public final Element element;
    private final long[] entries;

    /** Takes each entry as a lane's bits. */
    public Table(Element element, long[] entries) {
        this.element = element;
        this.entries = entries.clone();
    }

    public int length() {
        return entries.length;
    }

    public long get(int index) {
        return entries[index];
    }
}
