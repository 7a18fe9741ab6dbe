/* What the generator means a node to be. The two runtimes share their shape and type rules, so a
 * mistake in those would go unseen. The rules are therefore stated a second time here, with no code
 * in common, and every generated case carries the shapes or the refusal that they give. */
#pragma once

#include "lib/ir/infer.h"
#include "oracle/case/case.h"

/*
 * The cells of a shape, capped at one more than the limit, since part of an empty shape can be
 * enormous.
 */
int64_t cells_in(const ls_shape *shape);

/*
 * Makes a shape of the written extents. Returns LS_OK, or the status for the limit that they
 * exceed.
 */
ls_status intended_shape(ls_list extents, ls_shape *shape);

/* The refusal of `node` when it stands at `id`, after well-formed nodes of `shapes`; or LS_OK and
 * its shape and type. */
ls_status intend(const case_node *node, size_t id, const ls_shape *shapes, ls_shape *result);

/* Whether the case expects just the refusal that these rules give it, or none if they give none.
 * They say nothing of `bad-index`, which depends on the data. */
bool states_its_intent(const test_case *c);

/* The expansion of a composite whose parents are among `shapes`. */
void expand_node(const case_node *node, const ls_shape *shapes, ls_expansion *e);
