package dev.culebra.x86.asm;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The instruction table: one line for each encoding, to be read against Intel's manual. The first row that fits is
 * used. An instruction is emitted with a <em>size</em>: 4 or 8 bytes for general registers, or the vector length.
 *
 * <p>Operands: {@code r} is a general register and {@code v} a vector register of that size; {@code h} and {@code q}
 * are a half and a quarter of it; {@code x}, {@code y} and {@code k} are xmm, ymm and mask registers. {@code m} adds
 * memory, {@code /b} a broadcast, and {@code [v]} a vector index. {@code i} and {@code u} are signed and unsigned
 * immediates. A number is a width in bits.
 *
 * <p>Encodings: {@code V+E} is VEX where that will do and otherwise EVEX; {@code EW1} sets W under EVEX alone. The
 * operand that can be memory, or else the last register, goes into r/m; the others go into reg, vvvv and the immediate,
 * in that order. {@code MR} and {@code MVR} mark the exceptions. A suffix such as {@code _8} is no part of the name.
 */
@SuppressWarnings("ImmutableEnumChecker") // Its one changing field is a cache.
public enum Mnemonic {
    // spotless:off
    // General registers
    MOV("r, rm: 8B", "rm, r: 89", "rm, i32: C7 /0"),
    MOV_IMMEDIATE("r32, u32: B8 +r", "r64, i32: NP.W1 C7 /0", "r64, i64: NP.W1 B8 +r"),
    MOV_8("rm8, r8: 88", "rm8, i8: C6 /0"),
    MOV_16("rm16, r16: 66.W0 89"),
    MOVZX_8("r, rm8: NP.0F B6"),
    MOVZX_16("r, rm16: NP.0F B7"),
    MOVSX_8("r, rm8: NP.0F BE"),
    MOVSX_16("r, rm16: NP.0F BF"),
    MOVSXD("r64, rm32: NP.W1 63"),
    LEA("r, m: 8D"),
    PUSH("r64: 50 +r"),
    POP("r64: 58 +r"),
    ADD("r, rm: 03", "rm, r: 01", "rm, i8: 83 /0", "rm, i32: 81 /0"),
    OR("r, rm: 0B", "rm, r: 09", "rm, i8: 83 /1", "rm, i32: 81 /1"),
    AND("r, rm: 23", "rm, r: 21", "rm, i8: 83 /4", "rm, i32: 81 /4"),
    SUB("r, rm: 2B", "rm, r: 29", "rm, i8: 83 /5", "rm, i32: 81 /5"),
    XOR("r, rm: 33", "rm, r: 31", "rm, i8: 83 /6", "rm, i32: 81 /6"),
    CMP("r, rm: 3B", "rm, r: 39", "rm, i8: 83 /7", "rm, i32: 81 /7"),
    TEST("rm, r: 85", "rm, i32: F7 /0"),
    NOT("rm: F7 /2"),
    NEG("rm: F7 /3"),
    MUL("rm: F7 /4"),
    IMUL("rm: F7 /5", "r, rm: NP.0F AF", "r, rm, i8: 6B", "r, rm, i32: 69"),
    IDIV("rm: F7 /7"),
    CDQ(": 99"),
    CQO(": NP.W1 99"),
    SHL("rm, u8: C1 /4"),
    SHR("rm, u8: C1 /5"),
    SAR("rm, u8: C1 /7"),
    BTC("rm, u8: NP.0F BA /7"),
    BSWAP("r: NP.0F C8 +r"),
    POPCNT("r, rm: F3.0F B8"),
    TZCNT("r, rm: F3.0F BC"),
    LZCNT("r, rm: F3.0F BD"),
    SET("cc, rm8: NP.0F 90 /0"),
    CMOV("cc, r, rm: NP.0F 40"),
    JMP("rm64: FF /4"),
    RET(": C3"),
    RDTSC(": NP.0F 31"),

