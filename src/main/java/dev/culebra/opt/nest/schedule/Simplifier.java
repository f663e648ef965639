package dev.culebra.opt.nest.schedule;

import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Statement;
import dev.culebra.opt.nest.model.Statement.When;
import dev.culebra.opt.nest.model.TreeCopier;
import java.util.ArrayList;
import java.util.List;

/** Drops the conditions and bounds that a domain settles, and the loops that run once or never. */
final class Simplifier {
    private Simplifier() {}

    /** Simplifies statements whose loops all have a step of 1. */
    static List<Statement> of(List<Statement> statements, Domain around) {
        List<Statement> result = new ArrayList<>();
        for (Statement statement : statements) {
            if (statement instanceof For loop) {
                result.addAll(ofLoop(loop, around));
            } else if (statement instanceof When when && around.points().implies(when.condition())) {
                result.addAll(of(when.then(), around));
            } else if (statement instanceof When when
                    && around.points().implies(when.condition().negation())) {
                result.addAll(of(when.otherwise(), around));
            } else {
                List<List<Statement>> bodies = new ArrayList<>();
                for (List<Statement> body : statement.bodies())
                    bodies.add(of(body, around.inside(statement, bodies.size())));
                result.add(statement.withBodies(bodies));
            }
        }
        return result;
    }

    private static List<Statement> ofLoop(For loop, Domain around) {
        Domain inside = around.inside(loop);
        if (inside.points().isEmpty()) return List.of();
        for (Affine lower : loop.lowerBounds()) {
            if (!inside.points().implies(lower.times(-1))) continue;
            Affine only = lower.solve(loop.counter());
            List<Statement> body = TreeCopier.withCounter(loop.body(), loop.counter(), only);
            for (Affine bound : loop.bounds())
                body = List.of(new When(bound.substitute(loop.counter(), only), body, List.of()));
            return of(body, around);
        }
        List<Statement> body = of(loop.body(), inside);
        return body.isEmpty() ? body : List.of(withNeededBounds(loop, around).withBody(body));
    }

    static For withNeededBounds(For loop, Domain around) {
        For result = loop;
        for (Affine bound : loop.bounds()) {
            List<Affine> others = new ArrayList<>(result.bounds());
            others.remove(bound);
            For without = result.withBounds(others);
            boolean isBounded =
                    !without.lowerBounds().isEmpty() && !without.upperBounds().isEmpty();
            if (isBounded && around.where(others).points().implies(bound)) result = without;
        }
        return result;
    }

    /** Makes statements depend on those of some constraints that are not known to hold. */
    static List<Statement> when(List<Affine> conditions, List<Statement> statements, Domain around) {
        List<Statement> result = statements;
        for (Affine condition : conditions) {
            if (!around.points().implies(condition)) result = List.of(new When(condition, result, List.of()));
        }
        return result;
    }
}
