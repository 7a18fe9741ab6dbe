/* First tries at exp and erf, as in quick.h, for an instruction set that keeps a table of 32 floats
 * in registers. `oracle sweep` is the proof of their margins too. */
#pragma once

#include "lib/fast/kernels/quick.h"

#define EXP_MARGIN 0x1p-35F
#define ERF_MARGIN 0x1.ap-23F
#define ERF_FLOOR 0x1p-13F

/* e^x = 2^k e^r, where k is a multiple of 1/32. About one cell in 2,000 stays in doubt. */
LS_INLINE attempt attempt_exp_wide(floats x) {
    // 2^(j / 32), and its relative error.
    static const float powers[] = {0x1p+0F,        0x1.059b0ep+0F, 0x1.0b5586p+0F, 0x1.11301ep+0F,
                                   0x1.172b84p+0F, 0x1.1d4874p+0F, 0x1.2387a6p+0F, 0x1.29e9ep+0F,
                                   0x1.306fep+0F,  0x1.371a74p+0F, 0x1.3dea64p+0F, 0x1.44e086p+0F,
                                   0x1.4bfdaep+0F, 0x1.5342b6p+0F, 0x1.5ab07ep+0F, 0x1.6247ecp+0F,
                                   0x1.6a09e6p+0F, 0x1.71f75ep+0F, 0x1.7a1148p+0F, 0x1.82589ap+0F,
                                   0x1.8ace54p+0F, 0x1.93737cp+0F, 0x1.9c4918p+0F, 0x1.a5503cp+0F,
                                   0x1.ae89fap+0F, 0x1.b7f77p+0F,  0x1.c199bep+0F, 0x1.cb720ep+0F,
                                   0x1.d5818ep+0F, 0x1.dfc974p+0F, 0x1.ea4afap+0F, 0x1.f50766p+0F};
    static const float errors[] = {0,
                                   -0x1.947416p-25F,
                                   0x1.8d96d4p-25F,
                                   -0x1.dda2fep-25F,
                                   -0x1.9c0c22p-27F,
                                   -0x1.a2fbb4p-25F,
                                   0x1.964902p-25F,
                                   -0x1.2b0dbcp-25F,
                                   0x1.125002p-25F,
                                   -0x1.cde8cep-26F,
                                   0x1.370be4p-25F,
                                   0x1.336de2p-30F,
                                   -0x1.0a3552p-25F,
                                   -0x1.c541b6p-26F,
                                   -0x1.00d8acp-27F,
                                   -0x1.6cb284p-25F,
                                   0x1.26055cp-26F,
                                   0x1.8b2bb8p-26F,
                                   -0x1.05cb44p-25F,
                                   -0x1.1c2142p-26F,
                                   0x1.67a1cap-28F,
                                   -0x1.348e56p-25F,
                                   0x1.a3b5e4p-28F,
                                   -0x1.0b7ec8p-25F,
                                   -0x1.f9c306p-27F,
                                   -0x1.e4c886p-26F,
                                   -0x1.6961b4p-28F,
                                   -0x1.b5151ep-28F,
                                   -0x1.a5217cp-28F,
                                   -0x1.ab7132p-26F,
                                   0x1.61428ep-28F,
                                   -0x1.2ad5f8p-27F};
    // Taylor's series of (e^r - 1 - r) / r^2.
    static const float coefficients[] = {1.0F / 24, 1.0F / 6, 1.0F / 2};
    const floats shift = splat(0x1.8p18F); // adding it leaves 32 k in the low bits

    floats shifted = fused(x, splat(0x1.715476p+0F), shift);
    floats k = shifted - shift;
    floats power = look_up_wide(powers, (words)shifted);
    floats r_high = fused(k, splat(-0x1.62e43p-1F), x); // exact
    floats r_low = fused(k, splat(0x1.05c61p-29F), look_up_wide(errors, (words)shifted));
    floats r = r_high + r_low;
    floats rest = fused(r * r, horner(coefficients, 3, r), r_low);
    floats high = fused(power, r_high, power);
    floats low = fused(power, rest, fused(power, r_high, power - high));

    floats under = high + (low - EXP_MARGIN);
    floats over = high + (low + EXP_MARGIN);
    floats result = scaled(under, k); // A subnormal one is rounded twice.
    return (attempt){result, all_agree_and_are_plain(under, over, result)};
}

