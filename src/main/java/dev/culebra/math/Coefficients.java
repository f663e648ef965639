package dev.culebra.math;

/** Written by {@code CoefficientTool}: change that, and run it again. */
final class Coefficients {
    /** 16 / ln 2. */
    static final double STEPS_PER_LN = 0x1.71547652b82fep4;

    /** ln(2) / 16: the high part. */
    static final double LN_STEP_HIGH = 0x1.62e42fefap-5;

    /** The low part. */
    static final double LN_STEP_LOW = 0x1.cf79abc9e3b3ap-44;

    /** The bits of 2^(j/16), less j shifted left by 48. */
    static final long[] EXP_SCALE = {
        0x3ff0000000000000L, 0x3fefb5586cf9890fL, 0x3fef72b83c7d517bL, 0x3fef387a6e756238L,
        0x3fef06fe0a31b715L, 0x3feedea64c123422L, 0x3feebfdad5362a27L, 0x3feeab07dd485429L,
        0x3feea09e667f3bcdL, 0x3feea11473eb0187L, 0x3feeace5422aa0dbL, 0x3feec49182a3f090L,
        0x3feee89f995ad3adL, 0x3fef199bdd85529cL, 0x3fef5818dcfba487L, 0x3fefa4afa2a490daL,
    };

    /** The logarithm of 2^(j/16) over its rounded value. */
    static final double[] EXP_SCALE_ERROR = {
        0x0.0p0,
        0x1.79aa6p-54,
        -0x1.01b16p-55,
        0x1.68efep-54,
        0x1.34d75p-55,
        0x1.59f49p-55,
        0x1.690cfp-56,
        0x1.063e2p-54,
        -0x1.3b3fp-54,
        -0x1.b32ddp-56,
        0x1.db73p-55,
        0x1.1affcp-56,
        0x1.c1a78p-55,
        0x1.36eaep-56,
        0x1.4a386p-56,
        -0x1.ff713p-55,
    };

    /** P in e^r = 1 + r + r^2 P(r), to 56 bits. */
    static final double[] EXP = {
        0x1.0000000000005p-1, 0x1.555555548f769p-3, 0x1.55555554619b2p-5, 0x1.11123abcd3574p-7, 0x1.6c185afcf1ccp-10,
    };

    /** P in e^r - 1 = r + r^2 P(r), to 59 bits. */
    static final double[] EXPM1 = {
        0x1.0000000000003p-1,
        0x1.5555555555556p-3,
        0x1.5555555498b3ap-5,
        0x1.1111111098ca9p-7,
        0x1.6c183416a1cfp-10,
        0x1.a01badae076acp-13,
    };

    /** For each step, a short c near the reciprocal of its middle. */
    static final double[] LOG_RECIPROCAL = {
        0x1.0p0, 0x1.ep-1, 0x1.c8p-1, 0x1.bp-1,
        0x1.98p-1, 0x1.88p-1, 0x1.7p-1, 0x1.6p-1,
        0x1.58p-1, 0x1.48p-1, 0x1.38p-1, 0x1.3p-1,
        0x1.28p-1, 0x1.18p-1, 0x1.1p-1, 0x1.08p-1,
    };

    /** ln(1/c) - j ln(2) / 16: the high parts. */
    static final double[] LOG_HIGH = {
        0x0.0p0, 0x1.5b9dcd8848p-6, 0x1.de3919229p-6, 0x1.47238b062cp-5,
        0x1.b87d3cdad4p-5, 0x1.9d525165dp-5, 0x1.1ffef1ff48p-4, 0x1.249fe72f54p-4,
        0x1.a2b0220ca8p-5, 0x1.c5f7343608p-5, 0x1.fcc27860e4p-5, 0x1.6ea8d38474p-5,
        0x1.cc78036d78p-6, 0x1.4a923e726cp-5, 0x1.aa4aa7bccp-6, 0x1.9b3d5df06p-7,
    };

    /** The low parts. */
    static final double[] LOG_LOW = {
        0x0.0p0,
        -0x1.78890c504fa24p-47,
        -0x1.9a672b8a95853p-43,
        -0x1.dc16c985a6bdap-43,
        -0x1.5b9eeb04bf2f1p-42,
        -0x1.fb9a3383a880bp-42,
        -0x1.3cdcd05605ff6p-41,
        -0x1.6cab0718b9939p-41,
        -0x1.9a0b359c65209p-41,
        -0x1.e31fbf047273cp-41,
        -0x1.1f9b4c16ab872p-40,
        -0x1.36d18b38acebfp-40,
        -0x1.56682d193ff52p-40,
        -0x1.7464cbaebf084p-40,
        -0x1.7763fb4528424p-40,
        -0x1.afc87881a0c9cp-40,
    };

