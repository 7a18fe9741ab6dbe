/* Cases that tell a sum's accumulator, whatever the order of its terms. Each line of terms is zero
 * but for 2^k, 1 and -2^k. Its sum is 1 if the accumulator has over k bits, and otherwise often 0.
 */
#pragma once

#include "oracle/contract/contract.h"

enum {
    ACCUMULATOR_CASES = 16,
};

/* Whether such cases can be made for the op on this type. */
bool has_accumulator(ls_op op, ls_type type);

/* Case `number` of ACCUMULATOR_CASES, for the caller to free. The first half are exact in f16 but
 * not in bf16, so that the narrower accumulator is known before the rest could be put down to
 * either. */
char *accumulator_case(ls_op op, ls_type type, int number);

/* The narrowest accumulator that a contract allows the op on this type. */
ls_type accumulator_in(const contract *terms, ls_op op, ls_type type);