/* erf |x| is a polynomial of degree 6 in r, the distance from the nearest j / 8. Each is mpmath's
 * `chebyfit` for |r| <= 1/16. For j = 0 it is r times that of erf(r) / r, for r >= 0.
 *
 * By j, these are the leading floats of the coefficients of 1 and of r. */
static const float erf_values[] = {0,
                                   0x1.1f5e1ap-3F,
                                   0x1.1af54ep-2F,
                                   0x1.9dd0d2p-2F,
                                   0x1.0a7ef6p-1F,
                                   0x1.3f196ep-1F,
                                   0x1.6c1c98p-1F,
                                   0x1.91724ap-1F,
                                   0x1.af767ap-1F,
                                   0x1.c6dad2p-1F,
                                   0x1.d8865ep-1F,
                                   0x1.e5768cp-1F,
                                   0x1.eea556p-1F,
                                   0x1.f4f694p-1F,
                                   0x1.f92d08p-1F,
                                   0x1.fbe61ep-1F,
                                   0x1.fd9ae2p-1F,
                                   0x1.fea422p-1F,
                                   0x1.ff4048p-1F,
                                   0x1.ff996p-1F,
                                   0x1.ffcaa8p-1F,
                                   0x1.ffe514p-1F,
                                   0x1.fff2dp-1F,
                                   0x1.fff9bap-1F,
                                   0x1.fffd1ap-1F,
                                   0x1.fffeb4p-1F,
                                   0x1.ffff7p-1F,
                                   0x1.ffffc4p-1F,
                                   0x1.ffffe8p-1F,
                                   0x1.fffff6p-1F,
                                   0x1.fffffcp-1F,
                                   0x1.fffffep-1F};
static const float erf_slopes[] = {
    0x1.20dd76p+0F,  0x1.1c62fap+0F,  0x1.0f5d16p+0F,  0x1.f5f0cep-1F,  0x1.c1efcap-1F,
    0x1.86e96ap-1F,  0x1.492e42p-1F,  0x1.0cab62p-1F,  0x1.a911fp-2F,   0x1.45e99cp-2F,
    0x1.e4653p-3F,   0x1.5ce596p-3F,  0x1.e72372p-4F,  0x1.499d48p-4F,  0x1.b0553p-5F,
    0x1.12ceb4p-5F,  0x1.529b9ep-6F,  0x1.94624ep-7F,  0x1.d4143ap-8F,  0x1.06918cp-8F,
    0x1.1d8318p-9F,  0x1.2ce898p-10F, 0x1.3360ccp-11F, 0x1.30539p-12F,  0x1.2408eap-13F,
    0x1.0f9e1cp-14F, 0x1.e9b5eap-16F, 0x1.abe0ap-17F,  0x1.6a5974p-18F, 0x1.296a72p-19F,
    0x1.d93722p-21F, 0x1.6ce1aep-22F};

