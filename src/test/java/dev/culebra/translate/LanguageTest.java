package dev.culebra.translate;

import static dev.culebra.translate.Oracle.agrees;
import static dev.culebra.translate.Oracle.count;
import static dev.culebra.translate.Oracle.loops;
import static dev.culebra.translate.Oracle.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import dev.culebra.binding.Translation;
import dev.culebra.ir.Op;
import dev.culebra.ir.Span;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Primitives, control flow, arrays and recursion. */
class LanguageTest {
    @Test
    void digitsHaveTheirValues() {
        Oracle.agrees((n, d) -> {
            int hash = 0;
            for (int c = -2; c < 0x700; c++) {
                hash = 31 * hash + Character.digit(c, 5 * n - 4) + Character.digit((char) (c - 256), n);
                hash = 31 * hash + Character.getNumericValue(c + 0x2000);
            }
            return hash;
        });
    }

    @Test
    void comparesWithNaNAsJavaDoes() {
        agrees((n, d) -> {
            double x = d.doubles[Math.floorMod(n, 6)];
            float y = n;
            return (x < y ? 1 : 0)
                    | (x <= y ? 2 : 0)
                    | (x > y ? 4 : 0)
                    | (x >= y ? 8 : 0)
                    | (x == y ? 16 : 0)
                    | (!(x < y) ? 32 : 0)
                    | (!(x <= y) ? 64 : 0)
                    | (!(x > y) ? 128 : 0)
                    | (!(x >= y) ? 256 : 0);
        });
    }

    @Test
    void convertsAndShifts() {
        agrees((n, d) -> (byte) (n * 100)
                + (char) -n
                + (short) (n << 14)
                + (d.longs[2] >>> n)
                + (long) (n * 1e18f)
                + (int) d.doubles[5]);
        agrees((n, d) -> n % 0.75 + n % -2f);
        agrees((n, d) -> d.longs[n & 3]++ + d.out[1]-- + (d.total += n));
    }

    @Test
    void followsBreaksContinuesAndSwitches() {
        agrees((n, d) -> {
            int sum = 0;
            outer:
            for (int i = 0; i < n; i++) {
                int j = 0;
                do {
                    switch (i + j) {
                        case 1:
                            sum += 100; // falls through
                        case 2, 900:
                            continue;
                        case 6:
                            continue outer;
                        case 8:
                            break outer;
                        default:
                            sum = sum * 3 + j;
                    }
                } while (++j < i);
            }
            return sum;
        });
    }

