package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile;
import dev.culebra.classfile.Refusal;
import dev.culebra.probe.JdkClasses;
import dev.culebra.probe.StreamBehaviour;
import dev.culebra.stream.ElementKind;
import dev.culebra.stream.Pipelines;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics.Callee;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.StreamUse;
import java.util.Objects;

/** The methods of {@code dev.culebra.stream} that ask the translator what plain Java cannot say. */
enum StreamHook implements Intrinsic {
    OPEN,
    IS_RESIZABLE,
    SIZES_DRAWS,
    UNMODIFIABLE,
    FLOW_OF;

    @Override
    public Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        return switch (this) {
            case OPEN ->
                StreamCall.open(
                        walk, arguments[0], (ElementKind) Objects.requireNonNull(((Bound) arguments[1]).sample));
            case IS_RESIZABLE -> walk.here().b().i32(JdkClasses.hasFixedSize(Ref.classOf((Ref) arguments[0])) ? 0 : 1);
            case SIZES_DRAWS ->
                walk.here().b().i32(StreamBehaviour.sizesDraws(Ref.classOf((Ref) arguments[0])) ? 1 : 0);
            case UNMODIFIABLE -> {
                Refusal copy =
                        new Refusal("the copy that ends toList", "It is made once. Collectors.toList() needs none.");
                walk.exits().giveUpUnless(walk.here().b().bool(false), copy);
                throw new IllegalStateException("the path should have ended");
            }
            case FLOW_OF -> {
                Object flow = StreamCall.take(walk, walk.outside().decided((Ref) arguments[0]), StreamUse.UNSURE);
                yield new Callee(
                        ClassFile.of(Pipelines.class).memberNamed(call.name).body(), new Object[] {flow, arguments[1]});
            }
        };
    }
}
