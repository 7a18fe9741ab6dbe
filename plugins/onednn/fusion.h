/* Which nodes share a primitive: a chain of post-ops after it, and the dequantized factors of a
 * product. */
#pragma once

#include "plugins/onednn/primitive.h"

/* Fills in `fused_into` and `post_ops`, from the counts of readers. */
void plan_fusions(builder *b);

/* Lists the node's primitive and then its post-ops, which end with `last`. Returns how many ids
 * there are. */
int list_chain(const builder *b, int64_t last, int64_t chain[MOST_POST_OPS + 1]);

/* Gives the primitive of a chain the rest of it. */
void add_post_ops(primitive *p, const int64_t *chain, int length);
