package dev.culebra.properties;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** The choices that made one piece of a generated value: its own numbers, and those of the pieces inside it. */
record ChoiceTree(List<Long> numbers, List<ChoiceTree> parts) {
    static final ChoiceTree EMPTY = new ChoiceTree(List.of(), List.of());

    /** Drops the zeros at the end of both lists, which a replay supplies anyway. */
    static ChoiceTree trimmed(List<Long> numbers, List<ChoiceTree> parts) {
        while (!numbers.isEmpty() && numbers.getLast() == 0) numbers.removeLast();
        while (!parts.isEmpty() && parts.getLast().equals(EMPTY)) parts.removeLast();
        return new ChoiceTree(numbers, parts);
    }

    long number(int position) {
        return position < numbers.size() ? numbers.get(position) : 0;
    }

    ChoiceTree part(int position) {
        return position < parts.size() ? parts.get(position) : EMPTY;
    }

    /** How many of the choices are not 0. */
    long size() {
        long size = numbers.stream().filter(number -> number != 0).count();
        for (ChoiceTree part : parts) size += part.size();
        return size;
    }

    /** The trees that are one step simpler: first with a piece cut out, then with a number lowered. */
    List<Supplier<ChoiceTree>> simplifications() {
        List<Supplier<ChoiceTree>> steps = new ArrayList<>();
        cutParts(UnaryOperator.identity(), steps::add);
        lowerNumbers(UnaryOperator.identity(), steps::add);
        return steps;
    }

    /** {@code whole} gives the root with its argument in the place of this tree. */
    private void cutParts(UnaryOperator<ChoiceTree> whole, Consumer<Supplier<ChoiceTree>> steps) {
        if (equals(EMPTY)) return;
        steps.accept(() -> whole.apply(EMPTY));
        for (ChoiceTree part : parts) if (!part.equals(EMPTY)) steps.accept(() -> whole.apply(part));
        for (int k = 0; k < parts.size(); k++) parts.get(k).cutParts(around(k, whole), steps);
    }

    private void lowerNumbers(UnaryOperator<ChoiceTree> whole, Consumer<Supplier<ChoiceTree>> steps) {
        for (int k = 0; k < numbers.size(); k++) {
            int position = k;
            long number = numbers.get(k);
            if (number != 0) steps.accept(() -> whole.apply(withNumber(position, 0)));
            // The bits of a seed mean nothing, so halving it 64 times would be a waste.
            if (number > 1 && number <= Integer.MAX_VALUE) {
                steps.accept(() -> whole.apply(withNumber(position, number / 2)));
                steps.accept(() -> whole.apply(withNumber(position, number - 1)));
            }
        }
        for (int k = 0; k < parts.size(); k++) parts.get(k).lowerNumbers(around(k, whole), steps);
    }

    private ChoiceTree withNumber(int position, long number) {
        return new ChoiceTree(replaced(numbers, position, number), parts);
    }

    private UnaryOperator<ChoiceTree> around(int position, UnaryOperator<ChoiceTree> whole) {
        return part -> whole.apply(new ChoiceTree(numbers, replaced(parts, position, part)));
    }

    private static <T> List<T> replaced(List<T> list, int position, T element) {
        List<T> copy = new ArrayList<>(list);
        copy.set(position, element);
        return copy;
    }
}
