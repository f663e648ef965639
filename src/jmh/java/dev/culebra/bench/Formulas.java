package dev.culebra.bench;

import static dev.culebra.bench.Contender.CULEBRA;
import static dev.culebra.bench.Contender.EXP4J;
import static dev.culebra.bench.Contender.JANINO;
import static dev.culebra.bench.Contender.JAVA;

import dev.culebra.Formula;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import net.objecthunter.exp4j.Expression;
import net.objecthunter.exp4j.ExpressionBuilder;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.ExpressionEvaluator;

/** The same text through three libraries, beside the same arithmetic written in Java. */
final class Formulas {
    private static final String SQUARES = "a*a - b*b";
    private static final String WAVE = "exp(-a*a / 2) * sin(b) + sqrt(abs(b))";

    private final double[] a, b, out;

    Formulas(int rows) {
        Data data = new Data(rows);
        a = data.doubles(-3, 3);
        b = data.doubles(-9, 9);
        out = new double[rows];
    }

    static Job squares() {
        return evaluate(SQUARES, (a, b) -> a * a - b * b);
    }

    static Job wave() {
        return evaluate(WAVE, Formulas::wave).within(1e-11);
    }

    private static double wave(double a, double b) {
        return Math.exp(-a * a / 2) * Math.sin(b) + Math.sqrt(Math.abs(b));
    }

    private static Job evaluate(String text, DoubleBinaryOperator plain) {
        Formulas columns = new Formulas(Data.N);
        Formula culebra = Formula.parse(text);
        Expression exp4j = exp4j(text);
        DoubleBinaryOperator janino = janino(text);
        return new Job()
                .way(JAVA, () -> columns.apply(plain))
                .way(CULEBRA, () -> columns.apply(culebra))
                .way(EXP4J, () -> columns.apply(exp4j))
                .way(JANINO, () -> columns.apply(janino));
    }

    static Job compileSquares() {
        return compile(SQUARES, (a, b) -> a * a - b * b);
    }

    static Job compileWave() {
        return compile(WAVE, Formulas::wave);
    }

    /** From the text to the first results, each time afresh. */
    private static Job compile(String text, DoubleBinaryOperator plain) {
        Formulas columns = new Formulas(16);
        return new Job()
                .way(JAVA, () -> columns.apply(plain))
                .way(CULEBRA, () -> columns.fresh(CULEBRA, text))
                .way(EXP4J, () -> columns.fresh(EXP4J, text))
                .way(JANINO, () -> columns.fresh(JANINO, text))
                .within(1e-11);
    }

    /** Goes from the text to the results. */
    double[] fresh(Contender contender, String text) {
        if (contender == CULEBRA) return apply(Formula.parse(text, "a", "b"));
        return contender == EXP4J ? apply(exp4j(text)) : apply(janino(text));
    }

    private static Expression exp4j(String text) {
        return new ExpressionBuilder(text).variables("a", "b").build();
    }

    private static DoubleBinaryOperator janino(String text) {
        ExpressionEvaluator evaluator = new ExpressionEvaluator();
        evaluator.setDefaultImports("static java.lang.Math.*");
        try {
            return evaluator.createFastEvaluator(text, DoubleBinaryOperator.class, "a", "b");
        } catch (CompileException e) {
            throw new IllegalArgumentException(text, e);
        }
    }

    double[] apply(Formula formula) {
        formula.evaluate(Map.of("a", a, "b", b), out);
        return out;
    }

    private double[] apply(Expression expression) {
        for (int i = 0; i < out.length; i++) {
            out[i] = expression.setVariable("a", a[i]).setVariable("b", b[i]).evaluate();
        }
        return out;
    }

    private double[] apply(DoubleBinaryOperator function) {
        for (int i = 0; i < out.length; i++) out[i] = function.applyAsDouble(a[i], b[i]);
        return out;
    }
}
