package app;

import dev.culebra.Engine;
import dev.culebra.Jit;
import java.lang.invoke.MethodHandles;

/** Uses a private field and a private interface; with an argument, through a lookup. */
public class Private {
    private interface Doubler {
        long twice(long x);
    }

    private long step = 3;

    public static void main(String[] args) {
        new Private().run(args.length == 0 ? Jit.engine() : Jit.engine().lookup(MethodHandles.lookup()));
    }

    private void run(Engine engine) {
        Doubler doubler = engine.wrap(x -> 2 * x);
        System.out.println(engine.range(100).sumLong(i -> i * step) + " " + doubler.twice(21));
    }
}
