package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile;
import dev.culebra.classfile.ClassFile.Member;
import dev.culebra.probe.JdkClasses;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics.Callee;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Staged;
import org.jspecify.annotations.Nullable;

/** Has the method of the same name in {@link Substitutes} walked in place of a call. Each constant says which overload. */
enum Substitution implements Intrinsic {
    /** The substitute has the call's own descriptor. */
    STATIC,
    /** The substitute takes and gives any array as an {@code Object}. */
    ARRAY_COPY,
    CLONE,
    RUN,
    /** The substitute takes the receiver first, which must be one of the JDK's own lists. */
    ON_LIST,
    ON_MAP;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        String descriptor = descriptorFor(walk, call, arguments[0]);
        Member member =
                descriptor == null ? null : ClassFile.of(Substitutes.class).member(call.name, descriptor);
        return member == null ? null : new Callee(member.body(), arguments);
    }

    private @Nullable String descriptorFor(IntrinsicContext walk, Bytecode call, Object first) {
        String rest = call.descriptor.substring(1);
        return switch (this) {
            case STATIC -> call.descriptor;
            case ARRAY_COPY -> "(Ljava/lang/Object;" + call.parameters.substring(1) + ")Ljava/lang/Object;";
            case CLONE -> Ref.classOf((Ref) first).isArray() ? "(Ljava/lang/Object;" + rest : null;
            case RUN -> "(Ljava/lang/Runnable;)V";
            case ON_LIST -> isPlainList(walk, first) ? "(Ljava/util/List;" + rest : null;
            case ON_MAP ->
                first instanceof Bound map && JdkClasses.isPlainTable(map.type) ? "(Ljava/util/Map;" + rest : null;
        };
    }

    static boolean isPlainList(IntrinsicContext walk, Object receiver) {
        if (receiver instanceof Staged list) return JdkClasses.isPlainList(list.type);
        return receiver instanceof Bound list && PureCall.isPlainList(walk, list);
    }
}
