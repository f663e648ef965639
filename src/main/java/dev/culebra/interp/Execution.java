package dev.culebra.interp;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Element;
import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Printer;
import dev.culebra.ir.Table;
import dev.culebra.ir.Value;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One run of a program, by native code's protocol: {@link #start}, then {@link #resume} after each poll or fetch. Calls
 * are kept on the heap, so deep recursion does not touch Java's stack.
 */
public final class Execution {
    private static final int MAX_DEPTH = 50_000;
    private static final long MAX_STACK_WORDS = 1 << 23;
    /** This is no status of the frame: it says that the run goes on. */
    private static final long RUNNING = Long.MIN_VALUE;

    private final Interpreter interpreter;
    private final CheckedMemory memory = new CheckedMemory();
    private final Map<Table, Long> tables = new HashMap<>();
    private MemorySegment frame = MemorySegment.NULL;
    private long frameAddress;
    private @Nullable InterpretedCall top;
    private int depth;
    private long fuel;

    Execution(Interpreter interpreter) {
        this.interpreter = interpreter;
    }

    /**
     * Runs from the entry until the program returns or leaves.
     *
     * @param words the words of the {@link Frame}, with the inputs and each slot's length and size filled in
     * @return a status of {@link Frame}, or the number of an exit
     */
    public long start(MemorySegment words, MemorySegment... slots) {
        enter(words);
        return resume(words, slots);
    }

    /** Goes on after a poll or a fetch, with the frame that the run started with; gives a status as {@link #start}. */
    public long resume(MemorySegment words, MemorySegment... slots) {
        frame = words;
        memory.bind(slots);
        fuel = Frame.FUEL;
        long status = RUNNING;
        while (status == RUNNING) status = step(Objects.requireNonNull(top, "the run is over"));
        return status;
    }

    /** Gives a view of some bytes of a local or a table, whose address the last exit handed out. */
    public MemorySegment read(long address, long bytes) {
        return memory.privateSlice(address, bytes).asReadOnly();
    }

    long call(long[] arguments) {
        MemorySegment words = MemorySegment.ofArray(new long[Frame.RESULT + 1]);
        InterpretedCall entry = enter(words);
        for (Value param : entry.block.params()) entry.set(param, arguments[(int) param.imm]);
        long status = resume(words);
        while (status == Frame.POLLED) status = resume(words);
        if (status != Frame.RETURNED) throw new IllegalStateException("a program with no frame left by " + status);
        return word(Frame.RESULT);
    }

    private InterpretedCall enter(MemorySegment words) {
        memory.release(0);
        frameAddress = memory.map(words);
        for (var function : interpreter.program.functions) {
            for (var table : interpreter.layoutOf(function).tables.entrySet()) {
                tables.put(table.getKey(), memory.map(table.getValue()));
            }
        }
        depth = 0;
        top = new InterpretedCall(interpreter.layoutOf(interpreter.program.entry()), null, memory.mark());
        return top;
    }

    private long step(InterpretedCall call) {
        List<Value> body = call.block.body();
        Value value = call.next < body.size() ? body.get(call.next++) : call.block.terminator();
        try {
            return execute(call, value);
        } catch (Fault fault) {
            String place = "`" + Printer.instruction(value) + "` in " + value.block;
            throw new IllegalStateException(place + " " + fault.getMessage() + "\n" + call.layout.function, fault);
        }
    }

    private long execute(InterpretedCall call, Value value) {
        Value[] args = value.args;
        Block[] successors = call.block.successors();
        switch (value.op) {
            case INPUT -> call.set(value, word(Frame.input((int) value.imm)));
            case FRAME -> call.set(value, frameAddress);
            case TABLE -> call.set(value, Objects.requireNonNull(tables.get(value.table())));
            case LOCAL -> call.set(value, memory.allocate((int) value.imm));
            case LENGTH -> call.set(value, word(Frame.length(slot(call, args[0]))));
            case SIZE -> call.set(value, word(Frame.size(slot(call, args[0]))));
            case BASE -> call.set(value, memory.base(call.get(args[0])));
            case LOAD, STORE -> transfer(call, value);
            case SUM_BEGIN, SUM_ADD, SUM_END -> sum(call, value);
            case SPEND -> {
                fuel -= args.length > 0 ? call.get(args[0]) : value.imm;
                call.set(value, fuel < 0 ? 1 : 0);
            }
            case JUMP -> call.jump(successors[0], args);
            case BRANCH -> call.goTo(successors[call.get(args[0]) != 0 ? 0 : 1]);
            case SWITCH -> {
                int found = Arrays.binarySearch(value.numbers(), (int) call.get(args[0]));
                call.goTo(successors[found >= 0 ? found : successors.length - 1]);
            }
            case CALL, RETURN, CHECK, EXIT, FETCH, POLL -> {
                return transferControl(call, value);
            }
            default -> {
                if (value.op.isLanewise()) call.computeLanes(value);
                else call.computeAcrossLanes(value);
            }
        }
        return RUNNING;
    }

