package dev.culebra.x86.asm;

import static com.github.icedland.iced.x86.CpuidFeature.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.dec.ByteArrayCodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.fmt.MemorySizeOptions;
import com.github.icedland.iced.x86.fmt.StringOutput;
import com.github.icedland.iced.x86.fmt.intel.IntelFormatter;
import dev.culebra.x86.asm.Register.Bank;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Each row of the table, with random operands, decodes under iced-x86 to just what our own listing says, and needs no
 * feature beyond its level. */
class MnemonicTest {
    private static final int TRIALS = 60;
    private static final int[] DISPLACEMENTS = {0, 1, -4, 8, 64, 127, 128, -128, -129, 508, 1016, 8128, -8192, 1 << 20};
    private static final java.util.regex.Pattern NUMBER = java.util.regex.Pattern.compile("(?<=,)-?(0x[0-9a-f]+|\\d)$");

    /** They have an EVEX form, which takes no mask. */
    private static final Set<String> UNMASKED = Set.of(
            "vmovd",
            "vmovq",
            "vucomiss",
            "vucomisd",
            "vcvtsi2ss",
            "vcvtsi2sd",
            "vcvttss2si",
            "vcvttsd2si",
            "vpsadbw",
            "vpmovb2m",
            "vpextrd",
            "vpextrq",
            "vpinsrb",
            "vpinsrw");

    private static final Set<Integer> V3 = Set.of(
            INTEL8086, INTEL186, INTEL386, INTEL486, X64, TSC, CMOV, POPCNT, LZCNT, BMI1, BMI2, AVX, AVX2, FMA, F16C);
    private static final Set<Integer> V4 = Set.of(AVX512F, AVX512VL, AVX512DQ, AVX512BW, AVX512CD);

    private final SplittableRandom random = new SplittableRandom(86);
    private final IntelFormatter formatter = new IntelFormatter();

    MnemonicTest() {
        formatter.getOptions().setMemorySizeOptions(MemorySizeOptions.ALWAYS);
        formatter.getOptions().setHexPrefix("0x");
        formatter.getOptions().setHexSuffix("");
        formatter.getOptions().setUsePseudoOps(false);
    }

    @Test
    void everyRowDecodesAsItIsListed() {
        List<String> failures = new ArrayList<>();
        for (Mnemonic mnemonic : Mnemonic.values()) {
            for (Encoding row : mnemonic.encodings()) {
                for (int trial = 0; trial < TRIALS; trial++) {
                    String failure = check(mnemonic, row);
                    if (failure == null) continue;
                    failures.add(failure);
                    break;
                }
            }
        }
        assertTrue(failures.isEmpty(), String.join("\n", failures));
    }

    @Test
    void avx512IsRefusedWhereThereIsNone() {
        Assembler asm = new Assembler(false, false);
        asm.emit(Mnemonic.VADDPD, 32, Register.V0, Register.V1, Register.V15);
        assertEquals(5, asm.finish().length);
        assertThrows(
                IllegalArgumentException.class,
                () -> asm.emit(Mnemonic.VADDPD, 32, Register.V0, Register.V1, Register.V16));
        assertThrows(
                IllegalArgumentException.class,
                () -> asm.emit(Mnemonic.VPMULLQ, 32, Register.V0, Register.V1, Register.V2));
    }

