/* The allowed results of an elementwise node of any types. */
#pragma once

#include "oracle/contract/allowed.h"

/* `operands` has a set for each parent. `expansion` is the node's, and is not read if its op has
 * none. */
allowed allowed_typed_elementwise(const node_contract *rules, const ls_expansion *expansion,
                                  const allowed *operands);

/* Whether allowed_elementwise gives the same for this node, which saves time for each cell. */
bool is_plain_f32(const node_contract *rules);
