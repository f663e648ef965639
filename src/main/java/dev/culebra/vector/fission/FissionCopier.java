package dev.culebra.vector.fission;

import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.StackBuffer;
import dev.culebra.vector.lanes.WindowEmitter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Carries out {@link FissionPlan}s. In front of the loop it puts one that works chunk by chunk, first ahead and then behind.
 * When the loop ahead meets a test that ends the loop, the chunk is cut short, and the original loop takes over there.
 */
final class FissionCopier extends Copier {
    /** A chunk of this many iterations pays for starting a vector loop, and its buffers stay in the nearest cache. */
    static final int CHUNK = 192;

    private static final int MIN_ITERATIONS = 24;

    /** This holds, for each loop that was split, the header of the new loop that is to be vectorised. */
    final Map<Loop, Block> parts = new HashMap<>();

    private final Map<Loop, FissionPlan> splits;
    private @Nullable Loop replayed;

    FissionCopier(Function function, Map<Loop, FissionPlan> splits) {
        super(function);
        this.splits = splits;
    }

    @Override
    protected void enterLoop(Block header) {
        FissionPlan split = splits.get(header.loop());
        if (split != null) {
            emit(split);
            if (header.role() == Block.Role.TENTATIVE) {
                b.jump(target(header.successors()[1]));
                return;
            }
            replayed = header.loop();
        }
        openLoop(header, replayed != null && replayed.contains(header) ? Block.Role.REPLAY : header.role());
    }

    private void emit(FissionPlan split) {
        List<Value> live = new ArrayList<>();
        for (Value param : split.body.header.params()) if (isLive(param)) live.add(param);
        Value[] params = live.toArray(new Value[0]);
        Block rest = b.block();
        b.at(split.body.header.position());
        ClosedForms first = new ClosedForms(split.body, split.shapes, this, b, b.i64(0));
        Value most = new WindowEmitter(split.body, split.shapes, split.tests, first, b).mostIterations();
        boolean isLong = goOnIf(b.op(Op.LE, b.i64(MIN_ITERATIONS), most), rest, params);
        if (isLong && goOnIf(areApart(split, first), rest, params)) chunks(split, params, rest);
        bindAll(params, b.enter(rest));
    }

    private boolean goOnIf(Value condition, Block rest, Value[] params) {
        Block on = b.block();
        Block off = b.block();
        b.branch(condition, on, off);
        if (b.tryEnter(off)) b.jump(rest, mapAll(params));
        return b.tryEnter(on);
    }

    private Value areApart(FissionPlan split, ClosedForms first) {
        Value apart = b.bool(true);
        for (List<Value> pair : split.keptApart) {
            Value x = first.get(pair.get(0));
            Value y = first.get(pair.get(1));
            Value distance = b.op(Op.SUB, b.emit(Op.BASE, Type.I64, y), b.emit(Op.BASE, Type.I64, x));
            Value xFirst = b.op(Op.LE, b.emit(Op.SIZE, Type.I64, x), distance);
            Value yFirst = b.op(Op.LE, b.emit(Op.SIZE, Type.I64, y), b.op(Op.NEG, distance));
            apart = b.op(Op.AND, apart, b.op(Op.OR, xFirst, yFirst));
        }
        return apart;
    }

    private void chunks(FissionPlan split, Value[] params, Block rest) {
        Map<Value, StackBuffer> buffers = new LinkedHashMap<>();
        for (Value value : split.buffered) buffers.put(value, new StackBuffer(b, value.type.kind, CHUNK));
        Block chunk = b.loop(Block.Role.PLAIN, mapAll(params));

        bindAll(params, chunk.params());
        HalfCopier first = new HalfCopier(split, this, b, buffers, true, b.i32(CHUNK));

        HalfCopier second = new HalfCopier(split, this, b, buffers, false, first.done());
        Value[] next = new Value[params.length];
        for (int k = 0; k < next.length; k++) next[k] = (split.isSerial(params[k]) ? second : first).map(params[k]);
        parts.put(split.body.loop, (split.sourcesFirst ? second : first).header);
        Block whole = b.block();
        Block cutShort = b.block();
        b.branch(b.op(Op.EQ, first.done(), CHUNK), whole, cutShort);
        b.enter(whole);
        b.jump(chunk, next);
        b.enter(cutShort);
        b.jump(rest, next);
    }
}
