package dev.culebra.vector.analysis;

import dev.culebra.ir.Access;
import dev.culebra.ir.Op;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;

/** Recognises the forms of a single load or store that vector code treats specially. */
public final class AccessForms {
    /** Up to this stride, in elements, whole vectors and shuffles beat a gather or scatter. */
    public static final int MAX_SHUFFLED_STRIDE = 4;

    private static final int MAX_FIELDS = 16;

    private AccessForms() {}

    /** Gives how many elements apart two neighbouring lanes are; 0 if not a small whole number. */
    public static int elementStride(Access access, long indexStride) {
        int elements = recordSize(access, indexStride);
        return Math.abs(elements) <= MAX_SHUFFLED_STRIDE ? elements : 0;
    }

    /** Gives the same as {@link #elementStride}, up to the size of the largest record that is stored or packed whole. */
    public static int recordSize(Access access, long indexStride) {
        if (indexStride < -Long.BYTES * MAX_FIELDS || indexStride > Long.BYTES * MAX_FIELDS) return 0;
        int bytes = (int) indexStride * access.scale();
        int elements = bytes / access.element().bytes;
        return bytes % access.element().bytes == 0 && Math.abs(elements) <= MAX_FIELDS ? elements : 0;
    }

    /** Tells whether the index is within a constant table whatever a lane holds. */
    public static boolean staysInTable(Value load) {
        Value index = load.index();
        while (index.op == Op.CONVERT || index.op == Op.ZERO_EXTEND) {
            if (!index.args[0].type.isInteger()) return false;
            index = index.args[0];
        }
        if (load.memory().op != Op.TABLE || index.args.length != 2 || !index.args[1].isConstant()) return false;
        long operand = index.args[1].imm;
        int bits = index.type.kind.bits;
        long highest = index.op == Op.AND
                ? operand
                : index.op == Op.USHR ? -1L >>> (64 - bits) >>> (operand & (bits - 1)) : -1;
        Table table = load.memory().table();
        Access access = load.access();
        boolean isPlain = access.displacement() == 0
                && access.element() == table.element
                && access.scale() == table.element.bytes;
        return isPlain && highest >= 0 && highest < table.length();
    }

    /** Tells whether a load reads one element of a Java array, so that the array's length bounds its index. */
    public static boolean isArrayLoad(Value value) {
        if (value.op != Op.LOAD || value.memory().type != Type.I32 || value.index().type != Type.I32) return false;
        Access access = value.access();
        return !access.region().isUntyped() && access.sameAs(Access.indexed(access.element(), access.region()));
    }
}
