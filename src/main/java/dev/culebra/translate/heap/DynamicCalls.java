package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.InitialisationOrder;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.LoopRetry;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.VirtualObjects;
import java.util.Objects;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;

/** The {@code invokedynamic} sites that Java compilers emit: lambdas, string concatenation, and pattern switches. */
public final class DynamicCalls {
    private final CurrentPoint here;
    private final PathTable paths;
    private final VirtualObjects virtuals;
    private final OutsideValues outside;
    private final InitialisationOrder initialisation;
    private final ConstantHints hints;
    private final FieldAccess fieldAccess;
    private final ObjectOps objectOps;

    public DynamicCalls(
            CurrentPoint here,
            PathTable paths,
            VirtualObjects virtuals,
            OutsideValues outside,
            InitialisationOrder initialisation,
            ConstantHints hints,
            FieldAccess fieldAccess,
            ObjectOps objectOps) {
        this.here = here;
        this.paths = paths;
        this.virtuals = virtuals;
        this.outside = outside;
        this.initialisation = initialisation;
        this.hints = hints;
        this.fieldAccess = fieldAccess;
        this.objectOps = objectOps;
    }

    public Object invoke(Bytecode site) {
        Object[] arguments = here.state().operands.pop(site.parameters.length());
        Class<?> home = here.frame().method.owner;
        if (site.makesLambda()) {
            initialisation.requireInterfaces(Lambdas.shapeOf(site, home));
            return virtuals.create(Object.class, Lambdas.shapeOf(site, home), true, arguments);
        }
        if (site.concatenates()) {
            // The string is made only if Java ever sees it, so making it must have no effect.
            for (Object part : arguments) if (part instanceof Ref ref) requirePlain(ref);
            return virtuals.create(String.class, site, true, arguments);
        }
        if (site.switches() && arguments[0] instanceof Ref target) {
            return firstCase(site, outside.decided(target), (Value) arguments[1]);
        }
        if (site.owner.equals("java/lang/runtime/ObjectMethods")) {
            throw new Refusal("a record's generated " + site.name, "Write the method out, or use the components.");
        }
        throw new Refusal("an invokedynamic of " + site.owner, "Do this before the kernel.");
    }

    private void requirePlain(Ref part) {
        for (Ref option : part instanceof Choice choice ? choice.options : new Ref[] {part}) {
            Ref known = outside.decided(option);
            if (known == Ref.NULL || Ref.classOf(known) == String.class) continue;
            if (Primitives.unboxed(Ref.classOf(known)) != null) continue;
            throw new Refusal(
                    "a string made from a " + Classes.nameOf(Ref.classOf(known)),
                    "Join only strings and numbers, such as the object's fields.");
        }
    }

    /** Gives the number of the first label from {@code restart} on that matches; -1 for null. */
    private Value firstCase(Bytecode site, Ref target, Value restart) {
        Object[] labels = site.bootstrapArguments;
        if (target == Ref.NULL) return here.b().i32(-1);
        // A guard that fails goes back to the switch, which makes a loop of it.
        LoopRetry unrolled = hints.planUnrolling(restart, labels.length, false);
        if (unrolled != null) throw unrolled;
        boolean isOverEnum =
                ((Handle) Objects.requireNonNull(site.constant)).getName().equals("enumSwitch");
        Value first = here.b().i32(labels.length);
        for (int k = labels.length - 1; k >= 0; k--) {
            Value matches = here.b().op(Op.AND, here.b().op(Op.LE, restart, k), matches(target, labels[k], isOverEnum));
            first = here.b().op(Op.SELECT, matches, here.b().i32(k), first);
        }
        return here.b().op(Op.SELECT, objectOps.isNull(target), here.b().i32(-1), first);
    }

    private Value matches(Ref target, Object label, boolean isOverEnum) {
        Class<?> type = Ref.classOf(target);
        Class<?> home = here.frame().method.owner;
        Enum<?> constant = target instanceof Bound bound && bound.sample instanceof Enum<?> value ? value : null;
        if (label instanceof Type pattern && pattern.getSort() >= Type.ARRAY) {
            return here.b().bool(ObjectOps.isInstance(target, Classes.load(pattern, home)));
        }
        if (label instanceof Integer number) {
            Class<?> content = Primitives.unboxed(type);
            if (content == int.class || content == char.class || content == short.class || content == byte.class) {
                return here.b().op(Op.EQ, (Value) fieldAccess.read(target, FieldInfo.named(type, "value")), number);
            }
        } else if (label instanceof String name && isOverEnum && constant != null) {
            return here.b().bool(constant.name().equals(name));
        } else if (label instanceof String text
                && !isOverEnum
                && target instanceof Bound string
                && type == String.class) {
            AccessPath literal = paths.pathOf((Bound) paths.constant(text.intern(), false));
            return here.b().bool(paths.pin(paths.step(PathStep.EQUAL, paths.pathOf(string), literal), false) != 0);
        } else if (label instanceof ConstantDynamic description
                && description.getDescriptor().endsWith("$EnumDesc;")) {
            Object owner = ((ConstantDynamic) description.getBootstrapMethodArgument(1)).getBootstrapMethodArgument(1);
            return here.b()
                    .bool(constant != null
                            && constant.getDeclaringClass().getName().equals(owner)
                            && constant.name().equals(description.getBootstrapMethodArgument(2)));
        }
        throw new Refusal("a switch of a " + Classes.nameOf(type) + " with the label " + label, "Use if and else.");
    }
}
