package dev.culebra.ir;

import java.util.List;

/**
 * A reducible control-flow graph in SSA form. It is declared first, so that calls can name it, then filled once by a
 * {@link Builder}, and never changed. A call names its callee by declaration: a pass's copy keeps the name, and
 * {@link Program#resolve} finds the current body.
 */
public final class Function {
    /** No two functions of a program share a name. */
    public final String name;

    public final List<Type> parameters;
    public final Type result;
    /** A pure function always returns, reads only constant tables, and leaves no trace. */
    public final boolean isPure;

    List<Block> blocks = List.of();
    List<Loop> loops = List.of();
    int valueCount;

    public Function(String name, List<Type> parameters, Type result, boolean isPure) {
        this.name = name;
        this.parameters = List.copyOf(parameters);
        this.result = result;
        this.isPure = isPure;
    }

    /** Gives the same declaration, with no body yet. */
    public Function blank() {
        return new Function(name, parameters, result, isPure);
    }

    /**
     * Lists the blocks. Each comes after every predecessor but its loop's latches, and each loop's blocks are adjacent.
     */
    public List<Block> blocks() {
        return blocks;
    }

    public Block entry() {
        return blocks.get(0);
    }

    /** Lists the loops in the order of their headers, so outer before inner. */
    public List<Loop> loops() {
        return loops;
    }

    /** Gives how many instructions it has. */
    public int size() {
        return Block.size(blocks);
    }

    /** Gives a number above every value's id. */
    public int valueCount() {
        return valueCount;
    }

    /** Tells whether it has memory on the stack: see {@link Op#LOCAL}. */
    public boolean hasLocals() {
        for (Value value : entry().body) if (value.op == Op.LOCAL) return true;
        return false;
    }

    @Override
    public String toString() {
        return Printer.print(this);
    }
}
