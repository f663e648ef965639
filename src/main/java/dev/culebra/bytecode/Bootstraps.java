package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Choice;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;

/** The {@code invokedynamic} sites that Java compilers emit: lambdas, string concatenation, and pattern switches. */
final class Bootstraps {
    private final Walk w;

    Bootstraps(Walk w) {
        this.w = w;
    }

    /** What an {@code ldc} of a string or a class pushes. */
    static Object objectOf(Instruction ldc, Class<?> from) {
        if (ldc.constant instanceof String text) return text;
        if (ldc.constant instanceof Type type && type.getSort() != Type.METHOD) return Classes.load(type, from);
        throw new Refusal("a method handle or a dynamic constant", "Call the method directly.");
    }

    Object invoke(Instruction site) {
        Object[] arguments = w.state.operands.pop(site.parameters.length());
        Class<?> home = w.activation.method.owner;
        if (makesLambda(site)) {
            return w.newVirtual(Object.class, Lambdas.shapeOf(site, home), true, arguments);
        }
        if (concatenates(site)) {
            // The string is made only if Java ever sees it, so making it must have no effect.
            for (Object part : arguments) if (part instanceof Ref ref) requirePlain(ref);
            return w.newVirtual(String.class, site, true, arguments);
        }
        if (switches(site) && arguments[0] instanceof Ref target) {
            return firstCase(site, w.decided(target), (Value) arguments[1]);
        }
        if (site.owner.equals("java/lang/runtime/ObjectMethods")) {
            throw new Refusal("a record's generated " + site.name, "Write the method out, or use the components.");
        }
        throw new Refusal("an invokedynamic of " + site.owner, "Do this before the kernel.");
    }

    private void requirePlain(Ref part) {
        for (Ref option : part instanceof Choice choice ? choice.options : new Ref[] {part}) {
            Ref known = w.decided(option);
            if (known == Ref.NULL || Ref.classOf(known) == String.class) continue;
            if (Primitives.unboxed(Ref.classOf(known)) != null) continue;
            throw new Refusal(
                    "a string made from a " + Classes.nameOf(Ref.classOf(known)), "Make it in the throw statement.");
        }
    }

    static boolean makesLambda(Instruction site) {
        return site.owner.equals("java/lang/invoke/LambdaMetafactory");
    }

    static boolean switches(Instruction site) {
        return site.owner.equals("java/lang/runtime/SwitchBootstraps");
    }

    static boolean concatenates(Instruction site) {
        return site.owner.equals("java/lang/invoke/StringConcatFactory");
    }

    static String concatenate(Instruction site, @Nullable Object[] parts) {
        Object[] constants = site.bootstrapArguments;
        String pattern = constants.length > 0 ? (String) constants[0] : "\1".repeat(parts.length);
        StringBuilder text = new StringBuilder();
        int nextPart = 0;
        int nextConstant = 1;
        for (int k = 0; k < pattern.length(); k++) {
            char c = pattern.charAt(k);
            if (c == '\1') text.append(parts[nextPart++]);
            else if (c == '\2') text.append(constants[nextConstant++]);
            else text.append(c);
        }
        return text.toString();
    }

    /** The number of the first label from {@code restart} on that matches; -1 for null. */
    private Value firstCase(Instruction site, Ref target, Value restart) {
        Object[] labels = site.bootstrapArguments;
        if (target == Ref.NULL) return w.b.i32(-1);
        // A guard that fails goes back to the switch, which makes a loop of it.
        w.hints.unrollFor(restart, labels.length, false);
        boolean isOverEnum =
                ((Handle) Objects.requireNonNull(site.constant)).getName().equals("enumSwitch");
        Value first = w.b.i32(labels.length);
        for (int k = labels.length - 1; k >= 0; k--) {
            Value matches = w.b.op(Op.AND, w.b.op(Op.LE, restart, k), matches(target, labels[k], isOverEnum));
            first = w.b.op(Op.SELECT, matches, w.b.i32(k), first);
        }
        return w.b.op(Op.SELECT, w.references.isNull(target), w.b.i32(-1), first);
    }

    private Value matches(Ref target, Object label, boolean isOverEnum) {
        Class<?> type = Ref.classOf(target);
        Class<?> home = w.activation.method.owner;
        Enum<?> constant = target instanceof Bound bound && bound.sample instanceof Enum<?> value ? value : null;
        if (label instanceof Type pattern && pattern.getSort() >= Type.ARRAY) {
            return w.b.bool(References.isInstance(target, Classes.load(pattern, home)));
        }
        if (label instanceof Integer number) {
            Class<?> content = Primitives.unboxed(type);
            if (content == int.class || content == char.class || content == short.class || content == byte.class) {
                return w.b.op(Op.EQ, (Value) w.fields.read(target, Variable.named(type, "value")), number);
            }
        } else if (label instanceof String name && isOverEnum && constant != null) {
            return w.b.bool(constant.name().equals(name));
        } else if (label instanceof String text
                && !isOverEnum
                && target instanceof Bound string
                && type == String.class) {
            Path literal = w.paths.pathOf((Bound) w.paths.constant(text.intern(), false));
            return w.b.bool(w.paths.pin(w.paths.step(Accessor.EQUAL, w.paths.pathOf(string), literal), false) != 0);
        } else if (label instanceof ConstantDynamic description
                && description.getDescriptor().endsWith("$EnumDesc;")) {
            Object owner = ((ConstantDynamic) description.getBootstrapMethodArgument(1)).getBootstrapMethodArgument(1);
            return w.b.bool(constant != null
                    && constant.getDeclaringClass().getName().equals(owner)
                    && constant.name().equals(description.getBootstrapMethodArgument(2)));
        }
        throw new Refusal("a switch of a " + Classes.nameOf(type) + " with the label " + label, "Use if and else.");
    }
}
