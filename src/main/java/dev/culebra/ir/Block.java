package dev.culebra.ir;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A basic block, with its place in the dominator tree and the loop nest. Only a {@link Builder} changes it. */
public final class Block {
    /** A role says what a loop is for. The loop's header carries it. */
    public enum Role {
        PLAIN,
        /** The loop runs the iterations of the program's {@code Range} operation. */
        RANGE,
        /** The vectoriser made the loop, so it is tuned already. */
        VECTOR,
        /** The loop goes round a few dozen times at most, so it needs no poll and no tuning. */
        BRIEF,
        /**
         * The loop is the original behind a vector loop or a version without checks, and does the iterations that those
         * leave.
         */
        REPLAY,
        /**
         * The loop is a copy without its rare paths, which exists only inside the vectoriser. It may stop before any
         * iteration, by the second way from its header. An iteration that branches out counts as not begun, so the loop
         * can run only as vector code, which makes its stores last.
         */
        TENTATIVE
    }

    static final Block[] NONE = {};

    int id;
    Value[] params = Value.NONE;
    final List<Value> body = new ArrayList<>();

    @Nullable
    Value terminator;

    Block[] successors = NONE;
    final List<Block> predecessors = new ArrayList<>(2);
    boolean isEntered;
    boolean isCold;
    double probability = Double.NaN;
    Role role = Role.PLAIN;
    Position position = Position.NONE;

    @Nullable
    Loop loop;

    private Block dominator = this;
    /** This is a skew-binary jump pointer: with it, any ancestor is a logarithmic number of steps away. */
    private Block farDominator = this;

    private int depth;

    Block(int id) {
        this.id = id;
    }

    /** Gives the block's index in {@link Function#blocks}, once the function is finished. */
    public int id() {
        return id;
    }

    public Value[] params() {
        return params;
    }

    /** Gives the instructions between the parameters and the terminator. */
    public List<Value> body() {
        return body;
    }

    public Value terminator() {
        return Objects.requireNonNull(terminator);
    }

    public Block[] successors() {
        return successors;
    }

    public List<Block> predecessors() {
        return predecessors;
    }

    /** Tells whether it is expected to run rarely or never. */
    public boolean isCold() {
        return isCold;
    }

    /** Tells whether a branch or a switch leads here, and it is known how often that takes this way. */
    public boolean isMeasured() {
        return !Double.isNaN(probability);
    }

    /** Gives the share of its predecessor's runs that come here, if it {@link #isMeasured is measured}; else NaN. */
    public double probability() {
        return probability;
    }

    public Role role() {
        return role;
    }

    /** Gives where a loop was written, if this block is its header. */
    public Position position() {
        return position;
    }

    /** Gives the innermost loop around it. */
    public @Nullable Loop loop() {
        return loop;
    }

    public boolean isLoopHeader() {
        return loop != null && loop.header == this;
    }

    public int loopDepth() {
        return loop == null ? 0 : loop.depth;
    }

    /** Gives the immediate dominator; the entry block is its own. */
    public Block dominator() {
        return dominator;
    }

    /** Tells whether every path to another block passes through this one. A block dominates itself. */
    public boolean dominates(Block other) {
        return other.ancestorAt(depth) == this;
    }

    /** Gives the nearest block that dominates both. */
    public Block commonDominator(Block other) {
        Block a = ancestorAt(other.depth);
        Block b = other.ancestorAt(depth);
        while (a != b) {
            boolean leap = a.farDominator != b.farDominator;
            a = leap ? a.farDominator : a.dominator;
            b = leap ? b.farDominator : b.dominator;
        }
        return a;
    }

    private Block ancestorAt(int level) {
        Block block = this;
        while (block.depth > level) block = block.farDominator.depth >= level ? block.farDominator : block.dominator;
        return block;
    }

    /** Gives how many instructions there are in some blocks, terminators included. */
    static int size(List<Block> blocks) {
        int size = 0;
        for (Block block : blocks) size += block.body.size() + 1;
        return size;
    }

    void setDominator(Block parent) {
        Block far = parent.farDominator;
        dominator = parent;
        depth = parent.depth + 1;
        farDominator = parent.depth - far.depth == far.depth - far.farDominator.depth ? far.farDominator : parent;
    }

    @Override
    public String toString() {
        return "b" + id;
    }
}
