#include "fuzz/generate/gradients.h"

#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"

enum {
    /* The shares of the fresh cases that get gradients. Lockstep's own runtime only runs their
     * steps, which other cases test too. */
    OWN_PERCENT = 2,
    FOREIGN_PERCENT = 20,
    KEPT_PERCENT = 70, /* The share of the edits of a case that keep having some. */
    MOST_YS = 3,
};

static bool wants_gradients(draft *d, const test_case *old) {
    if (!profile_allows(d->profile, LS_OP_GRADIENT))
        return false;
    if (d->profile->needs_gradients)
        return true;
    if (ops_have(d->profile->favoured, LS_OP_GRADIENT) || (old && case_has_gradient(old)))
        return chance(d->dice, KEPT_PERCENT);
    return chance(d->dice, d->profile->supports ? FOREIGN_PERCENT : OWN_PERCENT);
}

static bool has_gradient(const draft *d, size_t id) {
    ls_type type = d->shapes[id].type;
    return ls_is_float(type) && takes_lead(d->profile, LS_OP_GRADIENT, type);
}

/* Adds the ys and their cotangents to `parents`, and marks what they depend on. */
static size_t draw_ys(draft *d, int64_t *parents, bool *feeds) {
    size_t count = 1;
    bool is_read[DRAFT_MOST_NODES] = {false};
    for (size_t id = d->c->node_count; id-- > 0;) {
        ls_list own = d->c->nodes[id].parents;
        bool is_y = own.length > 0 && has_gradient(d, id) && count < 1 + 2 * MOST_YS &&
                    (!is_read[id] || chance(d->dice, 5));
        int64_t dy = is_y ? add_typed_source(d, &d->shapes[id], d->shapes[id].type) : -1;
        if (dy >= 0) {
            parents[count++] = (int64_t)id;
            parents[count++] = dy;
            feeds[id] = true;
        }
        for (size_t i = 0; feeds[id] && i < own.length; i++)
            feeds[own.items[i]] = is_read[own.items[i]] = has_gradient(d, (size_t)own.items[i]);
    }
    return count;
}

static int percent_for(const case_node *x, bool feeds) {
    if (!feeds) // Its gradient is zeros, or passes through a type that the backend has none for.
        return 2;
    return ls_op_is_bound(x->op) ? 80 : 8;
}

void draw_gradients(draft *d, const test_case *old) {
    if (!wants_gradients(d, old))
        return;
    draft_mark start = draft_mark_of(d);
    int64_t parents[1 + 2 * MOST_YS];
    bool feeds[DRAFT_MOST_NODES] = {false};
    size_t count = draw_ys(d, parents, feeds);
    for (size_t x = 0; count > 1 && x < start.node_count; x++) {
        bool is_first = !d->has_gradient && feeds[x] && ls_op_is_bound(d->c->nodes[x].op);
        if (!has_gradient(d, x) ||
            !(is_first || chance(d->dice, percent_for(&d->c->nodes[x], feeds[x]))))
            continue;
        parents[0] = (int64_t)x;
        draft_add(d, &(case_node){.op = LS_OP_GRADIENT, .parents = draft_list(d, parents, count)});
    }
    if (!d->has_gradient)
        draft_go_back(d, start);
}