    // BMI1 and BMI2
    ANDN("r, r, rm: VEX.0F38 F2"),
    BLSR("r, rm: VEX.0F38 F3 /1"),
    BLSI("r, rm: VEX.0F38 F3 /3"),
    SHLX("r, rm, r: VEX.66.0F38 F7"),
    SHRX("r, rm, r: VEX.F2.0F38 F7"),
    SARX("r, rm, r: VEX.F3.0F38 F7"),
    RORX("r, rm, u8: VEX.F2.0F3A F0"),
    PDEP("r, r, rm: VEX.F2.0F38 F5"),
    PEXT("r, r, rm: VEX.F3.0F38 F5"),

    // Moves of floats and vectors
    VZEROUPPER(": VEX.0F 77"),
    VMOVD("x, rm32: V+E.66.0F 6E", "rm32, x: V+E.66.0F 7E"),
    VMOVQ("x, rm64: V+E.66.0F.W1 6E", "rm64, x: V+E.66.0F.W1 7E"),
    VMOVSS("x, m32: V+E.F3.0F 10", "m32, x: V+E.F3.0F 11"),
    VMOVSD("x, m64: V+E.F2.0F.EW1 10", "m64, x: V+E.F2.0F.EW1 11"),
    VMOVAPS("v, v: V+E.0F 28"),
    VMOVUPS("v, vm: V+E.0F 10", "m, v: V+E.0F 11"),
    VMOVUPD("v, vm: V+E.66.0F.EW1 10", "m, v: V+E.66.0F.EW1 11"),
    VMOVDQU32("v, vm: EVEX.F3.0F 6F"),
    VMOVDQU64("v, vm: EVEX.F3.0F.W1 6F"),
    VMASKMOVPS("v, v, m: VEX.66.0F38 2C", "m, v, v: VEX.66.0F38 2E MVR"),
    VMASKMOVPD("v, v, m: VEX.66.0F38 2D", "m, v, v: VEX.66.0F38 2F MVR"),
    VBROADCASTSS("v, xm32: V+E.66.0F38 18"),
    VBROADCASTSD("v, xm64: V+E.66.0F38.EW1 19"),
    VPBROADCASTD("v, xm32: V+E.66.0F38 58", "v, r32: EVEX.66.0F38 7C"),
    VPBROADCASTQ("v, xm64: V+E.66.0F38.EW1 59", "v, r64: EVEX.66.0F38.W1 7C"),
    VPGATHERDD("v, m32[v], v: VEX.66.0F38 90", "v, m32[v]: EVEX.66.0F38 90"),
    VPGATHERDQ("v, m64[h], v: VEX.66.0F38.W1 90", "v, m64[h]: EVEX.66.0F38.W1 90"),
    VPGATHERQD("h, m32[v], h: VEX.66.0F38 91", "h, m32[v]: EVEX.66.0F38 91"),
    VPGATHERQQ("v, m64[v], v: VEX.66.0F38.W1 91", "v, m64[v]: EVEX.66.0F38.W1 91"),
    VPSCATTERDD("m32[v], v: EVEX.66.0F38 A0"),
    VPSCATTERDQ("m64[h], v: EVEX.66.0F38.W1 A0"),
    VPSCATTERQD("m32[v], h: EVEX.66.0F38 A1"),
    VPSCATTERQQ("m64[v], v: EVEX.66.0F38.W1 A1"),

