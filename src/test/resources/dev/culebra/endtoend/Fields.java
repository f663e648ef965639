package app;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.lang.invoke.MethodHandles;

/** A kernel that reads a private field, with and without a lookup. */
public class Fields {
    private long step = 3;

    public static void main(String[] args) {
        new Fields().sum("default", Jit.engine());
        new Fields().sum("lookup", Jit.engine().lookup(MethodHandles.lookup()));
    }

    private void sum(String name, Engine engine) {
        long[] sum = new long[1];
        Report report = Jit.observe(() -> sum[0] = engine.range(100).sumLong(i -> i * step))
                .getFirst();
        System.out.println(name + " " + sum[0] + " " + (report.isNative() ? "native" : "java: " + report.reason()));
    }
}
