package dev.culebra.x86.select;

import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.analysis.UnlikelyArms;
import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.regalloc.MachineInstruction;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.mir.CompilationUnit;
import dev.culebra.x86.mir.MachineBlock;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.Procedure;
import dev.culebra.x86.mir.VirtualRegister;
import java.util.Collections;
import java.util.List;

/**
 * Turns a legal function into nodes. It walks backwards, so that a value's users are selected before the value is.
 * Each user absorbs what it can of its operands, and asks {@link OperandSelector} for the rest; a value is selected only if
 * something asked for it, or for its effect. For {@code if (a[i] < n)}:
 *
 * <pre>
 *   branch v2        cmp [a + i*4], n; jl      absorbs v2, which absorbs v1; asks for a, i and n
 *   v2 = lt v1, n    nothing asked for it
 *   v1 = load a, i   nothing asked for it
 * </pre>
 */
public final class Selector {
    /** This keeps the allocator's sums finite in a deep nest. */
    private static final double MAX_FREQUENCY = 1e30;

    /** An arm that is taken less often than this counts as cold, so that it does its own spilling. */
    private static final double RARE = 1.0 / 100;

    /** An arm that is taken less often than this is laid out apart, so that the usual path takes no jump. */
    private static final double UNLIKELY = 1.0 / 10;

    private final Procedure procedure;
    private final NodeBuilder code;
    private final OperandSelector in;
    private final MaskSelector masks;
    private final IntegerSelector integers;
    private final FlagSelector conditions;
    private final FloatSelector floats;
    private final IntegerVectorSelector integerVectors;
    private final NarrowSelector narrow;
    private final BlendSelector blends;
    private final ShuffleSelector shuffles;
    private final ConversionSelector conversions;
    private final AccessSelector accesses;
    private final ControlSelector transfers;

    private Selector(Procedure procedure, CompilationUnit unit) {
        Function function = procedure.function;
        this.procedure = procedure;
        code = new NodeBuilder(procedure, unit.pool, unit.hasEvex);
        in = new OperandSelector(code, function, !unit.isFramed);
        MaskCompareSelector comparisons = new MaskCompareSelector(code, in);
        masks = new MaskSelector(code, in, comparisons, function);
        integers = new IntegerSelector(code, in);
        conditions = new FlagSelector(code, in, integers, masks);
        floats = new FloatSelector(code, in, comparisons);
        integerVectors = new IntegerVectorSelector(code, in);
        narrow = new NarrowSelector(code, in, integerVectors);
        blends = new BlendSelector(code, in, masks, comparisons, floats, integerVectors);
        shuffles = new ShuffleSelector(code, in, masks);
        conversions = new ConversionSelector(code, in, comparisons, shuffles);
        accesses = new AccessSelector(code, in, masks, shuffles);
        transfers = new ControlSelector(code, in, masks, conditions, integers, accesses, unit);
    }

    public static void select(Procedure procedure, CompilationUnit unit) {
        Selector selector = new Selector(procedure, unit);
        selector.createBlocks();
        selector.transfers.receiveArguments();
        for (MachineBlock block : procedure.blocks.reversed()) selector.select(block);
    }

    private void createBlocks() {
        List<MachineBlock> blocks = procedure.blocks;
        BlockFrequencies frequencies = BlockFrequencies.forAllocation(procedure.function);
        boolean[] isRare = UnlikelyArms.below(RARE, procedure.function);
        boolean[] isUnlikely = UnlikelyArms.below(UNLIKELY, procedure.function);
        for (Block block : procedure.function.blocks()) {
            float frequency = (float) Math.min(frequencies.of(block), MAX_FREQUENCY);
            blocks.add(new MachineBlock(block, frequency, isRare[block.id()], isUnlikely[block.id()]));
        }
        for (MachineBlock block : blocks) {
            for (Block successor : block.source.successors()) block.addSuccessor(blocks.get(successor.id()));
        }
        for (Loop loop : procedure.function.loops()) {
            blocks.get(loop.header.id())
                    .heads(blocks.get(loop.blocks().getLast().id()));
        }
    }

    private void select(MachineBlock block) {
        List<MachineInstruction> reversed = block.instructions;
        Value end = block.source.terminator();
        in.select(end);
        transfers.terminate(block.source);
        code.flush(reversed, end.position);
        List<Value> body = block.source.body();
        for (int k = body.size() - 1; k >= 0; k--) {
            Value value = body.get(k);
            in.select(value);
            select(value);
            code.flush(reversed, value.position);
        }
        if (block.index > 0) block.params = transfers.liveAmong(block.source.params(), block.source);
        for (Value param : block.source.params()) {
            if (MaskSelector.isMask(param.type)) masks.define(param);
            else in.addresses.extendIfAsked(param);
        }
        code.flush(reversed, block.source.position());
        Collections.reverse(reversed);
        FlagSelector.shareComparisons(reversed);
    }

    private void select(Value value) {
        VirtualRegister result = in.demanded(value);
        if (value.op == Op.CALL) transfers.call(value);
        else if (MaskSelector.isMask(value.type)) masks.define(value);
        else if (value.hasEffect()) perform(value);
        else if (result != null) code.define(result, compute(value));
        if (value.op == Op.CALL && MaskSelector.isMask(value.type)) masks.define(value);
        in.addresses.extendIfAsked(value);
    }

    private void perform(Value value) {
        switch (value.op) {
            case STORE -> accesses.store(value);
            case CHECK -> transfers.check(value);
            case POLL, FETCH -> transfers.suspend(value);
            case SPEND -> {
                if (!conditions.isSpentByBranch(value)) code.define(in.register(value), conditions.materialize(value));
            }
            default -> throw new IllegalArgumentException(value.op + " should have been lowered");
        }
    }

    private NodeInput compute(Value value) {
        Type type = value.type;
        return switch (value.op) {
            case LOAD -> accesses.load(value);
            case LENGTH, SIZE, BASE -> code.general(Mnemonic.MOV, size(type), in.addresses.slotEntry(value));
            case EQ, NE, LT, LE, BELOW, ANY -> conditions.materialize(value);
            case MASK_BITS -> masks.bits(value.args[0]);
            case SELECT -> type.isVector() || type.isFloat() ? blends.select(value) : conditions.select(value);
            case CONVERT, ZERO_EXTEND, BITCAST, FROM_FLOAT16, TO_FLOAT16 -> conversions.select(value);
            case BROADCAST, EXTRACT, INSERT, SHUFFLE, PERMUTE, COMPRESS -> shuffles.select(value);
            case ZIP, PACK, PACK_UNSIGNED, LOOK_UP, DOT_PAIRS, SUM_DISTANCES, SIGN_BITS -> narrow.acrossLanes(value);
            default -> {
                if (type.isNarrow()) yield narrow.laneWise(value);
                if (type.isFloat()) yield floats.select(value);
                yield type.isVector() ? integerVectors.select(value) : integers.select(value);
            }
        };
    }
}
