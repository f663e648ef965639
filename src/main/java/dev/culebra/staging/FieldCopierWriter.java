package dev.culebra.staging;

import dev.culebra.classgen.HiddenClass;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.classgen.MethodWriter.Variable;
import dev.culebra.staging.StagedSet.Attribute;
import dev.culebra.staging.StagedSet.Variants;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/**
 * Generates a {@link FieldCopier}. It visits each object once for all its fields, through handles that HotSpot inlines:
 *
 * <pre>{@code
 * for (int k = from; k < to; k++) {
 *     Object option = options[k];
 *     if (option == null || option.getClass() != OPTION) return false;
 *     strikes[k] = (double) STRIKE.invokeExact(option);
 *     Object market = MARKET.invokeExact(option);
 *     if (market == null || market.getClass() != MARKET_CLASS) return false;
 *     spots[k] = (double) SPOT.invokeExact(market);
 * }
 * }</pre>
 */
final class FieldCopierWriter {
    private static final MethodType READ = MethodType.methodType(
            boolean.class, Object[][].class, Object[].class, Object[].class, int.class, int.class);
    private static final MethodType WRITE =
            MethodType.methodType(void.class, Object[][].class, Object[].class, Object[].class, int.class, int.class);

    private final MethodWriter code;
    private final Variable position;
    private final Variable end;

    /** These variables hold the arrays of the sets and columns. */
    private final Map<Object, Variable> arrays = new HashMap<>();

    private final Label misfit = new Label();
    private final Label top = new Label();
    private final Label done = new Label();

    private FieldCopierWriter(HiddenClass home, String name, MethodType type) {
        code = new MethodWriter(home, 0, name, type);
        position = code.parameters.get(type.parameterCount() - 2);
        end = code.parameters.getLast();
    }

    static FieldCopier write(StagedSet set) {
        HiddenClass home = new HiddenClass(MethodHandles.lookup(), "Copier", FieldCopier.class);
        if (set.parent == null) new FieldCopierWriter(home, "read", READ).writeRead(set);
        if (set.writesFields()) new FieldCopierWriter(home, "write", WRITE).writeWrite(set);
        return home.defineAndCreate(FieldCopier.class);
    }

    private void writeRead(StagedSet set) {
        takeArrays(set);
        read(set, startLoop(set));
        endLoop();
        code.push(1);
        code.returns(boolean.class);
        code.place(misfit);
        code.push(0);
        code.returns(boolean.class);
        code.end();
    }

    private void takeArrays(StagedSet set) {
        if (set.keepsObjects) arrays.put(set, take(0, set.number, Object[].class));
        if (set.tags != null) arrays.put(set.tags, take(1, set.tags.number, int[].class));
        for (Attribute attribute : set.attributes) {
            Column column = attribute.column;
            if (column != null) arrays.put(column, take(1, column.number, column.storage()));
            if (attribute.values != null) takeArrays(attribute.values);
        }
    }

    /** Puts an element of one of the method's parameters into a variable. */
    private Variable take(int parameter, int index, Class<?> type) {
        code.load(code.parameters.get(parameter));
        code.push(index);
        code.loadElement(Object.class);
        code.cast(type);
        return code.store(type);
    }

    /** Gives the variable that holds the set's reference at the current position. */
    private Variable startLoop(StagedSet set) {
        code.place(top);
        code.load(position);
        code.load(end);
        code.jump(Opcodes.IF_ICMPGE, done);
        pushPlace(set);
        code.loadElement(Object.class);
        return code.store(Object.class);
    }

    private void endLoop() {
        code.increment(position);
        code.jump(Opcodes.GOTO, top);
        code.place(done);
    }

    private void pushPlace(Object setOrColumn) {
        code.load(Objects.requireNonNull(arrays.get(setOrColumn)));
        code.load(position);
    }

