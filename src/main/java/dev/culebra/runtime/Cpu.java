package dev.culebra.runtime;

import java.lang.foreign.MemorySegment;
import java.util.HexFormat;

/**
 * What this machine lets native code do. It asks the CPU itself, since {@code /proc/cpuinfo} describes the host under
 * an emulator.
 *
 * @param level the x86-64 microarchitecture level: 4 has AVX-512, 3 has AVX2, and 0 stands for anything less
 * @param obstacle why the level is 0
 * @param isDenied whether the machine could run native code, but this process may not
 */
public record Cpu(int level, String obstacle, boolean isDenied) {
    /** This code takes a leaf in ecx, and gives ecx:ebx of its first subleaf. */
    private static final String CPUID = "4989d8" // mov r8, rbx
            + "89c8" // mov eax, ecx
            + "31c9" // xor ecx, ecx
            + "0fa2" // cpuid
            + "48c1e120" // shl rcx, 32
            + "488d0419" // lea rax, [rcx + rbx]
            + "4c89c3" // mov rbx, r8
            + "c3"; // ret

    /** Gives the register sets that the operating system saves. */
    private static final String XGETBV = "31c9" // xor ecx, ecx
            + "0f01d0" // xgetbv
            + "c3"; // ret

    /** Gives the shadow stack's pointer. Where there is none, or the CPU is older, the instruction does nothing. */
    private static final String RDSSP = "31c0" // xor eax, eax
            + "f3480f1ec8" // rdsspq rax
            + "c3"; // ret

    /** These bits are FMA, MOVBE, POPCNT, OSXSAVE, AVX and F16C, in ecx of leaf 1. */
    private static final long V3_BASIC = (1L << 12 | 1L << 22 | 1L << 23 | 1L << 27 | 1L << 28 | 1L << 29) << 32;
    /** This bit is LZCNT, in ecx of leaf 0x80000001. */
    private static final long V3_EXTENDED = 1L << 5 << 32;
    /** These bits are BMI1, AVX2 and BMI2, in ebx of leaf 7. */
    private static final long V3_STRUCTURED = 1L << 3 | 1L << 5 | 1L << 8;
    /** These bits are AVX-512 F, DQ, CD, BW and VL, in ebx of leaf 7. */
    private static final long V4_STRUCTURED = 1L << 16 | 1L << 17 | 1L << 28 | 1L << 30 | 1L << 31;

    private static final long YMM_STATE = 0x06;
    private static final long ZMM_STATE = 0xe6;

    private static final Cpu HOST = detect();

    public static Cpu host() {
        return HOST;
    }

    private static Cpu detect() {
        String platform = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
        if (!OperatingSystem.HOST.isRunning() || !platform.endsWith(" amd64")) {
            return new Cpu(0, "there is no back end for " + platform, false);
        }
        try {
            // A restricted method, called here so that a denial does not surface from a class initialiser.
            requireNativeAccess();
            MemorySegment code = CodeMemory.install(HexFormat.of().parseHex(CPUID + XGETBV + RDSSP));
            // Code that pauses inside a call returns to Java out of turn, which a shadow stack takes for an attack.
            if (Downcalls.call(code.asSlice((CPUID + XGETBV).length() / 2)) != 0) {
                return new Cpu(0, "this process has shadow stacks (hardware-enforced stack protection)", true);
            }
            int level = level(code);
            return new Cpu(level, level == 0 ? "this CPU lacks AVX2, FMA or BMI2 (x86-64-v3)" : "", false);
        } catch (IllegalCallerException e) {
            Module module = Cpu.class.getModule();
            String name = module.isNamed() ? module.getName() : "ALL-UNNAMED";
            return new Cpu(0, "native access is denied; start the JVM with --enable-native-access=" + name, true);
        } catch (NativeFailure | UnsupportedOperationException e) {
            return new Cpu(0, String.valueOf(e.getMessage()), true);
        }
    }

    @SuppressWarnings("restricted") // Native access is this package's job.
    private static void requireNativeAccess() {
        var _ = MemorySegment.NULL.reinterpret(0);
    }

    private static int level(MemorySegment cpuid) {
        // OSXSAVE makes xgetbv legal, and implies that the leaves go beyond 7.
        if (!has(leaf(cpuid, 1), V3_BASIC)) return 0;
        long state = Downcalls.call(cpuid.asSlice(CPUID.length() / 2));
        long structured = leaf(cpuid, 7);
        long extended = leaf(cpuid, 0x80000001L);
        if (!has(state, YMM_STATE) || !has(structured, V3_STRUCTURED) || !has(extended, V3_EXTENDED)) return 0;
        return has(state, ZMM_STATE) && has(structured, V4_STRUCTURED) ? 4 : 3;
    }

    /** The leaf is passed twice, because ecx holds the first argument on Windows and the fourth elsewhere. */
    private static long leaf(MemorySegment cpuid, long number) {
        return Downcalls.call(cpuid, number, 0, 0, number);
    }

    private static boolean has(long bits, long wanted) {
        return (bits & wanted) == wanted;
    }
}
