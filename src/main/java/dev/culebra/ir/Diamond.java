package dev.culebra.ir;

/** An if-else under construction. With a condition that folds, only one arm is entered and no block is left behind. */
public final class Diamond {
    private final Builder b;
    private final Block then;
    private final Block otherwise;
    private final Block join;

    public Diamond(Builder b, Value condition) {
        this(b, condition, b.block());
    }

    private Diamond(Builder b, Value condition, Block otherwise) {
        this.b = b;
        this.then = b.block();
        this.otherwise = otherwise;
        this.join = b.block();
        b.branch(condition, then, otherwise);
    }

    /** Starts an if-else whose condition seldom fails, so that its second arm is cold. */
    public static Diamond likely(Builder b, Value condition) {
        return new Diamond(b, condition, b.coldBlock());
    }

    public boolean enterThen() {
        return b.tryEnter(then);
    }

    public boolean enterElse() {
        return b.tryEnter(otherwise);
    }

    /** Ends the arm that is open. */
    public void give(Value... results) {
        b.jump(join, results);
    }

    public Value[] join() {
        return b.enter(join);
    }
}
