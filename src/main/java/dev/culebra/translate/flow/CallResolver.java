package dev.culebra.translate.flow;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.AgentCheck;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile.Member;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Handles;
import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.Lambdas.LambdaShape;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.classfile.RecordMethods;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Block;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.exit.InitialisationOrder;
import dev.culebra.translate.flow.Intrinsics.Callee;
import dev.culebra.translate.heap.ConstantTables;
import dev.culebra.translate.heap.EnumFields;
import dev.culebra.translate.heap.FieldAccess;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.VirtualObjects;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** Finds what a call runs. It is something known by name, or a method that is walked in place, or recursion. */
final class CallResolver {
    private final CurrentPoint here;
    private final MemberAccess memberAccess;
    private final UnaryOperator<@Nullable Object> unwrap;
    private final Library library;
    private final Intrinsics intrinsics;
    private final PathTable paths;
    private final VirtualObjects virtuals;
    private final ArrayMemory arrayMemory;
    private final ExitBuilder exits;
    private final InitialisationOrder initialisation;
    private final EnumFields enumFields;
    private final FieldAccess fieldAccess;
    private final IntrinsicContext context;

    CallResolver(
            CurrentPoint here,
            MemberAccess memberAccess,
            UnaryOperator<@Nullable Object> unwrap,
            Library library,
            Intrinsics intrinsics,
            PathTable paths,
            VirtualObjects virtuals,
            ArrayMemory arrayMemory,
            ExitBuilder exits,
            InitialisationOrder initialisation,
            EnumFields enumFields,
            FieldAccess fieldAccess,
            IntrinsicContext context) {
        this.here = here;
        this.memberAccess = memberAccess;
        this.unwrap = unwrap;
        this.library = library;
        this.intrinsics = intrinsics;
        this.paths = paths;
        this.virtuals = virtuals;
        this.arrayMemory = arrayMemory;
        this.exits = exits;
        this.initialisation = initialisation;
        this.enumFields = enumFields;
        this.fieldAccess = fieldAccess;
        this.context = context;
    }

    /** Gives the call's result, {@link Intrinsics#VOID}, or the {@link Callee} to walk. */
    Object resolve(Bytecode call, Object[] arguments) {
        return switch (call.opcode) {
            case Opcodes.INVOKESTATIC -> callStatic(call, arguments);
            case Opcodes.INVOKEDYNAMIC ->
                new Callee(RecordMethods.equalsOf(call, here.frame().method.owner), arguments);
            default -> callOnReceiver(call, arguments);
        };
    }

    private Object callStatic(Bytecode call, Object[] arguments) {
        AgentCheck.confirmStatic(call, here.frame().method.owner);
        Object known = intrinsics.callExact(context, call, arguments);
        if (known != null) return known;
        Member member = MethodResolver.resolve(call, here.frame().method.owner);
        Class<?> owner = member.owner();
        initialisation.require(owner);
        if (member.isRare) return callRare(member, arguments);
        boolean listsConstants = AgentCheck.isValues(member);
        if (listsConstants && Initialisers.isDone(owner)) return valuesOf(owner);
        if (call.name.startsWith("$SWITCH_TABLE$")) {
            for (Class<?> type : ConstantTables.enumsListedBy(member.body())) initialisation.require(type);
            if (Initialisers.areDone(ConstantTables.enumsListedBy(member.body()))) return switchTable(call, member);
        }
        return new Callee(member.body(), arguments);
    }

    private Value callRare(Member routine, Object[] arguments) {
        Block cold = here.b().coldBlock();
        here.b().jump(cold);
        here.b().enter(cold);
        return here.b().call(library.routine(routine), Arrays.copyOf(arguments, arguments.length, Value[].class));
    }

    private Ref valuesOf(Class<?> type) {
        Object[] constants = type.getEnumConstants();
        Object[] elements = new Object[constants.length];
        for (int k = 0; k < elements.length; k++) elements[k] = paths.constant(constants[k], false);
        return virtuals.create(type.arrayType(), type.arrayType(), false, elements);
    }

