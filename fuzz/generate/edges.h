/* Drawing cells of any domain. Those of plain F32 come from words.h unchanged. */
#pragma once

#include "fuzz/generate/random.h"

static inline bool is_plain_f32(domain values) {
    return values.type == LS_F32 && !values.has_range;
}

/* The ends of a domain's finite values. */
double least_in(domain values);
double most_in(domain values);

/* A cell of middling size, so that a few products and sums of such cells do not overflow. */
float ordinary_cell(dice *d, domain values);

/* An end of the domain, a special word of its type, or a neighbour of either. */
float special_cell(dice *d, domain values);

/* Returns the cell itself, its negation, or a close neighbour in its type. */
float related_cell(dice *d, domain values, float cell);

/*
 * A number that is hard to convert from one type to another: a tie of the target, one of its ends,
 * or its threshold of overflow or of underflow. Often it is moved a little, by less than a third
 * type between the two would keep, which shows a double rounding.
 */
double conversion_edge(dice *d, ls_type from, ls_type to);

/* The cell of the domain that stands in for one of another type, or for one outside the range. */
float fitted_cell(domain values, ls_type from, float cell);
