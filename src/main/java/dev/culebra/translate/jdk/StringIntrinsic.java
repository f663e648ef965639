package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Slice;
import org.jspecify.annotations.Nullable;

/** The methods that read the characters of a string from outside the kernel. */
enum StringIntrinsic implements Intrinsic {
    CHAR_AT,
    TO_CHAR_ARRAY;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        if (!(arguments[0] instanceof Bound string)) return null;
        if (this == TO_CHAR_ARRAY) return walk.arrayMemory().mayCopy(string.sample) ? walk.arrayMemory().charsOf(string) : null;
        Slice chars = walk.arrayMemory().charsOf(string);
        Value index = (Value) arguments[1];
        walk.exits().callThrowsUnless(walk.here().b().op(Op.BELOW, index, chars.length));
        return walk.arrayAccess().load(chars, index);
    }
}
