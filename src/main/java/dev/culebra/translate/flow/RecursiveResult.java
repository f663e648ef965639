package dev.culebra.translate.flow;

import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.heap.FieldAccess;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.VirtualObjects;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** The object that a recursive function returns, as its primitives: a box, a record, or a class that is as simple. */
final class RecursiveResult {
    private static final int MAX_NESTING = 3;

    /** A recursive function may return an object of a class that came from outside the kernel. */
    private static final Fact<Class<?>> RETURNED_FROM_OUTSIDE = new Fact<>();

    private final CurrentPoint here;
    private final OutsideValues outside;
    private final VirtualObjects virtuals;
    private final FieldAccess fieldAccess;
    private final Findings findings;
    private final MethodBody method;
    private final Class<?> type;
    /** Objects from this one on are made by the function. */
    private final int firstObject;

    RecursiveResult(
            CurrentPoint here,
            OutsideValues outside,
            VirtualObjects virtuals,
            FieldAccess fieldAccess,
            Findings findings,
            MethodBody method) {
        this.here = here;
        this.outside = outside;
        this.virtuals = virtuals;
        this.fieldAccess = fieldAccess;
        this.findings = findings;
        this.method = method;
        firstObject = virtuals.nextId();
        type = Classes.load(org.objectweb.asm.Type.getReturnType(method.descriptor), method.owner);
    }

    /** Gives the types of its primitives, in order. */
    List<Class<?>> parts() {
        List<Class<?>> parts = new ArrayList<>();
        addParts(type, 0, parts);
        return parts;
    }

    private void addParts(Class<?> part, int depth, List<Class<?>> parts) {
        if (part.isPrimitive()) {
            parts.add(part);
            return;
        }
        boolean isSimple = Modifier.isFinal(part.getModifiers())
                && !part.isArray()
                && !part.isEnum()
                && (!Classes.isJdk(part) || Primitives.unboxed(part) != null)
                && FieldInfo.areAllFinal(part);
        if (!isSimple || depth == MAX_NESTING) throw cannotReturn();
        for (FieldInfo field : FieldInfo.layoutOf(part)) addParts(field.type, depth + 1, parts);
        if (virtuals.isNumbered(part)) parts.add(long.class);
    }

    private Refusal cannotReturn() {
        return Refusal.ofKernel(
                "recursion of " + method.title() + ", which returns a " + Classes.nameOf(type),
                "Return a primitive, or a new record of primitives.");
    }

    List<Value> takeApart(Object result) {
        return takeApart(result, new HashSet<>());
    }

    private List<Value> takeApart(Object result, Set<Ref> seen) {
        if (result instanceof Value primitive) return new ArrayList<>(List.of(primitive));
        List<Value> values = new ArrayList<>();
        if (result instanceof Choice choice) {
            values.addAll(takeApart(choice.options[0], seen));
            for (int k = 1; k < choice.options.length; k++) {
                List<Value> other = takeApart(choice.options[k], seen);
                for (int part = 0; part < values.size(); part++) {
                    Value isChosen = here.b().op(Op.EQ, choice.selector, k);
                    values.set(part, here.b().op(Op.SELECT, isChosen, other.get(part), values.get(part)));
                }
            }
            return values;
        }
        Ref object = outside.decided((Ref) result);
        if (object == Ref.NULL) {
            throw Refusal.ofKernel(
                    "recursion of " + method.title() + ", which may return null", "Return a record with a flag.");
        }
        Class<?> actual = Ref.classOf(object);
        // The caller gets a new object, which has the right identity only if the function's own has no other name.
        boolean isUnshared = object instanceof Virtual made && made.id >= firstObject && seen.add(made);
        if (!isUnshared && virtuals.isComparedByIdentity(actual)) throw cannotReturn();
        if (!(object instanceof Virtual virtual) || virtual.identity == Virtual.Identity.MAY_BE_BOUND) {
            if (findings.learn(RETURNED_FROM_OUTSIDE, actual)) findings.markStale();
        }
        for (FieldInfo field : FieldInfo.layoutOf(actual)) {
            try {
                values.addAll(takeApart(fieldAccess.read(object, field), seen));
            } catch (Refusal unreadable) {
                throw unreadable.forKernel("");
            }
        }
        // The copy of an object from outside never reaches Java, so any number will do for it.
        if (virtuals.isNumbered(actual)) {
            values.add(
                    object instanceof Virtual made
                            ? virtuals.numberOf(made)
                            : here.b().i64(0));
        }
        return values;
    }

    Object putTogether(List<Value> values) {
        return putTogether(type, values.iterator());
    }

    private Object putTogether(Class<?> part, Iterator<Value> values) {
        if (part.isPrimitive()) return values.next();
        List<FieldInfo> layout = FieldInfo.layoutOf(part);
        Object[] contents = new Object[layout.size() + (virtuals.isNumbered(part) ? 1 : 0)];
        for (int k = 0; k < contents.length; k++) {
            contents[k] = k < layout.size() ? putTogether(layout.get(k).type, values) : values.next();
        }
        Virtual.Identity identity = findings.holds(RETURNED_FROM_OUTSIDE, part)
                ? Virtual.Identity.MAY_BE_BOUND
                : Virtual.Identity.MAY_BE_ANOTHER;
        if (virtuals.isComparedByIdentity(part)) identity = Virtual.Identity.EXACT;
        Virtual object = new Virtual(virtuals.takeId(), part, part, here.frame().site(), true, identity);
        here.state().heap.put(object, contents);
        return object;
    }
}
