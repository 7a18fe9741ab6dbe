#include "oracle/check/model/walk.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "oracle/case/edit.h"
#include "oracle/check/model/window.h"

/* The nodes are exposed in stretches of about this size, with their operands. */
enum {
    EXPOSED_CELLS = 1 << 23,
    EXPOSED_NODES = 512,
};

/* A *place* is a position in `order`. */
typedef struct walk {
    const test_case *c;
    const ls_graph *graph;
    check_terms terms;
    check_options options;
    ls_arena arena;
    int64_t *order; /* The ids of the op nodes that the outputs need. */
    size_t count;
    size_t *last_read; /* By id: the place of the last reader, or `count` for an output. */
    node_row *rows;    /* By place. */
    /* By index: the backend's values, and what they would be without the faults found so far. Where
     * no fault has reached, both hold the same tensor. */
    ls_tensor **own, **mended;
    cutter from_own, from_mended;
    walk_result result;
    verdict *v;
} walk;

static bool plan(walk *w) {
    const test_case *c = w->c;
    w->order = ls_arena_new(&w->arena, c->node_count, sizeof *w->order);
    w->last_read = ls_arena_new(&w->arena, c->node_count, sizeof *w->last_read);
    w->rows = ls_arena_new(&w->arena, c->node_count, sizeof *w->rows);
    w->mended = ls_arena_new(&w->arena, w->graph->node_count, sizeof(ls_tensor *));
    w->own = w->result.values = calloc(w->graph->node_count, sizeof(ls_tensor *));
    if (!w->order || !w->last_read || !w->rows || !w->mended || !w->own)
        return false;
    bool *needed = case_needed_nodes(c, false);
    for (size_t id = 0; id < c->node_count; id++) {
        if (!needed[id] || ls_op_is_source(c->nodes[id].op))
            continue;
        for (size_t i = 0; i < c->nodes[id].parents.length; i++)
            w->last_read[c->nodes[id].parents.items[i]] = w->count;
        w->order[w->count++] = (int64_t)id;
    }
    free(needed);
    for (size_t i = 0; i < c->outputs.length; i++)
        w->last_read[c->outputs.items[i]] = w->count;
    return cutter_open(&w->from_own, c, w->graph, w->own) &&
           cutter_open(&w->from_mended, c, w->graph, w->mended);
}

static void drop_mended(walk *w, size_t index) {
    if (w->mended[index] != w->own[index])
        ls_tensor_free(w->mended[index]);
    w->mended[index] = NULL;
}

static void release_operands(walk *w, size_t place) {
    ls_list parents = w->c->nodes[w->order[place]].parents;
    for (size_t i = 0; i < parents.length; i++) {
        size_t index = w->graph->index_of[parents.items[i]];
        if (w->last_read[parents.items[i]] != place)
            continue;
        drop_mended(w, index);
        ls_tensor_free(w->own[index]);
        w->own[index] = NULL;
    }
}

/* A backend need not take every part of a graph that it takes, so an exception in one is no
 * finding. */
static bool is_refusal(const verdict *failure) {
    return failure->outcome == OUTCOME_DECLINED ||
           (failure->outcome == OUTCOME_DIVERGENCE && failure->mismatch == MISMATCH_REFUSAL);
}

static void count_refusal(walk *w, const verdict *failure) {
    model_summary *summary = &w->result.summary;
    if (summary->refused_pieces++ == 0)
        snprintf(
            summary->why_refused, sizeof summary->why_refused, "%.*s",
            (int)fmin((double)strcspn(failure->message, "\n"), sizeof summary->why_refused - 1),
            failure->message);
}

/* Takes note of what went wrong with a part, and returns whether the walk goes on. */
static bool note(walk *w, const verdict *failure) {
    bool is_about_cells = failure->table.kinds != 0;
    bool counts = !is_refusal(failure);
    if (counts && verdict_is_harmless(w->v)) {
        *w->v = *failure;
        w->v->model.was_needed = true;
        w->options.seeks_excuses = false;
    }
    if (!counts)
        count_refusal(w, failure);
    w->result.is_sound = false;
    return is_about_cells && w->options.nodes;
}

static ls_tensor *copy_of(const ls_tensor *tensor) {
    ls_tensor *copy = ls_tensor_allocate(&tensor->shape, NULL);
    if (copy && copy->count > 0)
        memcpy(copy->cells, tensor->cells, (size_t)copy->count * sizeof(float));
    return copy;
}

