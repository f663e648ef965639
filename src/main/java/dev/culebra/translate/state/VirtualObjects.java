package dev.culebra.translate.state;

import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.Ref.Virtual.Identity;
import java.util.Arrays;

/**
 * Makes the objects that exist only in the abstract state, and keeps track of their identity.
 *
 * <p>A merge treats immutable objects as values and copies them freely, unless the kernel compares their class by
 * identity. One such object may then reach Java under two names. Where that can happen, the objects of the class get a
 * <em>serial number</em> as a last, hidden field, which is copied with them and tells Java that the two are one.
 */
public final class VirtualObjects {
    private static final Fact<Class<?>> COMPARED_BY_IDENTITY = new Fact<>();
    private static final Fact<Class<?>> NUMBERED = new Fact<>();
    private static final Fact<Void> HAS_NUMBERS = new Fact<>();

    /** This holds the last serial number. It is the oldest object, so no merge drops it and every recursive call passes it on. */
    private static final Virtual COUNTER = new Virtual(
            -1, VirtualObjects.class, VirtualObjects.class, AbstractState.site(0, -2), false, Identity.EXACT);

    private int nextId;

    private final CurrentPoint here;
    private final Findings findings;

    public VirtualObjects(CurrentPoint here, Findings findings) {
        this.here = here;
        this.findings = findings;
    }

    /** Prepares the state in which a walk begins. */
    public void start() {
        if (findings.holds(HAS_NUMBERS))
            here.state().heap.put(COUNTER, new Object[] {here.b().i64(0)});
    }

    /** Gives the id that the next object or local array will have. */
    public int nextId() {
        return nextId;
    }

    public int takeId() {
        return nextId++;
    }

    /** Makes an object at the current instruction, with these fields or elements. */
    public Virtual create(Class<?> type, Object shape, boolean isImmutable, Object[] contents) {
        Virtual object = new Virtual(takeId(), type, shape, here.frame().site(), isImmutable, Identity.EXACT);
        here.state().heap.put(object, isNumbered(object) ? withNumber(contents) : contents);
        return object;
    }

    /** Makes the object that stands for several after a merge. The caller gives it its contents. */
    public Virtual create(Virtual like, Identity identity) {
        return new Virtual(takeId(), like.type, like.shape, like.site, like.isImmutable, identity);
    }

    private Object[] withNumber(Object[] fields) {
        VirtualHeap heap = here.state().heap;
        Value number = here.b().op(Op.ADD, (Value) heap.get(COUNTER)[0], 1);
        heap.set(COUNTER, 0, number);
        Object[] contents = Arrays.copyOf(fields, fields.length + 1);
        contents[fields.length] = number;
        return contents;
    }

    public boolean isNumbered(Class<?> type) {
        return findings.holds(NUMBERED, type);
    }

    public boolean isNumbered(Virtual object) {
        return object.isImmutable && isNumbered(object.type);
    }

    public Value numberOf(Virtual object) {
        Object[] contents = here.state().heap.get(object);
        return (Value) contents[contents.length - 1];
    }

    /** Has the next walk give serial numbers to the objects of this class. */
    public Restart restartNumbering(Class<?> type) {
        findings.learn(NUMBERED, type);
        findings.learn(HAS_NUMBERS);
        return new Restart();
    }

    public boolean isComparedByIdentity(Class<?> type) {
        return findings.holds(COMPARED_BY_IDENTITY, type);
    }

    /** Keeps the next walk from merging the objects of this class as mere values. */
    public Restart restartKeepingIdentity(Class<?> type) {
        findings.learn(COMPARED_BY_IDENTITY, type);
        return new Restart();
    }
}
