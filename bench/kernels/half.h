/* Conversions between float and the 16-bit types, written as a kernel library writes them. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float from_bf16(uint16_t half) {
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint16_t to_bf16(float value) {
    uint32_t bits = bits_of(value);
    return isnan(value) ? 0x7fc0 : (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static inline float from_f16(uint16_t half) {
    int exponent = half >> 10 & 31;
    int fraction = half & 1023;
    float size = exponent == 0 ? (float)fraction * 0x1p-24F
                               : (float)(fraction + 1024) * (float)(1U << exponent) * 0x1p-25F;
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return half >> 15 ? -size : size;
}

static inline uint16_t to_f16(float value) {
    uint32_t sign = bits_of(value) >> 16 & 0x8000;
    float size = fabsf(value);
    if (!(size < 65520))
        return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    if (size < 0x1p-14F)
        return (uint16_t)(sign | (uint32_t)rintf(size * 0x1p24F));
    uint32_t bits = bits_of(size) - (112U << 23);
    return (uint16_t)(sign | (bits + 0xfff + (bits >> 13 & 1)) >> 13);
}
