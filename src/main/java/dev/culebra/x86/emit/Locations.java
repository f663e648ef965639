package dev.culebra.x86.emit;

import static dev.culebra.regalloc.RegisterFile.MEMORY;
import static dev.culebra.x86.asm.Mnemonic.*;

import dev.culebra.regalloc.LiveRange;
import dev.culebra.regalloc.Move;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.Immediate;
import dev.culebra.x86.asm.Memory;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Operand;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Address;
import dev.culebra.x86.mir.DataPool;
import dev.culebra.x86.mir.Literal;
import dev.culebra.x86.mir.Moves;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.Procedure;
import dev.culebra.x86.mir.RegisterRoles;
import dev.culebra.x86.mir.VirtualRegister;
import dev.culebra.x86.mir.VirtualRegister.Derivation;
import org.jspecify.annotations.Nullable;

/** Knows where allocation put each variable of a procedure, and moves them about. */
final class Locations {
    private final Assembler asm;
    private final Procedure procedure;
    private final DataPool pool;
    private final boolean hasEvex;

    Locations(Assembler asm, Procedure procedure, DataPool pool, boolean hasEvex) {
        this.asm = asm;
        this.procedure = procedure;
        this.pool = pool;
        this.hasEvex = hasEvex;
    }

    /** Gives a node's operands, one for one, as the assembler takes them. */
    Operand[] operands(Node node) {
        Operand[] operands = new Operand[node.operands.length];
        int use = 0;
        for (int k = 0; k < operands.length; k++) {
            if (node.operands[k] instanceof VirtualRegister variable) {
                int place = node.place(use++);
                operands[k] = place == MEMORY ? inMemory(variable, node) : Register.numbered(place);
            } else if (node.operands[k] instanceof Address address) {
                int next = node.uses.length;
                Register index = address.index() == null ? null : Register.numbered(node.place(--next));
                operands[k] =
                        resolve(address, address.base() == null ? null : Register.numbered(node.place(--next)), index);
            } else {
                operands[k] = ((Literal) node.operands[k]).operand();
            }
        }
        return operands;
    }

    @Nullable
    Register mask(Node node) {
        if (node.mask == null) return null;
        int use = 0;
        for (NodeInput operand : node.operands) if (operand instanceof VirtualRegister) use++;
        return Register.numbered(node.place(use));
    }

    private Memory inMemory(VirtualRegister variable, Node reader) {
        if (variable.origin == Derivation.COMPUTED) return slot(variable);
        if (variable.origin == Derivation.STORED) return resolve(variable.place());
        if (variable.origin == Derivation.REPEATED)
            return resolve(variable.place()).broadcast();
        int element = variable.elementBytes;
        boolean broadcasts = hasEvex && reader.mnemonic().broadcastBytes() == element;
        Memory constant = Memory.at(
                pool.repeat(variable.bits, element, broadcasts ? element : Math.max(element, reader.size)), 0);
        return broadcasts ? constant.broadcast() : constant;
    }

    private Memory slot(LiveRange variable) {
        return Memory.at(Register.RSP, procedure.spillsOffset() + variable.slot());
    }

    private Memory resolve(Address address) {
        return resolve(address, null, null);
    }

    private Memory resolve(Address address, @Nullable Register base, @Nullable Register index) {
        if (address.label() != null) return Memory.at(address.label(), address.displacement());
        if (address.area() == null) return Memory.at(base, index, address.scale(), address.displacement());
        int start = switch (address.area()) {
            case FRAME, OUTGOING_ARGUMENTS -> 0;
            case LOCALS -> procedure.localsOffset();
            case INCOMING_ARGUMENTS -> procedure.incomingOffset();
        };
        Register from = address.area() == Address.Area.FRAME ? RegisterRoles.FRAME : Register.RSP;
        return Memory.at(from, index, address.scale(), Math.addExact(start, address.displacement()));
    }

    void move(Move move, boolean keepsFlags) {
        boolean isZero = move.source instanceof VirtualRegister variable && variable.isZero();
        if (move.to == MEMORY) store(slot(move.target), Register.numbered(move.from), move.target.bytes);
        else if (move.from == MEMORY || isZero) load(Register.numbered(move.to), move.source, keepsFlags);
        else copy(Register.numbered(move.to), Register.numbered(move.from), move.source.bytes);
    }

    void store(Memory place, Register register, int bytes) {
        asm.emit(Moves.of(register.bank, bytes), bytes, place, register);
    }

    private void copy(Register to, Register from, int bytes) {
        if (to.bank == Bank.VECTOR) asm.emit(VMOVAPS, Math.max(16, bytes), to, from);
        else asm.emit(Moves.of(to.bank, bytes), bytes, to, from);
    }

    /** Reloads a variable that is in no register, or makes it afresh. */
    void load(Register to, LiveRange variable, boolean keepsFlags) {
        int bytes = variable.bytes;
        if (!(variable instanceof VirtualRegister virtual) || virtual.origin == Derivation.COMPUTED) {
            asm.emit(Moves.of(to.bank, bytes), bytes, to, slot(variable));
            return;
        }
        switch (virtual.origin) {
            case CONSTANT -> loadConstant(to, virtual, keepsFlags);
            case REPEATED -> asm.emit(broadcast(virtual), bytes, to, resolve(virtual.place()));
            case ADDRESS -> asm.emit(LEA, bytes, to, resolve(virtual.place()));
            default -> asm.emit(Moves.of(to.bank, bytes), bytes, to, resolve(virtual.place()));
        }
    }

    private void loadConstant(Register to, VirtualRegister constant, boolean keepsFlags) {
        long bits = constant.bits;
        int bytes = constant.bytes;
        if (to.bank == Bank.GENERAL) {
            if (bits == 0 && !keepsFlags) clear(to);
            else asm.emit(MOV_IMMEDIATE, bytes, to, new Immediate(bytes == 4 ? bits & 0xFFFF_FFFFL : bits));
        } else if (to.bank == Bank.MASK && (bits == 0 || bits == 0xFFFF)) {
            asm.emit(bits == 0 ? KXORW : KXNORW, 0, to, Register.K0, Register.K0);
        } else if (bits == 0) {
            clear(to);
        } else if (bits == -1 && bytes >= 16 && !hasEvex) {
            asm.emit(VPCMPEQD, bytes, to, to, to);
        } else {
            Mnemonic mnemonic = bytes >= 16 ? broadcast(constant) : Moves.of(to.bank, bytes);
            asm.emit(
                    mnemonic, bytes, to, Memory.at(pool.repeat(bits, constant.elementBytes, constant.elementBytes), 0));
        }
    }

    private static Mnemonic broadcast(VirtualRegister variable) {
        return variable.elementBytes == 4 ? VBROADCASTSS : VBROADCASTSD;
    }

    /** Sets a register to zero. For a general register, that changes the flags. */
    void clear(Register register) {
        if (register.bank == Bank.GENERAL) asm.emit(XOR, 4, register, register);
        else asm.emit(VXORPS, 16, register, register, register);
    }
}
