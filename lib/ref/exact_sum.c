#include "lib/ref/exact_sum.h"

#include "lib/tensor/word.h"

#include <math.h>

/* Adds `part` to `*total`, and returns what the rounding lost. */
static double add_to(double *total, double part) {
    double larger = fabs(*total) > fabs(part) ? *total : part;
    double smaller = fabs(*total) > fabs(part) ? part : *total;
    *total = larger + smaller;
    return smaller - (*total - larger);
}

void ls_ref_exact_start(ls_ref_exact_sum *sum) {
    sum->special = 0;
    sum->count = 0;
}

void ls_ref_exact_add(ls_ref_exact_sum *sum, float term) {
    if (!isfinite(term)) {
        sum->special += term;
        return;
    }
    double total = term;
    int kept = 0;
    for (int i = 0; i < sum->count; i++) {
        double lost = add_to(&total, sum->parts[i]);
        if (lost != 0)
            sum->parts[kept++] = lost;
    }
    if (total != 0)
        sum->parts[kept++] = total;
    sum->count = kept;
}

float ls_ref_exact_result(const ls_ref_exact_sum *sum) {
    if (sum->special != 0)
        return isnan(sum->special) ? ls_cell_of(LS_WORD_NAN) : (float)sum->special;
    double total = 0;
    double lost = 0;
    for (int i = sum->count - 1; i >= 0 && lost == 0; i--)
        lost = add_to(&total, sum->parts[i]);
    // The remaining parts can only break a tie, so a tiny nudge in their direction replaces them.
    long double nudge = lost == 0 ? 0 : copysignl(total * 0x1p-60L, lost);
    return (float)(total + nudge);
}
