package dev.culebra.programs;

import java.util.Locale;

/** What a piece of a program is. A piece can stand in for any other of its sort. */
enum Sort {
    INT('i', "int", "Integer", "1"),
    LONG('l', "long", "Long", "1L"),
    FLOAT('f', "float", "Float", "1f"),
    DOUBLE('d', "double", "Double", "1d"),
    BYTE('b', "byte", "Byte", "((byte) 1)"),
    SHORT('s', "short", "Short", "((short) 1)"),
    CHAR('c', "char", "Character", "'a'"),
    BOOLEAN('z', "boolean", "Boolean", "true"),
    VEC('v', "Fixtures.Vec", "", "new Fixtures.Vec(1, 1)"),
    QUAD('q', "int[]", "", "(new int[4])"),
    CELL('o', "Made.Cell", "", "new Made.Cell(1)"),
    POINT('p', "Made.Point", "", "new Made.Point(1)"),
    ARRAY('a', "int[]", "", "(new int[4])"),
    MATRIX('m', "int[][]", "", "(new int[2][4])"),
    LINK('n', "Link", "", "ring"),
    /** Whatever a kernel returns, which no variable holds. */
    OBJECT('r', "Object", "", "((Object) 1)"),
    STATEMENT('-', "void", "", ""),
    HELPER('-', "", "", ""),
    /** What the program cannot do without, such as its last return. */
    FIXED('-', "", "", "");

    final char letter;
    final String type;
    final String box;
    /** What the shrinker tries in place of a piece of this sort. */
    final String simplest;

    Sort(char letter, String type, String box, String simplest) {
        this.letter = letter;
        this.type = type;
        this.box = box;
        this.simplest = simplest;
    }

    static Sort of(char letter) {
        for (Sort sort : values()) if (sort.letter == letter) return sort;
        throw new IllegalArgumentException("no sort " + letter);
    }

    /** The name of a hole of this sort in the grammar. */
    String hole() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean isNumber() {
        return compareTo(CHAR) <= 0;
    }

    /** Whether programs make much of who shares one. */
    boolean hasIdentity() {
        return compareTo(CELL) >= 0 && compareTo(OBJECT) <= 0;
    }

    boolean isFloating() {
        return this == FLOAT || this == DOUBLE;
    }
}
