package dev.culebra.staging;

import dev.culebra.classgen.HiddenClass;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.classgen.MethodWriter.Variable;
import dev.culebra.staging.StagedSet.Contents;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/**
 * Generates a {@link RowCopier}. A short row is copied by straight code, which is quicker than a call of
 * {@code System.arraycopy}. Kernels share the copiers, so that HotSpot compiles each once.
 */
final class RowCopierWriter {
    /** The width is that of every row, or negative if each call gives it. */
    private record Shape(Class<?> type, int width, boolean isTransposed) {}

    private static final Map<Shape, RowCopier> COPIERS = new ConcurrentHashMap<>();

    private static final MethodType READ = MethodType.methodType(
            boolean.class, Object[].class, int.class, int.class, int.class, Object.class, int.class);
    private static final MethodType COPY =
            MethodType.methodType(void.class, Object.class, int.class, Object.class, int.class, int.class);
    private static final MethodType WRITE = MethodType.methodType(
            void.class, Object.class, Object.class, int.class, Object.class, int.class, int.class);

    private final Shape shape;
    private final Class<?> element;
    private final Class<?> storage;
    private final MethodWriter code;

    private RowCopierWriter(Shape shape, Class<?> storage, HiddenClass home, String name, MethodType type) {
        this.shape = shape;
        this.element = shape.type.componentType();
        this.storage = storage;
        this.code = new MethodWriter(home, 0, name, type);
    }

    static RowCopier copierOf(Contents contents) {
        Shape shape = new Shape(contents.type, Math.max(contents.width, -1), contents.stride != null);
        RowCopier known = COPIERS.get(shape);
        if (known != null) return known;
        Class<?> storage = Objects.requireNonNull(contents.primitives).storage();
        HiddenClass home = new HiddenClass(MethodHandles.lookup(), "Rows", RowCopier.class);
        new RowCopierWriter(shape, storage, home, "read", READ).writeRead();
        new RowCopierWriter(shape, storage, home, "copyIn", COPY).writeCopy(shape.type, storage);
        new RowCopierWriter(shape, storage, home, "copyOut", COPY).writeCopy(storage, shape.type);
        new RowCopierWriter(shape, storage, home, "write", WRITE).writeWrite();
        RowCopier copier = home.defineAndCreate(RowCopier.class);
        COPIERS.put(shape, copier);
        return copier;
    }

    private void writeRead() {
        Variable width = code.parameters.get(3);
        Variable column = parameter(4, storage);
        Label misfit = new Label();
        repeat(code.parameters.get(1), code.parameters.get(2), position -> {
            code.load(code.parameters.get(0));
            code.load(position);
            code.loadElement(Object.class);
            Variable object = code.store(Object.class);
            code.load(object);
            code.instanceOf(shape.type);
            code.jump(Opcodes.IFEQ, misfit);
            code.load(object);
            code.cast(shape.type);
            Variable row = code.store(shape.type);
            code.load(row);
            code.instruction(Opcodes.ARRAYLENGTH);
            code.load(width);
            code.jump(Opcodes.IF_ICMPNE, misfit);
            readRow(row, position, width, column);
        });
        code.push(1);
        code.returns(boolean.class);
        code.place(misfit);
        code.push(0);
        code.returns(boolean.class);
        code.end();
    }

    private void readRow(Variable row, Variable position, Variable width, Variable column) {
        code.load(position);
        if (!shape.isTransposed) {
            code.load(width);
            code.instruction(Opcodes.IMUL);
        }
        Variable start = code.store(int.class);
        if (shape.width >= 0) {
            for (int k = 0; k < shape.width; k++) readElement(row, number(k), start, column);
        } else if (shape.isTransposed || storage != shape.type) {
            repeat(number(0), width, k -> readElement(row, k, start, column));
        } else {
            for (Variable operand : List.of(row, number(0), column, start, width)) code.load(operand);
            code.callStatic(
                    System.class, "arraycopy", void.class, Object.class, int.class, Object.class, int.class, int.class);
        }
    }

    private void readElement(Variable row, Variable k, Variable start, Variable column) {
        code.load(column);
        code.load(k);
        if (shape.isTransposed) {
            code.load(code.parameters.get(5));
            code.instruction(Opcodes.IMUL);
        }
        code.load(start);
        code.instruction(Opcodes.IADD);
        code.load(row);
        code.load(k);
        code.loadElement(element);
        code.storeElement(element);
    }

    private void writeCopy(Class<?> sourceType, Class<?> targetType) {
        Variable source = parameter(0, sourceType);
        Variable target = parameter(2, targetType);
        Variable from = code.parameters.get(1);
        Variable to = code.parameters.get(3);
        Label apart = new Label();
        code.load(from);
        code.load(to);
        code.jump(Opcodes.IF_ICMPNE, apart);
        // HotSpot vectorises the loop only if it can see that both places are the same.
        copy(source, from, target, from);
        code.place(apart);
        copy(source, from, target, to);
        code.end();
    }

    private void copy(Variable source, Variable from, Variable target, Variable to) {
        repeat(number(0), code.parameters.get(4), k -> {
            pushPlace(target, to, k);
            pushPlace(source, from, k);
            code.loadElement(element);
            code.storeElement(element);
        });
        code.returns(void.class);
    }

    private void writeWrite() {
        Variable now = parameter(0, storage);
        Variable before = parameter(1, storage);
        Variable at = code.parameters.get(2);
        Variable array = parameter(3, shape.type);
        repeat(number(0), code.parameters.get(5), k -> {
            Label unchanged = new Label();
            for (Variable copy : List.of(now, before)) {
                pushPlace(copy, at, k);
                code.loadElement(element);
                code.toBits(element);
            }
            code.instruction(Opcodes.LCMP);
            code.jump(Opcodes.IFEQ, unchanged);
            pushPlace(array, code.parameters.get(4), k);
            pushPlace(now, at, k);
            code.loadElement(element);
            code.storeElement(element);
            code.place(unchanged);
        });
        code.returns(void.class);
        code.end();
    }

    private void pushPlace(Variable array, Variable start, Variable k) {
        code.load(array);
        code.load(start);
        code.load(k);
        code.instruction(Opcodes.IADD);
    }

    private Variable parameter(int place, Class<?> type) {
        code.load(code.parameters.get(place));
        code.cast(type);
        return code.store(type);
    }

    private Variable number(int value) {
        code.push(value);
        return code.store(int.class);
    }

    /** Writes a loop that counts a variable up to an end. */
    private void repeat(Variable counter, Variable end, Consumer<Variable> body) {
        Label top = new Label();
        Label done = new Label();
        code.place(top);
        code.load(counter);
        code.load(end);
        code.jump(Opcodes.IF_ICMPGE, done);
        body.accept(counter);
        code.increment(counter);
        code.jump(Opcodes.GOTO, top);
        code.place(done);
    }
}