    /** For a switch on an enum, ecj has a method that fills a table once. */
    private Ref switchTable(Bytecode call, Member method) {
        Object array = Objects.requireNonNull(Handles.call(memberAccess.link(call, method.owner())));
        return arrayMemory.table(int[].class, ConstantTables.copyOf(array));
    }

    private Object callOnReceiver(Bytecode call, Object[] arguments) {
        Object constructed = call.name.equals("<init>") ? intrinsics.callExact(context, call, arguments) : null;
        if (constructed != null) return constructed;
        boolean asksOrdinal = call.name.equals("ordinal") && call.descriptor.equals("()I");
        if (asksOrdinal) AgentCheck.confirm(Enum.class, call);
        Value ordinal = asksOrdinal ? enumFields.ordinalOf((Ref) arguments[0]) : null;
        if (ordinal != null) return ordinal;
        Ref receiver = exits.nonNull((Ref) arguments[0]);
        while (call.opcode == Opcodes.INVOKEINTERFACE && receiver instanceof Bound bound && isWrapper(bound)) {
            MethodHandle reader = PathStep.UNWRAP.handle().bindTo(unwrap);
            receiver = exits.nonNull(
                    paths.bound(paths.step(PathStep.UNWRAP, "unwrap", reader, paths.pathOf(bound)), Object.class));
        }
        arguments[0] = receiver;
        Class<?> type = Ref.classOf(receiver);
        if (call.opcode == Opcodes.INVOKESPECIAL) {
            return new Callee(
                    MethodResolver.special(call, here.frame().method.owner).body(), arguments);
        }
        LambdaShape lambda = lambdaOf(receiver);
        if (lambda != null) return onLambda(lambda, call, arguments);
        if (Classes.isProxy(type)
                && !MethodResolver.resolve(call, here.frame().method.owner).isExact()) {
            throw new Refusal(
                    "a call of " + call.name + " through a proxy, whose interceptors only Java can run",
                    "Run the kernel inside the proxied object's own method, or give it that object: in Spring,"
                            + " AopProxyUtils.getSingletonTarget(bean).");
        }
        AgentCheck.confirm(type, call);
        Object known = intrinsics.callOn(context, type, call, arguments);
        if (known != null) return known;
        Member resolved = MethodResolver.resolve(call, here.frame().method.owner);
        return new Callee(MethodResolver.select(type, resolved).body(), arguments);
    }

    private boolean isWrapper(Bound object) {
        return object.sample != AccessPath.UNKNOWN && unwrap.apply(object.sample) != null;
    }

    private @Nullable LambdaShape lambdaOf(Ref receiver) {
        if (receiver instanceof Virtual virtual) return virtual.shape instanceof LambdaShape shape ? shape : null;
        if (receiver instanceof Staged staged && Classes.isLambda(staged.type)) return Lambdas.shapeOf(staged.sample);
        if (!(receiver instanceof Bound bound && Classes.isLambda(bound.type))) return null;
        return Lambdas.shapeOf(Objects.requireNonNull(bound.sample));
    }

    private Callee onLambda(LambdaShape lambda, Bytecode call, Object[] arguments) {
        Member inherited = lambda.inheritedMethod(call, MethodResolver.resolve(call, here.frame().method.owner));
        if (inherited != null) return new Callee(inherited.body(), arguments);
        Object[] all = new Object[lambda.captures.length + arguments.length - 1];
        Ref receiver = (Ref) arguments[0];
        for (int k = 0; k < lambda.captures.length; k++) {
            all[k] = receiver instanceof Virtual virtual
                    ? here.state().heap.get(virtual)[k]
                    : fieldAccess.read(receiver, Lambdas.captureOf(Ref.classOf(receiver), k));
        }
        System.arraycopy(arguments, 1, all, lambda.captures.length, arguments.length - 1);
        return new Callee(lambda.adapter(call.descriptor), all);
    }
}