    /** log10(e): the high part. */
    static final double LOG10_E_HIGH = 0x1.bcb7b1526e50ep-2;

    /** The low part. */
    static final double LOG10_E_LOW = 0x1.95355baaafad3p-57;

    /** log10(2) / 16: the high part. */
    static final double LOG10_STEP_HIGH = 0x1.34413509fp-6;

    /** The low part. */
    static final double LOG10_STEP_LOW = 0x1.e7fbcc47c4acdp-44;

    /** log10(1/c) - j log10(2) / 16: the high parts. */
    static final double[] LOG10_HIGH = {
        0x0.0p0, 0x1.2def8f873p-7, 0x1.9f6116d44p-7, 0x1.1c2631101p-6,
        0x1.7e9aa41748p-6, 0x1.6701aca7f8p-6, 0x1.f44cd271d8p-6, 0x1.fc574df54p-6,
        0x1.6baaf47c98p-6, 0x1.8a4f3e5b38p-6, 0x1.b9e72c1958p-6, 0x1.3e79f3c108p-6,
        0x1.8ff547583p-7, 0x1.1f216be988p-6, 0x1.7245aec89p-7, 0x1.6532c2538p-8,
    };

    /** The low parts. */
    static final double[] LOG10_LOW = {
        0x0.0p0,
        -0x1.d11c4d363f28p-45,
        -0x1.b0a02dcce8221p-43,
        -0x1.6dc2882b12b07p-42,
        -0x1.6dfd9d17ddee5p-42,
        -0x1.1914f9f462b4ap-41,
        -0x1.4e0c5790eb629p-41,
        -0x1.98efa91c0f501p-41,
        -0x1.e6dd851b4f929p-41,
        -0x1.0819cc7d31eeap-40,
        -0x1.1dfe3c8a624b9p-40,
        -0x1.389951ddb343bp-40,
        -0x1.6616f759d1915p-40,
        -0x1.76934b6d1f0b4p-40,
        -0x1.9c84702e8a05dp-40,
        -0x1.c872452e6db37p-40,
    };

    /** P in ln(1 + r) = r + r^2 P(r), to 55 bits. */
    static final double[] LOG = {
        -0x1.fffffffffff97p-2, 0x1.55555555553f2p-2, -0x1.000000012ed43p-2, 0x1.9999999e46c9p-3,
        -0x1.555538033d90cp-3, 0x1.24921fe9eb75fp-3, -0x1.008654e6a0bdep-3, 0x1.c843e6458fef4p-4,
    };

    /** P in 2 atanh(s/2) = s + s^3 P(s^2), to 70 bits. */
    static final double[] POW_LOG = {
        0x1.5555555555554p-4, 0x1.99999999acd99p-7, 0x1.249246718186dp-9, 0x1.c768d2daf5b05p-12,
    };

    /** 2 / pi. */
    static final double TWO_OVER_PI = 0x1.45f306dc9c883p-1;

    /** pi / 2: the high part. */
    static final double HALF_PI_HIGH = 0x1.921fb54442d18p0;

    /** The low part. */
    static final double HALF_PI_LOW = 0x1.1a62633145c07p-54;

    /** The leading bits of the low part. */
    static final double HALF_PI_SECOND = 0x1.1a62633p-54;

    /** The rest of the low part. */
    static final double HALF_PI_THIRD = 0x1.45c06e0e68948p-86;

    /** 2 / pi, with the binary point after the first word. */
    static final long[] TWO_OVER_PI_BITS = {
        0x0000000000000000L, 0xa2f9836e4e441529L, 0xfc2757d1f534ddc0L, 0xdb6295993c439041L,
        0xfe5163abdebbc561L, 0xb7246e3a424dd2e0L, 0x06492eea09d1921cL, 0xfe1deb1cb129a73eL,
        0xe88235f52ebb4484L, 0xe99c7026b45f7e41L, 0x3991d639835339f4L, 0x9c845f8bbdf9283bL,
        0x1ff897ffde05980fL, 0xef2f118b5a0a6d1fL, 0x6d367ecf27cb09b7L, 0x4f463f669e5fea2dL,
        0x7527bac7ebe5f17bL, 0x3d0739f78a5292eaL, 0x6bfb5fb11f8d5d08L, 0x56033046fc7b6babL,
        0xf0cfbc209af4361dL, 0xa9e391615ee61b08L, 0x6599855f14a06840L, 0x8dffd8804d732731L,
        0x06061556ca73a8c9L, 0x60e27bc08c6b47c4L, 0x19c367cddce8092aL, 0x8359c4768b961ca6L,
        0xddaf44d15719053eL, 0xa5ff07053f7e33e8L, 0x32c2de4f98327dbbL, 0xc33d26ef6b1e5ef8L,
    };