    // Floating-point arithmetic
    VADDSS("x, x, xm32: V+E.F3.0F 58"),
    VADDSD("x, x, xm64: V+E.F2.0F.EW1 58"),
    VADDPS("v, v, vm/b: V+E.0F 58"),
    VADDPD("v, v, vm/b: V+E.66.0F.EW1 58"),
    VMULSS("x, x, xm32: V+E.F3.0F 59"),
    VMULSD("x, x, xm64: V+E.F2.0F.EW1 59"),
    VMULPS("v, v, vm/b: V+E.0F 59"),
    VMULPD("v, v, vm/b: V+E.66.0F.EW1 59"),
    VSUBSS("x, x, xm32: V+E.F3.0F 5C"),
    VSUBSD("x, x, xm64: V+E.F2.0F.EW1 5C"),
    VSUBPS("v, v, vm/b: V+E.0F 5C"),
    VSUBPD("v, v, vm/b: V+E.66.0F.EW1 5C"),
    VMINSS("x, x, xm32: V+E.F3.0F 5D"),
    VMINSD("x, x, xm64: V+E.F2.0F.EW1 5D"),
    VMINPS("v, v, vm/b: V+E.0F 5D"),
    VMINPD("v, v, vm/b: V+E.66.0F.EW1 5D"),
    VDIVSS("x, x, xm32: V+E.F3.0F 5E"),
    VDIVSD("x, x, xm64: V+E.F2.0F.EW1 5E"),
    VDIVPS("v, v, vm/b: V+E.0F 5E"),
    VDIVPD("v, v, vm/b: V+E.66.0F.EW1 5E"),
    VMAXSS("x, x, xm32: V+E.F3.0F 5F"),
    VMAXSD("x, x, xm64: V+E.F2.0F.EW1 5F"),
    VMAXPS("v, v, vm/b: V+E.0F 5F"),
    VMAXPD("v, v, vm/b: V+E.66.0F.EW1 5F"),
    VSQRTSS("x, x, xm32: V+E.F3.0F 51"),
    VSQRTSD("x, x, xm64: V+E.F2.0F.EW1 51"),
    VSQRTPS("v, vm/b: V+E.0F 51"),
    VSQRTPD("v, vm/b: V+E.66.0F.EW1 51"),
    VANDPS("v, v, vm/b: V+E.0F 54"),
    VANDPD("v, v, vm/b: V+E.66.0F.EW1 54"),
    VANDNPS("v, v, vm/b: V+E.0F 55"),
    VORPS("v, v, vm/b: V+E.0F 56"),
    VORPD("v, v, vm/b: V+E.66.0F.EW1 56"),
    VXORPS("v, v, vm/b: V+E.0F 57"),
    VXORPD("v, v, vm/b: V+E.66.0F.EW1 57"),
    VFMADD132SS("x, x, xm32: V+E.66.0F38 99"),
    VFMADD132SD("x, x, xm64: V+E.66.0F38.W1 99"),
    VFMADD132PS("v, v, vm/b: V+E.66.0F38 98"),
    VFMADD132PD("v, v, vm/b: V+E.66.0F38.W1 98"),
    VFMADD213SS("x, x, xm32: V+E.66.0F38 A9"),
    VFMADD213SD("x, x, xm64: V+E.66.0F38.W1 A9"),
    VFMADD213PS("v, v, vm/b: V+E.66.0F38 A8"),
    VFMADD213PD("v, v, vm/b: V+E.66.0F38.W1 A8"),
    VFMADD231SS("x, x, xm32: V+E.66.0F38 B9"),
    VFMADD231SD("x, x, xm64: V+E.66.0F38.W1 B9"),
    VFMADD231PS("v, v, vm/b: V+E.66.0F38 B8"),
    VFMADD231PD("v, v, vm/b: V+E.66.0F38.W1 B8"),
    VFMSUB132SS("x, x, xm32: V+E.66.0F38 9B"),
    VFMSUB132SD("x, x, xm64: V+E.66.0F38.W1 9B"),
    VFMSUB132PS("v, v, vm/b: V+E.66.0F38 9A"),
    VFMSUB132PD("v, v, vm/b: V+E.66.0F38.W1 9A"),
    VFMSUB213SS("x, x, xm32: V+E.66.0F38 AB"),
    VFMSUB213SD("x, x, xm64: V+E.66.0F38.W1 AB"),
    VFMSUB213PS("v, v, vm/b: V+E.66.0F38 AA"),
    VFMSUB213PD("v, v, vm/b: V+E.66.0F38.W1 AA"),
    VFMSUB231SS("x, x, xm32: V+E.66.0F38 BB"),
    VFMSUB231SD("x, x, xm64: V+E.66.0F38.W1 BB"),
    VFMSUB231PS("v, v, vm/b: V+E.66.0F38 BA"),
    VFMSUB231PD("v, v, vm/b: V+E.66.0F38.W1 BA"),
    VFNMADD132SS("x, x, xm32: V+E.66.0F38 9D"),
    VFNMADD132SD("x, x, xm64: V+E.66.0F38.W1 9D"),
    VFNMADD132PS("v, v, vm/b: V+E.66.0F38 9C"),
    VFNMADD132PD("v, v, vm/b: V+E.66.0F38.W1 9C"),
    VFNMADD213SS("x, x, xm32: V+E.66.0F38 AD"),
    VFNMADD213SD("x, x, xm64: V+E.66.0F38.W1 AD"),
    VFNMADD213PS("v, v, vm/b: V+E.66.0F38 AC"),
    VFNMADD213PD("v, v, vm/b: V+E.66.0F38.W1 AC"),
    VFNMADD231SS("x, x, xm32: V+E.66.0F38 BD"),
    VFNMADD231SD("x, x, xm64: V+E.66.0F38.W1 BD"),
    VFNMADD231PS("v, v, vm/b: V+E.66.0F38 BC"),
    VFNMADD231PD("v, v, vm/b: V+E.66.0F38.W1 BC"),
    VROUNDPS("v, vm, u8: VEX.66.0F3A 08"),
    VROUNDPD("v, vm, u8: VEX.66.0F3A 09"),
    VRNDSCALEPS("v, vm/b, u8: EVEX.66.0F3A 08"),
    VRNDSCALEPD("v, vm/b, u8: EVEX.66.0F3A.W1 09"),
    VROUNDSS("x, x, xm32, u8: VEX.66.0F3A 0A"),
    VROUNDSD("x, x, xm64, u8: VEX.66.0F3A 0B"),
    VRNDSCALESS("x, x, xm32, u8: EVEX.66.0F3A 0A"),
    VRNDSCALESD("x, x, xm64, u8: EVEX.66.0F3A.W1 0B"),
    VRANGEPS("v, v, vm/b, u8: EVEX.66.0F3A 50"),
    VRANGEPD("v, v, vm/b, u8: EVEX.66.0F3A.W1 50"),

