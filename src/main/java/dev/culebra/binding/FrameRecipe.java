package dev.culebra.binding;

import org.jspecify.annotations.Nullable;

/** Says how Java makes a {@link JavaFrame}. It has a recipe for each place that holds something. */
@SuppressWarnings("ArrayRecordComponent")
public record FrameRecipe(ResumePoint point, @Nullable Recipe[] places) {
    JavaFrame make(Recipe.Maker maker) throws Throwable {
        @Nullable Object[] made = point.newPlaces();
        for (int place = 0; place < places.length; place++) {
            Recipe recipe = places[place];
            if (recipe != null) made[place] = maker.make(recipe);
        }
        return new JavaFrame(point, made);
    }
}
