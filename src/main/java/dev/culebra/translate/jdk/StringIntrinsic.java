package dev.culebra.translate.jdk;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathCost;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Chars;
import dev.culebra.translate.state.Ref.Virtual;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** The methods that read the characters of a string from outside the kernel. */
enum StringIntrinsic implements Intrinsic {
    LENGTH,
    CHAR_AT,
    TO_CHAR_ARRAY;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        Ref string = (Ref) arguments[0];
        if (string instanceof Virtual) return null;
        if (this == TO_CHAR_ARRAY)
            return walk.arrayMemory().mayViewChars() ? new Chars(string) : premadeChars(walk, string);
        Value length = walk.arrayMemory().lengthOf(string);
        if (this == LENGTH) return length;
        Value index = (Value) arguments[1];
        walk.exits().callThrowsUnless(walk.here().b().op(Op.BELOW, index, length));
        return walk.arrayAccess().load(new Chars(string), index);
    }

    /** Java makes an array that the kernel writes before the call, if the call needs only one. */
    private static @Nullable Ref premadeChars(IntrinsicContext walk, Ref string) {
        if (!(string instanceof Bound text) || !walk.runsOnce()) return null;
        MethodHandle copier = MemberAccess.publicMethod(String.class, "toCharArray", char[].class);
        PathTable paths = walk.paths();
        AccessPath chars =
                paths.step(walk.here().frame().site(), "toCharArray", PathCost.COPY, copier, paths.pathOf(text));
        return paths.bound(chars, char[].class);
    }
}