    // Conversions
    VCVTSI2SS("x, x, rm: V+E.F3.0F 2A"),
    VCVTSI2SD("x, x, rm: V+E.F2.0F 2A"),
    VCVTTSS2SI("r, xm32: V+E.F3.0F 2C"),
    VCVTTSD2SI("r, xm64: V+E.F2.0F 2C"),
    VCVTSS2SD("x, x, xm32: V+E.F3.0F 5A"),
    VCVTSD2SS("x, x, xm64: V+E.F2.0F.EW1 5A"),
    VCVTDQ2PS("v, vm/b: V+E.0F 5B"),
    VCVTDQ2PD("v, hm/b: V+E.F3.0F E6"),
    VCVTQQ2PS("h, vm/b: EVEX.0F.W1 5B"),
    VCVTQQ2PD("v, vm/b: EVEX.F3.0F.W1 E6"),
    VCVTTPS2DQ("v, vm/b: V+E.F3.0F 5B"),
    VCVTTPD2DQ("h, vm/b: V+E.66.0F.EW1 E6"),
    VCVTTPD2QQ("v, vm/b: EVEX.66.0F.W1 7A"),
    VCVTPS2PD("v, hm/b: V+E.0F 5A"),
    VCVTPD2PS("h, vm/b: V+E.66.0F.EW1 5A"),
    VCVTPH2PS("v, hm: V+E.66.0F38 13"),
    VCVTPS2PH("hm, v, u8: V+E.66.0F3A 1D"),
    VPMOVSXBD("v, qm: V+E.66.0F38 21"),
    VPMOVSXWD("v, hm: V+E.66.0F38 23"),
    VPMOVSXDQ("v, hm: V+E.66.0F38 25"),
    VPMOVZXBD("v, qm: V+E.66.0F38 31"),
    VPMOVZXWD("v, hm: V+E.66.0F38 33"),
    VPMOVZXDQ("v, hm: V+E.66.0F38 35"),
    VPMOVDB("qm, v: EVEX.F3.0F38 31"),
    VPMOVDW("hm, v: EVEX.F3.0F38 33"),
    VPMOVQD("hm, v: EVEX.F3.0F38 35"),

