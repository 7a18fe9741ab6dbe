/* What a narrow float adds to the allowed results. A node is derived in F32, and then rounded. */
#pragma once

#include "oracle/contract/allowed.h"

/* Whether as_operand changes any set for this node. */
bool loosens_operands(const node_contract *rules);

/* A parent's set as the node may read it: with the subnormals of its type flushed, or cut to the
 * precision of a narrower product. */
allowed as_operand(const node_contract *rules, ls_type type, allowed set);

/* The results of a node of a narrow float type, from those that it has in F32. */
allowed as_result(const node_contract *rules, allowed wide);

/* Widens a set of values of the node's narrow type by a bound that counts in that type. */
allowed with_narrow_bound(const node_contract *rules, allowed set, error_bound bound);

/* Widens a set by any error up to that of one rounding to the type, for a formula that rounds other
 * numbers than the steps do. */
allowed rounded_somewhere(ls_type type, allowed set);

/* Under narrow-backward a scale may come before a sum, so that each term is rounded. */
static inline bool rounds_its_terms(const node_contract *rules) {
    return rules->step_type != LS_F32 && rules->op == LS_OP_REDUCE_SUM;
}
