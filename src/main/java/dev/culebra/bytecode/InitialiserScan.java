package dev.culebra.bytecode;

import dev.culebra.bytecode.ClassFile.Member;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;

/**
 * Reads static initialisers, and all that they may run, to tell whether anybody could notice them running early. Each
 * may do as it likes with its own class. Of any other it may only read what never changes, even if that class is not
 * initialised yet either: the program might set its fields before Java would have run the reader.
 */
final class InitialiserScan {
    /** What running a static initialiser early might change; worst last. */
    enum Risk {
        NONE,
        /** Code outside the kernel might see NoClassDefFoundError in place of ExceptionInInitializerError. */
        MAY_THROW,
        /** It prints, reads settings, or shares mutable state with other classes. */
        EFFECTS
    }

    /** A method that runs while a class is being initialised. */
    private record Step(Member method, Class<?> initialised) {}

    private static final int MAX_STEPS = 256;

    /** The starts of the names of JDK members that change, or depend on, more than their arguments. */
    private static final List<String> EFFECTFUL = List.of(
            "java/lang/System",
            "java/lang/Runtime",
            "java/lang/Thread",
            "java/lang/Process",
            "java/lang/Integer.getInteger",
            "java/lang/Long.getLong",
            "java/lang/Boolean.getBoolean",
            "java/lang/Class.forName",
            "java/lang/ClassLoader",
            "java/lang/reflect/",
            "java/io/",
            "java/net/",
            "java/nio/file/",
            "java/sql/",
            "java/time/",
            "java/util/Locale",
            "java/util/TimeZone",
            "java/util/ServiceLoader",
            "java/util/ResourceBundle",
            "java/util/logging/",
            "java/util/prefs/",
            "dev/culebra/Jit");

    private static final Set<String> TOTAL = Set.of(
            "<init>",
            "valueOf",
            "values",
            "clone",
            "ordinal",
            "desiredAssertionStatus",
            "longBitsToDouble",
            "doubleToRawLongBits",
            "doubleToLongBits",
            "intBitsToFloat",
            "fill");

    private final Initialisers initialisers;
    private final List<Step> steps = new ArrayList<>();

    InitialiserScan(Initialisers initialisers) {
        this.initialisers = initialisers;
    }

    Risk riskOf(List<Member> pending) {
        for (Member initialiser : pending) add(initialiser, initialiser.owner());
        Risk worst = Risk.NONE;
        for (int next = 0; next < steps.size() && worst != Risk.EFFECTS; next++) {
            if (next == MAX_STEPS) return Risk.EFFECTS;
            Step step = steps.get(next);
            if ((step.method.access & (Modifier.ABSTRACT | Modifier.NATIVE)) != 0) {
                worst = Risk.MAY_THROW;
                continue;
            }
            for (Instruction instruction : step.method.body().code) {
                Risk risk = riskOf(instruction, step);
                if (risk.compareTo(worst) > 0) worst = risk;
            }
        }
        return worst;
    }

    private void add(Member method, Class<?> initialised) {
        for (Step step : steps) if (step.method == method && step.initialised == initialised) return;
        steps.add(new Step(method, initialised));
    }

    /** Adds the steps that the instruction may lead to. */
    private Risk riskOf(Instruction instruction, Step step) {
        int opcode = instruction.opcode;
        Class<?> from = step.method.owner();
        if (opcode == Opcodes.ATHROW || Arithmetic.dividesIntegers(opcode)) return Risk.MAY_THROW;
        if (instruction.owner.equals("java/lang/invoke/LambdaMetafactory")) {
            return riskOf(Lambdas.shapeOf(instruction, from).call(), step);
        }
        boolean isField = opcode >= Opcodes.GETSTATIC && opcode <= Opcodes.PUTFIELD;
        if (!isField && !instruction.isCall()) return Risk.NONE;
        if (instruction.name.equals("arraycopy") || instruction.owner.startsWith("[")) return Risk.NONE;
        String member = instruction.owner + "." + instruction.name;
        for (String prefix : EFFECTFUL) if (member.startsWith(prefix)) return Risk.EFFECTS;
        Class<?> owner = Classes.load(instruction.owner, from);
        if (Classes.isJdk(owner)) {
            boolean isTotal = isField || owner == Math.class || owner == StrictMath.class;
            return isTotal || TOTAL.contains(instruction.name) ? Risk.NONE : Risk.MAY_THROW;
        }
        for (Member initialiser : initialisers.pendingFor(owner)) add(initialiser, initialiser.owner());
        if (isField) return isShared(Variable.resolve(instruction, from), step.initialised) ? Risk.EFFECTS : Risk.NONE;
        add(Classes.resolve(instruction, from), step.initialised);
        return Risk.NONE;
    }

    /** Of instance fields only those of enums count, since no other object of another class gets past this test. */
    private boolean isShared(Variable field, Class<?> initialised) {
        boolean isOfConstant = Enum.class.isAssignableFrom(field.owner);
        if (field.owner == initialised || !(field.isStatic || isOfConstant)) return false;
        boolean isOfOwnConstant = isOfConstant && field.owner.getSuperclass() == initialised;
        boolean isValue = field.type.isPrimitive() || field.type.isEnum() || field.type == String.class;
        return !isOfOwnConstant && !(field.isFinal && (isValue || field.field.isSynthetic() || isNewTable(field)));
    }

    /** Numeric libraries build one table from another, which a helper class keeps to itself. */
    private boolean isNewTable(Variable field) {
        return Modifier.isPrivate(field.field.getModifiers())
                && ArrayAccess.hasSlot(field.type)
                && !initialisers.pendingFor(field.owner).isEmpty();
    }
}
