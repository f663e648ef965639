package dev.culebra.x86.asm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.dec.ByteArrayCodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class AssemblerTest {
    @Test
    void everyReferenceReachesItsLabel() {
        for (int seed = 0; seed < 200; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Assembler asm = new Assembler(false, false);
            Label[] labels = new Label[1 + seed];
            for (int k = 0; k < labels.length; k++) labels[k] = new Label();
            List<Label> targets = new ArrayList<>();
            for (int k = 0; k < labels.length; k++) {
                if (random.nextInt(6) == 0) asm.align(4 << random.nextInt(5));
                asm.bind(labels[k]);
                Label target = labels[Math.clamp(k + random.nextInt(-20, 20), 0, labels.length - 1)];
                targets.add(target);
                switch (random.nextInt(4)) {
                    case 0 -> asm.jump(null, target);
                    case 1 -> asm.jump(Condition.values()[random.nextInt(16)], target);
                    case 2 -> asm.call(target);
                    default -> asm.emit(Mnemonic.CMP, 4, Memory.at(target, 0), new Immediate(1000));
                }
                asm.emit(Mnemonic.RET, 0);
            }
            byte[] code = asm.finish();
            Decoder decoder = new Decoder(64, new ByteArrayCodeReader(code));
            List<Long> reached = new ArrayList<>();
            while (decoder.getIP() < code.length) {
                Instruction decoded = decoder.decode();
                if (decoded.isIPRelativeMemoryOperand()) reached.add(decoded.ipRelativeMemoryAddress());
                else if (decoded.toString().matches("(j|call).*")) reached.add(decoded.getNearBranchTarget());
                else assertTrue(decoded.toString().matches("ret|nop.*|xchg ax,ax"), decoded.toString());
            }
            assertEquals(
                    targets.stream().map(label -> (long) asm.offsetOf(label)).toList(), reached);
        }
    }

    @Test
    void aJumpIsAsShortAsItCanBe() {
        assertEquals("", jumpOver(0));
        assertEquals("eb7f", jumpOver(127));
        assertEquals("e980000000", jumpOver(128));
    }

    private static String jumpOver(int bytes) {
        Assembler asm = new Assembler(false, false);
        Label end = new Label();
        asm.jump(null, end);
        asm.data(new byte[bytes]);
        asm.bind(end);
        byte[] code = asm.finish();
        return HexFormat.of().formatHex(code, 0, code.length - bytes);
    }

    @Test
    void aSpanIsAlignedOnlyIfThatSavesABlock() {
        assertEquals(40, startOfSpan(40, 24));
        assertEquals(64, startOfSpan(40, 25));
        assertEquals(40, startOfSpan(40, 70));
    }

    private static int startOfSpan(int before, int length) {
        Assembler asm = new Assembler(false, false);
        Label start = new Label();
        Label end = new Label();
        asm.data(new byte[before]);
        asm.alignSpan(64, end);
        asm.bind(start);
        asm.data(new byte[length]);
        asm.bind(end);
        asm.finish();
        return asm.offsetOf(start);
    }
}