static size_t end_of_stretch(const walk *w, size_t first) {
    size_t end = first;
    for (int64_t cells = 0; end < w->count && end - first < EXPOSED_NODES && cells < EXPOSED_CELLS;
         end++) {
        const case_node *node = &w->c->nodes[w->order[end]];
        cells += ls_shape_count(&ls_graph_node(w->graph, w->order[end])->shape);
        for (size_t i = 0; i < node->parents.length; i++)
            if (ls_op_is_source(w->c->nodes[node->parents.items[i]].op))
                cells += ls_shape_count(&ls_graph_node(w->graph, node->parents.items[i])->shape);
    }
    return end;
}

/* Gets the backend's values of the nodes in a stretch. */
static bool expose(walk *w, size_t first, size_t end) {
    part p;
    verdict failure = {.outcome = OUTCOME_OK};
    bool has_run = part_open(&p, &w->options, &w->from_own,
                             (ls_list){end - first, w->order + first}, true, &failure) &&
                   part_run(&p, &failure);
    for (size_t i = 0; has_run && i < end - first; i++) {
        size_t index = w->graph->index_of[p.output_ids[i]];
        w->own[index] = w->mended[index] = copy_of(p.made.request.outputs[i]);
        has_run = w->own[index] || verdict_out_of_memory(&failure);
    }
    part_close(&p);
    return has_run || note(w, &failure);
}

/* The root mean square of the difference, over that of `mended`. */
static double distance(const ls_tensor *mended, const ls_tensor *faulty) {
    double differences = 0;
    double squares = 0;
    for (int64_t i = 0; i < mended->count; i++) {
        double cell = ls_number_of(mended->shape.type, mended->cells[i]);
        double wrong = ls_number_of(mended->shape.type, faulty->cells[i]);
        double difference = wrong - cell;
        if (isfinite(cell) != isfinite(wrong))
            return INFINITY;
        differences += isfinite(cell) ? difference * difference : 0;
        squares += isfinite(cell) ? cell * cell : 0;
    }
    return differences > 0 ? sqrt(differences / squares) : 0;
}

/* Follows the faults through a node. `right` is the reference's value on the backend's operands. */
static void follow_faults(walk *w, size_t place, const ls_tensor *right) {
    node_row *row = &w->rows[place];
    ls_list parents = w->c->nodes[w->order[place]].parents;
    bool is_reached = row->state == NODE_FAULTY;
    for (size_t i = 0; i < parents.length; i++)
        is_reached |= w->mended[w->graph->index_of[parents.items[i]]] !=
                      w->own[w->graph->index_of[parents.items[i]]];
    if (!is_reached)
        return;
    part p;
    verdict ignored;
    size_t index = w->graph->index_of[w->order[place]];
    if (part_open(&p, &w->options, &w->from_mended, (ls_list){1, &w->order[place]}, true,
                  &ignored) &&
        trial_evaluate(&p.t, 0, &ignored)) {
        const ls_tensor *value = p.t.values[p.t.built.graph->index_of[p.t.only_op]];
        bool differs = row->state == NODE_FAULTY || !tensors_are_equal(value, right);
        ls_tensor *kept = differs ? copy_of(value) : NULL;
        w->mended[index] = kept ? kept : w->own[index];
        row->carried = (float)distance(value, row->state == NODE_FAULTY ? w->own[index] : right);
        row->state = differs && row->state == NODE_SOUND ? NODE_PASSES_ON : row->state;
    }
    part_close(&p);
}

/* A backend may fuse a node with others even while it gives their values, so a miss counts only if
 * the node is wrong alone too. */
static node_state state_of(walk *w, part *p, int64_t id, measure *seen, verdict *failure) {
    if (part_allows(p, &w->own[w->graph->index_of[id]], seen, failure))
        return seen->is_blind ? NODE_UNJUDGED : NODE_SOUND;
    if (!failure->table.kinds)
        return NODE_UNJUDGED;
    *failure = (verdict){.outcome = OUTCOME_OK};
    if (part_run(p, failure) && part_allows(p, p->made.request.outputs, seen, failure))
        return NODE_DOUBTFUL;
    if (!failure->table.kinds && !w->result.summary.suspect[0])
        snprintf(w->result.summary.suspect, NAME_BYTES, "%s", w->c->nodes[id].name);
    return failure->table.kinds ? NODE_FAULTY : NODE_UNJUDGED;
}

