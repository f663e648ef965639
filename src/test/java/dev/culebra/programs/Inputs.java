package dev.culebra.programs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.culebra.endtoend.GuardedMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a program captures. Each input depends only on the program's number, the trial and its own name, so
 * every mode gets an equal copy and shrinking changes none. Some trials have aliased, short or null arrays.
 */
public final class Inputs implements AutoCloseable {
    static final int TRIALS = 6;

    private static final int[] LENGTHS = {0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 63, 64, 65, 127, 128, 131
    };
    private static final Map<String, String> TYPES = new HashMap<>();

    static {
        for (Sort sort : Sort.values()) {
            if (sort.isNumber())
                for (String name : List.of("a", "b", "c")) TYPES.put(sort.letter + name, sort.type + "[]");
            if (sort.isNumber() || sort == Sort.BOOLEAN) TYPES.put(sort.letter + "k", sort.type);
        }
        """
        int n
        int shift
        int stop
        int[] order
        int[] code
        boolean[] za
        double[][] rows
        int[][] grid
        Fixtures.State state
        Fixtures.State other
        Fixtures.Vec origin
        Fixtures.Shape shape
        Fixtures.Mode mode
        Fixtures.Tree tree
        java.util.List<Fixtures.Shape> shapes
        java.lang.foreign.MemorySegment memory
        java.lang.foreign.MemorySegment column
        java.nio.ByteBuffer buffer
        java.lang.foreign.MemorySegment pointer
        java.lang.foreign.MemorySegment further
        java.lang.foreign.MemorySegment edge
        java.lang.foreign.MemorySegment nowhere
        int valid
        int size
        double[][] table
        Outside outside
        Link chain
        Link sibling
        Link ring
        Link root
        java.util.List<Integer> numbers
        Item[] items
        java.util.List<Item> crowd
        Item favourite
        int[][] mesh
        int[][] weave
        java.util.List<int[]> strands
        boolean[] flags
        boolean[][] marks
        String prose
        """.lines().map(line -> line.split(" ", 2)).forEach(words -> TYPES.put(words[1], words[0]));
    }

    /** The range's indices, and the bound of a sweep. */
    final int from;

    final int to;
    final int n;
    /** Long enough for polls, several blocks of a sum, and threads. */
    final boolean isLong;

    private final long number;
    private final int trial;
    private final boolean aliased;
    private final boolean faulty;
    private final Map<String, Object> made = new TreeMap<>();
    private final Arena arena = Arena.ofConfined();
    private @Nullable GuardedMemory guarded;

    Inputs(long number, int trial) {
        this.number = number;
        this.trial = trial;
        SplittableRandom random = random("");
        isLong = trial == TRIALS - 1 && random.nextInt(30) == 0;
        if (isLong) n = random.nextInt(4000, 17000);
        else n = trial == 0 ? random.nextInt(17, 40) : LENGTHS[random.nextInt(LENGTHS.length)];
        aliased = trial > 0 && random.nextInt(3) == 0;
        faulty = trial > 0 && random.nextInt(4) == 0;
        int start = faulty && random.nextInt(6) == 0 ? random.nextBoolean() ? -3 : Integer.MAX_VALUE - n : 0;
        from = start == 0 && n > 3 && random.nextBoolean() ? random.nextInt(4) : start;
        to = start + n;
        Fixtures.rate = random.nextInt(-4, 9) / 4.0;
        Fixtures.setting = random.nextInt(100);
        Fixtures.stock = random.nextInt(40);
        Fixtures.effects = 0;
    }

