/** The instructions of the stack machine. Those before {@link #ADD} are followed by one operand. */
final class Opcode {
    static final int CONSTANT = 0;
    static final int LOAD = 1;
    static final int STORE = 2;
    static final int JUMP = 3;
    static final int JUMP_IF_FALSE = 4;
    static final int CALL = 5;

    static final int ADD = 6;
    static final int SUBTRACT = 7;
    static final int MULTIPLY = 8;
    static final int DIVIDE = 9;
    static final int REMAINDER = 10;
    static final int EQUAL = 11;
    static final int NOT_EQUAL = 12;
    static final int LESS = 13;
    static final int LESS_OR_EQUAL = 14;
    static final int GREATER = 15;
    static final int GREATER_OR_EQUAL = 16;
    static final int NEGATE = 17;
    static final int NOT = 18;
    static final int RETURN = 19;

    private Opcode() {}
}