/* The coefficients of r^6 down to r^2, and what is left of those of r and 1. */
static const float erf_rests[][32] = {
    {-0x1.496bfap-8F,  -0x1.72ae1p-6F,   -0x1.4b8046p-5F,  -0x1.99d826p-5F, -0x1.99614cp-5F,
     -0x1.52529ap-5F,  -0x1.b80574p-6F,  -0x1.5424e8p-7F,  0x1.2c2276p-8F,  0x1.fbc2e4p-7F,
     0x1.5c5cc2p-6F,   0x1.6a9cd4p-6F,   0x1.3c6016p-6F,   0x1.d836cap-7F,  0x1.25dd36p-7F,
     0x1.0dad74p-8F,   0x1.ecf892p-12F,  -0x1.dafe98p-10F, -0x1.7bc8cep-9F, -0x1.97a2d2p-9F,
     -0x1.6e91dep-9F,  -0x1.267734p-9F,  -0x1.b29e12p-10F, -0x1.2b1b4p-10F, -0x1.836dccp-11F,
     -0x1.db159p-12F,  -0x1.14ea3ep-12F, -0x1.33d40ap-13F, -0x1.4710ep-14F, -0x1.4cbf4ep-15F,
     -0x1.449ecep-16F, -0x1.300a7ep-17F},
    {0x1.cfa15ap-4F,  0x1.aa0e8ap-4F,  0x1.477208p-4F,  0x1.743a78p-5F,  0x1.e25968p-8F,
     -0x1.bf95dcp-6F, -0x1.b32216p-5F, -0x1.12cbc6p-4F, -0x1.1af4bap-4F, -0x1.f5d362p-5F,
     -0x1.824dc2p-5F, -0x1.f59b3cp-6F, -0x1.e832f4p-7F, -0x1.1d5d22p-9F, 0x1.af6bfap-8F,
     0x1.76809cp-7F,  0x1.ac257ap-7F,  0x1.99086ep-7F,  0x1.5d148ap-7F,  0x1.11e1dep-7F,
     0x1.912624p-8F,  0x1.14ba4cp-8F,  0x1.69c9b2p-9F,  0x1.c2119ap-10F, 0x1.0b2e8ap-10F,
     0x1.2f7312p-11F, 0x1.4a4278p-12F, 0x1.58ecep-13F,  0x1.5a176p-14F,  0x1.4def3ep-15F,
     0x1.361576p-16F, 0x1.154a26p-17F},
    {-0x1.7fb59ep-17F, 0x1.196c88p-4F,   0x1.040e7ap-3F,   0x1.552998p-3F,   0x1.76f26cp-3F,
     0x1.6963bcp-3F,   0x1.349b5ap-3F,   0x1.cc605ep-4F,   0x1.1b615cp-4F,   0x1.ca50dap-6F,
     -0x1.93a862p-8F,  -0x1.f3b898p-6F,  -0x1.6d5a84p-5F,  -0x1.974cp-5F,    -0x1.8a0daap-5F,
     -0x1.5a317p-5F,   -0x1.1a2c64p-5F,  -0x1.afe568p-6F,  -0x1.38a992p-6F,  -0x1.ae5972p-7F,
     -0x1.1a89cp-7F,   -0x1.62d4c8p-8F,  -0x1.ab0c1ep-9F,  -0x1.ed4aa8p-10F, -0x1.11c83cp-10F,
     -0x1.24541cp-11F, -0x1.2c7d14p-12F, -0x1.298f28p-13F, -0x1.1c06f4p-14F, -0x1.057578p-15F,
     -0x1.d06e12p-17F, -0x1.8e1e6cp-18F},
    {-0x1.81273cp-2F, -0x1.6f5518p-2F, -0x1.3c9736p-2F, -0x1.e106bcp-3F, -0x1.2bf53cp-3F,
     -0x1.c810b4p-5F, 0x1.b6e752p-6F,  0x1.7c9d32p-4F,  0x1.1b613p-3F,   0x1.4cb3bep-3F,
     0x1.571cfcp-3F,  0x1.4374dap-3F,  0x1.1c2a0cp-3F,  0x1.d66334p-4F,  0x1.7148dap-4F,
     0x1.143d2ep-4F,  0x1.8b0afcp-5F,  0x1.0ea484p-5F,  0x1.63ef6cp-6F,  0x1.c1ec0cp-7F,
     0x1.119d92p-7F,  0x1.407f96p-8F,  0x1.69cefcp-9F,  0x1.89e102p-10F, 0x1.9db698p-11F,
     0x1.a3728ap-12F, 0x1.9aa352p-13F, 0x1.8450b8p-14F, 0x1.62cb3ep-15F, 0x1.39495p-16F,
     0x1.0b689cp-17F, 0x1.b95bf2p-19F},
    {-0x1.ed1994p-31F, -0x1.1c62fap-3F,  -0x1.0f5d16p-2F,  -0x1.78749ap-2F,  -0x1.c1efcap-2F,
     -0x1.e8a3c4p-2F,  -0x1.edc564p-2F,  -0x1.d62becp-2F,  -0x1.a911fp-2F,   -0x1.6ea6dp-2F,
     -0x1.2ebf3ep-2F,  -0x1.dfbbaep-3F,  -0x1.6d5a96p-3F,  -0x1.0bcfcap-3F,  -0x1.7a4a8ap-4F,
     -0x1.01a1c8p-4F,  -0x1.529b9ep-5F,  -0x1.ada874p-6F,  -0x1.074b6p-6F,   -0x1.37ccd6p-7F,
     -0x1.64e3dcp-8F,  -0x1.8af148p-9F,  -0x1.a6a51ap-10F, -0x1.b5781ep-11F, -0x1.b60d5ep-12F,
     -0x1.a8670ap-13F, -0x1.8de3cep-14F, -0x1.690586p-15F, -0x1.3d0e44p-16F, -0x1.0d8876p-17F,
     -0x1.bba3acp-19F, -0x1.617a9ep-20F},
    {-0x1.f7aadcp-25F, 0x1.ddad38p-28F,  0x1.4212d2p-31F,  -0x1.44e438p-27F, 0x1.27c92p-27F,
     -0x1.7c086ep-26F, 0x1.b12a24p-26F,  -0x1.ce203cp-30F, 0x1.315bdp-27F,   -0x1.99a86ep-29F,
     -0x1.45913ep-29F, -0x1.dfd888p-30F, 0x1.a58ea4p-30F,  -0x1.dbe6d2p-30F, 0x1.65a566p-32F,
     -0x1.08e04ep-30F, 0x1.0dd6dp-31F,   0x1.c8b076p-33F,  0x1.325754p-33F,  -0x1.37994cp-33F,
     -0x1.d1006p-34F,  0x1.282068p-35F,  0x1.ee84fp-36F,   -0x1.fb1c74p-42F, 0x1.3cf2f4p-41F,
     -0x1.bec3fp-41F,  0x1.09f2e4p-45F,  0x1.1a752p-46F,   -0x1.d37698p-45F, 0x1.876f18p-44F,
     -0x1.1e378ap-49F, -0x1.be59fp-51F},
    {0,
     0x1.ae1dc4p-30F,
     0x1.196b04p-29F,
     0x1.6e43e8p-27F,
     -0x1.f38916p-28F,
     -0x1.978766p-28F,
     -0x1.4c5e34p-26F,
     -0x1.5c8e08p-26F,
     0x1.d04222p-27F,
     0x1.053d8cp-26F,
     -0x1.9d508p-27F,
     0x1.da51fep-28F,
     -0x1.1d90a4p-26F,
     -0x1.2610a2p-27F,
     -0x1.00e552p-26F,
     0x1.de99eep-26F,
     -0x1.7b0d44p-26F,
     -0x1.ca69aep-27F,
     -0x1.3f9ccap-26F,
     0x1.e7d664p-26F,
     0x1.e9937ep-26F,
     0x1.77b832p-26F,
     -0x1.3eeb0ap-27F,
     0x1.083a0ep-27F,
     0x1.8826cp-26F,
     -0x1.44d984p-29F,
     -0x1.82606ap-27F,
     -0x1.d24c26p-26F,
     -0x1.de5534p-26F,
     0x1.8c3da6p-29F,
     0x1.78b8f2p-28F,
     0x1.259db2p-26F}};

