/* From a sum in 64 bits to the cell of an integer type. */
#pragma once

#include "lib/tensor/type.h"

/* An i64 that does not fit becomes LS_I64_OVERFLOW. */
static inline float ls_wrapped(ls_type type, uint64_t total) {
    if (type == LS_I64)
        return ls_integer_cell(total + INT32_MAX < UINT32_MAX ? (int64_t)total : LS_I64_OVERFLOW);
    if (type == LS_I8)
        return ls_integer_cell((int8_t)total);
    return ls_cell_of(type == LS_U8 ? (uint8_t)total : (uint32_t)total);
}
