package dev.culebra.opt.nest.schedule;

import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Statement;
import java.util.ArrayList;
import java.util.List;

/** A walk over a nest from the outside in, which replaces each loop by other statements. */
abstract class LoopRewriter {
    abstract List<Statement> rewriteLoop(For loop, Domain around);

    final List<Statement> rewrite(List<Statement> statements, Domain around) {
        List<Statement> result = new ArrayList<>();
        for (Statement statement : statements) {
            if (statement instanceof For loop) result.addAll(rewriteLoop(loop, around));
            else result.add(rewriteInside(statement, around));
        }
        return result;
    }

    final Statement rewriteInside(Statement statement, Domain around) {
        List<List<Statement>> bodies = new ArrayList<>();
        for (List<Statement> body : statement.bodies()) {
            bodies.add(body.isEmpty() ? body : rewrite(body, around.inside(statement, bodies.size())));
        }
        return statement.withBodies(bodies);
    }
}
