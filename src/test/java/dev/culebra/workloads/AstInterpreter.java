package dev.culebra.workloads;

import dev.culebra.Jit;
import java.io.Serializable;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/** Symbolic regression: the worst error of each tree in a population, then one tree plotted through a wrapped function. */
public class AstInterpreter implements Workload {
    private static final int ROWS = 1000, POPULATION = 8, FEATURES = 3, PLOT = 1000;

    sealed interface Expr {
        double eval(double[] vars);
    }

    record Const(double value) implements Expr {
        @Override
        public double eval(double[] vars) {
            return value;
        }
    }

    record Var(String name, int slot) implements Expr {
        @Override
        public double eval(double[] vars) {
            if (slot >= vars.length) throw new IllegalStateException("unbound variable " + name);
            return vars[slot];
        }
    }

    interface Operator extends DoubleBinaryOperator, Serializable {}

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
    enum Op {
        ADD(Double::sum),
        SUB((a, b) -> a - b),
        MUL((a, b) -> a * b),
        DIV((a, b) -> Math.abs(b) < 1e-9 ? 1 : a / b),
        MAX(Math::max);
        final Operator fn;

        Op(Operator fn) {
            this.fn = fn;
        }
    }

    record Binary(Op op, Expr left, Expr right) implements Expr {
        @Override
        public double eval(double[] vars) {
            return op.fn.applyAsDouble(left.eval(vars), right.eval(vars));
        }
    }

    record Call(String function, Expr argument) implements Expr {
        @Override
        public double eval(double[] vars) {
            double v = argument.eval(vars);
            return switch (function) {
                case "abs" -> Math.abs(v);
                case "sqrt" -> Math.sqrt(Math.abs(v));
                case "square" -> v * v;
                default -> throw new UnsupportedOperationException(function);
            };
        }
    }

    record IfPositive(Expr test, Expr then, Expr otherwise) implements Expr {
        @Override
        public double eval(double[] vars) {
            return test.eval(vars) > 0 ? then.eval(vars) : otherwise.eval(vars);
        }
    }

    record Sum(List<Expr> terms) implements Expr {
        @Override
        public double eval(double[] vars) {
            double total = 0;
            for (Expr term : terms) total += term.eval(vars);
            return total;
        }
    }

    private Expr[] population;
    private double[] x0, x1, x2;
    private double[] target, plainOut, jitOut;
    private DoubleUnaryOperator curve, jitCurve;

    private static Expr grow(Random r, int depth) {
        if (depth == 0) {
            int slot = r.nextInt(FEATURES + 1);
            return slot == FEATURES ? new Const(4 * r.nextDouble() - 2) : new Var("x" + slot, slot);
        }
        return switch (r.nextInt(10)) {
            case 0, 1 -> new Call(List.of("abs", "sqrt", "square").get(r.nextInt(3)), grow(r, depth - 1));
            case 2 -> new IfPositive(grow(r, depth - 1), grow(r, depth - 1), grow(r, depth - 1));
            case 3 -> new Sum(List.of(grow(r, depth - 1), grow(r, depth - 1), grow(r, depth - 1)));
            default -> new Binary(Op.values()[r.nextInt(Op.values().length)], grow(r, depth - 1), grow(r, depth - 1));
        };
    }

    @Override
    public void setUp(long seed) {
        Random r = new Random(seed);
        population = new Expr[POPULATION];
        for (int p = 0; p < POPULATION; p++) population[p] = grow(r, 4);
        x0 = r.doubles(ROWS, -2, 2).toArray();
        x1 = r.doubles(ROWS, -2, 2).toArray();
        x2 = r.doubles(ROWS, -2, 2).toArray();
        target = new double[ROWS];
        for (int i = 0; i < ROWS; i++) target[i] = x0[i] * x0[i] - x1[i] * x2[i];
        Expr champion = population[0];
        curve = x -> champion.eval(new double[] {x, 0.5, -1});
        jitCurve = Jit.wrap(x -> Jit.constant(champion).eval(new double[] {x, 0.5, -1}));
        plainOut = new double[POPULATION + PLOT];
        jitOut = new double[POPULATION + PLOT];
    }

    @Override
    public Object plain() {
        for (int p = 0; p < POPULATION; p++) {
            double worst = 0;
            for (int i = 0; i < ROWS; i++)
                worst = Math.max(worst, Math.abs(population[p].eval(new double[] {x0[i], x1[i], x2[i]}) - target[i]));
            plainOut[p] = worst;
        }
        for (int i = 0; i < PLOT; i++) plainOut[POPULATION + i] = curve.applyAsDouble(4.0 * i / PLOT - 2);
        return plainOut;
    }

    @Override
    public Object jitted() {
        for (int p = 0; p < POPULATION; p++) {
            Expr tree = population[p];
            jitOut[p] = Jit.range(ROWS)
                    .maxDouble(i -> Math.abs(Jit.constant(tree).eval(new double[] {x0[i], x1[i], x2[i]}) - target[i]));
        }
        Jit.range(PLOT)
                .forEach(i -> jitOut[POPULATION + i] =
                        jitCurve.applyAsDouble(4.0 * i / PLOT - 2)); // a wrapped function in a kernel
        return jitOut;
    }
}
