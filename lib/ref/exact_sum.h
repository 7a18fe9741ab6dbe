/* A sum of floats with no error, as doubles whose bits do not overlap (Shewchuk, 1997). */
#pragma once

enum {
    LS_REF_SUM_BITS = 149 + 128 + 40, /* from the least subnormal to 2^40 of the largest float */
};

typedef struct ls_ref_exact_sum {
    double special; /* the sum of the infinities and NaNs */
    int count;
    double parts[LS_REF_SUM_BITS]; /* none is zero, and the smallest comes first */
} ls_ref_exact_sum;

void ls_ref_exact_start(ls_ref_exact_sum *sum);
void ls_ref_exact_add(ls_ref_exact_sum *sum, float term);

/* Returns the sum, rounded once. An exact zero is +0. */
float ls_ref_exact_result(const ls_ref_exact_sum *sum);
