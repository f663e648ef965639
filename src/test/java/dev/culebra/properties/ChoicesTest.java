package dev.culebra.properties;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.ir.RandomProgram;
import dev.culebra.ir.Sample;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.PerProperty;
import net.jqwik.api.lifecycle.PropertyExecutionResult;

/** Properties that are false on purpose. Each passes if jqwik shrinks its counterexample far enough. */
class ChoicesTest {
    @Provide
    Arbitrary<List<Integer>> lists() {
        return Choices.arbitrary(choices -> {
            List<Integer> list = new ArrayList<>();
            for (int k = 0; k < 200; k++) choices.removable(() -> list.add(choices.nextInt(1000)));
            return list;
        });
    }

    @Property(seed = "1")
    @PerProperty(ShrinksToTheLimit.class)
    boolean noNumberIsLarge(@ForAll("lists") List<Integer> list) {
        return list.stream().allMatch(number -> number < 900);
    }

    static class ShrinksToTheLimit extends MustFail {
        @Override
        void check(Object least) {
            assertEquals(List.of(900), least);
        }
    }

    @Provide
    Arbitrary<Sample> programs() {
        return RandomProgram.samples(256);
    }

    @Property(seed = "1")
    @PerProperty(ShrinksToAFewLines.class)
    boolean noProgramRotates(@ForAll("programs") Sample sample) {
        return !sample.program().toString().contains("rotate_left");
    }

    static class ShrinksToAFewLines extends MustFail {
        @Override
        void check(Object least) {
            assertTrue(least.toString().lines().count() < 70, least::toString);
        }
    }

    abstract static class MustFail implements PerProperty.Lifecycle {
        abstract void check(Object least);

        @Override
        public void onSuccess() {
            throw new AssertionError("no counterexample was found");
        }

        @Override
        public PropertyExecutionResult onFailure(PropertyExecutionResult result) {
            check(result.falsifiedParameters().orElseThrow().getFirst());
            return result.mapToSuccessful();
        }
    }
}
