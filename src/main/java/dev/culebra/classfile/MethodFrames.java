package dev.culebra.classfile;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Opcodes;

/**
 * What a method's frame holds before each instruction: how deep the operand stack is, and which locals are live, with
 * their kinds. Unlike the method's blocks, this follows exception handlers, since Java may go on in one.
 */
public final class MethodFrames {
    /** A place that holds nothing: a dead local, or the second half of a long or a double. */
    public static final char DEAD = '-';
    /** The letters of the kinds of value, in the order of the opcodes {@code iload} to {@code aload}. */
    public static final String KINDS = "IJFDL";

    /** An object that {@code new} has made and that its constructor has yet to see. */
    private record Allocation(int start, int constructor) {}

    private final MethodBody method;
    /** This is -1 for an instruction that is never reached. */
    private final int[] depths;
    /** Each has a bit for each local and kind. */
    private final BitSet[] live;

    private final List<Allocation> allocations = new ArrayList<>();
    private boolean isRegular = true;

    MethodFrames(MethodBody method) {
        this.method = method;
        depths = new int[method.code.length];
        live = new BitSet[method.code.length];
        findDepths();
        findLive();
        findAllocations();
    }

    /** The places on the operand stack before an instruction; a long or a double takes two. */
    public int depthAt(int index) {
        return depths[index];
    }

    /** The kind of a local before an instruction, or {@link #DEAD}. The instruction that next reads it tells. */
    public char kindAt(int index, int local) {
        int bit = live[index].nextSetBit(local * KINDS.length());
        return bit >= 0 && bit / KINDS.length() == local ? KINDS.charAt(bit % KINDS.length()) : DEAD;
    }

    /** The kinds of all locals before an instruction. */
    public String kindsAt(int index) {
        char[] kinds = new char[method.maxLocals];
        for (int local = 0; local < kinds.length; local++) kinds[local] = kindAt(index, local);
        return new String(kinds);
    }

    /** Whether each {@code new} is paired with its constructor as compilers pair them, and there is no subroutine. */
    public boolean isRegular() {
        return isRegular;
    }

    /** Gives the places on the operand stack whose objects await their constructor before an instruction. */
    public BitSet unconstructedAt(int index) {
        BitSet places = new BitSet();
        for (Allocation each : allocations) {
            if (index <= each.start || index > each.constructor) continue;
            places.set(depths[each.start]);
            if (isDuplicated(each.start)) places.set(depths[each.start] + 1);
        }
        return places;
    }

    BitSet liveAt(int index) {
        BitSet locals = new BitSet();
        for (int local = 0; local < method.maxLocals; local++) locals.set(local, kindAt(index, local) != DEAD);
        return locals;
    }

    /** Whether a copy of the new object lies under this call of a constructor. */
    public boolean keepsObject(int constructor) {
        for (Allocation each : allocations) {
            if (each.constructor == constructor) return isDuplicated(each.start);
        }
        return false;
    }

    private boolean isDuplicated(int allocation) {
        int next = method.code[allocation + 1].opcode;
        return next == Opcodes.DUP;
    }

    /** Tells whether, from an instruction on, the value in a local is only ever the receiver of {@code hasNext} or {@code next}. */
    public boolean isOnlyIterated(int index, int local) {
        BitSet seen = new BitSet();
        ArrayDeque<Integer> work = new ArrayDeque<>(List.of(index));
        while (!work.isEmpty()) {
            int at = work.pop();
            if (seen.get(at) || kindAt(at, local) == DEAD) continue;
            seen.set(at);
            Bytecode instruction = method.code[at];
            if (instruction.isLoad() && instruction.operand == local && !method.code[at + 1].iterates()) return false;
            for (int next : successorsOf(at)) work.push(next);
        }
        return true;
    }

    /** The instructions that may follow one, its handlers included. */
    public int[] successorsOf(int index) {
        Bytecode instruction = method.code[index];
        int count = instruction.targets.length;
        int[] next = Arrays.copyOf(instruction.targets, count + 1 + method.handlers.size());
        if (instruction.fallsThrough()) next[count++] = index + 1;
        for (MethodBody.Handler handler : method.handlers) if (handler.covers(index)) next[count++] = handler.target();
        return Arrays.copyOf(next, count);
    }

    private void findDepths() {
        Arrays.fill(depths, -1);
        depths[0] = 0;
        for (MethodBody.Handler handler : method.handlers) depths[handler.target()] = 1;
        ArrayDeque<Integer> work = new ArrayDeque<>();
        for (int i = 0; i < depths.length; i++) if (depths[i] >= 0) work.push(i);
        while (!work.isEmpty()) {
            int index = work.pop();
            for (int next : successorsOf(index)) {
                if (depths[next] >= 0) continue;
                depths[next] = depths[index] + growthOf(method.code[index]);
                work.push(next);
            }
        }
    }

    private void findLive() {
        for (int i = 0; i < live.length; i++) live[i] = new BitSet();
        BitSet before = new BitSet();
        for (boolean changed = true; changed; ) {
            changed = false;
            for (int i = live.length - 1; i >= 0; i--) {
                if (depths[i] < 0) continue;
                liveBefore(i, before);
                changed |= !before.equals(live[i]);
                live[i].or(before);
            }
        }
    }