    private @Nullable String check(Mnemonic mnemonic, Encoding row) {
        boolean evex = row.isEvexOnly() || (row.hasEvex && random.nextBoolean());
        int size = row.followsVectorLength ? vectorLength(mnemonic, evex) : 4 << random.nextInt(2);
        Operand[] operands = new Operand[row.operands.length];
        boolean gathers = Arrays.stream(row.operands).anyMatch(pattern -> pattern.indexDivisor != 0);
        do for (int k = 0; k < operands.length; k++) operands[k] = operand(row.operands[k], evex);
        while (gathers && !areDistinct(operands));
        boolean isMasked = evex && (gathers || (random.nextBoolean() && !UNMASKED.contains(mnemonic.text())));
        Register mask = isMasked ? Register.numbered(Register.K1.number + random.nextInt(7)) : null;
        boolean canZero = isMasked && !gathers && operands[0] instanceof Register first && first.bank == Bank.VECTOR;

        Assembler asm = new Assembler(true, true);
        asm.emitMasked(mnemonic, size, mask, canZero && random.nextBoolean(), operands);
        byte[] bytes = asm.finish();
        String listed = asm.listing(bytes, 0).getFirst().text().replaceFirst(" +0000 ( \\w\\w)+  +", "");
        Instruction decoded = new Decoder(64, new ByteArrayCodeReader(bytes)).decode();
        StringOutput text = new StringOutput();
        formatter.format(decoded, text);
        for (int feature : decoded.getCpuidFeatures()) {
            if (!V3.contains(feature) && !((evex || listed.startsWith("k")) && V4.contains(feature))) {
                return mnemonic + " needs feature " + feature;
            }
        }
        boolean agrees = decoded.getLength() == bytes.length
                && normalize(text.toString()).equals(normalize(listed));
        return agrees ? null : mnemonic + ": we list `" + listed + "`, iced reads `" + text + "`";
    }

    private int vectorLength(Mnemonic mnemonic, boolean evex) {
        String name = mnemonic.name();
        int least = name.matches("V(EXTRACT|INSERT)F64X4")
                ? 64
                : name.matches("V(EXTRACT|INSERT).*|VPERM(D|Q|PD|2F128)|VSHUFF.*|VBROADCASTSD") ? 32 : 16;
        return Math.max(least, 16 << random.nextInt(evex ? 3 : 2));
    }

    private static boolean areDistinct(Operand[] operands) {
        return Arrays.stream(operands)
                        .map(operand -> operand instanceof Memory memory ? memory.index() : operand)
                        .distinct()
                        .count()
                == operands.length;
    }

    private Operand operand(Pattern pattern, boolean evex) {
        if (pattern.isCondition) return Condition.values()[random.nextInt(16)];
        if (pattern.isImmediate) {
            while (true) {
                Immediate value = new Immediate(random.nextLong() >> 64 - 8 * pattern.bytes(0));
                if (pattern.matches(value)) return value;
            }
        }
        if (pattern.bank != null && (!pattern.takesMemory || random.nextBoolean())) return register(pattern.bank, evex);
        Register index = pattern.indexDivisor != 0 ? register(Bank.VECTOR, evex) : register(Bank.GENERAL, false);
        if (index == Register.RSP || (pattern.indexDivisor == 0 && random.nextBoolean())) index = null;
        Register base = index != null && random.nextInt(8) == 0 ? null : register(Bank.GENERAL, false);
        int scale = index == null ? 1 : base == null ? 2 << random.nextInt(3) : 1 << random.nextInt(4);
        Memory memory = Memory.at(base, index, scale, DISPLACEMENTS[random.nextInt(DISPLACEMENTS.length)]);
        return evex && pattern.takesBroadcast && random.nextBoolean() ? memory.broadcast() : memory;
    }

    private Register register(Bank bank, boolean evex) {
        return Register.numbered(
                switch (bank) {
                    case GENERAL -> random.nextInt(16);
                    case VECTOR -> Register.V0.number + random.nextInt(evex ? 32 : 16);
                    case MASK -> Register.K0.number + random.nextInt(8);
                });
    }

    /** Removes the differences of style: spaces, how a broadcast is written, and the sign of an immediate. */
    private static String normalize(String text) {
        String plain = text.toLowerCase(Locale.ROOT)
                .replaceAll("ptr (\\[.*])\\{1to\\d+}", "bcst $1")
                .replaceAll("(r\\d+)l\\b", "$1b")
                .replace("*1", "")
                .replace(", ", ",")
                .replaceAll("^(vp(gather|scatter).*),(k\\d)", "$1{$3}");
        Matcher last = NUMBER.matcher(plain);
        if (!last.find()) return plain;
        BigInteger value = new BigInteger(last.group().replace("0x", ""), 16);
        int bits = plain.matches("\\w+ (r(\\d+|\\w[xpi]),|qword).*")
                ? 64
                : plain.matches("mov (byte|\\w+[lb],).*") ? 8 : 32;
        return plain.substring(0, last.start()) + value.mod(BigInteger.TWO.pow(bits));
    }
}
