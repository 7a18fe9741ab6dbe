/* Changing a motif a little, so that an optimiser still matches its pattern, or nearly does, but
 * what the rewrite takes for granted no longer holds. */
#pragma once

#include "fuzz/generate/draft.h"

/* Adds an op of a motif to the draft in a changed form. `parents` is the node's own list, which has
 * the draft's ids and may be changed. Returns the id of the node that takes the op's place, or -1.
 */
typedef int64_t perturbation(draft *d, case_node *node, int64_t *parents);

/* Draws one of them all. Each suits only some ops. */
perturbation *random_perturbation(dice *d);

/* Gives a parent that is a source the same producer as the op's other parent has. */
perturbation mirror_producer;

/* Spells a composite as its steps. */
perturbation expand_composite;

/* Appends the nodes of `from` that its ops need, and copies all that they point to. Unless `change`
 * is NULL, it adds node `victim`, and later nodes that no longer fit are drawn again. Returns false
 * if some node cannot be added, and the draft then has only some of them. */
bool copy_graph(draft *d, const draft *from, size_t victim, perturbation *change);
