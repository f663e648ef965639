package dev.culebra.opt.nest.model;

import dev.culebra.ir.Block;
import java.util.List;

/** A node of a nest's tree. No statement can throw or leave, so only dependences limit the order of statements. */
public sealed interface Statement permits For, Statement.Assign, Statement.When, Statement.If {
    /** Gives the lists of statements directly inside it. */
    List<List<Statement>> bodies();

    /** Gives the constraints that hold in one of its {@link #bodies}. */
    default List<Affine> constraintsIn(int body) {
        return List.of();
    }

    Statement withBodies(List<List<Statement>> bodies);

    record Assign(Cell target, Computation value) implements Statement {
        @Override
        public List<List<Statement>> bodies() {
            return List.of();
        }

        @Override
        public Statement withBodies(List<List<Statement>> bodies) {
            return this;
        }
    }

    /** A choice by a constraint on counters and invariants. */
    record When(Affine condition, List<Statement> then, List<Statement> otherwise) implements Statement {
        @Override
        public List<List<Statement>> bodies() {
            return List.of(then, otherwise);
        }

        @Override
        public List<Affine> constraintsIn(int body) {
            return List.of(body == 0 ? condition : condition.negation());
        }

        @Override
        public Statement withBodies(List<List<Statement>> bodies) {
            return new When(condition, bodies.get(0), bodies.get(1));
        }
    }

    /**
     * A choice by data. Every cell in either arm is known to be in bounds, whichever way it goes.
     *
     * @param ways the blocks that the branch led to, which say how likely each is; empty if there was no branch
     * @param isFlat whether both arms run, and selects choose among their results
     */
    record If(Computation condition, List<Statement> then, List<Statement> otherwise, List<Block> ways, boolean isFlat)
            implements Statement {
        @Override
        public List<List<Statement>> bodies() {
            return List.of(then, otherwise);
        }

        @Override
        public Statement withBodies(List<List<Statement>> bodies) {
            return new If(condition, bodies.get(0), bodies.get(1), ways, isFlat);
        }
    }
}