    @Test
    void smallLocalArraysBecomeValues() {
        Translation translation = agrees((n, d) -> {
            int[][] m = new int[3][3];
            for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) m[i][j] = n * i + j;
            int[] copy = m[2].clone();
            System.arraycopy(copy, 0, copy, 1, 2);
            return copy[2] + Arrays.copyOf(m[1], 5)[n & 3];
        });
        assertEquals(0, count(translation, Op.LOCAL) + loops(translation));
    }

    @Test
    void aSmallCopyOfABoundArrayBecomesValues() {
        Translation translation = agrees((n, d) -> {
            d.out[0] = 1;
            int[] padded = Arrays.copyOf(d.ints, 12);
            long[] copy = d.longs.clone();
            for (int k = 0; k < 12; k++) padded[k] += copy[k & 3]++ > 0 ? k : n;
            return padded;
        });
        assertEquals(0, count(translation, Op.LOCAL) + loops(translation));
        agrees((n, d) -> (d.out[0] = 1) + Arrays.copyOfRange(d.ints, n, 9)[0] + Arrays.copyOf(d.bytes, 7 - n)[1]);
    }

    @Test
    void aLocalArrayWithComputedIndicesIsSelectedOrInMemory() {
        Translation small = agrees((n, d) -> {
            byte[] sums = new byte[4];
            for (int x : d.ints) sums[x & 3] += (byte) (x * 40 + n);
            return sums;
        });
        assertEquals(0, count(small, Op.LOCAL));
        Translation large = agrees((n, d) -> {
            int[] counts = new int[100];
            boolean[] seen = new boolean[n + 1];
            for (int x : d.ints) counts[x + 5]++;
            for (int k = 0; k < n; k += 2) seen[k] = true;
            return counts[n + 5] + (seen[n / 2] ? 10 : 0);
        });
        assertEquals(2, count(large, Op.LOCAL));
        assertEquals(1, count(agrees((n, d) -> new int[] {2, 3, 5, 7, 11, 13, 17, 19, 23}[n]), Op.TABLE));
    }

    @Test
    void swapsArraysRoundALoop() {
        agrees((n, d) -> {
            int[] from = d.ints;
            int[] to = d.out;
            int[] a = {1, 2};
            int[] b = {3, 4};
            for (int step = 0; step < n; step++) {
                for (int k = 0; k < 8; k++) to[k] = from[7 - k] + a[0]++;
                int[] t = from;
                from = to;
                to = t;
                t = a;
                a = b;
                b = t;
            }
            return a[0] * 100 + b[0] + from[0];
        });
    }

    @Test
    void usesTheJdksArrayMethods() {
        agrees((n, d) -> {
            d.out[0] = 1;
            System.arraycopy(d.ints, 1, d.ints, n, 4);
            System.arraycopy(d.ints, n, d.out, 2, n);
            Arrays.fill(d.longs, 1, n, 7);
            return Arrays.binarySearch(d.ints, 0, 2, n);
        });
    }

    @Test
    void rowsAtAFixedIndexAreBoundAndOthersStagedOrFetched() {
        assertEquals(0, count(agrees((n, d) -> d.rows[n - 1][1] + d.rows[n][2]), Op.FETCH));
        Translation staging = agrees((n, d) -> {
            for (int i = 0; i < n; i++) d.rows[i][0] += d.rows[i][1] + d.rows[i].length;
            return d.rows[d.ints[1] + 5] == null;
        });
        assertEquals(0, count(staging, Op.FETCH));
        assertEquals(1, count(agrees((n, d) -> d.rows[d.ints[n]] == null), Op.FETCH));
    }

    private static void dropNullRow(Data d) {
        d.rows[5] = new int[] {1, 1, 2};
    }

    @Test
    void aSmallMatrixThatIsOnlyReadIsCopied() {
        Oracle.Code code = (n, d) -> {
            int[] before = d.rows[d.ints[1]];
            for (int i = 0; i < n; i++) {
                int[] row = d.rows[i];
                d.out[i] = row[d.ints[4]] * before[0] + row.length + row[n & 3];
                before = row;
            }
            return d.rows[0][1];
        };
        assertEquals(0, count(agrees(LanguageTest::dropNullRow, code), Op.FETCH));
        for (int width : new int[] {0, 3, 9}) {
            assertEquals(
                    0,
                    count(
                            agrees(d -> Arrays.setAll(d.rows, i -> Arrays.copyOfRange(d.ints, i, i + width)), code),
                            Op.FETCH));
        }
        assertEquals(2, count(agrees(d -> d.rows[1] = d.rows[5] = d.out, code), Op.FETCH));
    }

    @Test
    void aMatrixIsNotCopiedIfItSharesARowWithOneThatIsWritten() {
        Oracle.Code code = (n, d) -> {
            for (int i = 0; i < n; i++) d.next.rows[i][0] += d.rows[6 - i][0];
            return null;
        };
        assertEquals(
                0,
                count(
                        agrees(
                                d -> {
                                    dropNullRow(d);
                                    d.next = new Data();
                                },
                                code),
                        Op.FETCH));
        assertEquals(
                2,
                count(
                        agrees(
                                d -> {
                                    dropNullRow(d);
                                    (d.next = new Data()).rows[0] = d.rows[5];
                                },
                                code),
                        Op.FETCH));
    }

    @Test
    void sortsSmallLocalArrays() {
        agrees((n, d) -> {
            double[] x = d.doubles;
            double[] window = {x[2], 0, x[1], n, x[3], x[2], x[4], x[5], -x[1] * n, x[0], -n};
            Arrays.sort(window);
            return window;
        });
        refuses("Arrays.sort", (n, d) -> {
            Arrays.sort(d.ints);
            return null;
        });
    }

    @Test
    void readsStrings() {
        String text = "Gr\u00fc\u00dfe, \u03a9 12";
        agrees((n, d) -> {
            for (char c : text.toCharArray()) {
                d.out[0] += Character.isLetter(c) ? Character.toUpperCase(c) : Character.isDigit(c) ? n : 0;
                d.out[1] += Character.isWhitespace(c * n * 3000) || Character.isWhitespace(d.bytes[n + 1]) ? 1 : 0;
            }
            return text.charAt(n * 2);
        });
    }

    @Test
    void theRowBeforeSurvivesTheNextFetch() {
        agrees((n, d) -> {
            int[] before = d.ints;
            int[] earlier = d.out;
            for (int i = 0; i < n; i++) {
                int[] row = d.rows[i];
                row[1] += before[1] * 10 + earlier[0];
                earlier = before;
                before = row;
            }
            return before;
        });
    }

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static boolean isEven(int n) {
        return n <= 0 || isOdd(n - 1);
    }

    static boolean isOdd(int n) {
        return n > 0 && isEven(n - 1);
    }

    static void visit(int n, Data d, int[] depths, int[] from, int[] to) {
        d.count++;
        depths[0] = Math.max(depths[0], n);
        if (n <= 0) return;
        to[n] += from[n - 1] + d.count;
        visit(n - 1, d, depths, to, from);
        visit(n - 2, d, depths, from, to);
        depths[1]++;
    }

    @Test
    void recursionBecomesCalls() {
        assertEquals(
                2,
                agrees((n, d) -> fibonacci(n) + fibonacci(10))
                        .program()
                        .functions
                        .size());
        agrees((n, d) -> isEven(n));
        agrees((n, d) -> {
            int[] depths = new int[2];
            visit(n, d, depths, d.ints, d.out);
            return depths;
        });
    }

    record Pair(long low, Double high) {
        static final Pair NONE = new Pair(0, 1.0);
    }

    static Pair pairOf(int n) {
        return n <= 0 ? Pair.NONE : new Pair(pairOf(n - 1).low + n, pairOf(n - 2).high * 3);
    }

    @Test
    void recursionReturnsRecords() {
        agrees((n, d) -> pairOf(n).equals(new Pair(3, 3.0)) ? -1 : pairOf(n).high + pairOf(n).low);
        refuses("which returns a LanguageTest$Pair", (n, d) -> pairOf(n) == Pair.NONE);
    }

    @Test
    void rangesNest() {
        agrees((n, d) -> {
            Jit.range(1, n).forEach(i -> d.out[i] = Jit.range(i).parallel().count(j -> d.ints[j] > 0));
            Jit.run(() -> d.count++);
            return Jit.range(n * 700).sumDouble(i -> 0.1 * i + Jit.range(i & 3).sumDouble(j -> 1.0 / (j + 3)))
                    + Jit.range(n).maxLong(i -> d.longs[i & 3])
                    + Jit.range(n).filter(i -> i % 2 == 0, d.ints);
        });
    }

    @Test
    void refusesWhatNativeCodeCannotHold() {
        refuses("a store of a reference into the field Data.out", (n, d) -> d.out = d.ints);
        refuses("a store of a reference into an array", (n, d) -> d.rows[n] = d.ints);
        refuses("larger than 64 KB", (n, d) -> Jit.range(n).sumLong(i -> (new long[9000])[i]));
        refuses("passes on to the next", (n, d) -> {
            boolean[] last = new boolean[2000];
            for (int i = 0; i < n; i++) {
                boolean[] next = new boolean[2000];
                next[i] = !last[i];
                last = next;
            }
            return last[n];
        });
    }

    @Test
    void anArrayThatOutlivesItsIterationIsMadeByJava() {
        agrees((n, d) -> {
            int[] last = new int[2000];
            for (int i = 0; i < n; i++) {
                int[] next = new int[2000];
                next[i + 1] = last[i] + 1;
                last = next;
            }
            return last[n];
        });
    }

    @Test
    void listsTheBytecode() {
        String listing = Span.join(agrees((n, d) -> fibonacci(n)).bytecode());
        assertTrue(listing.contains("LanguageTest.fibonacci(I)J\n    0: iload 0  // LanguageTest.java:"), listing);
        assertTrue(listing.contains("if_icmpge 10"), listing);
    }
}
