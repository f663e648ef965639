package dev.culebra.x86.select;

import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Block;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Label;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.mir.Address;
import dev.culebra.x86.mir.Address.Area;
import dev.culebra.x86.mir.CallingConvention;
import dev.culebra.x86.mir.CompilationUnit;
import dev.culebra.x86.mir.FlagReading;
import dev.culebra.x86.mir.JumpTable;
import dev.culebra.x86.mir.Moves;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.Node.Form;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.Procedure;
import dev.culebra.x86.mir.Procedure.Linkage;
import dev.culebra.x86.mir.RegisterRoles;
import dev.culebra.x86.mir.VirtualRegister;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Selects what passes control: jumps, branches, switches, calls, returns, and the ways out to Java. */
final class ControlSelector {

    private static final int MIN_TABLE_CASES = 5;
    /** This is how many entries a jump table may have for each case. */
    private static final int MAX_TABLE_SPARSENESS = 8;

    private final NodeBuilder code;
    private final OperandSelector in;
    private final MaskSelector masks;
    private final FlagSelector conditions;
    private final IntegerSelector integers;
    private final AccessSelector accesses;
    private final CompilationUnit unit;

    ControlSelector(
            NodeBuilder code,
            OperandSelector in,
            MaskSelector masks,
            FlagSelector conditions,
            IntegerSelector integers,
            AccessSelector accesses,
            CompilationUnit unit) {
        this.code = code;
        this.in = in;
        this.masks = masks;
        this.conditions = conditions;
        this.integers = integers;
        this.accesses = accesses;
        this.unit = unit;
    }

    private VirtualRegister register(Value value) {
        return MaskSelector.isMask(value.type) ? masks.canonical(value) : in.exact(value);
    }

    /** Gives the registers of a block's live parameters, or of a jump's arguments for them. */
    VirtualRegister[] liveAmong(Value[] values, Block target) {
        List<VirtualRegister> live = new ArrayList<>(values.length);
        for (int k = 0; k < values.length; k++) if (in.usage.isLive(target.params()[k])) live.add(register(values[k]));
        return live.toArray(new VirtualRegister[0]);
    }

    /** Binds the function's parameters. An argument on the stack is read from there whenever it is wanted. */
    void receiveArguments() {
        CallingConvention.Arguments places = unit.convention.arguments();
        List<VirtualRegister> inRegisters = new ArrayList<>();
        for (Value param : code.procedure.function.entry().params()) {
            VirtualRegister variable = register(param);
            Register register = places.inRegister(variable.registerBank);
            if (register != null) {
                variable.prefer(register.number);
                inRegisters.add(variable);
            } else if (MaskSelector.isMask(param.type)) {
                throw new UnsupportedOperationException("too many masks as arguments");
            } else {
                Address place = Address.in(Area.INCOMING_ARGUMENTS, places.onStack(variable.bytes));
                in.bind(param, code.stored(variable.registerBank, variable.bytes, place));
            }
        }
        code.procedure.blocks.get(0).params = inRegisters.toArray(new VirtualRegister[0]);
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
        NodeInput index = first == 0 ? in.zeroExtended(value) : integers.sum(4, in.register(value), imm(-first));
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
            VirtualRegister value = register(result[0]);
            code.control(Form.RETURN, value).fixed = new int[] {unit.convention.result(value.registerBank).number};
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
        NodeInput[] handedOut = new NodeInput[check.args.length - 1];
        for (int k = 0; k < handedOut.length; k++) handedOut[k] = in.register(check.args[k + 1]);
        code.control(Form.CHECK, handedOut).when(test).numbered((int) check.imm).takesAnything = true;
    }

    /**
     * Selects a poll or a fetch. Nothing stays in a register meanwhile, so arrays' addresses are read afresh
     * afterwards.
     */
    void suspend(Value value) {
        handOut(value.args);
        code.control(Form.SUSPEND).numbered(value.op == Op.POLL ? Frame.POLLED : (int) value.imm).clobbers =
                RegisterRoles.ALL;
        VirtualRegister slot = in.demanded(value);
        if (slot != null) code.define(slot, in.exact(value.args[0]));
    }

    void call(Value call) {
        if (!call.hasEffect() && (MaskSelector.isMask(call.type) ? !in.usage.isLive(call) : in.demanded(call) == null))
            return;
        CallingConvention.Arguments places = unit.convention.arguments();
        List<NodeInput> inRegisters = new ArrayList<>();
        int[] fixed = new int[call.args.length];
        for (Value arg : call.args) {
            VirtualRegister value = register(arg);
            Register register = places.inRegister(value.registerBank);
            if (register == null) {
                int bytes = MaskSelector.isMask(arg.type) ? value.bytes : size(arg.type);
                Address place = Address.in(Area.OUTGOING_ARGUMENTS, places.onStack(bytes));
                code.effect(Moves.of(value.registerBank, bytes), bytes, place, value);
            } else {
                fixed[inRegisters.size()] = register.number;
                inRegisters.add(value);
            }
        }
        code.procedure.outgoingBytes = Math.max(code.procedure.outgoingBytes, places.stackBytes());
        Procedure callee = unit.callee(call.callee());
        VirtualRegister result = call.type == Type.VOID ? null : register(call);
        Node node = code.node(Form.CALL, null, 0, result, inRegisters.toArray(new NodeInput[0]))
                .with(callee.label);
        node.fixed = Arrays.copyOf(fixed, inRegisters.size());
        node.clobbers = RegisterRoles.ALL & ~callee.preserved;
        if (result != null) node.fixedResult = unit.convention.result(result.registerBank).number;
    }
}
