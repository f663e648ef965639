package dev.culebra.engine.code;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.runtime.Downcalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A program that needs no frame: its inputs fit the argument registers, and it has no loop, array or exit. It is called
 * as a plain C function, on the Java thread's own stack.
 *
 * @param program the same program, with parameters in place of input words
 * @param inputs the input word that each parameter stands for; -1 for the one that a program without inputs ignores
 */
@SuppressWarnings("ArrayRecordComponent")
public record Leaf(Program program, int[] inputs) {
    /** Even if every value were spilled, the stack would stay within what the JVM keeps spare for native code. */
    private static final int MAX_VALUES = 2000;

    public static @Nullable Leaf of(Program program) {
        Map<Integer, Type> inputs = new TreeMap<>();
        int values = 0;
        for (Function function : program.functions) {
            boolean isEntry = function == program.entry();
            if (!(isEntry || function.isPure) || (isEntry && !function.loops().isEmpty())) return null;
            for (Block block : function.blocks()) {
                if (block.terminator().op == Op.EXIT) return null;
                for (Value value : block.body()) {
                    if (++values > MAX_VALUES || needsFrame(value, isEntry, program)) return null;
                    if (value.op == Op.INPUT && inputs.getOrDefault((int) value.imm, value.type) != value.type)
                        return null;
                    if (value.op == Op.INPUT) inputs.put((int) value.imm, value.type);
                }
            }
        }
        // The back end knows a leaf by its having parameters.
        if (inputs.isEmpty()) inputs.put(-1, Type.I32);
        return fitsRegisters(inputs) ? withParameters(program, inputs) : null;
    }

    private static boolean needsFrame(Value value, boolean isEntry, Program program) {
        return switch (value.op) {
            case FRAME, LENGTH, SIZE, BASE, CHECK, FETCH, SPEND, POLL -> true;
            case INPUT -> !isEntry || value.type.isBool();
            case LOCAL -> isEntry;
            case LOAD, STORE -> value.usesSlot();
            case CALL -> program.resolve(value.callee()) == program.entry();
            default -> false;
        };
    }

    private static boolean fitsRegisters(Map<Integer, Type> inputs) {
        int floats = 0;
        for (Type type : inputs.values()) floats += type.isFloat() ? 1 : 0;
        return Downcalls.fitsRegisters(inputs.size() - floats, floats);
    }

    private static Leaf withParameters(Program program, Map<Integer, Type> inputs) {
        Function entry = program.entry();
        List<Integer> words = new ArrayList<>(inputs.keySet());
        Builder builder = new Builder(new Function(entry.name, List.copyOf(inputs.values()), entry.result, false));
        Value[] parameters = builder.parameters();
        new Copier(entry, builder) {
            @Override
            protected void copyValue(Value old) {
                if (old.op == Op.INPUT) bind(old, parameters[words.indexOf((int) old.imm)]);
                else super.copyValue(old);
            }
        }.copyBody(parameters);
        List<Function> functions = new ArrayList<>(program.functions);
        functions.set(0, builder.finish());
        int[] numbers = new int[words.size()];
        for (int k = 0; k < numbers.length; k++) numbers[k] = words.get(k);
        return new Leaf(new Program(functions, 0), numbers);
    }

    public List<Type> parameters() {
        return program.entry().parameters;
    }

    public Type result() {
        return program.entry().result;
    }
}
