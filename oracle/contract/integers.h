/* The allowed results of the ops that give integers. They are exact unless an operand is in doubt,
 * as after a float is rounded, or the contract lets an overflow saturate. */
#pragma once

#include "oracle/contract/matmul.h"

/* Every value of an integer type. A backend's i64 has all its 64 bits. */
static inline allowed any_integer(ls_type type) {
    if (type == LS_I64)
        return (allowed){-0x1p63, 0x1p63};
    return (allowed){ls_types[type].least, ls_types[type].most};
}

/* For an elementwise op that takes and gives integers, other than a comparison or a `where`. */
allowed allowed_integer_step(const node_contract *rules, allowed left, allowed right);

/* For a reduction or a `sum`. */
allowed allowed_integer_line(const node_contract *rules, const allowed *terms, int64_t count);

/* For the sum of the terms, whatever the op. */
allowed allowed_integer_sum(const node_contract *rules, const allowed *terms, int64_t count);

/* Replaces each term of a cumsum by the allowed sums up to it. */
void allow_integer_scan(const node_contract *rules, allowed *line, int64_t count);

/* Fills `out`, whose shape `result` is not empty. */
void allow_integer_matmul(const node_contract *rules, operand left, operand right,
                          const ls_shape *result, allowed *out);