    private void liveBefore(int index, BitSet before) {
        Bytecode instruction = method.code[index];
        before.clear();
        for (int next : successorsOf(index)) before.or(live[next]);
        int first = instruction.operand * KINDS.length();
        if (instruction.isStore()) before.clear(first, first + KINDS.length());
        else if (instruction.isLoad()) before.set(first + instruction.opcode - Opcodes.ILOAD);
        else if (instruction.opcode == Opcodes.IINC) before.set(first);
        // The verifier takes it that any instruction may throw, before its store too.
        for (MethodBody.Handler handler : method.handlers) if (handler.covers(index)) before.or(live[handler.target()]);
    }

    private void findAllocations() {
        ArrayDeque<Integer> open = new ArrayDeque<>();
        for (int i = 0; i < depths.length; i++) {
            Bytecode instruction = method.code[i];
            if (instruction.opcode == Opcodes.JSR || instruction.opcode == Opcodes.RET) isRegular = false;
            if (instruction.opcode == Opcodes.NEW) {
                open.push(i);
                isRegular &= method.code[i + 1].opcode < Opcodes.DUP_X1 || method.code[i + 1].opcode > Opcodes.SWAP;
            } else if (instruction.name.equals("<init>") && !open.isEmpty()) {
                isRegular &= method.code[open.getFirst()].owner.equals(instruction.owner);
                allocations.add(new Allocation(open.pop(), i));
            }
        }
        isRegular &= open.isEmpty();
        // A compiler moves a new object to a local if an argument of its constructor has a try.
        for (Allocation each : allocations) {
            int least = depths[each.start] + (isDuplicated(each.start) ? 2 : 1);
            for (int i = each.start + 2; i <= each.constructor; i++) isRegular &= depths[i] >= least || depths[i] < 0;
        }
    }

    /** How many places an instruction adds to the operand stack. It does not matter for a return or a throw. */
    private static int growthOf(Bytecode instruction) {
        int opcode = instruction.opcode;
        if (instruction.isCall() || opcode == Opcodes.INVOKEDYNAMIC) {
            int growth = sizeOf(instruction.result);
            for (char parameter : instruction.parameters.toCharArray()) growth -= sizeOf(parameter);
            return growth;
        }
        if (instruction.isLoad()) return sizeOfKind(opcode - Opcodes.ILOAD);
        if (instruction.isStore()) return -sizeOfKind(opcode - Opcodes.ISTORE);
        if (opcode > Opcodes.NOP && opcode <= Opcodes.LDC) return sizeOfConstant(instruction.constant);
        if (opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD) return sizeOfKind(opcode - Opcodes.IALOAD) - 2;
        if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) return -sizeOfKind(opcode - Opcodes.IASTORE) - 2;
        if (opcode >= Opcodes.IADD && opcode <= Opcodes.DREM) return -sizeOfKind((opcode - Opcodes.IADD) % 4);
        if (opcode >= Opcodes.ISHL && opcode <= Opcodes.LUSHR) return -1;
        if (opcode >= Opcodes.IAND && opcode <= Opcodes.LXOR) return -sizeOfKind((opcode - Opcodes.IAND) % 2);
        if (opcode >= Opcodes.IFEQ && opcode <= Opcodes.IFLE) return -1;
        if (opcode >= Opcodes.IF_ICMPEQ && opcode <= Opcodes.IF_ACMPNE) return -2;
        return switch (opcode) {
            case Opcodes.DUP2, Opcodes.DUP2_X1, Opcodes.DUP2_X2 -> 2;
            case Opcodes.DUP, Opcodes.DUP_X1, Opcodes.DUP_X2, Opcodes.NEW, Opcodes.JSR -> 1;
            case Opcodes.I2L, Opcodes.I2D, Opcodes.F2L, Opcodes.F2D -> 1;
            case Opcodes.L2I, Opcodes.L2F, Opcodes.D2I, Opcodes.D2F, Opcodes.FCMPL, Opcodes.FCMPG -> -1;
            case Opcodes.POP, Opcodes.TABLESWITCH, Opcodes.LOOKUPSWITCH, Opcodes.IFNULL, Opcodes.IFNONNULL -> -1;
            case Opcodes.MONITORENTER, Opcodes.MONITOREXIT -> -1;
            case Opcodes.POP2 -> -2;
            case Opcodes.LCMP, Opcodes.DCMPL, Opcodes.DCMPG -> -3;
            case Opcodes.GETSTATIC -> sizeOf(instruction.result);
            case Opcodes.PUTSTATIC -> -sizeOf(instruction.result);
            case Opcodes.GETFIELD -> sizeOf(instruction.result) - 1;
            case Opcodes.PUTFIELD -> -sizeOf(instruction.result) - 1;
            case Opcodes.MULTIANEWARRAY -> 1 - instruction.operand;
            default -> 0;
        };
    }

    private static int sizeOfConstant(@Nullable Object constant) {
        if (constant instanceof ConstantDynamic dynamic) return dynamic.getSize();
        return constant instanceof Long || constant instanceof Double ? 2 : 1;
    }

    /** Opcodes come in the order int, long, float, double. */
    private static int sizeOfKind(int place) {
        return place == 1 || place == 3 ? 2 : 1;
    }

    /** The places that a value takes, by its letter in a descriptor. */
    public static int sizeOf(char letter) {
        return letter == 'V' ? 0 : letter == 'J' || letter == 'D' ? 2 : 1;
    }
}
