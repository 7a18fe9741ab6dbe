/* Conversions between the element types, on vectors of words. They use no instruction that only
 * some processors have, so every instruction set gives the same bits. */
#pragma once

#include "lib/fast/kernels/vector.h"

/* What the conversions need to know of the type that they give, worked out once for a row. */
typedef struct target_type {
    ls_type type;
    int dropped_bits; /* The low bits of an F32 that a narrow float lacks. */
    float least_normal, least, most;
    int32_t least_integer, most_integer;
    uint32_t overflow; /* The word of a float that is too large. */
} target_type;

LS_INLINE target_type target_of(ls_type type) {
    const ls_type_info *info = &ls_types[type];
    bool is_float = ls_is_float(type);
    return (target_type){type,
                         FLT_MANT_DIG - info->precision,
                         (float)info->least_normal,
                         (float)info->least,
                         (float)info->most,
                         is_float ? 0 : (int32_t)info->least,
                         is_float ? 0 : (int32_t)info->most,
                         info->has_infinities ? LS_WORD_INFINITY : LS_WORD_NAN};
}

LS_INLINE floats truth(words mask) {
    return (floats)(mask & 1);
}

/* A normal number rounds by a carry out of the dropped bits. A subnormal one is added to a power of
 * two whose gap between floats is the type's least. */
LS_INLINE floats to_narrow_float(const target_type *to, floats value) {
    floats size = magnitude(value);
    unsigned_words bits = (unsigned_words)size;
    uint32_t unit = 1U << to->dropped_bits;
    floats normal = (floats)((bits + (unit / 2 - 1) + (bits >> to->dropped_bits & 1)) & -unit);
    floats shift = splat(to->least_normal * (float)unit);
    floats rounded = choose(size < to->least_normal, (size + shift) - shift, normal);
    rounded = choose(rounded > to->most, splat_word(to->overflow), rounded);
    floats result = (floats)((words)rounded | ((words)value & INT32_MIN));
    return choose(is_number(value) & is_number(result), result, splat_word(LS_WORD_NAN));
}

LS_INLINE floats to_integer(const target_type *to, floats value) {
    const float largest_below_2_to_31 = 0x1.fffffep30F;
    floats held = choose(is_number(value), value, splat(0.0F));
    held = lesser(greater(held, splat(to->least)), splat(to->most));
    floats whole =
        (floats) __builtin_convertvector(lesser(held, splat(largest_below_2_to_31)), words);
    return choose(held >= 0x1p31F,
                  splat_word(to->type == LS_I64 ? (uint32_t)LS_I64_OVERFLOW : INT32_MAX), whole);
}

LS_INLINE floats from_float(const target_type *to, floats value) {
    if (to->type == LS_F32)
        return settle(value);
    if (to->type == LS_BOOL)
        return truth(value != 0.0F);
    return ls_is_float(to->type) ? to_narrow_float(to, value) : to_integer(to, value);
}

LS_INLINE floats wrapped(const target_type *to, unsigned_words value) {
    if (to->type == LS_I64)
        return (floats)value;
    uint32_t least = (uint32_t)to->least_integer;
    return (floats)(((value - least) & ((uint32_t)to->most_integer - least)) + least);
}

LS_INLINE floats nearest_floats(words value) {
    return __builtin_convertvector(value, floats);
}

/* An integer too long for an F32 keeps its low bits as one sticky bit, so that it rounds once. */
LS_INLINE floats from_integer(const target_type *to, words value) {
    if (to->type == LS_F32)
        return nearest_floats(value);
    if (to->type == LS_BOOL)
        return truth(value != 0);
    if (!ls_is_float(to->type))
        return wrapped(to, (unsigned_words)value);
    words shortened = (value | ((value & 0xff) + 0xff)) & ~0xff;
    floats near = nearest_floats(value);
    return to_narrow_float(to, choose(magnitude(near) < 0x1p24F, near, nearest_floats(shortened)));
}
