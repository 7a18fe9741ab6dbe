#include "fuzz/generate/motifs.h"

#include "fuzz/generate/intent.h"
#include "fuzz/generate/layer.h"
#include "fuzz/generate/motif_data.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/perturb.h"
#include "fuzz/generate/subgraph.h"
#include "fuzz/generate/types.h"

enum {
    TURNS = 8,      /* This many motifs are tried, before the profile is taken to allow none. */
    TRIES = 16,     /* The draws of the shapes and types of one motif. */
    LAST_TRIES = 3, /* The last of those ask for less: any rank, and a cast where types differ. */
    PERTURBATION_TRIES = 4,
    /* Rewrites are mostly written for F32, and a wrong one shows best in it. */
    F32_PERCENT = 55,
};

/* A motif is made in a draft of its own, whose case the caller frees. */
static draft empty_like(const draft *d) {
    draft made = draft_start(d->dice, d->profile, d->tensor_cells);
    made.type = d->type;
    made.has_layers = true;
    return made;
}

static bool is_usable(const draft *d) {
    for (size_t id = 0; id < d->c->node_count; id++)
        if (cells_in(&d->shapes[id]) == 0)
            return false;
    return !has_types_of(d->c, d->profile->excluded_types);
}

/* Changes an op of the motif. Returns false, and changes nothing, if that leads nowhere. */
static bool perturb(draft *motif, size_t victim, perturbation *change) {
    draft made = empty_like(motif);
    bool is_changed = copy_graph(&made, motif, victim, change) && is_usable(&made);
    case_free(is_changed ? motif->c : made.c);
    if (is_changed)
        *motif = made;
    return is_changed;
}

static bool perturb_anywhere(draft *motif, perturbation *change) {
    int64_t victims[DRAFT_MOST_NODES];
    size_t count = 0;
    for (size_t id = 0; id < motif->c->node_count; id++)
        if (!ls_op_is_source(motif->c->nodes[id].op))
            victims[count++] = (int64_t)id;
    shuffle(motif->dice, victims, count);
    for (size_t i = 0; i < count; i++)
        if (perturb(motif, (size_t)victims[i], change))
            return true;
    return false;
}

/* The op between the first and the last of a chain. */
static size_t middle_node(const draft *d) {
    return (size_t)d->c->nodes[d->c->node_count - 1].parents.items[0];
}

static void draw_motif_type(draft *d) {
    if (!d->profile->favoured_types && chance(d->dice, F32_PERCENT) &&
        profile_takes_type(d->profile, LS_F32))
        d->type = LS_F32;
    else
        draw_main_type(d);
}

static bool reduces_many_axes(const case_node *node) {
    return ls_ops[node->op].rule == LS_RULE_REDUCE && node->attrs.of[LS_KEY_AXES].list.length != 1;
}

/* One draw of the motif, into an empty draft. */
static bool try_motif(draft *d, const planned_motif *plan, const subgraph *part, int try) {
    bool is_late = try >= TRIES - LAST_TRIES;
    // Room is left for ops that make more cells, and more of it at each try.
    int64_t cells = room_for(d->tensor_cells * 7 / 8, 1 + random_between(d->dice, 0, 1 + try / 2));
    draw_motif_type(d);
    if (plan->from)
        return add_subgraph(d, part,
                            room_for(cells, 1 + (int64_t)part->count / (is_large(d) ? 3 : 9)));
    chain ops = plan->ops;
    ops.rank = is_late ? 0 : ops.rank;
    if (!add_chain(d, &ops, cells, is_late))
        return false;
    // A compiler merges neighbouring axes that are reduced, which leaves little of a high rank.
    if (plan->kind == MOTIF_FUSED && !is_late &&
        reduces_many_axes(&d->c->nodes[d->c->node_count - 1]) && chance(d->dice, 80))
        return false;
    if (plan->kind == MOTIF_UNDONE && chance(d->dice, 60))
        perturb(d, middle_node(d), mirror_producer);
    return plan->kind != MOTIF_EXPANSION || perturb(d, d->c->node_count - 1, expand_composite);
}

/* Many rewrites leave alone a node that is an output, so the motif often gets a reader. */
static void add_reader(draft *d) {
    draft_mark mark = draft_mark_of(d);
    int64_t last = (int64_t)mark.node_count - 1;
    int64_t id = add_op(d, random_likely_op(d), last);
    if (id < 0 || !draft_reads(d, id, last) || !is_usable(d))
        draft_go_back(d, mark);
}

static bool make_motif(draft *d, const planned_motif *plan, int perturbations) {
    subgraph part = {0};
    if (plan->from)
        part = plan->kind == MOTIF_BLOCK ? block_of(d, plan->from, plan->sink)
                                         : random_window(d, plan->from);
    bool is_made = false;
    for (int try = 0; !is_made && try < TRIES && part.count + plan->ops.length > 0; try++) {
        draft_go_back(d, (draft_mark){0});
        is_made = try_motif(d, plan, &part, try) && is_usable(d);
    }
    if (!is_made)
        return false;
    if (chance(d->dice, draft_op_count(d) == 1 ? 60 : 15))
        add_reader(d);
    for (int tries = perturbations * PERTURBATION_TRIES; perturbations > 0 && tries > 0; tries--)
        perturbations -= perturb_anywhere(d, random_perturbation(d->dice));
    return true;
}

bool add_planned_motif(draft *d, const planned_motif *plan, int64_t cells, int perturbations) {
    profile own = *d->profile;
    own.most_ops -= draft_op_count(d);
    draft motif = draft_start(d->dice, &own, cells);
    motif.has_layers = true;
    draft_mark mark = draft_mark_of(d);
    bool is_added = make_motif(&motif, plan, perturbations);
    if (is_added) {
        draw_motif_data(&motif);
        for (size_t id = 0; id < motif.c->node_count; id++)
            motif.keeps_data[id] = true;
        is_added = copy_graph(d, &motif, 0, NULL);
    }
    if (!is_added)
        draft_go_back(d, mark);
    case_free(motif.c);
    return is_added;
}

bool add_motif(draft *d, int64_t cells) {
    // A chain is drawn with random attributes and operands, so it needs fewer perturbations.
    static const int for_blocks[] = {0, 0, 0, 1, 1, 1, 1, 2, 2, 3};
    static const int for_chains[] = {0, 0, 0, 0, 0, 1, 1, 1, 1, 2};
    for (int turn = 0; turn < TURNS; turn++) {
        planned_motif plan = d->profile->model
                                 ? (planned_motif){MOTIF_WINDOW, .from = d->profile->model}
                                 : next_motif(d);
        bool is_block = plan.from || plan.kind == MOTIF_EXPANSION;
        int perturbations =
            is_block ? RANDOM_ITEM(d->dice, for_blocks) : RANDOM_ITEM(d->dice, for_chains);
        if (add_planned_motif(d, &plan, cells, perturbations))
            return true;
    }
    return false;
}
