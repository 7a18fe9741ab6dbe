#include "oracle/case/packed.h"

#include <math.h>
#include <stdlib.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "cells are packed as they lie in memory"
#endif

enum {
    E4M3_NAN = 0x7f,
};

/* How the fields of a narrow float lie in those of an F32. */
typedef struct fields {
    int sign_shift, fraction_shift;
    uint32_t rebias;   /* The difference of the exponent biases, at an F32's exponent field. */
    uint32_t infinity; /* Its own exponent field with every bit set. */
    uint32_t least_normal;
} fields;

static fields fields_of(ls_type type) {
    const ls_type_info *info = &ls_types[type];
    uint32_t least_normal = 1U << (info->precision - 1);
    return (fields){32 - 8 * info->bytes, FLT_MANT_DIG - info->precision,
                    ls_word_of((float)info->least_normal) - ls_word_of(FLT_MIN),
                    (1U << (8 * info->bytes - 1)) - least_normal, least_normal};
}

static uint32_t packed_narrow_float(ls_type type, float cell) {
    fields of = fields_of(type);
    uint32_t sign = (ls_word_of(cell) & LS_WORD_SIGN) >> of.sign_shift;
    uint32_t size = ls_word_of(cell) & ~LS_WORD_SIGN;
    if (size >= LS_WORD_INFINITY)
        return sign | (ls_types[type].has_infinities
                           ? of.infinity | (size - LS_WORD_INFINITY) >> of.fraction_shift
                           : E4M3_NAN);
    if (of.rebias > 0 && ls_cell_of(size) < ls_types[type].least_normal)
        return sign | (uint32_t)(ls_cell_of(size) / ls_least_subnormal(type));
    return sign | (size - of.rebias) >> of.fraction_shift;
}

static float unpacked_narrow_float(ls_type type, uint32_t bits) {
    fields of = fields_of(type);
    uint32_t sign = bits << of.sign_shift & LS_WORD_SIGN;
    uint32_t size = bits & (of.infinity | (of.least_normal - 1));
    if (!ls_types[type].has_infinities && size == E4M3_NAN)
        return ls_cell_of(sign | LS_WORD_NAN);
    if (ls_types[type].has_infinities && size >= of.infinity)
        return ls_cell_of(sign | LS_WORD_INFINITY | (size - of.infinity) << of.fraction_shift);
    if (of.rebias > 0 && size < of.least_normal)
        return ls_cell_of(sign | ls_word_of((float)(size * ls_least_subnormal(type))));
    return ls_cell_of(sign | ((size << of.fraction_shift) + of.rebias));
}

uint64_t packed_bits(ls_type type, float cell) {
    if (ls_is_narrow_float(type))
        return packed_narrow_float(type, cell);
    if (type == LS_I64)
        return (uint64_t)(int64_t)ls_integer_of(cell);
    return ls_types[type].bytes == 1 ? (uint8_t)ls_word_of(cell) : ls_word_of(cell);
}

float unpacked_cell(ls_type type, uint64_t bits) {
    if (ls_is_narrow_float(type))
        return unpacked_narrow_float(type, (uint32_t)bits);
    if (type == LS_I64)
        return ls_integer_cell((int64_t)bits == (int32_t)bits ? (int64_t)bits : LS_I64_OVERFLOW);
    if (type == LS_I8)
        return ls_integer_cell((int8_t)bits);
    return ls_cell_of(ls_types[type].bytes == 1 ? (uint8_t)bits : (uint32_t)bits);
}

void pack_cells(ls_type type, const float *cells, int64_t count, void *bytes) {
    size_t size = packed_size(type, 1);
    if (size == sizeof *cells && count > 0)
        memcpy(bytes, cells, packed_size(type, count));
    for (int64_t i = 0; size != sizeof *cells && i < count; i++)
        memcpy((char *)bytes + (size_t)i * size, &(uint64_t){packed_bits(type, cells[i])}, size);
}

void unpack_cells(ls_type type, const void *bytes, int64_t count, float *cells) {
    size_t size = packed_size(type, 1);
    if (size == sizeof *cells && count > 0)
        memcpy(cells, bytes, packed_size(type, count));
    for (int64_t i = 0; size != sizeof *cells && i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)bytes + (size_t)i * size, size);
        cells[i] = unpacked_cell(type, bits);
    }
}

bool is_value_of(ls_type type, float cell) {
    if (ls_is_float(type))
        return ls_word_of(unpacked_cell(type, packed_bits(type, cell))) == ls_word_of(cell);
    return ls_integer_of(cell) >= ls_types[type].least &&
           ls_integer_of(cell) <= ls_types[type].most;
}

static int64_t place_among_values(ls_type type, float cell) {
    if (!ls_is_float(type))
        return ls_integer_of(cell);
    int64_t size = (int64_t)packed_bits(type, fabsf(cell));
    return signbit(cell) ? -1 - size : size;
}

int64_t ulp_between(ls_type type, float a, float b) {
    return llabs(place_among_values(type, a) - place_among_values(type, b));
}
