/* Drawing element types: those that an op takes, the backend declares and the user wants. An op's
 * *lead* is the type of its first parent, or for a `where` that of its two choices. */
#pragma once

#include "fuzz/generate/draft.h"

/* The leads for which all the op's parents and its result can be given a type. */
ls_type_set lead_types(const profile *wanted, ls_op op);
bool takes_lead(const profile *wanted, ls_op op, ls_type lead);

/* The types that one parent may have beside that lead. */
ls_type_set partner_types(const profile *wanted, ls_op op, size_t parent, ls_type lead);

/* The types that a cast or a quantize may give. */
ls_type_set given_types(const profile *wanted, ls_op op);

/* The types that the op's parents and its `type` may have, but for conditions and indices. */
ls_type_set usable_types(const profile *wanted, ls_op op);

/* Whether the user wants the type, and a foreign backend has some op for it. */
bool profile_takes_type(const profile *wanted, ls_type type);

/* The types that these ops need for conditions, masks and indices, whatever they compute in. */
ls_type_set auxiliary_types(op_set ops);

/* Whether the case names any of these types. Its ops' auxiliary types do not count. */
static inline bool has_types_of(const test_case *c, ls_type_set types) {
    return types && case_types(c) & types & ~auxiliary_types(case_ops(c));
}

/* Draws a member of a set, or F32 from an empty one. The types of real kernels come up most. */
ls_type random_type(dice *d, ls_type_set types);

/* Draws a lead for an op: the draft's main type, if the op takes it. */
ls_type random_lead(draft *d, ls_op op);

/* Draws the draft's main type, which some op of the profile takes. */
void draw_main_type(draft *d);