    // Integer vectors
    VPADDB("v, v, vm: V+E.66.0F FC"),
    VPADDD("v, v, vm/b: V+E.66.0F FE"),
    VPADDQ("v, v, vm/b: V+E.66.0F.EW1 D4"),
    VPSUBD("v, v, vm/b: V+E.66.0F FA"),
    VPSUBQ("v, v, vm/b: V+E.66.0F.EW1 FB"),
    VPMULLD("v, v, vm/b: V+E.66.0F38 40"),
    VPMULLQ("v, v, vm/b: EVEX.66.0F38.W1 40"),
    VPMULDQ("v, v, vm/b: V+E.66.0F38.EW1 28"),
    VPMULUDQ("v, v, vm/b: V+E.66.0F.EW1 F4"),
    VPMADDWD("v, v, vm: V+E.66.0F F5"),
    VPMADDUBSW("v, v, vm: V+E.66.0F38 04"),
    VPSADBW("v, v, vm: V+E.66.0F F6"),
    VPABSD("v, vm/b: V+E.66.0F38 1E"),
    VPABSQ("v, vm/b: EVEX.66.0F38.W1 1F"),
    VPMINSD("v, v, vm/b: V+E.66.0F38 39"),
    VPMINSQ("v, v, vm/b: EVEX.66.0F38.W1 39"),
    VPMAXSD("v, v, vm/b: V+E.66.0F38 3D"),
    VPMAXSQ("v, v, vm/b: EVEX.66.0F38.W1 3D"),
    VPMAXUD("v, v, vm/b: V+E.66.0F38 3F"),
    VPAND("v, v, vm: VEX.66.0F DB"),
    VPANDD("v, v, vm/b: EVEX.66.0F DB"),
    VPANDQ("v, v, vm/b: EVEX.66.0F.W1 DB"),
    VPANDN("v, v, vm: VEX.66.0F DF"),
    VPANDND("v, v, vm/b: EVEX.66.0F DF"),
    VPANDNQ("v, v, vm/b: EVEX.66.0F.W1 DF"),
    VPOR("v, v, vm: VEX.66.0F EB"),
    VPORD("v, v, vm/b: EVEX.66.0F EB"),
    VPORQ("v, v, vm/b: EVEX.66.0F.W1 EB"),
    VPXOR("v, v, vm: VEX.66.0F EF"),
    VPXORD("v, v, vm/b: EVEX.66.0F EF"),
    VPXORQ("v, v, vm/b: EVEX.66.0F.W1 EF"),
    VPTERNLOGD("v, v, vm/b, u8: EVEX.66.0F3A 25"),
    VPTERNLOGQ("v, v, vm/b, u8: EVEX.66.0F3A.W1 25"),
    VPSLLD("v, v, u8: VEX.66.0F 72 /6", "v, vm/b, u8: EVEX.66.0F 72 /6"),
    VPSLLQ("v, v, u8: VEX.66.0F 73 /6", "v, vm/b, u8: EVEX.66.0F.W1 73 /6"),
    VPSRLD("v, v, u8: VEX.66.0F 72 /2", "v, vm/b, u8: EVEX.66.0F 72 /2"),
    VPSRLQ("v, v, u8: VEX.66.0F 73 /2", "v, vm/b, u8: EVEX.66.0F.W1 73 /2"),
    VPSRAD("v, v, u8: VEX.66.0F 72 /4", "v, vm/b, u8: EVEX.66.0F 72 /4"),
    VPSRAQ("v, vm/b, u8: EVEX.66.0F.W1 72 /4"),
    VPROLD("v, vm/b, u8: EVEX.66.0F 72 /1"),
    VPROLQ("v, vm/b, u8: EVEX.66.0F.W1 72 /1"),
    VPSLLVD("v, v, vm/b: V+E.66.0F38 47"),
    VPSLLVQ("v, v, vm/b: V+E.66.0F38.W1 47"),
    VPSRLVD("v, v, vm/b: V+E.66.0F38 45"),
    VPSRLVQ("v, v, vm/b: V+E.66.0F38.W1 45"),
    VPSRAVD("v, v, vm/b: V+E.66.0F38 46"),
    VPSRAVQ("v, v, vm/b: EVEX.66.0F38.W1 46"),
    VPROLVD("v, v, vm/b: EVEX.66.0F38 15"),
    VPROLVQ("v, v, vm/b: EVEX.66.0F38.W1 15"),
    VPLZCNTD("v, vm/b: EVEX.66.0F38 44"),
    VPLZCNTQ("v, vm/b: EVEX.66.0F38.W1 44"),

