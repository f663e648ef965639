package example;

import dev.culebra.Formula;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Prices loans on two executors, each a JVM of its own. The driver makes a formula and a wrapped lambda; Spark serializes
 * them with the task; each executor compiles them for its own processor.
 */
public final class Main {
    private static final int EXECUTORS = 2, BATCHES = 32;

    /** What an executor sends back for one batch. */
    record Priced(long process, boolean ranNatively, double[] payments, double[] fees) implements Serializable {}

    private Main() {}

    /** The argument is this program's jar, which Spark ships to the executors. */
    public static void main(String[] args) {
        Formula payment = Formula.parse("r = rate / 12; principal * r / (1 - (1 + r)^-months)");
        double cap = 75;
        DoubleUnaryOperator fee = Jit.wrap(amount -> fee(amount, cap));

        List<Priced> results;
        try (JavaSparkContext spark = new JavaSparkContext(configuration(args[0]))) {
            results = spark.parallelize(IntStream.range(0, BATCHES).boxed().toList(), BATCHES)
                    .map(batch -> price(Loans.read(batch), payment, fee))
                    .collect();
        }

        Map<Long, Integer> batchesByProcess = new TreeMap<>();
        for (int batch = 0; batch < BATCHES; batch++) {
            Priced priced = results.get(batch);
            check(priced.ranNatively(), "batch " + batch + " ran as Java; see the executors' logs");
            check(priced.process() != ProcessHandle.current().pid(), "batch " + batch + " ran in the driver");
            compareWithJava(Loans.read(batch), priced, cap);
            batchesByProcess.merge(priced.process(), 1, Integer::sum);
        }
        batchesByProcess.forEach((process, batches) ->
                System.out.printf("executor process %d ran %d batches natively%n", process, batches));
        System.out.printf("all %,d payments and fees agree with plain Java%n", BATCHES * Loans.ROWS);
    }

    private static double fee(double payment, double cap) {
        if (payment < 500) return 2.5;
        return Math.min(cap, payment < 3_000 ? payment * 0.005 : 15 + (payment - 3_000) * 0.002);
    }

    /** Runs on an executor. */
    private static Priced price(Loans loans, Formula payment, DoubleUnaryOperator fee) {
        double[] payments = new double[Loans.ROWS], fees = new double[Loans.ROWS];
        List<Report> reports = Jit.observe(() -> {
            payment.evaluate(
                    Map.of("principal", loans.principal(), "rate", loans.rate(), "months", loans.months()), payments);
            // The kernel inlines the wrapped function, so the whole loop is one native call.
            Jit.range(Loans.ROWS).forEach(row -> fees[row] = fee.applyAsDouble(payments[row]));
        });
        boolean ranNatively = reports.size() == 2 && reports.stream().allMatch(Report::isNative);
        return new Priced(ProcessHandle.current().pid(), ranNatively, payments, fees);
    }

    private static void compareWithJava(Loans loans, Priced priced, double cap) {
        for (int row = 0; row < Loans.ROWS; row++) {
            double r = loans.rate()[row] / 12, payment = priced.payments()[row];
            double expected = loans.principal()[row] * r / (1 - Math.pow(1 + r, -loans.months()[row]));
            // Two implementations of pow may differ in the last place.
            check(Math.abs(payment - expected) <= 1e-12 * expected, "a payment differs from Java's");
            check(priced.fees()[row] == fee(payment, cap), "a fee differs from Java's");
        }
    }

    private static SparkConf configuration(String jar) {
        return new SparkConf()
                .setAppName("loans")
                .setMaster("local-cluster[" + EXECUTORS + ",1,1024]")
                .setJars(new String[] {jar})
                // The one setting that Culebra asks for.
                .set("spark.executor.extraJavaOptions", "--enable-native-access=ALL-UNNAMED")
                .set("spark.executorEnv.JAVA_HOME", System.getProperty("java.home"))
                .set("spark.scheduler.minRegisteredResourcesRatio", "1")
                .set("spark.cores.max", String.valueOf(EXECUTORS))
                .set("spark.driver.host", "127.0.0.1")
                .set("spark.driver.bindAddress", "127.0.0.1")
                .set("spark.master.rest.enabled", "false")
                .set("spark.ui.enabled", "false");
    }

    private static void check(boolean holds, String otherwise) {
        if (!holds) throw new AssertionError(otherwise);
    }
}