static bool judge_node(walk *w, size_t place) {
    int64_t id = w->order[place];
    const case_node *node = &w->c->nodes[id];
    part p;
    measure seen = {0};
    verdict failure = {.outcome = OUTCOME_OK};
    bool is_open = part_open(&p, &w->options, &w->from_own, (ls_list){1, &id}, true, &failure);
    node_row *row = &w->rows[place];
    *row = (node_row){.op = node->op,
                      .state = is_open ? state_of(w, &p, id, &seen, &failure) : NODE_UNJUDGED};
    snprintf(row->name, sizeof row->name, "%s", node->name);
    row->is_estimated = seen.is_estimated;
    row->share = (float)seen.share;
    row->least_error = (float)seen.least_error;
    w->result.summary.nodes++;
    w->result.is_sound &= row->state == NODE_SOUND;
    w->result.least_error = fmax(w->result.least_error, seen.least_error);
    ops_add(&w->result.judged_ops, node->op);
    if (row->state == NODE_DOUBTFUL && !w->result.summary.suspect[0])
        memcpy(w->result.summary.suspect, row->name, sizeof row->name);
    // The contract excludes these operands, and so the whole case.
    if (failure.outcome == OUTCOME_DECLINED && !p.made.built && verdict_is_harmless(w->v))
        *w->v = failure;
    failure.least_error = seen.least_error;
    bool goes_on = failure.outcome == OUTCOME_OK || note(w, &failure);
    if (goes_on)
        follow_faults(w, place, p.t.values[p.t.built.graph->index_of[p.t.only_op]]);
    part_close(&p);
    return goes_on;
}

/* A window leaves out the nodes that are known to be faulty. */
static bool judge_window(walk *w, size_t first, size_t end) {
    window stretch = {&w->options, &w->from_own, .is_known_sound = true};
    for (size_t place = first; place < end; place++) {
        node_state state = w->rows[place].state;
        stretch.is_known_sound &= state != NODE_DOUBTFUL && state != NODE_UNJUDGED;
        if (!node_is_faulty(&w->rows[place]))
            stretch.nodes[stretch.count++] = w->order[place];
    }
    if (stretch.count < 2 || w->options.escalates == ESCALATE_WHERE_IT_PAYS)
        return true;
    verdict failure = {.outcome = OUTCOME_OK};
    bool agrees = window_agrees(&stretch, &failure);
    bool is_refused = !agrees && is_refusal(&failure);
    w->result.summary.windows += !is_refused;
    if (is_refused)
        count_refusal(w, &failure);
    if (agrees || is_refused)
        return true;
    for (size_t place = first; failure.table.kinds && place < end; place++) {
        node_row *row = &w->rows[place];
        if (strcmp(row->name, failure.node) != 0)
            continue;
        row->state = stretch.count > 1 ? NODE_FAULTY_TOGETHER : NODE_FAULTY;
        row->share = (float)stretch.seen.share;
        row->is_estimated = failure.is_estimated;
    }
    failure.least_error = stretch.seen.least_error;
    return note(w, &failure);
}

static bool judge_all(walk *w) {
    for (size_t place = 0, exposed = 0, window_start = 0; place < w->count; place++) {
        progress_report(w->options.progress, STEP_OF_NODES, (double)place / (double)w->count);
        if (place == exposed && !expose(w, place, exposed = end_of_stretch(w, place)))
            return false;
        if (!judge_node(w, place))
            return false;
        if (place + 1 - window_start < WINDOW_NODES && place + 1 < w->count)
            continue;
        if (!judge_window(w, window_start, place + 1))
            return false;
        while (window_start + WINDOW_NODES - WINDOW_STRIDE <= place)
            release_operands(w, window_start++);
    }
    return true;
}

static void publish_rows(walk *w) {
    model_summary *summary = &w->result.summary;
    for (int64_t place = 0; place < summary->nodes; place++) {
        summary->faulty += node_is_faulty(&w->rows[place]);
        summary->passing_on += w->rows[place].state == NODE_PASSES_ON;
    }
    summary->nodes = summary->nodes < MOST_NODE_ROWS ? summary->nodes : MOST_NODE_ROWS;
    if (w->options.nodes && summary->nodes > 0)
        memcpy(w->options.nodes->rows, w->rows, (size_t)summary->nodes * sizeof *w->rows);
}

walk_result walk_model(const trial *whole, verdict *v) {
    walk w = {whole->built.c, whole->built.graph, .options = *whole->options,
              .result.is_sound = true, .v = v};
    if (w.options.terms)
        w.terms = *w.options.terms;
    w.terms.least_value = w.terms.most_value = 0; // --values is about the model's own inputs.
    w.options.terms = &w.terms;
    w.options.seeks_excuses &= verdict_is_harmless(v);
    bool is_planned = plan(&w) || verdict_out_of_memory(v);
    bool is_finished = is_planned && judge_all(&w);
    w.result.is_sound &= is_finished;
    w.result.has_seen_each_node = is_finished;
    for (size_t index = 0; is_planned && index < w.graph->node_count; index++)
        drop_mended(&w, index);
    publish_rows(&w);
    cutter_close(&w.from_own);
    cutter_close(&w.from_mended);
    ls_arena_free(&w.arena);
    return w.result;
}