    /** P in sin r = r - r^3 P(r^2), to 58 bits. */
    static final double[] SIN = {
        0x1.5555555555549p-3,
        -0x1.111111110f8a5p-7,
        0x1.a01a019c15e67p-13,
        -0x1.71de357ae3689p-19,
        0x1.ae5e686b8104p-26,
        -0x1.5d9393cc3cc94p-33,
    };

    /** P in cos r = 1 - r^2/2 + r^4 P(r^2), to 64 bits. */
    static final double[] COS = {
        0x1.555555555554cp-5,
        -0x1.6c16c16c1521ep-10,
        0x1.a01a019cbf387p-16,
        -0x1.27e4f8128e9e4p-22,
        0x1.1ee9f1325fd17p-29,
        -0x1.8fb11e14f7893p-37,
    };

    /** P in asin t = t + t^3 P(t^2), to 59 bits. */
    static final double[] ASIN = {
        0x1.5555555555578p-3,
        0x1.333333332df22p-4,
        0x1.6db6db722a7e1p-5,
        0x1.f1c71a8c0acc5p-6,
        0x1.6e8bdfd85af91p-6,
        0x1.1c49df226aec1p-6,
        0x1.ca212667c7a88p-7,
        0x1.757897a5d9cffp-7,
        0x1.61846d225bceap-7,
        0x1.e1c17ab5211f8p-9,
        0x1.64e0c7d826962p-6,
        -0x1.59c46f3457743p-6,
        0x1.0bd3c3fa018a4p-5,
    };

    /** The arc tangent of each node: the high parts. */
    static final double[] ATAN_HIGH = {
        0x1.1b6e192ebbe44p0, 0x1.30b6d796a4da8p0, 0x1.3fc176b7a855ep0, 0x1.921fb54442d18p0,
        0x0.0p0, 0x1.362773707ebc8p-2, 0x1.6f61941e4defp-2, 0x1.a64eec3cc23f8p-2,
        0x1.dac670561bb48p-2, 0x1.1e00babdefebp-1, 0x1.4978fa3269eep-1, 0x1.700a7c578463p-1,
        0x1.921fb54442d18p-1, 0x1.cac7c57846f9cp-1, 0x1.f730bd281f698p-1, 0x1.0d38f2c5ba09ep0,
    };

    /** The low parts. */
    static final double[] ATAN_LOW = {
        0x1.b1b46p-54, 0x1.6254dp-54, 0x1.fd77dp-52, 0x1.1a626p-54,
        0x0.0p0, 0x1.e69c6p-53, 0x1.1ce2bp-55, 0x1.2db21p-52,
        0x1.da2b8p-52, 0x1.f9b5dp-52, 0x1.24833p-53, 0x1.e73cbp-52,
        0x1.1a626p-55, 0x1.21b5cp-52, 0x1.90079p-52, 0x1.21792p-53,
    };

    /** P in atan t = t + t^3 P(t^2), to 57 bits. */
    static final double[] ATAN = {
        -0x1.55555555554ffp-2, 0x1.9999999987959p-3, -0x1.2492491a34e6cp-3, 0x1.c71c6bec10f5dp-4,
        -0x1.745c271e6f896p-4, 0x1.3afc5a6397a81p-4, -0x1.0fa8750e08d41p-4, 0x1.c737f637337e5p-5,
        -0x1.1de39833ee6b1p-5,
    };

    /** P in (1 + d)^(-1/3) = 1 + d P(d), to 32 bits. */
    static final double[] CBRT = {
        -0x1.55555641f2447p-2,
        0x1.c71c7016214edp-3,
        -0x1.61f4490e34b77p-3,
        0x1.26fb473aa639ep-3,
        -0x1.038f04729146dp-3,
        0x1.c9ff8e8540e61p-4,
    };

    private Coefficients() {}
}