    private long transferControl(InterpretedCall call, Value value) {
        if (value.op == Op.FETCH) call.copy(value, call, value.args[0]);
        return switch (value.op) {
            case CALL -> push(call, value);
            case RETURN -> pop(call, value.args);
            case CHECK -> call.get(value.args[0]) != 0 ? RUNNING : handOut(call, value, 1);
            case FETCH, EXIT -> handOut(call, value, 0);
            default -> Frame.POLLED;
        };
    }

    private long push(InterpretedCall caller, Value call) {
        if (++depth > MAX_DEPTH || caller.stackWords > MAX_STACK_WORDS) return Frame.OVERFLOWED;
        InterpretedCall callee = new InterpretedCall(interpreter.layoutOf(call.callee()), caller, memory.mark());
        for (Value param : callee.block.params()) callee.copy(param, caller, call.args[(int) param.imm]);
        top = callee;
        return RUNNING;
    }

    private long pop(InterpretedCall callee, Value[] result) {
        InterpretedCall caller = callee.caller;
        top = caller;
        depth--;
        memory.release(callee.localsMark);
        if (caller == null) {
            if (result.length > 0) setWord(Frame.RESULT, callee.get(result[0]));
            return Frame.RETURNED;
        }
        if (result.length > 0) caller.copy(caller.block.body().get(caller.next - 1), callee, result[0]);
        return RUNNING;
    }

    private long handOut(InterpretedCall call, Value exit, int first) {
        for (int k = first; k < exit.args.length; k++) setWord(Frame.output(k - first), call.get(exit.args[k]));
        return exit.imm;
    }

    private int slot(InterpretedCall call, Value slot) {
        long number = call.get(slot);
        if (number < 0 || number >= interpreter.program.slots) throw new Fault("names slot " + number);
        return (int) number;
    }

    private void transfer(InterpretedCall call, Value value) {
        Access access = value.access();
        Value index = value.index();
        Value mask = value.mask();
        Value data = value.data();
        long start = call.get(value.memory());
        if (value.usesSlot()) start = memory.base(start);
        for (int lane = 0; lane < data.type.lanes; lane++) {
            if (mask != null && call.get(mask, lane) == 0) {
                if (value.op == Op.LOAD) call.set(value, lane, 0);
                continue;
            }
            long position = call.get(index, index.type.isVector() ? lane : 0);
            if (position < 0 && index.type.kind == Kind.I32) throw new Fault("has the index " + position);
            long address = start + position * access.scale() + access.displacement();
            if (!index.type.isVector()) address += (long) lane * access.element().bytes;
            if (value.op == Op.LOAD) call.set(value, lane, memory.load(address, access.element()));
            else memory.store(address, access.element(), call.get(data, lane));
        }
    }

    private void sum(InterpretedCall call, Value value) {
        long sums = call.get(value.args[0]);
        if (value.op == Op.SUM_ADD) {
            long address = sums + Math.floorMod(call.get(value.args[1]), Frame.PARTIAL_SUMS) * (long) Double.BYTES;
            long before = memory.load(address, Element.F64);
            long term = call.get(value.args[2]);
            memory.store(address, Element.F64, Evaluator.evaluate(Op.ADD, Kind.F64, Kind.F64, before, term, 0));
            return;
        }
        long[] partial = new long[Frame.PARTIAL_SUMS];
        for (int k = 0; k < partial.length; k++) {
            long address = sums + (long) k * Double.BYTES;
            if (value.op == Op.SUM_BEGIN) memory.store(address, Element.F64, 0);
            else partial[k] = memory.load(address, Element.F64);
        }
        if (value.op == Op.SUM_END) call.set(value, InterpretedCall.foldByHalves(Op.ADD, Kind.F64, partial));
    }

    private long word(int index) {
        return frame.getAtIndex(JAVA_LONG_UNALIGNED, index);
    }

    private void setWord(int index, long bits) {
        frame.setAtIndex(JAVA_LONG_UNALIGNED, index, bits);
    }
}
