package dev.culebra.programs;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** A node of the lists, rings and trees that generated kernels are given, with the usual walks over them. */
public final class Link {
    public int value;
    public @Nullable Link next;
    public @Nullable Link branch;

    private Link(Values values, @Nullable Link next, @Nullable Link branch) {
        this.value = (int) values.nextLong();
        this.next = next;
        this.branch = branch;
    }

    static @Nullable Link list(int length, Values values, @Nullable Link tail) {
        return length == 0 ? tail : new Link(values, list(length - 1, values, tail), null);
    }

    static Link ring(int length, Values values) {
        Link last = new Link(values, null, null);
        last.next = list(length - 1, values, last);
        return last;
    }

    /** Some nodes have one child in both places. */
    static Link tree(int depth, SplittableRandom shape, Values values) {
        if (depth == 0 || shape.nextInt(4) == 0) return new Link(values, null, null);
        Link left = tree(depth - 1, shape, values);
        return new Link(values, left, shape.nextInt(6) == 0 ? left : tree(depth - 1, shape, values));
    }

    public static int sum(@Nullable Link list) {
        int sum = 0;
        for (Link link = list; link != null; link = link.next) sum += link.value;
        return sum;
    }

    public static int weigh(@Nullable Link tree, int factor) {
        return tree == null ? 0 : tree.value * factor + weigh(tree.next, factor + 1) - weigh(tree.branch, factor);
    }

    public static int search(@Nullable Link tree, int key) {
        int found = key;
        for (Link link = tree; link != null; link = key < link.value ? link.next : link.branch) found = link.value;
        return found;
    }

    public static void addToAll(@Nullable Link list, int term) {
        for (Link link = list; link != null; link = link.next) link.value += term;
    }

    public Link skip(int steps) {
        Link link = this;
        for (int k = 0; k < steps && link.next != null; k++) link = link.next;
        return link;
    }
}
