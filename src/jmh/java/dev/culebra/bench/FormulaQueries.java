package dev.culebra.bench;

import static dev.culebra.bench.Contender.CULEBRA;
import static dev.culebra.bench.Contender.DUCKDB;
import static dev.culebra.bench.Contender.JAVA;
import static dev.culebra.bench.Contender.LAMBDA;

import dev.culebra.Formula;
import dev.culebra.Jit;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** A filter and a weighted sum over a large table: as a formula, as a lambda, and as SQL on one thread. */
final class FormulaQueries {
    private static final int ROWS = 10_000_000;

    private final double[] x, w;
    private final Map<String, double[]> columns;
    private Statement database;

    private FormulaQueries() {
        Data data = new Data(ROWS);
        x = data.doubles(0, 1);
        w = data.doubles(0, 1);
        columns = Map.of("x", x, "w", w);
    }

    /** One row in a hundred passes, so that fetching them is a small part of DuckDB's time. */
    static Job filter() {
        FormulaQueries table = new FormulaQueries();
        double[] x = table.x, w = table.w;
        String condition = "x < 0.1 AND w BETWEEN 0.4 AND 0.5";
        Formula formula = Formula.parse(condition);
        return new Job()
                .way(JAVA, table::filterInJava)
                .way(CULEBRA, () -> formula.filter(table.columns, ROWS))
                .way(LAMBDA, () -> Jit.range(ROWS).filter(i -> x[i] < 0.1 && w[i] >= 0.4 && w[i] <= 0.5))
                .way(DUCKDB, () -> table.query("SELECT rowid FROM t WHERE " + condition, FormulaQueries::ints));
    }

    private int[] filterInJava() {
        int[] found = new int[ROWS / 64];
        int count = 0;
        for (int i = 0; i < ROWS; i++) {
            if (!(x[i] < 0.1 && w[i] >= 0.4 && w[i] <= 0.5)) continue;
            if (count == found.length) found = Arrays.copyOf(found, 2 * count);
            found[count++] = i;
        }
        return Arrays.copyOf(found, count);
    }

    static Job weightedSum() {
        FormulaQueries table = new FormulaQueries();
        double[] x = table.x, w = table.w;
        Formula formula = Formula.parse("sum(w*x)");
        return new Job()
                .way(JAVA, () -> {
                    double sum = 0;
                    for (int i = 0; i < ROWS; i++) sum += w[i] * x[i];
                    return new double[] {sum};
                })
                .way(CULEBRA, () -> new double[] {formula.aggregate(table.columns, ROWS)})
                .way(LAMBDA, () -> new double[] {Jit.range(ROWS).sumDouble(i -> w[i] * x[i])})
                .way(DUCKDB, () -> table.query("SELECT " + formula + " FROM t", FormulaQueries::oneDouble))
                .within(1e-11);
    }

    private interface Fetch {
        Object from(ResultSet rows) throws SQLException;
    }

    private static int[] ints(ResultSet rows) throws SQLException {
        IntStream.Builder all = IntStream.builder();
        while (rows.next()) all.add((int) rows.getLong(1));
        return all.build().toArray();
    }

    private static double[] oneDouble(ResultSet rows) throws SQLException {
        rows.next();
        return new double[] {rows.getDouble(1)};
    }

    /** The first query, which is a check and is not timed, loads the table. */
    private Object query(String sql, Fetch fetch) {
        try {
            if (database == null) database = load();
            try (ResultSet rows = database.executeQuery(sql)) {
                return fetch.from(rows);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    private Statement load() throws SQLException {
        DuckDBConnection connection = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement();
        statement.execute("SET threads = 1");
        statement.execute("CREATE TABLE t (x DOUBLE, w DOUBLE)");
        try (DuckDBAppender appender = connection.createAppender(DuckDBConnection.DEFAULT_SCHEMA, "t")) {
            for (int i = 0; i < ROWS; i++) {
                appender.beginRow();
                appender.append(x[i]);
                appender.append(w[i]);
                appender.endRow();
            }
        }
        return statement;
    }
}
