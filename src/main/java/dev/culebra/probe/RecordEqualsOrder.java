package dev.culebra.probe;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.runtime.ObjectMethods;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the order in which a record's generated {@code equals} compares its components. */
public final class RecordEqualsOrder {
    /** Stands for a record whose components are all zero or null, and notes the order in which they are read. */
    private record Spy(List<Integer> seen) {}

    private RecordEqualsOrder() {}

    /** Has the JDK make an {@code equals} for components of these types, and watches it. Gives null if it will not. */
    public static @Nullable List<Integer> of(List<Class<?>> types) {
        try {
            Lookup lookup = MethodHandles.lookup();
            MethodHandle note = MethodHandles.filterArguments(
                    lookup.findVirtual(List.class, "add", MethodType.methodType(boolean.class, Object.class)),
                    0,
                    lookup.findGetter(Spy.class, "seen", List.class));
            MethodHandle[] getters = new MethodHandle[types.size()];
            for (int k = 0; k < getters.length; k++) {
                getters[k] = MethodHandles.filterReturnValue(
                        MethodHandles.dropReturn(MethodHandles.insertArguments(note, 1, k)),
                        MethodHandles.zero(types.get(k)));
            }
            MethodType type = MethodType.methodType(boolean.class, Spy.class, Object.class);
            CallSite equals = (CallSite) ObjectMethods.bootstrap(lookup, "equals", type, Spy.class, "", getters);
            Spy spy = new Spy(new ArrayList<>());
            boolean areEqual = (boolean) equals.getTarget().invokeExact(spy, (Object) new Spy(new ArrayList<>()));
            return areEqual && spy.seen.size() == types.size() ? spy.seen : null;
        } catch (Error unrelated) {
            throw unrelated;
        } catch (Throwable rejected) {
            // A later JDK may insist on a real record's getters.
            return null;
        }
    }
}
