package dev.culebra.ir;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An instruction and its result. Only a {@link Builder} makes one, and it never changes. */
public final class Value {
    public static final Value[] NONE = {};

    /** Ids are dense within a function, so that an analysis can be an array. */
    public final int id;

    public final Op op;
    public final Type type;
    public final Value[] args;
    public final long imm;
    public final @Nullable Object aux;
    /** This block defines the value. A constant names the entry block, though it is not listed there. */
    public final Block block;

    public final Position position;

    Value(int id, Op op, Type type, Value[] args, long imm, @Nullable Object aux, Block block, Position position) {
        this.id = id;
        this.op = op;
        this.type = type;
        this.args = args;
        this.imm = imm;
        this.aux = aux;
        this.block = block;
        this.position = position;
    }

    public boolean isConstant() {
        return op == Op.CONST;
    }

    public boolean isConstant(long bits) {
        return op == Op.CONST && imm == bits;
    }

    /** Tells whether equal operands give an equal result. */
    public boolean isPure() {
        return op.isPure() || (op == Op.CALL && callee().isPure);
    }

    public boolean hasEffect() {
        return op.hasEffect() && !isPure();
    }

    /** Tells whether it may also run where the program would not have run it. */
    public boolean isSpeculatable() {
        return op.trapsOnZero(type) ? args[1].isConstant() && args[1].imm != 0 : isPure();
    }

    /** Tells whether it ends the function in the ordinary way: see {@link Builder#returnBy}. */
    public boolean returns() {
        return op == Op.RETURN || (op == Op.EXIT && aux == Op.RETURN);
    }

    /** Tells whether it may leave native code for good, and give Java its operands. */
    public boolean handsOut() {
        return op == Op.CHECK || op == Op.EXIT;
    }

    public boolean isAccess() {
        return op == Op.LOAD || op == Op.STORE;
    }

    /** Tells whether it loads or stores through a slot's number, rather than an address. */
    public boolean usesSlot() {
        return isAccess() && memory().type == Type.I32;
    }

    /** Tells whether it calls a function that is not pure. Only recursion leaves such a call. */
    public boolean mayRecurse() {
        return op == Op.CALL && !isPure();
    }

    /** Tells whether Java may run meanwhile, after which every {@link Op#BASE} is stale. */
    public boolean letsArraysMove() {
        return op == Op.POLL || op == Op.FETCH || mayRecurse();
    }

    public Access access() {
        return (Access) Objects.requireNonNull(aux);
    }

    public Function callee() {
        return (Function) Objects.requireNonNull(aux);
    }

    public Table table() {
        return (Table) Objects.requireNonNull(aux);
    }

    /** Gives a switch's keys, or the lanes of a shuffle or a constant vector. */
    public int[] numbers() {
        return (int[]) Objects.requireNonNull(aux);
    }

    public Op reduction() {
        return (Op) Objects.requireNonNull(aux);
    }

    /** Gives the slot or address that a load or store goes through. */
    public Value memory() {
        return args[0];
    }

    /** Gives the index of a load or store. */
    public Value index() {
        return args[1];
    }

    /** Gives what a load gives, or a store writes. */
    public Value data() {
        return op == Op.LOAD ? this : args[2];
    }

    /** Gives the mask of a load or store, if it has one. */
    public @Nullable Value mask() {
        int place = op == Op.LOAD ? 2 : 3;
        return args.length > place ? args[place] : null;
    }

    /** Gives what a predecessor of its block passes to this parameter. */
    public Value argumentFrom(Block from) {
        return from.terminator().args[(int) imm];
    }

    /** Gives what the first predecessor passes to this parameter: for a loop's, the value that it starts with. */
    public Value initial() {
        return argumentFrom(block.predecessors.get(0));
    }

    /** Tells whether this parameter is always its {@link #initial} value. */
    public boolean isRedundant() {
        Value initial = initial();
        for (Block from : block.predecessors) {
            Value argument = argumentFrom(from);
            if (argument != initial && argument != this) return false;
        }
        return true;
    }

    @Override
    public String toString() {
        return Printer.operand(this);
    }
}
