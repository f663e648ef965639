package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Choice;
import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** The object that a recursive function returns, as its primitives: a box, a record, or a class that is as simple. */
final class Results {
    private static final int MAX_NESTING = 3;

    private final Walk w;
    private final MethodBody method;
    private final Class<?> type;
    /** Objects from this one on are made by the function. */
    private final int firstObject;

    Results(Walk w, MethodBody method) {
        this.w = w;
        this.method = method;
        firstObject = w.nextObject;
        type = Classes.load(org.objectweb.asm.Type.getReturnType(method.descriptor), method.owner);
    }

    /** The types of its primitives, in order. */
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
                && Variable.areAllFinal(part);
        if (!isSimple || depth == MAX_NESTING) throw cannotReturn();
        for (Variable field : Variable.layoutOf(part)) addParts(field.type, depth + 1, parts);
        if (w.lessons.numbered.contains(part)) parts.add(long.class);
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
                    Value isChosen = w.b.op(Op.EQ, choice.selector, k);
                    values.set(part, w.b.op(Op.SELECT, isChosen, other.get(part), values.get(part)));
                }
            }
            return values;
        }
        Ref object = w.decided((Ref) result);
        if (object == Ref.NULL) {
            throw Refusal.ofKernel(
                    "recursion of " + method.title() + ", which may return null", "Return a record with a flag.");
        }
        Class<?> actual = Ref.classOf(object);
        // The caller gets a new object, which has the right identity only if the function's own has no other name.
        boolean isUnshared = object instanceof Virtual made && made.id >= firstObject && seen.add(made);
        if (!isUnshared && w.lessons.comparedByIdentity.contains(actual)) throw cannotReturn();
        if (!(object instanceof Virtual virtual) || virtual.identity == Virtual.Identity.MAY_BE_BOUND) {
            w.lessons.isStale |= w.lessons.returnedFromOutside.add(actual);
        }
        for (Variable field : Variable.layoutOf(actual)) {
            try {
                values.addAll(takeApart(w.fields.read(object, field), seen));
            } catch (Refusal unreadable) {
                throw unreadable.forKernel("");
            }
        }
        // The copy of an object from outside never reaches Java, so any number will do for it.
        if (w.lessons.numbered.contains(actual)) {
            values.add(object instanceof Virtual made ? Serials.numberOf(w, made) : w.b.i64(0));
        }
        return values;
    }

    Object putTogether(List<Value> values) {
        return putTogether(type, values.iterator());
    }

    private Object putTogether(Class<?> part, Iterator<Value> values) {
        if (part.isPrimitive()) return values.next();
        List<Variable> layout = Variable.layoutOf(part);
        Object[] contents = new Object[layout.size() + (w.lessons.numbered.contains(part) ? 1 : 0)];
        for (int k = 0; k < contents.length; k++) {
            contents[k] = k < layout.size() ? putTogether(layout.get(k).type, values) : values.next();
        }
        Virtual.Identity identity = w.lessons.returnedFromOutside.contains(part)
                ? Virtual.Identity.MAY_BE_BOUND
                : Virtual.Identity.MAY_BE_ANOTHER;
        if (w.lessons.comparedByIdentity.contains(part)) identity = Virtual.Identity.EXACT;
        Virtual object = new Virtual(w.nextObject++, part, part, w.activation.site(), true, identity);
        w.state.heap.put(object, contents);
        return object;
    }
}
