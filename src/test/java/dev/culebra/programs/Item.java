package dev.culebra.programs;

import java.util.Arrays;

/** An element of the long arrays and lists that generated kernels are given. */
public class Item {
    /** What a kernel stages through two levels of fields. */
    public record Tag(int weight, String label) {}

    private static final class Special extends Item {
        private final int bonus = 5;

        @Override
        public int score() {
            return super.score() * bonus;
        }
    }

    public int count;
    public double level;
    public boolean marked;
    public Fixtures.Mode phase = Fixtures.Mode.ADD;
    public Tag tag = new Tag(0, "");
    public int[] parts = {};
    public Item peer = this;

    public int score() {
        return count + tag.weight();
    }

    static Item random(boolean isSpecial, int width, Values values) {
        Item item = isSpecial ? new Special() : new Item();
        long bits = values.nextLong();
        item.count = (int) bits;
        item.level = values.nextDouble();
        item.marked = bits % 2 == 0;
        item.phase = Fixtures.Mode.values()[Math.floorMod(bits, 3)];
        item.tag = new Tag((int) values.nextLong(), "t" + bits % 5);
        item.parts = new int[width];
        Arrays.setAll(item.parts, _ -> (int) values.nextLong());
        return item;
    }
}
