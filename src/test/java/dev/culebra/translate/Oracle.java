package dev.culebra.translate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.Exit;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.ir.Verifier;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Compares translated code, run by the reference interpreter, with the JVM: result, exception and stores. */
final class Oracle {
    interface Code extends Serializable {
        Object run(int n, Data d) throws Exception;
    }

    private static final int[] INPUTS = {-1, 0, 1, 2, 3, 4, 5, 7, 8, 9};

    private Oracle() {}

    /** The code has no path that is left to Java, but for throwing. */
    static Translation agrees(Code code) {
        return agrees(d -> {}, code);
    }

    static Translation agrees(Consumer<Data> setUp, Code code) {
        Translation translation = agreesWithExits(setUp, code);
        for (Exit exit : translation.exits()) {
            if (exit.cause() != null) fail(exit.cause().getMessage());
        }
        assertEquals(List.of(), translation.notes());
        return translation;
    }

    static Translation agreesWithExits(Consumer<Data> setUp, Code code) {
        Code compiled = Jit.engine().strict().isa(Isa.INTERPRETER).wrap(code);
        for (int n : INPUTS) assertEquals(outcome(code, n, setUp), outcome(compiled, n, setUp), "n = " + n);
        return translate(code, setUp);
    }

    /** The code agrees with the JVM, and has an exit for something that only Java can do. */
    static Translation leaves(String construct, Code code) {
        Translation translation = agreesWithExits(d -> {}, code);
        List<String> exits = translation.exits().stream().map(Exit::description).toList();
        assertTrue(exits.stream().anyMatch(exit -> exit.contains(construct)), exits::toString);
        return translation;
    }

    static void refuses(Consumer<Data> setUp, String construct, Code code) {
        Refusal refusal = assertThrows(Refusal.class, () -> translate(code, setUp));
        assertTrue(refusal.summary().matches("\\w+Test.java:\\d+: cannot compile .*"), refusal.getMessage());
        assertTrue(refusal.summary().contains(construct), refusal.getMessage());
    }

    static void refuses(String construct, Code code) {
        refuses(d -> {}, construct, code);
    }

    static Translation translate(Code code, Consumer<Data> setUp) {
        Data data = new Data();
        setUp.accept(data);
        Translation translation = new Translator(null, object -> null, Feedback.NONE)
                .translate(EntryPoint.of(Code.class.getMethods()[0]), code, 2, data);
        Verifier.verify(translation.program());
        return translation;
    }

    static int count(Translation translation, Op op) {
        int count = 0;
        for (Function function : translation.program().functions) {
            for (Block block : function.blocks()) for (Value value : block.body()) if (value.op == op) count++;
        }
        return count;
    }

    static int loops(Translation translation) {
        return translation.program().entry().loops().size();
    }

    private static String outcome(Code code, int n, Consumer<Data> setUp) {
        Data data = new Data();
        setUp.accept(data);
        Object result;
        try {
            result = code.run(n, data);
        } catch (NullPointerException e) {
            result = e.getClass();
        } catch (Exception | AssertionError e) {
            result = e;
        }
        String type = result == null ? "" : result.getClass().getName();
        return type + Arrays.deepToString(new Object[] {result}) + data;
    }
}
