package dev.culebra.binding;

import dev.culebra.classfile.MethodBody;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An instruction and the calls that lead to it, as a stack trace shows them. */
public record CallChain(
        MethodBody method, int index, @Nullable CallChain caller) {
    /** Puts the program's frames on top of the stack trace of an exception that the library has made for it. */
    void addTo(Throwable exception) {
        List<StackTraceElement> frames = new ArrayList<>();
        for (CallChain call = this; call != null; call = call.caller) {
            if (!call.method.isHidden()) frames.add(call.method.traceElement(call.index));
        }
        Collections.addAll(frames, exception.getStackTrace());
        exception.setStackTrace(frames.toArray(new StackTraceElement[0]));
    }

    @Override
    public String toString() {
        return method.isHidden() && caller != null
                ? caller.toString()
                : method.position(index, null).toString();
    }
}
