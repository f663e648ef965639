package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.JdkAdvice;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.exit.InitialisationOrder;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Chars;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Grid;
import dev.culebra.translate.state.Ref.Local;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.StagedValues;
import dev.culebra.translate.state.VirtualObjects;
import java.util.Iterator;
import java.util.List;
import org.objectweb.asm.Opcodes;

/** The instructions that make objects, and that test references. */
public final class ObjectOps {
    private final CurrentPoint here;
    private final Library library;
    private final PathTable paths;
    private final VirtualObjects virtuals;
    private final OutsideValues outside;
    private final ExitBuilder exits;
    private final InitialisationOrder initialisation;
    private final StagedValues staged;

    public ObjectOps(
            CurrentPoint here,
            Library library,
            PathTable paths,
            VirtualObjects virtuals,
            OutsideValues outside,
            ExitBuilder exits,
            InitialisationOrder initialisation,
            StagedValues staged) {
        this.here = here;
        this.library = library;
        this.paths = paths;
        this.virtuals = virtuals;
        this.outside = outside;
        this.exits = exits;
        this.initialisation = initialisation;
        this.staged = staged;
    }

    public void execute(Bytecode instruction) {
        LocalsAndStack operands = here.state().operands;
        if (instruction.opcode == Opcodes.CHECKCAST && operands.peek() == Ref.NULL) return;
        Class<?> type = Classes.named(instruction, here.frame().method.owner);
        switch (instruction.opcode) {
            case Opcodes.NEW -> operands.push(allocate(type));
            case Opcodes.CHECKCAST -> cast((Ref) operands.peek(), type);
            default -> operands.push(here.intOf(instanceOf(operands.popRef(), type)));
        }
    }

    /** Makes a virtual object with every field zero. */
    public Virtual allocate(Class<?> type) {
        if (Throwable.class.isAssignableFrom(type)) {
            throw new Refusal("an exception that is not thrown at once", "Make it in the throw statement.");
        }
        if (Classes.isJdk(type) && !library.canBeVirtual(type)) {
            throw new Refusal("a new " + Classes.nameOf(type), JdkAdvice.forMethod(type.getName() + ".<init>"));
        }
        initialisation.require(type);
        List<FieldInfo> layout = FieldInfo.layoutOf(type);
        Object[] contents = new Object[layout.size()];
        for (int k = 0; k < contents.length; k++) contents[k] = here.zeroOf(layout.get(k).type);
        return virtuals.create(type, type, type != Object.class && FieldInfo.areAllFinal(type), contents);
    }

    public Virtual box(Class<?> box, Value value) {
        return virtuals.create(box, box, true, new Object[] {value});
    }

    private void cast(Ref ref, Class<?> type) {
        if (ref instanceof Bound bound && bound.sample == AccessPath.UNKNOWN && bound.examined == null) {
            // Before any call, a cast is the best evidence of an erased argument's class.
            if (bound.type.isAssignableFrom(type)) bound.type = type;
        }
        if (ref instanceof Choice choice && areAllInstances(choice, type)) return;
        Ref known = outside.decided(ref);
        if (known == Ref.NULL || isInstance(known, type)) return;
        if (known instanceof Virtual object && object.shape instanceof Lambdas.LambdaShape) {
            // The message names the lambda's class, which only Java has.
            throw new Refusal("a cast of a lambda that fails", "Test with instanceof first.");
        }
        exits.checkCast(isNull(known), Ref.classOf(known), type);
    }

    private boolean areAllInstances(Choice choice, Class<?> type) {
        for (Ref option : choice.options) {
            Ref known = outside.decided(option);
            if (known != Ref.NULL && !isInstance(known, type)) return false;
        }
        return true;
    }

    /** Tells whether a reference that is decided and not null is an instance of a type. */
    static boolean isInstance(Ref ref, Class<?> type) {
        if (Ref.isListIterator(ref) && !type.isAssignableFrom(Iterator.class)) throw classOfCursor();
        boolean isUnsure =
                Ref.isMadeBuffer(ref) && (type.isInterface() || Ref.classOf(ref).isAssignableFrom(type));
        if (isUnsure && !type.isAssignableFrom(Ref.classOf(ref))) throw classOfBuffer();
        if (ref instanceof Virtual virtual && virtual.shape instanceof Lambdas.LambdaShape lambda) {
            for (Class<?> implemented : lambda.interfaces) if (type.isAssignableFrom(implemented)) return true;
        }
        return type.isAssignableFrom(Ref.classOf(ref));
    }

    /** Gives the result of {@code getClass} on a reference that is decided and not null. */
    public Ref classOf(Ref ref) {
        if (Ref.isListIterator(ref)) throw classOfCursor();
        if (Ref.isMadeBuffer(ref)) throw classOfBuffer();
        if (Ref.isStream(ref)) throw new Refusal("the class of a stream", "Use it only as a stream.");
        return paths.constant(Ref.classOf(ref), false);
    }

    private static Refusal classOfBuffer() {
        return new Refusal(
                "a test of the class of a buffer that the kernel has made", "Test the buffer that it is made from.");
    }

    private static Refusal classOfCursor() {
        return new Refusal("a test of the class of a list's iterator", "Use it only as an Iterator.");
    }