    // Comparisons and blends
    VUCOMISS("x, xm32: V+E.0F 2E"),
    VUCOMISD("x, xm64: V+E.66.0F.EW1 2E"),
    VCMPSS("x, x, xm32, u8: VEX.F3.0F C2", "k, x, xm32, u8: EVEX.F3.0F C2"),
    VCMPSD("x, x, xm64, u8: VEX.F2.0F C2", "k, x, xm64, u8: EVEX.F2.0F.W1 C2"),
    VCMPPS("v, v, vm, u8: VEX.0F C2", "k, v, vm/b, u8: EVEX.0F C2"),
    VCMPPD("v, v, vm, u8: VEX.66.0F C2", "k, v, vm/b, u8: EVEX.66.0F.W1 C2"),
    VPCMPEQD("v, v, vm: VEX.66.0F 76"),
    VPCMPEQQ("v, v, vm: VEX.66.0F38 29"),
    VPCMPGTD("v, v, vm: VEX.66.0F 66"),
    VPCMPGTQ("v, v, vm: VEX.66.0F38 37"),
    VPCMPD("k, v, vm/b, u8: EVEX.66.0F3A 1F"),
    VPCMPQ("k, v, vm/b, u8: EVEX.66.0F3A.W1 1F"),
    VPCMPUD("k, v, vm/b, u8: EVEX.66.0F3A 1E"),
    VPCMPUQ("k, v, vm/b, u8: EVEX.66.0F3A.W1 1E"),
    VPTESTMD("k, v, vm/b: EVEX.66.0F38 27"),
    VPTESTMQ("k, v, vm/b: EVEX.66.0F38.W1 27"),
    VPTESTNMD("k, v, vm/b: EVEX.F3.0F38 27"),
    VPTESTNMQ("k, v, vm/b: EVEX.F3.0F38.W1 27"),
    VTESTPS("v, vm: VEX.66.0F38 0E"),
    VMOVMSKPS("r32, v: VEX.0F 50"),
    VMOVMSKPD("r32, v: VEX.66.0F 50"),
    VBLENDVPS("v, v, vm, v: VEX.66.0F3A 4A"),
    VBLENDVPD("v, v, vm, v: VEX.66.0F3A 4B"),
    VPBLENDD("v, v, vm, u8: VEX.66.0F3A 02"),
    VBLENDMPS("v, v, vm/b: EVEX.66.0F38 65"),
    VBLENDMPD("v, v, vm/b: EVEX.66.0F38.W1 65"),
    VPBLENDMD("v, v, vm/b: EVEX.66.0F38 64"),
    VPBLENDMQ("v, v, vm/b: EVEX.66.0F38.W1 64"),

