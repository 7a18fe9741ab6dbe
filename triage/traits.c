#include "triage/traits.h"

#include "oracle/case/instance.h"
#include "oracle/support/printable.h"

#include <stdio.h>

const char *trait_name(trait t) {
    static const char *const names[TRAIT_SETTINGS] = {"empty",  "long",   "large",     "rank-3",
                                                      "rank-4", "rank-6", "broadcast", "const",
                                                      "order",  "pad",    "fused"};
    if (t >= TRAIT_TYPES)
        return ls_types[t - TRAIT_TYPES + 1].name;
    return t < TRAIT_SETTINGS ? names[t] : setting_table[t - TRAIT_SETTINGS].name;
}

/* The greatest of each measure among the case's nodes. */
typedef struct bulk {
    int64_t extent, cells;
    int rank;
} bulk;

static bulk bulk_of(const test_case *c) {
    bulk most = {0};
    instance built;
    bool is_open = instance_open(&built, c);
    for (size_t index = 0; is_open && index < built.graph->node_count; index++) {
        const ls_shape *shape = &built.graph->nodes[index].shape;
        int64_t cells = ls_shape_count(shape);
        if (ls_node_is_step(&built.graph->nodes[index]))
            continue;
        most.cells = cells > most.cells ? cells : most.cells;
        most.rank = shape->rank > most.rank ? shape->rank : most.rank;
        for (int axis = 0; cells > 0 && axis < shape->rank; axis++)
            most.extent = shape->extents[axis] > most.extent ? shape->extents[axis] : most.extent;
    }
    instance_close(&built);
    return most;
}

trait_text trait_phrase(trait t, const test_case *c) {
    static const char *const phrases[TRAIT_TOTAL] = {[TRAIT_EMPTY] = "an empty tensor",
                                                     [TRAIT_BROADCAST] = "a broadcast",
                                                     [TRAIT_CONST] = "a const",
                                                     [TRAIT_ORDER] =
                                                         "one operand's axes in another order",
                                                     [TRAIT_PAD] = "a padded leading dimension",
                                                     [TRAIT_FUSED] = "the fused form"};
    trait_text phrase;
    if (t == TRAIT_LONG)
        snprintf(phrase.text, sizeof phrase.text, "an extent of %s",
                 format_count(bulk_of(c).extent).text);
    else if (t == TRAIT_LARGE)
        snprintf(phrase.text, sizeof phrase.text, "%s cells", format_count(bulk_of(c).cells).text);
    else if (TRAITS_OF_RANK >> t & 1)
        snprintf(phrase.text, sizeof phrase.text, "rank %d", bulk_of(c).rank);
    else
        snprintf(phrase.text, sizeof phrase.text, "%s", phrases[t] ? phrases[t] : trait_name(t));
    return phrase;
}

static unsigned traits_of_node(const ls_node *node) {
    int64_t count = ls_shape_count(&node->shape);
    unsigned traits =
        (unsigned)(count == 0) << TRAIT_EMPTY | (unsigned)(count >= 1024) << TRAIT_LARGE |
        (unsigned)(node->shape.rank >= 3) << TRAIT_RANK_3 |
        (unsigned)(node->shape.rank >= 4) << TRAIT_RANK_4 |
        (unsigned)(node->shape.rank >= 6) << TRAIT_RANK_6 |
        (unsigned)node->implicit << TRAIT_BROADCAST |
        (unsigned)(node->op == LS_OP_CONST) << TRAIT_CONST |
        (unsigned)(ls_op_is_composite(node->op) && node->op != LS_OP_GRADIENT) << TRAIT_FUSED;
    for (int axis = 0; count > 0 && axis < node->shape.rank; axis++)
        traits |= (unsigned)(node->shape.extents[axis] >= LONG_EXTENT) << TRAIT_LONG;
    return traits;
}

/* The types that were chosen for what the ops read and give. That leaves out an input that nothing
 * reads, the bool of a condition or a comparison, the i32 of an 8-bit matmul, and that of indices.
 */
static ls_type_set chosen_types(const test_case *c) {
    ls_type_set types = 0;
    for (size_t id = 0; id < c->node_count; id++) {
        const case_node *node = &c->nodes[id];
        if (ls_op_takes(node->op, LS_KEY_TYPE))
            types |= LS_ONLY(ls_attrs_type(&node->attrs));
        for (size_t i = ls_op_typed_parent(node->op); i < node->parents.length; i++) {
            uint64_t parent = (uint64_t)node->parents.items[i];
            ls_type_set usual = ls_op_has_indices_in(node->op, i) ? LS_ONLY(LS_I32) : 0;
            if (parent < id && ls_op_is_source(c->nodes[parent].op))
                types |= LS_ONLY(c->nodes[parent].values.type) & ~usual;
        }
    }
    for (size_t i = 0; i < c->outputs.length; i++)
        if (ls_op_is_source(c->nodes[c->outputs.items[i]].op))
            types |= LS_ONLY(c->nodes[c->outputs.items[i]].values.type);
    return types;
}

/* Such an op has rank 3 at the least, so that says nothing about its bug. */
static bool has_spatial_axes(ls_op op) {
    return ls_op_is_composite(op) &&
           (ls_op_takes(op, LS_KEY_STRIDE) || ls_op_takes(op, LS_KEY_SIZES));
}

unsigned traits_of(const test_case *c) {
    unsigned traits = chosen_types(c) >> 1 << TRAIT_TYPES;
    instance built;
    if (instance_open(&built, c))
        for (size_t index = 0; index < built.graph->node_count; index++)
            if (!ls_node_is_step(&built.graph->nodes[index]))
                traits |= traits_of_node(&built.graph->nodes[index]);
    instance_close(&built);
    if (traits & 1U << TRAIT_LARGE)
        traits &= ~(1U << TRAIT_LONG);
    if (traits & 1U << TRAIT_RANK_4 ||
        ops_any(ops_in_both(case_ops(c), ops_where(has_spatial_axes))))
        traits &= ~(1U << TRAIT_RANK_3);
    if (traits & 1U << TRAIT_RANK_6)
        traits &= ~(1U << TRAIT_RANK_4);
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        traits |= (unsigned)(node->layout.order_length > 0) << TRAIT_ORDER |
                  (unsigned)(node->layout.pad > 0) << TRAIT_PAD;
    for (setting key = 0; key < SETTING_TOTAL; key++)
        if (c->settings[key] != setting_table[key].unset &&
            (key != SETTING_THREADS || c->settings[key] > 1))
            traits |= 1U << (TRAIT_SETTINGS + (int)key);
    return traits;
}
