/* How sharply a contract judges an output. A finite set of allowed words may still be too wide to
 * rule anything out, and that must not pass for agreement. */
#pragma once

#include "lib/tensor/tensor.h"

struct allowed;

/* Why an output counts as not judged. */
typedef enum blindness {
    BLIND_NOT_AT_ALL,
    BLIND_IN_MOST_CELLS,
    BLIND_TO_ZEROS, /* an answer of nothing but zeros would pass, though it is wrong */
    BLIND_TO_NANS,
} blindness;

typedef struct resolution {
    int64_t cells, unjudged_cells;
    /* The median width of the allowed sets over the root mean square of the finite cells: about the
     * smallest relative error that would be noticed. Cells that can only be a zero, an infinity or
     * a NaN take no part in the median. A few very large cells do not make it look sharper. */
    double least_error;
    blindness blind;
} resolution;

/* `sets` is NULL under the strict contract. A cell is not judged if its set is at least as wide as
 * both the reference's cell and the root mean square. */
resolution resolution_of(const ls_tensor *reference, const struct allowed *sets);

/* The error of the worst cell of `got`, as a share of what is allowed on its side of the reference.
 * It is infinite for a cell that may not differ at all. `sets` is NULL under the strict contract.
 */
double share_of_allowed(const ls_tensor *reference, const struct allowed *sets, const float *got);

typedef struct resolution_text {
    char text[48];
} resolution_text;

/* Formats the phrase that follows "would notice": "an error of 0.003%", or "any wrong number". */
resolution_text format_least_error(double least_error);

/* Gives each cell that is not judged a new set: the words within 0.1% of `near`, or one ulp of a
 * coarser type, on the scale of the cell or of its tensor. */
void narrow_open_cells(const ls_tensor *reference, struct allowed *sets, const float *near);
