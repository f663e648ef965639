package dev.culebra.x86.asm;

/** A row of the instruction table, parsed. {@link Mnemonic} explains the notation. */
final class Encoding {
    static final int ABSENT = -1;

    final Pattern[] operands;

    boolean hasVex;
    boolean hasEvex;
    /** This is the mandatory prefix as VEX numbers it: none, 66, F3, F2. */
    int prefix;
    /** This is the opcode map as VEX numbers it: none, 0F, 0F38, 0F3A. */
    int map;

    int opcode;
    /** This is the digit that stands in the reg field. */
    int extension = ABSENT;

    boolean isW1;
    boolean isEvexW1;
    boolean isL1;
    boolean followsOperandSize;
    boolean followsVectorLength;

    // Which operand goes into each field.
    int reg = ABSENT;
    int rm = ABSENT;
    int vvvv = ABSENT;
    int is4 = ABSENT;
    int inOpcode = ABSENT;

    Encoding(String row) {
        int colon = row.indexOf(':');
        String[] names = colon == 0 ? new String[0] : row.substring(0, colon).split(",", -1);
        operands = new Pattern[names.length];
        for (int k = 0; k < names.length; k++) {
            operands[k] = new Pattern(names[k].trim());
            followsOperandSize |= operands[k].followsOperandSize();
            followsVectorLength |= operands[k].followsVectorLength();
            if (operands[k].takesMemory) rm = k;
        }
        String[] words = row.substring(colon + 2).split(" ", -1);
        boolean isMvr = false;
        for (String word : words) {
            if (word.equals("MVR")) isMvr = true;
            else if (word.equals("MR")) rm = 0;
            else if (word.equals("+r")) inOpcode = 0;
            else if (word.charAt(0) == '/') extension = word.charAt(1) - '0';
            else if (word.indexOf('.') >= 0) readPrefixes(word);
            else opcode = Integer.parseInt(word, 16);
        }
        if (inOpcode == ABSENT) placeRegisters(isMvr);
    }

    private void readPrefixes(String dotted) {
        for (String part : dotted.split("\\.", -1)) {
            switch (part) {
                case "VEX" -> hasVex = true;
                case "EVEX" -> hasEvex = true;
                case "V+E" -> hasVex = hasEvex = true;
                case "NP" -> prefix = 0;
                case "66" -> prefix = 1;
                case "F3" -> prefix = 2;
                case "F2" -> prefix = 3;
                case "0F" -> map = 1;
                case "0F38" -> map = 2;
                case "0F3A" -> map = 3;
                case "W0" -> isW1 = false;
                case "W1" -> isW1 = isEvexW1 = true;
                case "EW1" -> isEvexW1 = true;
                case "L1" -> isL1 = true;
                default -> throw new IllegalArgumentException(dotted);
            }
        }
    }

    private void placeRegisters(boolean isMvr) {
        for (int k = operands.length - 1; k >= 0 && rm == ABSENT; k--) if (operands[k].bank != null) rm = k;
        for (int k = 0; k < operands.length; k++) {
            if (k == rm || operands[k].bank == null) continue;
            if (reg == ABSENT && extension == ABSENT && !(isMvr && vvvv == ABSENT)) reg = k;
            else if (vvvv == ABSENT) vvvv = k;
            else is4 = k;
        }
    }

    boolean matches(Operand[] actual, boolean needsEvex) {
        if (actual.length != operands.length || (needsEvex && !hasEvex)) return false;
        for (int k = 0; k < actual.length; k++) if (!operands[k].matches(actual[k])) return false;
        return true;
    }

    /** Tells whether a processor with no AVX-512 lacks it. */
    boolean isEvexOnly() {
        return hasEvex && !hasVex;
    }

    int broadcastBytes() {
        return isEvexW1 ? 8 : 4;
    }
}
