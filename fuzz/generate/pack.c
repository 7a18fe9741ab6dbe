#include "fuzz/generate/pack.h"

#include "oracle/support/status.h"

#include <stdlib.h>
#include <string.h>

size_t pack_kind_of(const test_case *c) {
    bool has_i64 = ls_types_have(case_types(c), LS_I64);
    for (size_t id = 0; id < c->node_count; id++)
        has_i64 |= ls_ops[c->nodes[id].op].typing == LS_TYPING_LOCATED;
    return 2 * (size_t)case_has_gradient(c) + has_i64;
}

/* The ys and cotangents of a gradient. */
static ls_list pairs_of(const case_node *gradient) {
    return (ls_list){gradient->parents.length - 1, gradient->parents.items + 1};
}

/* The pairs that all the case's gradients list. There are none if they differ, or if some node
 * reads a gradient. */
static ls_list common_pairs(const test_case *c) {
    ls_list pairs = {0};
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        for (size_t i = 0; i < node->parents.length; i++)
            if (c->nodes[node->parents.items[i]].op == LS_OP_GRADIENT)
                return (ls_list){0};
        if (node->op != LS_OP_GRADIENT)
            continue;
        ls_list own = pairs_of(node);
        if (pairs.length > 0 &&
            (own.length != pairs.length ||
             memcmp(own.items, pairs.items, own.length * sizeof *own.items) != 0))
            return (ls_list){0};
        pairs = own;
    }
    return pairs;
}

static void append_renumbered(test_case *pack, ls_list *list, ls_list ids, const int64_t *new_id) {
    for (size_t i = 0; i < ids.length; i++)
        require(case_list_append(pack, list, new_id[ids.items[i]]));
}

static int64_t add_node(test_case *pack, case_node node, ls_list parents) {
    size_t id = pack->node_count;
    node.parents = parents;
    node.dims = (ls_list){0};
    if (node.op == LS_OP_INPUT && id > 0)
        node.op = LS_OP_PARAM;
    require(case_add_node(pack, &node) && case_number_node(pack, id));
    return (int64_t)id;
}

/* Adds a member, but for the gradients that can wait. Their pairs are appended to `all_pairs`. */
static void add_member(test_case *pack, const test_case *c, int64_t *new_id, ls_list *all_pairs) {
    ls_list pairs = common_pairs(c);
    for (size_t id = 0; id < c->node_count; id++) {
        new_id[id] = -1;
        if (c->nodes[id].op == LS_OP_GRADIENT && pairs.length > 0)
            continue;
        ls_list parents = {0};
        append_renumbered(pack, &parents, c->nodes[id].parents, new_id);
        new_id[id] = add_node(pack, c->nodes[id], parents);
    }
    append_renumbered(pack, all_pairs, pairs, new_id);
}

/* Each gradient lists the pairs of all members, so that there is one backward pass to compile.
 * Those of the other members add no term to it. */
static void add_gradients(test_case *pack, const test_case *c, int64_t *new_id, ls_list all_pairs) {
    for (size_t id = 0; id < c->node_count; id++) {
        if (new_id[id] >= 0)
            continue;
        ls_list parents = {0};
        require(case_list_append(pack, &parents, new_id[c->nodes[id].parents.items[0]]));
        for (size_t i = 0; i < all_pairs.length; i++)
            require(case_list_append(pack, &parents, all_pairs.items[i]));
        new_id[id] = add_node(pack, c->nodes[id], parents);
    }
}

test_case *join_cases(const test_case *const *members, size_t count) {
    test_case *pack = required(case_new());
    memcpy(pack->settings, members[0]->settings, sizeof pack->settings);
    int64_t **new_ids = required(ls_arena_new(&pack->arena, count, sizeof(int64_t *)));
    ls_list all_pairs = {0};
    for (size_t i = 0; i < count; i++) {
        new_ids[i] = required(ls_arena_new(&pack->arena, members[i]->node_count, sizeof(int64_t)));
        add_member(pack, members[i], new_ids[i], &all_pairs);
    }
    for (size_t i = 0; i < count; i++) {
        add_gradients(pack, members[i], new_ids[i], all_pairs);
        append_renumbered(pack, &pack->outputs, members[i]->outputs, new_ids[i]);
    }
    return pack;
}
