package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.state.Ref;

/** The methods of {@link Object} and of boxes that have no bytecode worth walking. */
enum ObjectIntrinsic implements Intrinsic {
    NOTHING,
    GET_CLASS,
    BOX,
    UNBOX;

    @Override
    public Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        return switch (this) {
            case NOTHING -> Intrinsics.VOID;
            case GET_CLASS -> walk.objectOps().classOf((Ref) arguments[0]);
            case BOX ->
                walk.objectOps()
                        .box(Primitives.boxed(Primitives.named(call.parameters.charAt(0))), (Value) arguments[0]);
            case UNBOX ->
                walk.fieldAccess().read((Ref) arguments[0], FieldInfo.named(Ref.classOf((Ref) arguments[0]), "value"));
        };
    }
}