    // Shuffles
    VPEXTRD("rm32, x, u8: V+E.66.0F3A 16"),
    VPEXTRQ("rm64, x, u8: V+E.66.0F3A.W1 16"),
    VPINSRB("x, x, m8, u8: V+E.66.0F3A 20"),
    VPINSRD("x, x, m32, u8: VEX.66.0F3A 22"),
    VPINSRQ("x, x, m64, u8: VEX.66.0F3A.W1 22"),
    VPINSRW("x, x, m16, u8: V+E.66.0F C4"),
    VEXTRACTF128("xm128, v, u8: VEX.66.0F3A 19"),
    VEXTRACTF32X4("xm128, v, u8: EVEX.66.0F3A 19"),
    VEXTRACTF64X4("ym256, v, u8: EVEX.66.0F3A.W1 1B"),
    VINSERTF128("v, v, xm128, u8: VEX.66.0F3A 18"),
    VINSERTF32X4("v, v, xm128, u8: EVEX.66.0F3A 18"),
    VINSERTF64X4("v, v, ym256, u8: EVEX.66.0F3A.W1 1A"),
    VPSHUFB("v, v, vm: V+E.66.0F38 00"),
    VPSHUFD("v, vm/b, u8: V+E.66.0F 70"),
    VSHUFPS("v, v, vm/b, u8: V+E.0F C6"),
    VPUNPCKLDQ("v, v, vm/b: V+E.66.0F 62"),
    VPUNPCKHDQ("v, v, vm/b: V+E.66.0F 6A"),
    VPALIGNR("v, v, vm, u8: V+E.66.0F3A 0F"),
    VPERM2F128("v, v, vm, u8: VEX.66.0F3A 06"),
    VPERMPD("v, vm/b, u8: V+E.66.0F3A.W1 01"),
    VSHUFF64X2("v, v, vm/b, u8: EVEX.66.0F3A.W1 23"),
    VPERMD("v, v, vm/b: V+E.66.0F38 36"),
    VPERMQ("v, v, vm/b: EVEX.66.0F38.W1 36"),
    VPERMI2D("v, v, vm/b: EVEX.66.0F38 76"),
    VPERMI2Q("v, v, vm/b: EVEX.66.0F38.W1 76"),
    VPERMT2D("v, v, vm/b: EVEX.66.0F38 7E"),
    VPCOMPRESSD("v, v: EVEX.66.0F38 8B MR"),
    VPCOMPRESSQ("v, v: EVEX.66.0F38.W1 8B MR"),

    // Mask registers
    KMOVW("k, km16: VEX.0F 90", "m16, k: VEX.0F 91", "k, r32: VEX.0F 92", "r32, k: VEX.0F 93"),
    KANDW("k, k, k: VEX.0F.L1 41"),
    KANDNW("k, k, k: VEX.0F.L1 42"),
    KORW("k, k, k: VEX.0F.L1 45"),
    KXNORW("k, k, k: VEX.0F.L1 46"),
    KXORW("k, k, k: VEX.0F.L1 47"),
    KNOTB("k, k: VEX.66.0F 44"),
    KNOTW("k, k: VEX.0F 44"),
    KORTESTW("k, k: VEX.0F 98"),
    KORTESTB("k, k: VEX.66.0F 98"),
    KTESTW("k, k: VEX.0F 99");
    // spotless:on

    private final String[] rows;
    /** These are parsed at first use, which spares a cold JVM the rest of the table. */
    private volatile Encoding @Nullable [] encodings;

    Mnemonic(String... rows) {
        this.rows = rows;
    }

    Encoding[] encodings() {
        Encoding[] parsed = encodings;
        if (parsed == null) {
            parsed = new Encoding[rows.length];
            for (int k = 0; k < rows.length; k++) parsed[k] = new Encoding(rows[k]);
            encodings = parsed;
        }
        return parsed;
    }

    /**
     * Gives which of {@code count} operands can be in memory, given the bank of the first register: bit k is operand k.
     */
    public int memoryOperands(int count, Register.Bank first, boolean hasEvex) {
        int places = 0;
        for (Encoding row : encodings()) {
            boolean fits = row.operands.length == count && (hasEvex || !row.isEvexOnly());
            if (!fits || row.operands[row.operands[0].isCondition ? 1 : 0].bank != first) continue;
            if (row.rm != Encoding.ABSENT && row.operands[row.rm].takesMemory) places |= 1 << row.rm;
        }
        return places;
    }

    /** Gives the width of the element that its EVEX form can broadcast from memory, or 0. */
    public int broadcastBytes() {
        for (Encoding row : encodings()) {
            if (row.hasEvex && row.operands[row.rm].takesBroadcast) return row.broadcastBytes();
        }
        return 0;
    }

    String text() {
        int suffix = name().indexOf('_');
        return (suffix < 0 ? name() : name().substring(0, suffix)).toLowerCase(Locale.ROOT);
    }
}