    private void read(StagedSet set, Variable object) {
        Variants variants = set.variants;
        Label isNull = new Label();
        Label next = new Label();
        if (set.keepsObjects && set.parent != null) {
            pushPlace(set);
            code.load(object);
            code.storeElement(Object.class);
        }
        code.load(object);
        code.jump(Opcodes.IFNULL, variants.hasNull() ? isNull : misfit);
        if (variants.enumType() != null) {
            readOrdinal(set, variants.enumType(), object);
            code.jump(Opcodes.GOTO, next);
        }
        for (int tag = 0; tag < variants.classes().size(); tag++) {
            Label other = new Label();
            jumpUnlessClass(object, variants.classes().get(tag), other);
            setTag(set, tag);
            for (Attribute attribute : set.attributes) if (attribute.tag == tag) read(attribute, object);
            code.jump(Opcodes.GOTO, next);
            code.place(other);
        }
        if (variants.enumType() == null) code.jump(Opcodes.GOTO, misfit);
        if (variants.hasNull()) {
            code.place(isNull);
            setTag(set, variants.nullTag());
        }
        code.place(next);
    }

    private void readOrdinal(StagedSet set, Class<?> enumType, Variable object) {
        code.push(Class.class, enumType);
        code.load(object);
        code.callVirtual(Class.class, "isInstance", boolean.class, Object.class);
        code.jump(Opcodes.IFEQ, misfit);
        if (set.tags == null) return;
        pushPlace(set.tags);
        code.load(object);
        code.cast(Enum.class);
        code.callVirtual(Enum.class, "ordinal", int.class);
        code.storeElement(int.class);
    }

    private void jumpUnlessClass(Variable object, Class<?> type, Label other) {
        code.load(object);
        code.callVirtual(Object.class, "getClass", Class.class);
        code.push(Class.class, type);
        code.jump(Opcodes.IF_ACMPNE, other);
    }

    private void setTag(StagedSet set, int tag) {
        if (set.tags == null) return;
        pushPlace(set.tags);
        code.push(tag);
        code.storeElement(int.class);
    }

    private void read(Attribute attribute, Variable object) {
        if (attribute.column != null) pushPlace(attribute.column);
        code.push(MethodHandle.class, attribute.getter);
        code.load(object);
        for (int operand : attribute.operands) {
            code.load(code.parameters.get(2));
            code.push(operand);
            code.loadElement(Object.class);
        }
        code.invokeExact(attribute.getter.type());
        if (attribute.column != null) code.storeElement(attribute.column.type);
        else read(Objects.requireNonNull(attribute.values), code.store(Object.class));
    }

    private void writeWrite(StagedSet set) {
        arrays.put(set, take(0, set.number, Object[].class));
        for (Attribute attribute : set.attributes) {
            Column column = attribute.column;
            if (column == null || !column.isWritten) continue;
            arrays.put(column, take(1, column.number, column.storage()));
            arrays.put(attribute, take(2, column.number, column.storage()));
        }
        Variable object = startLoop(set);
        for (Attribute attribute : set.attributes) {
            if (attribute.column != null && attribute.setter != null)
                write(attribute, attribute.column, attribute.setter, object);
        }
        endLoop();
        code.returns(void.class);
        code.end();
    }

    /** Native code stores only where the object has the field, so a value that has changed needs no test of the class. */
    private void write(Attribute attribute, Column column, MethodHandle setter, Variable object) {
        Label unchanged = new Label();
        pushPlace(column);
        code.loadElement(column.type);
        Variable value = code.store(column.type);
        code.load(value);
        code.toBits(column.type);
        pushPlace(attribute);
        code.loadElement(column.type);
        code.toBits(column.type);
        code.instruction(Opcodes.LCMP);
        code.jump(Opcodes.IFEQ, unchanged);
        code.push(MethodHandle.class, setter);
        code.load(object);
        code.load(value);
        code.invokeExact(setter.type());
        code.place(unchanged);
    }
}
