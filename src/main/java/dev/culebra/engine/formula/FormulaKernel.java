package dev.culebra.engine.formula;

import dev.culebra.engine.compile.Host;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.formula.ColumnScan.Table;
import dev.culebra.engine.options.Options;
import dev.culebra.formula.ColumnData;
import dev.culebra.formula.ColumnType;
import dev.culebra.formula.Ending;
import dev.culebra.formula.FormulaLimits;
import dev.culebra.formula.Lowering;
import dev.culebra.formula.Query;
import dev.culebra.formula.Query.Aggregate;
import dev.culebra.ir.Function;
import dev.culebra.translate.jdk.InlinableFormula;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs one formula. A call over columns first makes a {@link ColumnScan} for each round of aggregates, whose values then
 * serve as scalars, and ends with one for the result. Each piece of code is made when it is first needed.
 */
public final class FormulaKernel implements InlinableFormula {
    /** No two functions of a program may share a name, so each that is inlined has a number. */
    private static final AtomicLong INLINED = new AtomicLong();

    private final Query query;
    private final Options options;
    private final TapeCode result;
    private final TapeCode[] arguments;

    // A race only makes the first twice, and either value will do for the second.
    private volatile @Nullable RowCode row;
    private @Nullable StripJob newest;

    /** These are the functions for kernels: of all the variables, and of those that are not optional. */
    private final @Nullable Function[] functions = new Function[2];

    public FormulaKernel(Query query, Options options) {
        this.query = query;
        this.options = options;
        result = new TapeCode(query.result, options);
        arguments = new TapeCode[query.aggregates.size()];
        for (int k = 0; k < arguments.length; k++)
            arguments[k] = new TapeCode(query.aggregates.get(k).argument(), options);
    }

    /** Returns the value of one row. The formula has no aggregate. */
    public double evaluate(double[] values) {
        return row().evaluate(values);
    }

    private RowCode row() {
        RowCode known = row;
        if (known == null) {
            known = new RowCode(result, query.variables.count(), options);
            row = known;
        }
        return known;
    }

    @Override
    public int variableCount() {
        return query.variables.count();
    }

    @Override
    public String obstacle() {
        if (arguments.length > 0) return "a formula with an aggregate";
        // Java's own Math may differ from compiled code in the last place.
        if (options.isOff()) return "a formula of an engine that is turned off";
        return row().tape().weight > FormulaLimits.COMPILED_WEIGHT ? "a formula that is too large to compile" : "";
    }

    @Override
    public synchronized @Nullable Function functionOf(int values) {
        if (!obstacle().isEmpty() || !query.variables.takes(values)) return null;
        int form = values == variableCount() ? 0 : 1;
        if (functions[form] == null) {
            String name = "formula" + INLINED.incrementAndGet();
            functions[form] = Lowering.function(row().tape(), name, query.variables, values, Routine.MATH);
        }
        return functions[form];
    }

    /** Fills an output of so many rows. This and the other calls over columns change the array of columns. */
    public void evaluate(ColumnData[] columns, int rows, ColumnData out, boolean isParallel) {
        Table table = withAggregates(columns, rows, isParallel && canShare(out));
        StoreScan.fill(table, query, job(result, table, Ending.STORE, out.type), out);
    }

    /** Returns the rows whose result is not zero. */
    public int[] filter(ColumnData[] columns, int rows, boolean isParallel) {
        Table table = withAggregates(columns, rows, isParallel);
        return FilterScan.find(table, job(result, table, Ending.FILTER, ColumnType.INTS));
    }

    /** Returns the result of a formula that reads its columns only in aggregates. */
    public double aggregate(ColumnData[] columns, int rows, boolean isParallel) {
        withAggregates(columns, rows, isParallel);
        double[] value = new double[1];
        StripJob job = new StripJob(result.mixOf(columns), Ending.STORE, ColumnType.DOUBLES, 1, options);
        StoreScan.fill(new Table(columns, 1, options, false), query, job, ColumnData.of(value));
        return value[0];
    }

    private StripJob job(TapeCode code, Table table, Ending ending, ColumnType target) {
        StripJob job = new StripJob(code.mixOf(table.columns()), ending, target, table.rows(), options);
        // Threads that share a hot formula seldom write here.
        StripJob known = newest;
        if (known == null || known.loop != job.loop || known.ending != ending || known.target != target) newest = job;
        return job;
    }

    /** Puts the value of each aggregate among the columns. */
    private Table withAggregates(ColumnData[] columns, int rows, boolean isParallel) {
        Table table = new Table(columns, rows, options, isParallel && canShare(columns));
        for (int round = 0, done = 0; done < arguments.length; round++) {
            List<Integer> members = new ArrayList<>();
            for (int k = 0; k < arguments.length; k++)
                if (query.aggregates.get(k).round() == round) members.add(k);
            compute(members, table);
            done += members.size();
        }
        return table;
    }

    /** A native segment may be confined to the caller, and lending it to other threads takes native access. */
    private boolean canShare(ColumnData... columns) {
        for (ColumnData column : columns) {
            if (column.memory.isNative() && column.memory.byteSize() > 0)
                return Host.bestUnder(options.ceiling()).isNative();
        }
        return true;
    }

    private void compute(List<Integer> members, Table table) {
        StripJob[] jobs = new StripJob[members.size()];
        for (int j = 0; j < jobs.length; j++) {
            int k = members.get(j);
            jobs[j] = job(arguments[k], table, query.aggregates.get(k).ending(), ColumnType.DOUBLES);
        }
        AggregateScan scan = new AggregateScan(table, jobs);
        scan.complete();
        for (int j = 0; j < jobs.length; j++) {
            int k = members.get(j);
            Aggregate aggregate = query.aggregates.get(k);
            table.columns()[query.variables.count() + k] = aggregate.ending() == Ending.SUM
                    ? ColumnData.ofDouble(aggregate.isMean() ? scan.sum(j) / table.rows() : scan.sum(j))
                    : scan.extreme(j, arguments[k].mixOf(table.columns()).exactness());
        }
    }

    /** Reports on the tuned form of the newest loop over rows, or before there is one, of that for arrays of doubles. */
    public KernelReport report() {
        StripJob job = newest;
        if (job != null) {
            boolean isFused = job.loop.layout.fitsOneCall();
            return job.loop
                    .tuned(isFused ? job.ending : Ending.STORE, isFused ? job.target : ColumnType.DOUBLES)
                    .report();
        }
        ColumnData[] columns = query.noColumns();
        Arrays.fill(columns, ColumnData.ofDouble(0));
        Arrays.fill(columns, 0, query.variables.count(), ColumnData.of(new double[0]));
        boolean readsRows = arguments.length == 0;
        for (int k = 0; k < query.variables.count(); k++) readsRows |= query.result.reads(k);
        ColumnLoop loop = (readsRows ? result : arguments[0]).mixOf(columns).values;
        boolean stores = readsRows || !loop.layout.fitsOneCall();
        return loop.tuned(stores ? Ending.STORE : query.aggregates.getFirst().ending(), ColumnType.DOUBLES)
                .report();
    }
}