LS_INLINE attempt attempt_erf(floats x) {
    const floats shift = splat(0x1.8p20F); // adding it leaves j in the low bits

    floats size = lesser(splat(3.9296875F), magnitude(x)); // the result is 1 from 3.92 on
    floats shifted = size + shift;
    floats r = size - (shifted - shift);
    floats low = look_up_wide(erf_rests[0], (words)shifted);
#pragma GCC unroll 8
    for (size_t i = 1; i < sizeof erf_rests / sizeof *erf_rests; i++)
        low = fused(low, r, look_up_wide(erf_rests[i], (words)shifted));
    floats value = look_up_wide(erf_values, (words)shifted);
    floats slope = look_up_wide(erf_slopes, (words)shifted);
    floats high = fused(slope, r, value);

    // Most of the error is the rounding of `low`, so the margin grows with it.
    floats margin = fused(high, splat(ERF_FLOOR), magnitude(low));
    low += fused(slope, r, value - high);
    floats under = high + fused(margin, splat(-ERF_MARGIN), low);
    floats over = high + fused(margin, splat(ERF_MARGIN), low);
    // The subtraction puts magnitudes below 2^-64 highest, apart from zero. Their errors underflow.
    words mirrored = (words)(LS_WORD_SIGN - (unsigned_words)size);
    words sign = (words)x & INT32_MIN;
    return (attempt){
        (floats)((words)under | sign),
        all_agree(under, over, mirrored, (int32_t)(LS_WORD_SIGN - ls_word_of(0x1p-64F)))};
}
