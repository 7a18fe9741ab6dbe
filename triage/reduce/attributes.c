/* The pass that drops attributes, and simplifies the integers in them. */
#include "triage/reduce/reducer.h"

#include "lib/ref/cell.h"

#include <stdlib.h>
#include <string.h>

static bool try_value(reducer *r, size_t id, ls_key key, ls_value value) {
    test_case *c = case_copy(r->best);
    c->nodes[id].attrs.of[key] = value;
    if (key == LS_KEY_BLOCK)
        refit_scales(c);
    return propose(r, c, SAME_KIND);
}

static bool try_without(reducer *r, size_t id, ls_key key) {
    test_case *c = case_copy(r->best);
    ls_attrs_drop(&c->nodes[id].attrs, key);
    refit_scales(c);
    return propose(r, c, SAME_KIND);
}

/* Tries the axes sorted and counted from the front, and then with each one left out. */
static bool simplify_axes(reducer *r, size_t id, int rank) {
    ls_list old = r->best->nodes[id].attrs.of[LS_KEY_AXES].list;
    unsigned all = 0;
    for (size_t i = 0; i < old.length; i++)
        all |= 1U << ls_ref_axis(old.items[i], rank);
    for (int left_out = -1; left_out < rank; left_out++) {
        int64_t axes[LS_MAX_RANK];
        size_t count = 0;
        for (int axis = 0; axis < rank; axis++)
            if (all >> axis & 1 && axis != left_out)
                axes[count++] = axis;
        if (try_value(r, id, LS_KEY_AXES, (ls_value){.list = {count, axes}}))
            return true;
    }
    return false;
}

/* Tries each axis alone, for a failure that needs the axes as they are written. */
static bool isolate_axis(reducer *r, size_t id) {
    ls_list old = r->best->nodes[id].attrs.of[LS_KEY_AXES].list;
    for (size_t i = 0; old.length > 1 && i < old.length; i++)
        if (try_value(r, id, LS_KEY_AXES, (ls_value){.list = {1, &old.items[i]}}))
            return true;
    return false;
}

/* Tries indices nearer to zero, positive before negative. */
static bool simplify_index(reducer *r, size_t id, ls_key key) {
    int64_t old = r->best->nodes[id].attrs.of[key].integer;
    const int64_t plainer[] = {1, -1, 2, -2, 3, old / 2, old - (old > 0 ? 1 : -1)};
    for (size_t i = 0; i < sizeof plainer / sizeof *plainer && plainer[i] != old; i++)
        if ((old < -3 || old > 3 || llabs(plainer[i]) <= llabs(old)) &&
            try_value(r, id, key, (ls_value){.integer = plainer[i]}))
            return true;
    return false;
}

static bool try_length(reducer *r, size_t id, ls_key key, size_t item, int64_t length) {
    ls_list old = r->best->nodes[id].attrs.of[key].list;
    int64_t items[2 * LS_MAX_RANK];
    memcpy(items, old.items, old.length * sizeof *items);
    items[item] = length;
    return try_value(r, id, key, (ls_value){.list = {old.length, items}});
}

/* Tries each length nearer to zero. A number of cells that is too low is refused at no cost. */
static bool simplify_lengths(reducer *r, size_t id, ls_key key) {
    for (size_t item = 0; item < r->best->nodes[id].attrs.of[key].list.length; item++) {
        int64_t old = r->best->nodes[id].attrs.of[key].list.items[item];
        int64_t sign = old < 0 ? -1 : 1;
        const int64_t plainer[] = {0, 1, sign, 2 * sign, 3 * sign, old / 2, old - sign};
        for (size_t i = 0; i < sizeof plainer / sizeof *plainer; i++)
            if ((llabs(plainer[i]) < llabs(old) || (old == -1 && plainer[i] == 1)) &&
                try_length(r, id, key, item, plainer[i]))
                return true;
    }
    return false;
}

static bool simplify(reducer *r, size_t id, ls_key key) {
    ls_op op = r->best->nodes[id].op;
    int64_t old = r->best->nodes[id].attrs.of[key].integer;
    int rank = best_shape(r, (size_t)r->best->nodes[id].parents.items[0])->rank;
    if (ls_ops[op].optional >> key & 1 &&
        (try_without(r, id, key) || try_wider_without(r, id, key) ||
         try_narrower_without(r, id, key)))
        return true;
    if (ls_keys[key].kind == LS_KIND_LENGTHS)
        return simplify_lengths(r, id, key);
    for (int64_t choice = 1; ls_keys[key].kind == LS_KIND_CHOICE && choice < old; choice++)
        if (try_value(r, id, key, (ls_value){.integer = choice}))
            return true;
    if (key == LS_KEY_AXIS)
        return old < 0 && try_value(r, id, key, (ls_value){.integer = old + rank});
    for (int64_t block = 1; key == LS_KEY_BLOCK && block < old; block *= 2)
        if (try_value(r, id, key, (ls_value){.integer = block}))
            return true;
    if (key == LS_KEY_AXES && ls_ops[op].rule == LS_RULE_REDUCE)
        return simplify_axes(r, id, rank) || isolate_axis(r, id);
    return ls_keys[key].kind == LS_KIND_INDEX && simplify_index(r, id, key);
}

void reduce_attributes(reducer *r) {
    for (size_t id = 0; id < r->sound && reducer_has_time(r); id++) {
        for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++) {
            const case_node *node = &r->best->nodes[id];
            if (!ls_op_is_source(node->op) && ls_attrs_hold(&node->attrs, node->op, key))
                simplify(r, id, key);
        }
    }
}
