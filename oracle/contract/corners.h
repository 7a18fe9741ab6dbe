/* Between the zeros, the least subnormals, the largest numbers and the infinities, most ops are
 * monotonic in each operand, and so is their rounding. The words at the corners of those stretches
 * therefore give the ends of an op's results. */
#pragma once

#include "oracle/contract/allowed.h"

enum {
    MOST_CORNERS = 19,
};

typedef struct corners {
    int count;
    double numbers[MOST_CORNERS]; /* NaN where the word is one */
    float words[MOST_CORNERS];
} corners;

/* Lists the corners of a set that is the left operand of an op, or its only one. */
void find_corners(allowed set, corners *all);

/* Lists the corners of a set that is the right operand of `op`. */
void find_right_corners(ls_op op, allowed set, corners *all);

/* Adds to the results of a periodic op those of its peaks and troughs that lie between corners. */
void include_peaks(ls_op op, allowed angles, allowed *results);
