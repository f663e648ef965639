package dev.culebra.opt;

import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns a function's calls of itself into jumps where it returns their result, or that result combined with an integer
 * by one associative op, as in {@code n * factorial(n - 1)}.
 *
 * <p>Runaway recursion must still overflow the stack, so after every few dozen jumps comes one real call.
 */
final class TailCalls extends Copier {
    private static final int JUMPS_PER_CALL = 64;

    /** This is the op that combines, or null if all results are returned as they are. */
    private final @Nullable Op combiner;

    private final Block header;

    private TailCalls(Function source, @Nullable Op combiner) {
        super(source);
        this.combiner = combiner;
        int count = source.parameters.size();
        Value[] initial = Arrays.copyOf(b.parameters(), count + (combiner == null ? 1 : 2));
        initial[count] = b.i32(JUMPS_PER_CALL);
        if (combiner != null) initial[count + 1] = b.constant(source.result, identityOf(combiner));
        header = b.loop(Block.Role.PLAIN, initial);
    }

    static Function run(Function function) {
        Value found = null;
        for (Block block : function.blocks())
            if (tailCallOf(block, function) != null) found = block.body().getLast();
        // A local's address may be among the arguments, and each activation needs its own.
        if (found == null || function.hasLocals()) return function;
        TailCalls pass = new TailCalls(function, found.op == Op.CALL ? null : found.op);
        pass.copyBody(pass.header.params());
        return pass.b.finish();
    }

    private static long identityOf(Op op) {
        return op == Op.MUL ? 1 : op == Op.AND ? -1 : 0;
    }

    /** Gives the call of the function itself that is a block's last instruction, or the last but for a combining op. */
    private static @Nullable Value tailCallOf(Block block, Function function) {
        List<Value> body = block.body();
        if (body.isEmpty() || block.isCold() || !returns(block, body.getLast())) return null;
        Value last = body.getLast();
        boolean combines = switch (last.op) {
            case ADD, MUL, AND, OR, XOR -> last.type.isInteger() && body.size() > 1;
            default -> false;
        };
        Value call = combines ? body.get(body.size() - 2) : last;
        if (call.op != Op.CALL || call.isPure() || !call.callee().name.equals(function.name)) return null;
        return !combines || (last.args[0] == call) != (last.args[1] == call) ? call : null;
    }

    private static boolean returns(Block block, Value result) {
        Value end = block.terminator();
        if (end.op == Op.RETURN) return end.args.length == 0 ? result.type == Type.VOID : end.args[0] == result;
        if (end.op != Op.JUMP) return false;
        Block next = block.successors()[0];
        Value nextEnd = next.terminator();
        if (!next.body().isEmpty() || nextEnd.op != Op.RETURN) return false;
        if (nextEnd.args.length == 0) return result.type == Type.VOID;
        Value returned = nextEnd.args[0];
        return returned.op == Op.PARAM && returned.block == next && end.args[(int) returned.imm] == result;
    }

    @Override
    protected void copyValue(Value old) {
        Value last = old.block.body().getLast();
        if (old.op != Op.CALL || old != tailCallOf(old.block, source) || (last != old && last.op != combiner)) {
            super.copyValue(old);
            return;
        }
        int count = old.args.length;
        Value[] next = Arrays.copyOf(mapAll(old.args), header.params().length);
        next[count] = b.op(Op.SUB, header.params()[count], 1);
        if (combiner != null) {
            next[count + 1] =
                    last == old ? header.params()[count + 1] : combined(map(last.args[last.args[0] == old ? 1 : 0]));
        }
        Block again = b.block();
        Block call = b.coldBlock();
        b.branch(b.op(Op.NE, next[count], 0), again, call);
        b.enter(again);
        b.jump(header, next);
        b.enter(call);
        Value result = b.call(old.callee(), mapAll(old.args));
        if (result.type == Type.VOID) b.ret();
        else b.ret(combiner == null ? result : b.op(combiner, next[count + 1], result));
    }

    private Value combined(Value value) {
        return combiner == null ? value : b.op(combiner, header.params()[header.params().length - 1], value);
    }

    @Override
    protected void copyReturn(Value[] result) {
        if (result.length == 0) b.ret();
        else b.ret(combined(result[0]));
    }
}
