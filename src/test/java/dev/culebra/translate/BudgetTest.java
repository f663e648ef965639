package dev.culebra.translate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.binding.Translation;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;

/** Short kernels over objects either come to a small program, or use up the budget and are refused. */
class BudgetTest {
    private static final int[] VALUES = {1, 6, 3, 8, 6, 2};

    record Hit(int score, int at) {
        Hit better(Hit other) {
            return score >= other.score ? this : other;
        }
    }

    static final class Tally {
        int score;

        Tally(int score) {
            this.score = score;
        }

        Tally better(Tally other) {
            return score >= other.score ? this : other;
        }
    }

    static final class Node {
        int score;
        Node next;
    }

    private static final Hit NONE = new Hit(0, -1);

    private static Hit best(int[] values) {
        Hit best = NONE;
        for (int i = 0; i < values.length; i++) best = best.better(new Hit(values[i], i));
        return best;
    }

    private static Node list(int length) {
        Node head = null;
        for (int k = length; k > 0; k--) {
            Node node = new Node();
            node.score = k;
            node.next = head;
            head = node;
        }
        return head;
    }

    private static Node ring(int length) {
        Node head = list(length);
        Node last = head;
        while (last.next != null) last = last.next;
        last.next = head;
        return head;
    }

    private static int play(Node first) {
        Node player = first;
        for (int die : VALUES) {
            player.score += die;
            if (die != 6) player = player.next;
        }
        return 100 * first.score + player.score;
    }

    private static int merge(Node left, Node right) {
        int sum = 0;
        for (Node a = left, b = right; a != null && b != null; ) {
            if (a.score < b.score) a = a.next;
            else b = b.next;
            sum++;
        }
        return sum;
    }

    @Test
    void anArgMaxIsOneLoopAndKeepsItsFirstValuesIdentity() {
        Function<int[], Hit> compiled =
                Jit.engine().strict().isa(Isa.INTERPRETER).wrap(values -> best(values));
        assertEquals(new Hit(8, 3), compiled.apply(VALUES));
        assertSame(NONE, compiled.apply(new int[] {-1, -2}));
        assertEquals(1, Oracle.loops(Oracle.agrees((n, d) -> best(VALUES))));
    }

    @Test
    void soIsOneOverMutableObjects() {
        Translation translation = Oracle.agrees((n, d) -> {
            Tally best = new Tally(n);
            for (int value : VALUES) {
                best = best.better(new Tally(value));
                best.score--;
            }
            return best.score;
        });
        assertEquals(1, Oracle.loops(translation));
    }

    @Test
    void anObjectWithTwoNamesStaysOneObject() {
        Oracle.agrees((n, d) -> {
            Tally first = new Tally(n);
            Tally best = first;
            for (int value : VALUES) {
                best = best.better(new Tally(value));
                best.score++;
            }
            return 100 * first.score + best.score;
        });
    }

    @Test
    void aLoopGoesRoundARingOfAnyShape() {
        ToIntFunction<Node> compiled =
                Jit.engine().strict().isa(Isa.INTERPRETER).wrap(first -> play(first));
        for (int length : new int[] {2, 1, 3, 2, 12}) {
            assertEquals(play(ring(length)), compiled.applyAsInt(ring(length)), "length " + length);
        }
    }

    @Test
    void mergesCountAsWork() {
        Node left = list(200);
        Node right = list(200);
        Oracle.refuses("steps to translate", (n, d) -> merge(left, right));
    }

    @Test
    void aHintThatUsesUpTheBudgetIsDropped() {
        Translation translation = Oracle.translate(
                (n, d) -> {
                    int sum = 0;
                    for (int i = 0; i < 2000; i++) {
                        i = Jit.constant(i);
                        for (int j = 0; j < 2000; j++) sum += n * (j = Jit.constant(j));
                    }
                    return sum;
                },
                d -> {});
        assertTrue(
                translation.notes().getFirst().endsWith("so Jit.constant is ignored"), translation.notes()::toString);
    }
}
