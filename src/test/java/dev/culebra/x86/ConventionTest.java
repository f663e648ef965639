package dev.culebra.x86;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.culebra.backend.MachineCode;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Parser;
import dev.culebra.ir.Program;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.runtime.CodeMemory;
import dev.culebra.runtime.Downcalls;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How compiled code is called, and how it treats the stack. */
class ConventionTest {
    @Test
    void argumentsBeyondTheRegistersArriveAndArePassedOn() throws Throwable {
        List<Type> types = new ArrayList<>();
        List<Class<?>> classes = new ArrayList<>();
        List<Object> arguments = new ArrayList<>();
        double expected = 0;
        for (int k = 0; k < 24; k++) {
            types.add(List.of(Type.I32, Type.I64, Type.F32, Type.F64).get(k % 4));
            classes.add(
                    List.of(int.class, long.class, float.class, double.class).get(k % 4));
            arguments.add(
                    List.<Object>of(-k, (long) -k, (float) -k, (double) -k).get(k % 4));
            expected = 2 * expected - k;
        }
        Builder callee = new Builder(new Function("weigh", types, Type.F64, true));
        Value sum = callee.f64(0);
        for (Value param : callee.parameters()) {
            sum = callee.op(Op.ADD, callee.op(Op.ADD, sum, sum), callee.convert(Op.CONVERT, Kind.F64, param));
        }
        callee.ret(sum);
        Builder b = new Builder(new Function("f", types, Type.F64, false));
        Value result = b.call(callee.finish(), b.parameters());
        b.ret(b.op(Op.ADD, result, b.convert(Op.CONVERT, Kind.F64, b.parameters()[1])));
        MachineCode code = new X86Backend(Target.NARROW).compile(new Program(List.of(b.finish()), 0));
        arguments.addFirst(CodeMemory.install(code.bytes()));
        assertEquals(
                expected - 1,
                Downcalls.leaf(MethodType.methodType(double.class, classes)).invokeWithArguments(arguments));
    }

    @Test
    void theHighHalfOfAnIntArgumentIsIgnored() {
        Program program = Parser.parse("""
                function f -> i64
                b0(v0 i32):
                  v1 i64 = table
                  v2 i64 = load v1, v0 [i64 constant]
                  v3 i64 = zero_extend v0
                  v4 i64 = add v2, v3
                  return v4
                data v1 i64 [10L, 20L, 30L]
                """);
        long[] arguments = {0x1_0000_0002L};
        assertEquals(
                32,
                Downcalls.callLeaf(
                        CodeMemory.install(
                                new X86Backend(Target.NARROW).compile(program).bytes()),
                        arguments,
                        0,
                        false));
    }

    @Test
    void aLeafWithAHugeFrameIsRefused() {
        Program program = Parser.parse("""
                function f -> i32
                b0(v0 i32):
                  v1 i64 = local #40000
                  v2 i32 = load v1, v0 [i32 private]
                  return v2
                """);
        assertThrows(UnsupportedOperationException.class, () -> new X86Backend(Target.NARROW).compile(program));
    }

    @Test
    void recursionStopsAtTheStacksLimit() {
        Program program = Parser.parse("""
                function f -> i64
                b0:
                  v0 i64 = input #0
                  v1 i64 = call v0 @depth
                  return v1

                function depth -> i64
                b0(v0 i64):
                  v1 bool = eq v0, 0L
                  branch v1 -> b1, b2
                b1:
                  return 0L
                b2:
                  v2 i64 = add v0, -1L
                  v3 i64 = call v2 @depth
                  v4 i64 = add v3, v0
                  return v4
                """);
        try (Native machine = new Native(new X86Backend(Target.NARROW).compile(new Program(program.functions, 0)))) {
            machine.frame().setAtIndex(JAVA_LONG, Frame.input(0), -1);
            assertEquals(Frame.OVERFLOWED, machine.start());
            machine.frame().setAtIndex(JAVA_LONG, Frame.input(0), 1000);
            assertEquals(Frame.RETURNED, machine.start());
            assertEquals(500_500, machine.frame().getAtIndex(JAVA_LONG, Frame.RESULT));
        }
    }

    @Test
    void aLongLoopPollsAndGoesOnWhereItWas() {
        Program program = Parser.parse("""
                function f -> i64
                b0:
                  jump 0L, 0L -> b1
                b1(v0 i64, v1 i64):
                  v2 bool = lt v0, 200000L
                  branch v2 -> b2, b3
                b2:
                  poll
                  v3 i64 = add v1, v0
                  v4 i64 = add v0, 1L
                  jump v4, v3 -> b1
                b3:
                  return v1
                """);
        try (Native machine = new Native(new X86Backend(Target.NARROW).compile(new Program(program.functions, 0)))) {
            long status = machine.start();
            assertEquals(Frame.POLLED, status);
            while (status == Frame.POLLED) status = machine.resume();
            assertEquals(Frame.RETURNED, status);
            assertEquals(19_999_900_000L, machine.frame().getAtIndex(JAVA_LONG, Frame.RESULT));
        }
    }

    @Test
    void aFrameLargerThanTheStackOverflowsCleanly() {
        Program program = Parser.parse("""
                function f -> void
                b0:
                  v0 i64 = local #100000000
                  store v0, 0, 1 [i32 private]
                  return
                """);
        try (Native machine = new Native(new X86Backend(Target.NARROW).compile(new Program(program.functions, 0)))) {
            assertEquals(Frame.OVERFLOWED, machine.start());
        }
    }
}
