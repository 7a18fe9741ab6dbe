#include "fuzz/generate/ties.h"

#include "fuzz/generate/intent.h"
#include "oracle/case/template.h"
#include "oracle/support/status.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_BOUND = 10, /* Every subset of the dims that cannot change alone is tried. */
};

ls_list extents_for(const test_case *pattern, const case_node *node, const int64_t *values,
                    int64_t items[LS_MAX_RANK]) {
    ls_list own = node->attrs.of[LS_KEY_SHAPE].list;
    for (size_t axis = 0; axis < own.length; axis++) {
        const case_dim *dim = case_dim_at(pattern, node, axis);
        items[axis] = dim ? values[dim - pattern->dims] : own.items[axis];
    }
    return (ls_list){own.length, items};
}

int64_t tied_value(const tie *follower, const int64_t *values) {
    return (values[follower->leader] + follower->ratio - 1) / follower->ratio;
}

void follow_ties(const tie *ties, size_t count, int64_t *values) {
    for (size_t i = 0; i < count; i++)
        if (ties[i].ratio > 0)
            values[i] = tied_value(&ties[i], values);
}

static bool is_well_formed(const test_case *pattern, const int64_t *values) {
    ls_shape shapes[DRAFT_MOST_NODES];
    for (size_t id = 0; id < pattern->node_count; id++) {
        int64_t items[LS_MAX_RANK];
        case_node node = pattern->nodes[id];
        node.has_declared = false;
        node.data = (case_data){DATA_IOTA};
        if (ls_op_takes(node.op, LS_KEY_SHAPE))
            node.attrs.of[LS_KEY_SHAPE].list = extents_for(pattern, &node, values, items);
        if (id == DRAFT_MOST_NODES || intend(&node, id, shapes, &shapes[id]) != LS_OK)
            return false;
    }
    return true;
}

static void own_values(const test_case *pattern, int64_t *values) {
    for (size_t i = 0; i < pattern->dim_count; i++)
        values[i] = pattern->dims[i].value;
}

static bool can_double(const test_case *pattern, const size_t *dims, size_t count) {
    int64_t values[MOST_DIMS];
    own_values(pattern, values);
    for (size_t i = 0; i < count; i++)
        values[dims[i]] *= 2;
    return is_well_formed(pattern, values);
}

/* Makes the largest dim of a group lead the others, if it is a multiple of each. */
static bool tie_group(const test_case *pattern, const size_t *group, size_t count, tie *ties) {
    const case_dim *dims = pattern->dims;
    size_t leader = group[0];
    for (size_t i = 1; i < count; i++)
        leader = dims[group[i]].value > dims[leader].value ? group[i] : leader;
    for (size_t i = 0; i < count; i++)
        if (dims[leader].value % dims[group[i]].value != 0)
            return false;
    int64_t coarsest = 1;
    for (size_t i = 0; i < count; i++) {
        int64_t ratio = dims[leader].value / dims[group[i]].value;
        coarsest = ratio > coarsest ? ratio : coarsest;
        if (group[i] != leader)
            ties[group[i]] = (tie){leader, ratio};
    }
    // The last block of a quantize may be short, but that of a reshape may not.
    int64_t values[MOST_DIMS] = {0};
    own_values(pattern, values);
    values[leader] += dims[leader].multiple;
    follow_ties(ties, pattern->dim_count, values);
    ties[leader].multiple = is_well_formed(pattern, values) ? 0 : coarsest;
    return true;
}

void find_ties(const test_case *pattern, tie *ties) {
    size_t bound[MOST_BOUND];
    size_t count = 0;
    for (size_t i = 0; i < pattern->dim_count && count < MOST_BOUND; i++)
        if (pattern->dims[i].value > 0 && pattern->dims[i].least < pattern->dims[i].most &&
            !can_double(pattern, &i, 1))
            bound[count++] = i;
    // A subset has a lower number than any set that holds it, so the groups are the least ones.
    unsigned tied = 0;
    for (unsigned subset = 1; subset < 1U << count; subset++) {
        size_t group[MOST_BOUND];
        size_t size = 0;
        for (size_t i = 0; i < count; i++)
            if (subset >> i & 1)
                group[size++] = bound[i];
        if (size > 1 && !(subset & tied) && can_double(pattern, group, size) &&
            tie_group(pattern, group, size, ties))
            tied |= subset;
    }
}

const tie *ties_of(const char *text) {
    static char *last_text;
    static tie ties[MOST_DIMS];
    if (!last_text || strcmp(text, last_text) != 0) {
        free(last_text);
        last_text = NULL;
        memset(ties, 0, sizeof ties);
        find_ties(template_of(text), ties);
        last_text = required(strdup(text));
    }
    return ties;
}