    private Value instanceOf(Ref ref, Class<?> type) {
        Ref known = outside.decided(ref);
        return known != Ref.NULL && isInstance(known, type)
                ? here.b().op(Op.NOT, isNull(known))
                : here.b().bool(false);
    }

    private Value or(Value others, Choice choice, int option, Value holds) {
        if (holds.isConstant(0)) return others;
        return here.b().op(Op.OR, others, here.b().op(Op.AND, here.b().op(Op.EQ, choice.selector, option), holds));
    }

    Value isNull(Ref ref) {
        return areSame(ref, Ref.NULL);
    }

    /** Pops the references that a branch tests, and gives the condition under which it is not taken. */
    public Value fallsThrough(int opcode) {
        LocalsAndStack operands = here.state().operands;
        Ref right = opcode == Opcodes.IFNULL || opcode == Opcodes.IFNONNULL ? Ref.NULL : operands.popRef();
        Value same = areSame(operands.popRef(), right);
        return opcode == Opcodes.IFNONNULL || opcode == Opcodes.IF_ACMPNE
                ? same
                : here.b().op(Op.NOT, same);
    }

    private Value areSame(Ref left, Ref right) {
        if (left == right) return here.b().bool(true);
        if (left instanceof Choice choice) {
            Value any = here.b().bool(false);
            for (int k = 0; k < choice.options.length; k++) any = or(any, choice, k, areSame(choice.options[k], right));
            return any;
        }
        if (right instanceof Choice) return areSame(right, left);
        Ref a = outside.decided(left);
        Ref b = outside.decided(right);
        if (a == Ref.NULL || b == Ref.NULL) {
            if (!((a == Ref.NULL ? b : a) instanceof Row row && row.mayBeNull))
                return here.b().bool(a == b);
            return here.b().op(Op.LT, here.b().emit(Op.SIZE, Type.I64, row.slot), 0);
        }
        if (a instanceof Bound x && b instanceof Bound y) return here.b().bool(paths.areSame(x, y));
        if (a instanceof Chars || b instanceof Chars)
            throw new Refusal("== on the result of toCharArray", "Compare the strings.");
        if (a instanceof Grid || b instanceof Grid) {
            if (!(a instanceof Grid x && b instanceof Grid y && x.type == y.type && x.depth == y.depth))
                return here.b().bool(false);
            return here.b().op(Op.AND, areSame(x.flat, y.flat), here.b().op(Op.EQ, x.position, y.position));
        }
        if (a instanceof Staged || b instanceof Staged) {
            Ref other = a instanceof Staged ? b : a;
            if (Ref.classOf(a) != Ref.classOf(b) || other instanceof Local)
                return here.b().bool(false);
            if (other instanceof Staged || other instanceof Bound)
                return staged.areSame((Staged) (a instanceof Staged ? a : b), other);
        }
        if (a instanceof Local x && b instanceof Local y) return here.b().op(Op.EQ, x.address, y.address);
        if (isFresh(a) && isFresh(b)) return here.b().op(Op.EQ, ((Row) a).slot, ((Row) b).slot);
        if ((isFresh(a) && !(b instanceof Row)) || (isFresh(b) && !(a instanceof Row)))
            return here.b().bool(false);
        if (a instanceof Row row && b instanceof Bound array) return isSameArray(row, array);
        if (b instanceof Row row && a instanceof Bound array) return isSameArray(row, array);
        if (a instanceof Row || b instanceof Row) throw sameRows();
        if (Ref.isListIterator(a) || Ref.isListIterator(b)) {
            throw new Refusal("== on a list's iterator, which the JDK may or may not share", "Compare indices.");
        }
        if (Ref.isStream(a) && Ref.isStream(b))
            throw new Refusal(
                    "== on streams, which the JDK may or may not share", "Keep a boolean that tells which it is.");
        if (Ref.classOf(a) == Ref.classOf(b)) {
            if (a instanceof Virtual virtual) requireIdentity(virtual);
            if (b instanceof Virtual virtual) requireIdentity(virtual);
        }
        return here.b().bool(false);
    }

    /** A list that grows often starts with a shared empty array, and tests for that. Another slot may hold it too. */
    private Value isSameArray(Row row, Bound array) {
        if (row.mayBeNull || row.type != array.type || !Primitives.isArray(row.type) || row.type == boolean[].class)
            throw sameRows();
        Builder b = here.b();
        Value slot = outside.slotOf(array);
        Value isSame = b.op(Op.EQ, row.slot, slot);
        Value differs = b.op(Op.NE, b.emit(Op.LENGTH, Type.I32, row.slot), b.emit(Op.LENGTH, Type.I32, slot));
        exits.giveUpUnless(b.op(Op.OR, isSame, differs), sameRows());
        return isSame;
    }

    private static Refusal sameRows() {
        return new Refusal("a test of whether two rows are the same array", "Compare their indices.");
    }

    private static boolean isFresh(Ref ref) {
        return ref instanceof Row row && row.isFresh;
    }

    private void requireIdentity(Virtual object) {
        if (object.shape instanceof Lambdas.LambdaShape || Primitives.unboxed(object.type) != null) {
            throw new Refusal("== on a box or a lambda, which the JVM may or may not share", "Compare the values.");
        }
        if (object.identity != Virtual.Identity.EXACT) throw virtuals.restartKeepingIdentity(object.type);
    }
}
