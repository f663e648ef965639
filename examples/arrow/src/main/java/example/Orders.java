package example;

import dev.culebra.Jit;
import java.util.SplittableRandom;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;

/** A batch of orders in Arrow vectors, with two queries. Each is written with Culebra and with Arrow's accessors. */
record Orders(int rows, BigIntVector placed, IntVector quantity, Float8Vector price, Float8Vector discount)
        implements AutoCloseable {

    /** One value in ten is null, in each column. */
    static Orders random(BufferAllocator allocator, int rows) {
        Orders orders = new Orders(
                rows,
                new BigIntVector("placed", allocator),
                new IntVector("quantity", allocator),
                new Float8Vector("price", allocator),
                new Float8Vector("discount", allocator));
        SplittableRandom random = new SplittableRandom(1);
        for (int row = 0; row < rows; row++) {
            if (random.nextInt(10) > 0) orders.placed.setSafe(row, random.nextLong(86_400_000));
            if (random.nextInt(10) > 0) orders.quantity.setSafe(row, random.nextInt(1, 50));
            if (random.nextInt(10) > 0) orders.price.setSafe(row, random.nextDouble(1, 100));
            if (random.nextInt(10) > 0) orders.discount.setSafe(row, random.nextDouble(0.3));
        }
        orders.placed.setValueCount(rows);
        orders.quantity.setValueCount(rows);
        orders.price.setValueCount(rows);
        orders.discount.setValueCount(rows);
        return orders;
    }

    /** {@code WHERE placed >= since AND quantity < 24 AND price > 30}: writes the rows that pass, and counts them. */
    int filter(long since, int[] selection) {
        Column placed = Column.of(this.placed), quantity = Column.of(this.quantity), price = Column.of(this.price);
        return Jit.range(rows)
                .filter(
                        row -> placed.isSet(row)
                                && placed.getLong(row) >= since
                                && quantity.isSet(row)
                                && quantity.getInt(row) < 24
                                && price.isSet(row)
                                && price.getDouble(row) > 30,
                        selection);
    }

    int filterInJava(long since, int[] selection) {
        int selected = 0;
        for (int row = 0; row < rows; row++) {
            if (!placed.isNull(row)
                    && placed.get(row) >= since
                    && !quantity.isNull(row)
                    && quantity.get(row) < 24
                    && !price.isNull(row)
                    && price.get(row) > 30) {
                selection[selected++] = row;
            }
        }
        return selected;
    }

    /** {@code SELECT price * quantity * (1 - coalesce(discount, 0))}, into a vector with room for every row. */
    void project(Float8Vector result) {
        Column quantity = Column.of(this.quantity), price = Column.of(this.price), discount = Column.of(this.discount);
        Column total = Column.of(result);
        // Arrow lets anything lie under a null, so every row is computed, and the bitmap says which ones count.
        Jit.range(rows).forEach(row -> {
            double off = discount.isSet(row) ? discount.getDouble(row) : 0;
            total.setDouble(row, price.getDouble(row) * quantity.getInt(row) * (1 - off));
        });
        Jit.range(Math.ceilDiv(rows, 8))
                .forEach(i -> total.setValidityByte(i, price.getValidityByte(i) & quantity.getValidityByte(i)));
        result.setValueCount(rows);
    }

    void projectInJava(Float8Vector result) {
        for (int row = 0; row < rows; row++) {
            if (price.isNull(row) || quantity.isNull(row)) {
                result.setNull(row);
            } else {
                double off = discount.isNull(row) ? 0 : discount.get(row);
                result.set(row, price.get(row) * quantity.get(row) * (1 - off));
            }
        }
        result.setValueCount(rows);
    }

    @Override
    public void close() {
        placed.close();
        quantity.close();
        price.close();
        discount.close();
    }
}
