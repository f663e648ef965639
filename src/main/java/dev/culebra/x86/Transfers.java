package dev.culebra.x86;

import static dev.culebra.x86.Code.size;
import static dev.culebra.x86.Literal.imm;

import dev.culebra.ir.Block;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.Address.Area;
import dev.culebra.x86.Node.Form;
import dev.culebra.x86.Procedure.Linkage;
import dev.culebra.x86.asm.Label;
import dev.culebra.x86.asm.Register;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Selects what passes control: jumps, branches, switches, calls, returns, and the ways out to Java. */
final class Transfers {
    /** For each index, which of the switch's successors it leads to. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
    record JumpTable(Label label, int[] successors) {}

    private static final int MIN_TABLE_CASES = 5;
    /** How many entries a jump table may have for each case. */
    private static final int MAX_TABLE_SPARSENESS = 8;

    private final Code code;
    private final Operands in;
    private final Masks masks;
    private final Conditions conditions;
    private final Integers integers;
    private final Accesses accesses;
    private final Linker linker;

    Transfers(
            Code code,
            Operands in,
            Masks masks,
            Conditions conditions,
            Integers integers,
            Accesses accesses,
            Linker linker) {
        this.code = code;
        this.in = in;
        this.masks = masks;
        this.conditions = conditions;
        this.integers = integers;
        this.accesses = accesses;
        this.linker = linker;
    }

    private Virtual register(Value value) {
        return Masks.isMask(value.type) ? masks.canonical(value) : in.exact(value);
    }

    /** The registers of those of a block's parameters, or of a jump's arguments for them, that matter. */
    Virtual[] liveAmong(Value[] values, Block target) {
        List<Virtual> live = new ArrayList<>(values.length);
        for (int k = 0; k < values.length; k++) if (in.usage.isLive(target.params()[k])) live.add(register(values[k]));
        return live.toArray(new Virtual[0]);
    }

    /** An argument on the stack is read from there whenever it is wanted. */
    void receiveArguments() {
        Convention.Arguments places = new Convention.Arguments();
        List<Virtual> inRegisters = new ArrayList<>();
        for (Value param : code.procedure.function.entry().params()) {
            Virtual variable = register(param);
            Register register = places.inRegister(variable.registerBank);
            if (register != null) {
                variable.prefer(register.number);
                inRegisters.add(variable);
            } else if (Masks.isMask(param.type)) {
                throw new UnsupportedOperationException("too many masks as arguments");
            } else {
                Address place = Address.in(Area.INCOMING_ARGUMENTS, places.onStack(variable.bytes));
                in.bind(param, code.stored(variable.registerBank, variable.bytes, place));
            }
        }
        code.procedure.blocks.get(0).params = inRegisters.toArray(new Virtual[0]);
    }

    void terminate(Block block) {
        Value end = block.terminator();
        switch (end.op) {
            case JUMP -> code.control(Form.JUMP, liveAmong(end.args, block.successors()[0])).takesAnything = true;
            case BRANCH -> {
                FlagReading test = conditions.test(end.args[0]);
                code.control(Form.BRANCH).when(test);
            }
            case SWITCH -> dispatch(end.args[0], end.numbers());
            case RETURN -> leave(end.args);
            default -> {
                handOut(end.args);
                code.control(Form.EXIT).numbered((int) end.imm);
            }
        }
    }

    private void dispatch(Value value, int[] keys) {
        // Starting the table at 0 saves a subtraction.
        int first = keys[0] > 0 && keys[0] <= MAX_TABLE_SPARSENESS ? 0 : keys[0];
        long entries = (long) keys[keys.length - 1] - first + 1;
        if (keys.length < MIN_TABLE_CASES || entries > (long) MAX_TABLE_SPARSENESS * keys.length) {
            code.control(Form.SEARCH, in.register(value)).with(keys);
            return;
        }
        int[] successors = new int[(int) entries];
        Arrays.fill(successors, keys.length);
        for (int k = 0; k < keys.length; k++) successors[keys[k] - first] = k;
        JumpTable table = new JumpTable(new Label(), successors);
        Source index = first == 0 ? in.zeroExtended(value) : integers.sum(4, in.register(value), imm(-first));
        code.control(Form.JUMP_TABLE, index, code.addressOf(Address.at(table.label())))
                .with(table)
                .destroy(0);
    }

    private void leave(Value[] result) {
        if (code.procedure.linkage == Linkage.OUTERMOST) {
            for (Value value : result) accesses.storeScalar(Address.frameWord(Frame.RESULT), value, size(value.type));
            code.control(Form.EXIT).numbered(Frame.RETURNED);
        } else if (result.length == 0) {
            code.control(Form.RETURN);
        } else {
            Virtual value = register(result[0]);
            code.control(Form.RETURN, value).fixed = new int[] {Convention.result(value.registerBank).number};
        }
    }

    private void handOut(Value[] values) {
        for (int k = 0; k < values.length; k++) {
            accesses.storeScalar(Address.frameWord(Frame.output(k)), values[k], size(values[k].type));
        }
    }

    void check(Value check) {
        Value condition = check.args[0];
        for (; in.isPrivate(condition, Op.AND); condition = condition.args[0]) checkOne(check, condition.args[1]);
        checkOne(check, condition);
    }

    private void checkOne(Value check, Value condition) {
        FlagReading test = conditions.test(condition);
        Source[] handedOut = new Source[check.args.length - 1];
        for (int k = 0; k < handedOut.length; k++) handedOut[k] = in.register(check.args[k + 1]);
        code.control(Form.CHECK, handedOut).when(test).numbered((int) check.imm).takesAnything = true;
    }

    /** Nothing stays in a register meanwhile, so the addresses of arrays are read afresh afterwards. */
    void suspend(Value value) {
        handOut(value.args);
        code.control(Form.SUSPEND).numbered(value.op == Op.POLL ? Frame.POLLED : (int) value.imm).clobbers =
                Convention.ALL;
        Virtual slot = in.demanded(value);
        if (slot != null) code.define(slot, in.exact(value.args[0]));
    }

    void call(Value call) {
        if (!call.hasEffect() && (Masks.isMask(call.type) ? !in.usage.isLive(call) : in.demanded(call) == null)) return;
        Convention.Arguments places = new Convention.Arguments();
        List<Source> inRegisters = new ArrayList<>();
        int[] fixed = new int[call.args.length];
        for (Value arg : call.args) {
            Virtual value = register(arg);
            Register register = places.inRegister(value.registerBank);
            if (register == null) {
                int bytes = Masks.isMask(arg.type) ? value.bytes : size(arg.type);
                Address place = Address.in(Area.OUTGOING_ARGUMENTS, places.onStack(bytes));
                code.effect(Accesses.move(value.registerBank, bytes), bytes, place, value);
            } else {
                fixed[inRegisters.size()] = register.number;
                inRegisters.add(value);
            }
        }
        code.procedure.outgoingBytes = Math.max(code.procedure.outgoingBytes, places.stackBytes);
        Procedure callee = linker.callee(call.callee());
        Virtual result = call.type == Type.VOID ? null : register(call);
        Node node = code.node(Form.CALL, null, 0, result, inRegisters.toArray(new Source[0]))
                .with(callee.label);
        node.fixed = Arrays.copyOf(fixed, inRegisters.size());
        node.clobbers = Convention.ALL & ~(callee.linkage == Linkage.SYSTEM_V ? Convention.CALLEE_SAVED : 0);
        if (result != null) node.fixedResult = Convention.result(result.registerBank).number;
    }
}
