/* What real algebra adds to the allowed results. A rewritten chain has the same exact value, but it
 * rounds other partial results, and those may overflow or underflow where the written ones do not.
 */
#pragma once

#include "oracle/contract/allowed.h"

/* How far a rewrite may move the result of a product or a function, as a share of that result. */
#define REWRITE_ERROR (4 * ROUNDOFF)

/* A set's `growth` or `shrinkage`, or that of its own numbers if that is more. */
int growth_of(allowed set);
int shrinkage_of(allowed set);

/* The error of a sum that is regrouped with the rest of its chain, beyond its own roundings. `size`
 * is the sum of its terms' magnitudes. */
double regrouping_error(const node_contract *rules, double size);

/* Returns the set with its growth and shrinkage recorded, or EVERYTHING if the growth is enough for
 * some partial result to overflow. */
allowed grown(const node_contract *rules, allowed set, int growth, int shrinkage);

/* Widens the result of one step by what a rewrite may do to it. */
allowed rewritten(const node_contract *rules, ls_op op, allowed result, allowed left,
                  allowed right);
