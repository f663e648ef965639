package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.Arithmetic;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * {@link Character}'s tests, digits and case mappings, whose data is out of reach, as tables made by calling them. Code points
 * come in pages of 64, and most pages are alike, so a first table gives the page's place in a second. That holds a
 * result, or what a mapping adds.
 */
final class CharacterTables {
    private record Tabulated(Table pages, Table entries) {}

    private static final int PAGE_BITS = 6;
    private static final int PAGE = 1 << PAGE_BITS;
    private static final Map<String, Tabulated> MADE = new ConcurrentHashMap<>();

    private CharacterTables() {}

    private static @Nullable IntUnaryOperator functionOf(String name) {
        return switch (name) {
            case "isDigit" -> c -> Character.isDigit(c) ? 1 : 0;
            case "isLetter" -> c -> Character.isLetter(c) ? 1 : 0;
            case "isLetterOrDigit" -> c -> Character.isLetterOrDigit(c) ? 1 : 0;
            case "isAlphabetic" -> c -> Character.isAlphabetic(c) ? 1 : 0;
            case "isWhitespace" -> c -> Character.isWhitespace(c) ? 1 : 0;
            case "isUpperCase" -> c -> Character.isUpperCase(c) ? 1 : 0;
            case "isLowerCase" -> c -> Character.isLowerCase(c) ? 1 : 0;
            case "getNumericValue" -> Character::getNumericValue;
            case "digit" -> c -> Character.digit(c, Character.MAX_RADIX);
            case "toUpperCase" -> c -> Character.toUpperCase(c) - c;
            case "toLowerCase" -> c -> Character.toLowerCase(c) - c;
            default -> null;
        };
    }

    /** Translates a call on primitives. Gives null if the method has no table. */
    static @Nullable Value call(Builder b, Bytecode call, Object[] arguments) {
        if (call.name.equals("digit")) return digit(b, call, (Value) arguments[0], (Value) arguments[1]);
        return arguments.length == 1 ? lookUp(b, call, (Value) arguments[0]) : null;
    }

    private static @Nullable Value lookUp(Builder b, Bytecode call, Value codePoint) {
        IntUnaryOperator function = functionOf(call.name);
        if (function == null) return null;
        boolean isChar = call.parameters.startsWith("C");
        // One more page stands for all the ints that are no code point.
        int count = isChar ? Character.MAX_VALUE + 1 : Character.MAX_CODE_POINT + 1 + PAGE;
        Tabulated tables = MADE.computeIfAbsent(call.name + call.parameters, key -> tabulate(function, count));
        Value page = b.op(Op.MIN, b.op(Op.USHR, codePoint, PAGE_BITS), count / PAGE - 1);
        Value entry =
                load(b, tables.entries, b.op(Op.ADD, load(b, tables.pages, page), b.op(Op.AND, codePoint, PAGE - 1)));
        if (!call.name.startsWith("to")) return entry;
        return Arithmetic.narrow(b, b.op(Op.ADD, codePoint, entry), Primitives.named(call.result));
    }

    private static Value digit(Builder b, Bytecode call, Value codePoint, Value radix) {
        Value digit = Objects.requireNonNull(lookUp(b, call, codePoint));
        int radices = Character.MAX_RADIX - Character.MIN_RADIX + 1;
        Value isRadix = b.op(Op.BELOW, b.op(Op.ADD, radix, -Character.MIN_RADIX), radices);
        return b.op(Op.SELECT, b.op(Op.AND, isRadix, b.op(Op.LT, digit, radix)), digit, b.i32(-1));
    }

    private static Value load(Builder b, Table table, Value index) {
        return b.load(Access.indexed(table.element, Region.CONSTANT), b.emit(Op.TABLE, Type.I64, 0, table), index);
    }

    private static Tabulated tabulate(IntUnaryOperator function, int count) {
        long[] pages = new long[count / PAGE];
        List<int[]> distinct = new ArrayList<>();
        Map<IntBuffer, Integer> places = new HashMap<>();
        for (int number = 0; number < pages.length; number++) {
            int[] page = new int[PAGE];
            for (int k = 0; k < PAGE; k++) page[k] = function.applyAsInt(number * PAGE + k);
            Integer place = places.putIfAbsent(IntBuffer.wrap(page), distinct.size() * PAGE);
            pages[number] = place != null ? place : distinct.size() * PAGE;
            if (place == null) distinct.add(page);
        }
        long[] entries = new long[distinct.size() * PAGE];
        for (int k = 0; k < entries.length; k++) entries[k] = distinct.get(k / PAGE)[k % PAGE];
        return new Tabulated(new Table(Element.U16, pages), new Table(Element.I32, entries));
    }
}