    static @Nullable String typeOf(String name) {
        return TYPES.get(name);
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T> T get(String name) {
        if (!made.containsKey(name)) made.put(name, make(name, random(name)));
        return (T) made.get(name);
    }

    SplittableRandom random(String name) {
        return random(name, trial);
    }

    private SplittableRandom random(String name, int variant) {
        return new SplittableRandom((number * 1021 + variant) * 0x2545F4914F6CDD1DL + name.hashCode());
    }

    private @Nullable Object make(String name, SplittableRandom random) {
        Values values = new Values(random);
        // What the code is specialised on changes once only, since each change is a compile.
        SplittableRandom steady = random(name, trial == 4 ? 4 : 0);
        return switch (name) {
            case "n" -> n;
            case "shift" -> random.nextInt(4);
            case "stop" -> random.nextInt(1, 2 * n + 2);
            // A kernel may make an array of this length at each index, so it is small where there are many.
            case "size" -> isLong ? 4 : trial == 3 ? 9000 : n + 4;
            case "order" -> random.ints(n + 1, 0, n + 1).toArray();
            case "selection" -> new int[faulty ? n / 3 : n];
            case "code" -> steady.ints(2L * steady.nextInt(1, 8), 0, 5).toArray();
            case "za" -> array(boolean.class, 16, values);
            case "rows" -> rows(new double[5][], "d", random);
            case "grid" -> rows(new int[5][], "i", random);
            case "table" -> table(trial == 2 ? 12_000 : 6, values);
            case "outside" -> new Outside();
            case "state" -> state(values, random);
            case "other" -> aliased ? get("state") : state(values, random);
            case "origin" -> new Fixtures.Vec(values.nextDouble(), (int) values.nextLong());
            case "shape" -> shape(steady, values);
            case "shapes" -> List.of(shape(steady, values), shape(steady, values), shape(steady, values));
            case "mode" -> Fixtures.Mode.values()[steady.nextInt(3)];
            case "tree" -> Fixtures.Tree.random(steady, 3);
            case "memory" -> segment(array("i", random), steady, random);
            case "column" -> segment(array("d", random), steady, random);
            case "buffer" -> buffer(steady, random);
            case "block" -> arena.allocateFrom(JAVA_INT, (int[]) array(int.class, 4 * n + 56, values));
            case "pointer" -> pointer(0);
            case "further" -> pointer(random.nextInt(8));
            case "valid" -> random.nextInt(1, Math.min(2 * n + 2, 2000));
            case "edge" -> edge(get("valid"), values);
            case "nowhere" -> MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
            case "chain" -> Link.list(steady.nextInt(1, 6), values, null);
            case "sibling" -> Link.list(steady.nextInt(1, 3), values, aliased ? get("chain") : null);
            case "ring" -> Link.ring(steady.nextInt(1, 4), values);
            case "root" -> Link.tree(3, steady, values);
            case "items" -> items(steady, random, null);
            case "crowd" -> listOf(items(steady, random, aliased ? get("items") : null), steady);
            case "favourite" -> aliased ? pick(this.<Item[]>get("items"), random) : Item.random(false, 4, values);
            case "mesh" -> mesh(steady, random, null);
            case "weave" ->
                aliased && random.nextInt(4) == 0 ? get("mesh") : mesh(steady, random, aliased ? get("mesh") : null);
            case "strands" -> listOf(mesh(steady, random, aliased ? get("mesh") : null), steady);
            case "marks" ->
                spoil(
                        Stream.generate(() -> array(boolean.class, 4, values))
                                .limit(length(random))
                                .toArray(boolean[][]::new),
                        null,
                        random);
            case "flags" ->
                aliased && random.nextBoolean()
                        ? pick(this.<boolean[][]>get("marks"), random)
                        : array(boolean.class, length(random), values);
            case "prose" -> new String((char[]) array(char.class, length(random), values));
            case "numbers" -> Lists.random(steady, values);
            default ->
                name.endsWith("k")
                        ? Array.get(array(element(name), 1, values), 0)
                        : array(name.substring(0, 1), random, name);
        };
    }

    private @Nullable Object array(String letter, SplittableRandom random) {
        return array(letter, random, "");
    }

    /** A new array, or in a trial with aliases often the first of its type. */
    private @Nullable Object array(String letter, SplittableRandom random, String name) {
        if (aliased && !name.equals(letter + "a") && random.nextInt(3) > 0) return get(letter + "a");
        if (faulty && random.nextInt(16) == 0) return null;
        return array(element(letter), length(random), new Values(random));
    }

    private int length(SplittableRandom random) {
        if (!faulty || random.nextBoolean()) return 4 * n + 48;
        int[] tight = {n - 1, n, n, n + 1, n + 2, 2 * n - 1, 2 * n - 2, n / 2, 15};
        return Math.max(0, tight[random.nextInt(tight.length)]);
    }

    private static Class<?> element(String name) {
        return Class.forPrimitiveName(Sort.of(name.charAt(0)).type);
    }

    private static Object array(Class<?> element, int length, Values values) {
        Object array = Array.newInstance(element, length);
        for (int k = 0; k < length; k++) {
            if (array instanceof int[] a) a[k] = (int) values.nextLong();
            else if (array instanceof long[] a) a[k] = values.nextLong();
            else if (array instanceof double[] a) a[k] = values.nextDouble();
            else if (array instanceof float[] a) a[k] = (float) values.nextDouble();
            else if (array instanceof byte[] a) a[k] = (byte) values.nextLong();
            else if (array instanceof short[] a) a[k] = (short) values.nextLong();
            else if (array instanceof char[] a) a[k] = (char) values.nextLong();
            else ((boolean[]) array)[k] = values.nextLong() % 2 == 0;
        }
        return array;
    }

    private Object[] rows(Object[] rows, String letter, SplittableRandom random) {
        for (int k = 0; k < rows.length; k++) rows[k] = array(letter, random);
        return rows;
    }

    private @Nullable Item[] items(
            SplittableRandom steady, SplittableRandom random, @Nullable Item @Nullable [] others) {
        boolean isMixed = steady.nextBoolean();
        boolean isRagged = steady.nextBoolean();
        Values values = new Values(random);
        Item[] items = new Item[length(random)];
        Arrays.setAll(items, k -> Item.random(isMixed && k % 3 == 1, isRagged ? 4 + k % 2 : 4, values));
        for (Item item : items)
            item.peer = aliased && random.nextInt(50) == 0 ? items[0] : Item.random(false, 4, values);
        if (aliased && items.length > 0 && random.nextInt(3) == 0)
            items[random.nextInt(items.length)].parts = get("ia");
        return spoil(items, others, random);
    }

    private int[] @Nullable [] mesh(SplittableRandom steady, SplittableRandom random, int[] @Nullable [] others) {
        int width = steady.nextBoolean() ? 4 : 19;
        boolean isRagged = steady.nextInt(3) == 0;
        Values values = new Values(random);
        int[][] rows = new int[length(random)][];
        Arrays.setAll(rows, k -> (int[]) array(int.class, isRagged ? width + k % 3 : width, values));
        if (aliased && rows.length > 0 && random.nextInt(3) == 0) rows[random.nextInt(rows.length)] = get("ia");
        return spoil(rows, others, random);
    }

    /** In some trials, makes an early element null, or the same as another, or one of another array's. */
    private <T> @Nullable T[] spoil(@Nullable T[] elements, @Nullable T @Nullable [] others, SplittableRandom random) {
        int reach = Math.min(elements.length, n + 2);
        if (reach == 0) return elements;
        if (aliased && random.nextBoolean()) elements[random.nextInt(reach)] = pick(elements, random);
        if (others != null && random.nextBoolean()) elements[random.nextInt(reach)] = pick(others, random);
        if (faulty && random.nextBoolean()) elements[random.nextInt(reach)] = null;
        return elements;
    }

    private <T> @Nullable T pick(@Nullable T[] elements, SplittableRandom random) {
        return elements.length == 0 ? null : elements[random.nextInt(Math.min(elements.length, n + 2))];
    }

    private static <T> List<@Nullable T> listOf(@Nullable T[] elements, SplittableRandom steady) {
        List<@Nullable T> view = Arrays.asList(elements);
        return steady.nextBoolean() ? new ArrayList<>(view) : view;
    }

    private static double[][] table(int rows, Values values) {
        double[][] table = new double[rows][];
        Arrays.setAll(table, _ -> (double[]) array(double.class, 3, values));
        return table;
    }

    private Fixtures.State state(Values values, SplittableRandom random) {
        Fixtures.State state = new Fixtures.State();
        state.count = (int) values.nextLong();
        state.total = values.nextLong();
        state.level = values.nextDouble();
        state.inner.gain = (float) values.nextDouble();
        state.inner.flags = (byte) values.nextLong();
        state.inner.enabled = random.nextBoolean();
        state.inner.values = (int[]) array("i", random);
        state.missing = trial == 4 ? state.inner : null;
        return state;
    }

    private static Fixtures.Shape shape(SplittableRandom steady, Values values) {
        double size = values.nextDouble();
        return steady.nextBoolean() ? new Fixtures.Circle(size) : new Fixtures.Square(size);
    }

    private @Nullable MemorySegment segment(@Nullable Object array, SplittableRandom steady, SplittableRandom random) {
        if (array == null) return null;
        MemorySegment segment =
                array instanceof int[] ints ? MemorySegment.ofArray(ints) : MemorySegment.ofArray((double[]) array);
        if (steady.nextBoolean())
            segment = arena.allocate(segment.byteSize(), 8).copyFrom(segment);
        if (segment.byteSize() >= 8 && random.nextBoolean()) segment = segment.asSlice(8);
        return faulty && random.nextInt(6) == 0 ? segment.asReadOnly() : segment;
    }

    private ByteBuffer buffer(SplittableRandom steady, SplittableRandom random) {
        byte[] bytes = new byte[4 * length(random)];
        random.nextBytes(bytes);
        ByteBuffer buffer = steady.nextBoolean()
                ? ByteBuffer.wrap(bytes)
                : arena.allocateFrom(JAVA_BYTE, bytes).asByteBuffer();
        if (bytes.length > 3 && random.nextBoolean())
            buffer = buffer.position(3).slice();
        return buffer.order(steady.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }

    /** A view that claims all of memory, as a C pointer does, unless the range's indices would lead Java astray too. */
    private MemorySegment pointer(int element) {
        MemorySegment rest = this.<MemorySegment>get("block").asSlice((long) element * Integer.BYTES);
        return to == n ? rest.reinterpret(Long.MAX_VALUE) : rest;
    }

    /** A C pointer to some ints, of which only the last is 0, and after which no memory can be touched. */
    private MemorySegment edge(int length, Values values) {
        guarded = new GuardedMemory();
        MemorySegment ints = guarded.segment((long) length * Integer.BYTES, true);
        for (int k = 0; k < length - 1; k++) ints.setAtIndex(JAVA_INT, k, (int) values.nextLong() | 0x01010101);
        return ints.reinterpret(Long.MAX_VALUE);
    }

    /** Adds all that a program can change. */
    void addTo(Snapshot snapshot) {
        snapshot.add("Fixtures.stock", Fixtures.stock);
        snapshot.add("Fixtures.effects", Fixtures.effects);
        made.forEach(snapshot::add);
    }

    @Override
    public void close() {
        if (guarded != null) guarded.close();
        arena.close();
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("trial %d, range %d..%d".formatted(trial, from, to));
        made.forEach((name, input) -> {
            text.append(", ").append(name);
            if (input instanceof List<?>)
                text.append(" is a ").append(input.getClass().getName());
            else if (input == null || !input.getClass().isArray())
                text.append(" = ").append(input);
            else if (name.equals("code")) text.append(" = ").append(Arrays.toString((int[]) input));
            else if (name.matches(".[bc]") && input == made.get(name.charAt(0) + "a")) text.append(" aliased");
            else text.append('[').append(Array.getLength(input)).append(']');
        });
        return text.toString();
    }
}
