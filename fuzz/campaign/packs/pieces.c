#include "fuzz/campaign/packs/pieces.h"

#include "fuzz/generate/mutate.h"
#include "fuzz/generate/pack.h"
#include "fuzz/shared/sampler.h"
#include "oracle/case/cut.h"
#include "oracle/case/write.h"
#include "oracle/check/cost.h"

#include <stdlib.h>
#include <string.h>

/* Past this, the cells of a frozen node would make too long a list. */
#define MOST_FROZEN_WORK 0x1p16

/* Pieces, the smallest first. */
typedef struct piece_list {
    packer *p;
    member items[MOST_MEMBERS];
    char *texts[MOST_MEMBERS];
    size_t count;
} piece_list;

static char *text_of_case(const test_case *c) {
    return required(case_write(c, style_for(c, READABLE_WORDS), &(size_t){0}));
}

static void add_piece(piece_list *pieces, const test_case *c) {
    char *text = text_of_case(c);
    member *m = &pieces->items[pieces->count];
    if (member_open(pieces->p, m, required(read_bytes((bytes){text, strlen(text)})), false)) {
        pieces->texts[pieces->count++] = text;
        return;
    }
    member_close(m);
    free(text);
}

/* The last two places are kept for the graph of the failing output and for the whole member. */
static void add_cut(piece_list *pieces, cutter *maker, ls_list kept) {
    if (kept.length <= 2 && pieces->count + 2 >= MOST_MEMBERS)
        return;
    test_case *cut = required(case_cut(maker, kept));
    add_piece(pieces, cut);
    case_free(cut);
}

static bool is_op(const test_case *c, int64_t id) {
    return !ls_op_is_source(c->nodes[id].op);
}

/* Lists the ops that may be at fault, in order: those that a wrong cell depends on, or else all. */
static size_t list_suspects(const test_case *c, const verdict *v, int64_t *suspects) {
    bool *feeds = required(calloc(c->node_count, sizeof *feeds));
    for (size_t id = c->node_count; id-- > 0;) {
        feeds[id] |= !is_failure_of_cells(v) || (int64_t)id == v->node_id;
        for (size_t i = 0; feeds[id] && i < c->nodes[id].parents.length; i++)
            feeds[c->nodes[id].parents.items[i]] = true;
    }
    size_t count = 0;
    for (int64_t id = 0; id < (int64_t)c->node_count; id++)
        if (feeds[id] && is_op(c, id))
            suspects[count++] = id;
    free(feeds);
    return count;
}

static bool reads(const case_node *node, int64_t parent) {
    for (size_t i = 0; i < node->parents.length; i++)
        if (node->parents.items[i] == parent)
            return true;
    return false;
}

static void add_singles_and_pairs(piece_list *pieces, cutter *maker, ls_list suspects) {
    const int64_t *ids = suspects.items;
    for (size_t i = 0; suspects.length > 1 && i < suspects.length; i++)
        if (maker->c->nodes[ids[i]].op != LS_OP_GRADIENT)
            add_cut(pieces, maker, (ls_list){1, &ids[i]});
    for (size_t i = 0; suspects.length > 2 && i < suspects.length; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (reads(&maker->c->nodes[ids[i]], ids[earlier]))
                add_cut(pieces, maker, (ls_list){2, (int64_t[]){ids[earlier], ids[i]}});
}

/* Adds the pieces that have fewer ops than the member. */
static void add_cuts(piece_list *pieces, const member *m) {
    check_options options = direct_options(pieces->p);
    trial t;
    verdict v;
    require(trial_open(&t, m->failed, &options, &v) && trial_evaluate(&t, 0, &v));
    const test_case *c = t.built.c;
    const ls_graph *graph = t.built.graph;
    int64_t *ids = required(calloc(c->node_count, sizeof *ids));
    ls_tensor **of_ops = required(calloc(graph->node_count, sizeof(ls_tensor *)));
    size_t op_count = 0;
    for (size_t id = 0; id < c->node_count; id++) {
        op_count += is_op(c, (int64_t)id);
        of_ops[graph->index_of[id]] = is_op(c, (int64_t)id) ? t.values[graph->index_of[id]] : NULL;
    }
    ls_list suspects = {list_suspects(c, &m->verdict, ids), ids};
    cutter maker;
    require(cutter_open(&maker, c, graph, of_ops));
    if (work_of(&t.built) <= MOST_FROZEN_WORK)
        add_singles_and_pairs(pieces, &maker, suspects);
    if (suspects.length > 0 && suspects.length < op_count)
        add_cut(pieces, &maker, suspects);
    cutter_close(&maker);
    free(of_ops);
    free(ids);
    trial_close(&t);
}

static bool has_failed(const member *m) {
    return m->failed && verdict_status(&m->verdict) == STATUS_FINDING;
}

/* Checks the pieces, a stretch of one kind at a time, up to the first that fails. Returns its
 * place, or their count. */
static size_t first_to_fail(piece_list *pieces, size_t most_at_once) {
    member *items = pieces->items;
    for (size_t start = 0, end = 0; start < pieces->count; start++) {
        if (start == end) {
            while (end < pieces->count && end - start < most_at_once &&
                   pack_kind_of(items[end].drawn) == pack_kind_of(items[start].drawn))
                end++;
            check_pack(pieces->p, items + start, end - start);
        }
        if (has_failed(&items[start]))
            return start;
    }
    return pieces->count;
}

static void sample(packer *p, const char *text, const test_case *c, verdict v) {
    for (size_t id = 0; c && id < c->node_count; id++)
        if (is_op(c, (int64_t)id))
            append_name(v.together, sizeof v.together, c->nodes[id].name);
    sample_failure(p->shared, text, strlen(text), c, &v);
}

void sample_member(packer *p, const member *m) {
    piece_list *pieces = required(calloc(1, sizeof *pieces));
    pieces->p = p;
    bool is_of_cells = is_failure_of_cells(&m->verdict);
    if (m->verdict.outcome == OUTCOME_DIVERGENCE || m->verdict.outcome == OUTCOME_CRASH)
        add_cuts(pieces, m);
    // A member that has failed only among others may need them.
    if (m->failed_pack)
        add_piece(pieces, m->failed);
    size_t found = first_to_fail(pieces, is_of_cells ? MOST_MEMBERS : 1);
    if (found < pieces->count) {
        sample(p, pieces->texts[found], pieces->items[found].drawn, pieces->items[found].verdict);
    } else if (m->failed_pack) {
        sample(p, m->failed_pack, NULL, m->verdict);
    } else {
        char *text = text_of_case(m->failed);
        sample(p, text, m->failed, m->verdict);
        free(text);
    }
    for (size_t i = 0; i < pieces->count; i++) {
        member_close(&pieces->items[i]);
        free(pieces->texts[i]);
    }
    free(pieces);
}
