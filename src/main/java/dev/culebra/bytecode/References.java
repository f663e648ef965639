package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Choice;
import dev.culebra.bytecode.Ref.Local;
import dev.culebra.bytecode.Ref.Row;
import dev.culebra.bytecode.Ref.Slice;
import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.Iterator;
import java.util.List;
import org.objectweb.asm.Opcodes;

/** The instructions that make objects, and that test references. */
final class References {
    private final Walk w;

    References(Walk w) {
        this.w = w;
    }

    void execute(Instruction instruction) {
        Operands operands = w.state.operands;
        if (instruction.opcode == Opcodes.CHECKCAST && operands.peek() == Ref.NULL) return;
        Class<?> type = Classes.named(instruction, w.activation.method.owner);
        switch (instruction.opcode) {
            case Opcodes.NEW -> operands.push(allocate(type));
            case Opcodes.CHECKCAST -> cast((Ref) operands.peek(), type);
            default -> operands.push(w.intOf(instanceOf(operands.popRef(), type)));
        }
    }

    /** With every field zero. */
    Virtual allocate(Class<?> type) {
        if (Throwable.class.isAssignableFrom(type)) {
            throw new Refusal("an exception that is not thrown at once", "Make it in the throw statement.");
        }
        if (Classes.isJdk(type) && !Library.canBeVirtual(type)) {
            throw new Refusal("a new " + Classes.nameOf(type), "Use primitives, primitive arrays or records.");
        }
        w.initialise(type);
        List<Variable> layout = Variable.layoutOf(type);
        Object[] contents = new Object[layout.size()];
        for (int k = 0; k < contents.length; k++) contents[k] = w.zeroOf(layout.get(k).type);
        return w.newVirtual(type, type, type != Object.class && Variable.areAllFinal(type), contents);
    }

    Virtual box(Class<?> box, Value value) {
        return w.newVirtual(box, box, true, new Object[] {value});
    }

    private void cast(Ref ref, Class<?> type) {
        if (ref instanceof Bound bound && bound.sample == Translator.UNKNOWN && bound.examined == null) {
            // Before any call, a cast is the best evidence of an erased argument's class.
            if (bound.type.isAssignableFrom(type)) bound.type = type;
        }
        if (ref instanceof Choice choice && areAllInstances(choice, type)) return;
        Ref known = w.decided(ref);
        if (known == Ref.NULL || isInstance(known, type)) return;
        if (known instanceof Virtual object && object.shape instanceof Lambdas.Shape) {
            // The message names the lambda's class, which only Java has.
            throw new Refusal("a cast of a lambda that fails", "Test with instanceof first.");
        }
        w.exits.checkCast(isNull(known), Ref.classOf(known), type);
    }

    private boolean areAllInstances(Choice choice, Class<?> type) {
        for (Ref option : choice.options) {
            Ref known = w.decided(option);
            if (known != Ref.NULL && !isInstance(known, type)) return false;
        }
        return true;
    }

    /** Of a reference that is decided and not null. */
    static boolean isInstance(Ref ref, Class<?> type) {
        if (Substitutes.isCursor(ref) && !type.isAssignableFrom(Iterator.class)) throw classOfCursor();
        if (ref instanceof Virtual virtual && virtual.shape instanceof Lambdas.Shape lambda) {
            for (Class<?> implemented : lambda.interfaces) if (type.isAssignableFrom(implemented)) return true;
        }
        return type.isAssignableFrom(Ref.classOf(ref));
    }

    /** What {@code getClass} gives, of a reference that is decided and not null. */
    Ref classOf(Ref ref) {
        if (Substitutes.isCursor(ref)) throw classOfCursor();
        return w.paths.constant(Ref.classOf(ref), false);
    }

    private static Refusal classOfCursor() {
        return new Refusal("a test of the class of a list's iterator", "Use it only as an Iterator.");
    }

    private Value instanceOf(Ref ref, Class<?> type) {
        Ref known = w.decided(ref);
        return known != Ref.NULL && isInstance(known, type) ? w.b.op(Op.NOT, isNull(known)) : w.b.bool(false);
    }

    private Value or(Value others, Choice choice, int option, Value holds) {
        if (holds.isConstant(0)) return others;
        return w.b.op(Op.OR, others, w.b.op(Op.AND, w.b.op(Op.EQ, choice.selector, option), holds));
    }

    Value isNull(Ref ref) {
        return areSame(ref, Ref.NULL);
    }

    /** As {@link Arithmetic#fallsThrough}. */
    Value fallsThrough(int opcode) {
        Operands operands = w.state.operands;
        Ref right = opcode == Opcodes.IFNULL || opcode == Opcodes.IFNONNULL ? Ref.NULL : operands.popRef();
        Value same = areSame(operands.popRef(), right);
        return opcode == Opcodes.IFNONNULL || opcode == Opcodes.IF_ACMPNE ? same : w.b.op(Op.NOT, same);
    }

    private Value areSame(Ref left, Ref right) {
        if (left == right) return w.b.bool(true);
        if (left instanceof Choice choice) {
            Value any = w.b.bool(false);
            for (int k = 0; k < choice.options.length; k++) any = or(any, choice, k, areSame(choice.options[k], right));
            return any;
        }
        if (right instanceof Choice) return areSame(right, left);
        Ref a = w.decided(left);
        Ref b = w.decided(right);
        if (a == Ref.NULL || b == Ref.NULL) {
            if (!((a == Ref.NULL ? b : a) instanceof Row row && row.mayBeNull)) return w.b.bool(a == b);
            return w.b.op(Op.LT, w.b.emit(Op.SIZE, Type.I64, row.slot), 0);
        }
        if (a instanceof Bound x && b instanceof Bound y) return w.b.bool(w.paths.areSame(x, y));
        if (a instanceof Local x && b instanceof Local y) return w.b.op(Op.EQ, x.address, y.address);
        if (isFresh(a) && isFresh(b)) return w.b.op(Op.EQ, ((Row) a).slot, ((Row) b).slot);
        if ((isFresh(a) && !(b instanceof Row)) || (isFresh(b) && !(a instanceof Row))) return w.b.bool(false);
        if (a instanceof Row || b instanceof Row || a instanceof Slice || b instanceof Slice) {
            throw new Refusal("a test of whether two rows are the same array", "Compare their indices.");
        }
        if (Substitutes.isCursor(a) || Substitutes.isCursor(b)) {
            throw new Refusal("== on a list's iterator, which the JDK may or may not share", "Compare indices.");
        }
        if (Ref.classOf(a) == Ref.classOf(b)) {
            if (a instanceof Virtual virtual) requireIdentity(virtual);
            if (b instanceof Virtual virtual) requireIdentity(virtual);
        }
        return w.b.bool(false);
    }

    private static boolean isFresh(Ref ref) {
        return ref instanceof Row row && row.isFresh;
    }

    private void requireIdentity(Virtual object) {
        if (object.shape instanceof Lambdas.Shape || Primitives.unboxed(object.type) != null) {
            throw new Refusal("== on a box or a lambda, which the JVM may or may not share", "Compare the values.");
        }
        if (object.identity != Virtual.Identity.EXACT) keepIdentity(object.type);
    }

    /** Has the kernel walked again without merging objects of this class as mere values. */
    void keepIdentity(Class<?> type) {
        w.lessons.comparedByIdentity.add(type);
        throw new Lessons.Restart();
    }
}
