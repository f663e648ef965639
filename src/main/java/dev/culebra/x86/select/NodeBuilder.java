package dev.culebra.x86.select;

import dev.culebra.ir.Kind;
import dev.culebra.ir.Position;
import dev.culebra.ir.Type;
import dev.culebra.regalloc.MachineInstruction;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Address;
import dev.culebra.x86.mir.DataPool;
import dev.culebra.x86.mir.Literal;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.Node.Form;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.Procedure;
import dev.culebra.x86.mir.VirtualRegister;
import dev.culebra.x86.mir.VirtualRegister.Derivation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the nodes for one value of the IR at a time, and the rematerialisable variables that they share. */
public final class NodeBuilder {
    /** This says whether the target is AVX-512. */
    final boolean hasEvex;

    final DataPool pool;
    final Procedure procedure;

    private final List<Node> pending = new ArrayList<>();
    private final Map<Key, VirtualRegister> shared = new HashMap<>();

    /** A key's methods are spelled out, since a record's own are slow to link in a cold JVM. */
    private record Key(int shape, long bits, @Nullable Object place) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key
                    && shape == key.shape
                    && bits == key.bits
                    && Objects.equals(place, key.place);
        }

        @Override
        public int hashCode() {
            return 31 * (31 * shape + Long.hashCode(bits)) + Objects.hashCode(place);
        }
    }

    NodeBuilder(Procedure procedure, DataPool pool, boolean hasEvex) {
        this.procedure = procedure;
        this.pool = pool;
        this.hasEvex = hasEvex;
    }

    // Types

    /** Gives how many bytes of a register a value fills. A vector mask has no one size. */
    static int size(Type type) {
        return type.lanes * elementBytes(type);
    }

    static int elementBytes(Type type) {
        return type.isNarrow() ? type.kind.bits / Byte.SIZE : isWide(type) ? 8 : 4;
    }

    static boolean isWide(Type type) {
        return type.kind.bits == 64;
    }

    /** Gives the size of a packed instruction that can work on a value. */
    static int packedSize(Type type) {
        return Math.max(16, size(type));
    }

    static Mnemonic pick(Type type, Mnemonic narrow, Mnemonic wide) {
        return isWide(type) ? wide : narrow;
    }

    static Mnemonic pick(Type type, Mnemonic ss, Mnemonic sd, Mnemonic ps, Mnemonic pd) {
        return type.isVector() ? pick(type, ps, pd) : pick(type, ss, sd);
    }

    /** Picks a mnemonic for integer lanes of 1, 2, 4 or 8 bytes. */
    static Mnemonic byLane(Type type, Mnemonic b, Mnemonic w, Mnemonic d, Mnemonic q) {
        return type.isNarrow() ? (type.kind == Kind.I8 ? b : w) : pick(type, d, q);
    }

    /** Gives how many bytes of a mask register the lanes of a vector need. Only two sizes are used. */
    static int maskBytes(Type type) {
        return type.lanes > Short.SIZE ? Long.BYTES : Short.BYTES;
    }

    /** Picks a mnemonic that AVX-512 spells afresh for each width. */
    Mnemonic pick(Type type, Mnemonic vex, Mnemonic narrow, Mnemonic wide) {
        return hasEvex ? pick(type, narrow, wide) : vex;
    }

    Bank bank(Type type) {
        if (!type.isVector()) return type.isFloat() ? Bank.VECTOR : Bank.GENERAL;
        return type.isBool() && hasEvex ? Bank.MASK : Bank.VECTOR;
    }

    // Nodes

    Node general(Mnemonic mnemonic, int size, NodeInput... operands) {
        return node(Form.PLAIN, mnemonic, size, variable(Bank.GENERAL, size), operands);
    }

    Node vector(Mnemonic mnemonic, int size, NodeInput... operands) {
        return node(Form.PLAIN, mnemonic, size, variable(Bank.VECTOR, size), operands);
    }

    /** Gives a node that gives a mask register. */
    Node mask(Mnemonic mnemonic, int size, NodeInput... operands) {
        return node(Form.PLAIN, mnemonic, size, variable(Bank.MASK, Short.BYTES), operands);
    }

    /** Gives a node that gives a mask register with a bit for each lane of a type. */
    Node mask(Type lanes, Mnemonic mnemonic, int size, NodeInput... operands) {
        return node(Form.PLAIN, mnemonic, size, variable(Bank.MASK, maskBytes(lanes)), operands);
    }

    /** Gives a node that gives nothing but flags or a store. */
    Node effect(Mnemonic mnemonic, int size, NodeInput... operands) {
        return node(Form.PLAIN, mnemonic, size, null, operands);
    }

    Node control(Form form, NodeInput... operands) {
        return node(form, null, 0, null, operands);
    }

    Node node(
            Form form, @Nullable Mnemonic mnemonic, int size, @Nullable VirtualRegister result, NodeInput... operands) {
        Node node = new Node(form, mnemonic, size, result, operands);
        procedure.vectorBytes = Math.max(procedure.vectorBytes, size);
        pending.add(node);
        return node;
    }

    /** Gives the low half of each 64-bit lane, side by side. */
    Node lowHalves(int size, NodeInput longs) {
        if (hasEvex) return vector(Mnemonic.VPMOVQD, size, longs);
        Node upper = vector(Mnemonic.VEXTRACTF128, 32, longs, Literal.imm(1));
        return vector(Mnemonic.VSHUFPS, 16, longs, upper, Literal.imm(0b10_00_10_00));
    }

    /** Makes {@code target} the variable that holds {@code value}, which nothing may have used yet. */
    void define(VirtualRegister target, NodeInput value) {
        if (value instanceof Node node && node == pending.getLast()) node.result = target;
        else node(Form.COPY, null, target.bytes, target, value).tie();
    }

    /** Adds the nodes made so far to a list that is being built backwards. */
    void flush(List<MachineInstruction> reversed, Position position) {
        while (!pending.isEmpty()) {
            Node node = pending.removeLast();
            node.position = position;
            node.seal(hasEvex);
            reversed.add(node);
        }
    }

    // Variables

    VirtualRegister variable(Bank bank, int bytes) {
        procedure.vectorBytes = Math.max(procedure.vectorBytes, bytes);
        return new VirtualRegister(bank, bytes);
    }

    VirtualRegister constant(Type type, long bits) {
        if (type.isNarrow()) return constant(Bank.VECTOR, size(type), Integer.BYTES, type.kind.repeat(bits));
        return constant(bank(type), size(type), elementBytes(type), bits);
    }

    VirtualRegister constant(Bank bank, int bytes, int elementBytes, long bits) {
        return share(
                bank,
                bytes,
                Derivation.CONSTANT,
                bits == 0 ? 4 : elementBytes,
                elementBytes == 4 ? (int) bits : bits,
                null);
    }

    VirtualRegister maskConstant(int bits) {
        return constant(Bank.MASK, Short.BYTES, 4, bits);
    }

    /** Gives a constant vector with these elements. */
    VirtualRegister elements(long[] elements, int elementBytes) {
        return stored(Bank.VECTOR, elements.length * elementBytes, Address.at(pool.of(elements, elementBytes)));
    }

    /** Gives a constant vector with the same 16 bytes in each of its 128-bit parts. */
    VirtualRegister pattern(int size, long low, long high) {
        long[] elements = new long[size / Long.BYTES];
        for (int k = 0; k < elements.length; k++) elements[k] = k % 2 == 0 ? low : high;
        return elements(elements, Long.BYTES);
    }

    /** Gives what is at a place that changes only where every register is clobbered. */
    VirtualRegister stored(Bank bank, int bytes, Address place) {
        return share(bank, bytes, Derivation.STORED, bytes, 0, place);
    }

    VirtualRegister repeated(Type type, Address place) {
        return share(Bank.VECTOR, size(type), Derivation.REPEATED, elementBytes(type), 0, place);
    }

    VirtualRegister addressOf(Address place) {
        return share(Bank.GENERAL, Long.BYTES, Derivation.ADDRESS, Long.BYTES, 0, place);
    }

    private VirtualRegister share(
            Bank bank, int bytes, Derivation origin, int elementBytes, long bits, @Nullable Address place) {
        int shape = bank.ordinal() << 24 | origin.ordinal() << 16 | bytes << 8 | elementBytes;
        Key key = place == null
                ? new Key(shape, bits, null)
                : new Key(shape, place.displacement(), place.label() == null ? place.area() : place.label());
        VirtualRegister variable = shared.get(key);
        if (variable == null) {
            procedure.vectorBytes = Math.max(procedure.vectorBytes, bytes);
            variable = new VirtualRegister(bank, bytes, origin, elementBytes, bits, place);
            shared.put(key, variable);
        }
        return variable;
    }
}
