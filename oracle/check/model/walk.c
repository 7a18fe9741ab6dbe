#include "oracle/check/model/walk.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "oracle/check/model/faults.h"
#include "oracle/check/model/window.h"
#include "oracle/check/reproducer.h"

/* The nodes are exposed in stretches of about this size, with their operands. */
enum {
    EXPOSED_CELLS = 1 << 23,
    EXPOSED_NODES = 512,
};

/* A *place* is a position in `units`. */
typedef struct walk {
    const test_case *c;
    const ls_graph *graph;
    check_terms terms;
    check_options options;
    ls_arena arena;
    unit *units;
    size_t count;
    size_t *last_read; /* By id: the place of the last reader, or `count` for an output. */
    node_row *rows;    /* By place. */
    ls_tensor **own;   /* By index: the backend's values. */
    cutter from_own;
    fault_trail trail;
    walk_result result;
    verdict *v;
} walk;

static bool plan(walk *w) {
    const test_case *c = w->c;
    w->units = find_units(c, w->options.backend, &w->arena, &w->count);
    w->last_read = ls_arena_new(&w->arena, c->node_count, sizeof *w->last_read);
    w->rows = ls_arena_new(&w->arena, c->node_count, sizeof *w->rows);
    w->own = w->result.values = calloc(w->graph->node_count, sizeof(ls_tensor *));
    if (!w->last_read || !w->rows || !w->own)
        return false;
    for (size_t place = 0; place < w->count; place++)
        for (size_t i = 0; i < w->units[place].operands.length; i++)
            w->last_read[w->units[place].operands.items[i]] = place;
    for (size_t i = 0; i < c->outputs.length; i++)
        w->last_read[c->outputs.items[i]] = w->count;
    return cutter_open(&w->from_own, c, w->graph, w->own) &&
           trail_open(&w->trail, &w->options, &w->from_own);
}

static void release_operands(walk *w, size_t place) {
    ls_list parents = w->units[place].operands;
    for (size_t i = 0; i < parents.length; i++) {
        size_t index = w->graph->index_of[parents.items[i]];
        if (w->last_read[parents.items[i]] != place)
            continue;
        trail_forget(&w->trail, index);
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

/* The verdict on a user's own file is about that file. A window of it is a graph of Lockstep's
 * making, so a crash there is reported as a piece that did not run, and the rest is still judged.
 */
static bool is_refusal_of_window(const walk *w, const verdict *failure) {
    return is_refusal(failure) ||
           (failure->outcome == OUTCOME_CRASH && gets_original(w->options.backend, w->c));
}

static void count_refusal(walk *w, const verdict *failure) {
    model_summary *summary = &w->result.summary;
    if (summary->refused_pieces++ == 0)
        snprintf(
            summary->why_refused, sizeof summary->why_refused, "%s%.*s",
            failure->outcome == OUTCOME_CRASH ? "it crashed: " : "",
            (int)fmin((double)strcspn(failure->message, "\n"), sizeof summary->why_refused - 1),
            failure->message);
}

static void write_reproducer_of_part(walk *w, const verdict *failure, const unit *units,
                                     size_t count, bool exposes_all) {
    reproducer_job *job = w->options.reproducer;
    part p;
    *job->result = (verdict){.outcome = OUTCOME_OK};
    if (part_open(&p, &w->options, &w->from_own, units, count, exposes_all, job->result))
        write_reproducer_of_trial(&p.t, failure, job);
    part_close(&p);
}

/* Takes note of what went wrong with a part, and returns whether the walk goes on. */
static bool note(walk *w, const verdict *failure, const unit *units, size_t count,
                 bool exposes_all) {
    bool is_about_cells = failure->table.kinds != 0;
    bool counts = !is_refusal(failure);
    if (counts && verdict_is_harmless(w->v)) {
        *w->v = *failure;
        w->v->model.was_needed = true;
        w->options.seeks_excuses = false;
        if (w->options.reproducer && verdict_status(failure) == STATUS_FINDING)
            write_reproducer_of_part(w, failure, units, count, exposes_all);
    }
    if (!counts)
        count_refusal(w, failure);
    w->result.is_sound = false;
    return is_about_cells && w->options.nodes;
}

static int64_t cells_of(const walk *w, int64_t id) {
    return ls_shape_count(&ls_graph_node(w->graph, id)->shape);
}

static size_t end_of_stretch(const walk *w, size_t first) {
    size_t end = first;
    for (int64_t cells = 0; end < w->count && end - first < EXPOSED_NODES && cells < EXPOSED_CELLS;
         end++) {
        const unit *next = &w->units[end];
        for (size_t i = 0; i < next->results.length; i++)
            cells += cells_of(w, next->results.items[i]);
        for (size_t i = 0; i < next->operands.length; i++)
            if (ls_op_is_source(w->c->nodes[next->operands.items[i]].op))
                cells += cells_of(w, next->operands.items[i]);
    }
    return end;
}

/* Gets the backend's values of the nodes in a stretch. */
static bool expose(walk *w, size_t first, size_t end) {
    part p;
    verdict failure = {.outcome = OUTCOME_OK};
    bool has_run =
        part_open(&p, &w->options, &w->from_own, w->units + first, end - first, true, &failure) &&
        part_run(&p, &failure);
    for (size_t i = 0; has_run && i < p.cut->outputs.length; i++) {
        size_t index = w->graph->index_of[p.output_ids[i]];
        w->own[index] = w->trail.mended[index] = tensor_copy(p.made.request.outputs[i]);
        has_run = w->own[index] || verdict_out_of_memory(&failure);
    }
    part_close(&p);
    return has_run || note(w, &failure, w->units + first, end - first, true);
}

/* A backend may fuse a node with others even while it gives their values, so a miss counts only if
 * the node is wrong alone too. */
static node_state state_of(walk *w, part *p, int64_t id, measure *seen, verdict *failure) {
    ls_tensor **known =
        required(ls_arena_new(&p->arena, p->cut->outputs.length, sizeof(ls_tensor *)));
    for (size_t i = 0; i < p->cut->outputs.length; i++)
        known[i] = w->own[w->graph->index_of[p->output_ids[i]]];
    if (part_allows(p, known, seen, failure))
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
    const unit *judged = &w->units[place];
    int64_t id = judged->results.items[0];
    const case_node *node = &w->c->nodes[id];
    part p;
    measure seen = {0};
    verdict failure = {.outcome = OUTCOME_OK};
    bool is_open = part_open(&p, &w->options, &w->from_own, judged, 1, true, &failure);
    node_row *row = &w->rows[place];
    *row = (node_row){.op = node->op,
                      .line = node->at.line,
                      .state = is_open ? state_of(w, &p, id, &seen, &failure) : NODE_UNJUDGED};
    snprintf(row->name, sizeof row->name, "%s", node->name);
    row->is_estimated = seen.is_estimated;
    row->share = (float)seen.share;
    row->least_error = (float)seen.least_error;
    w->result.summary.nodes++;
    w->result.is_sound &= row->state == NODE_SOUND;
    w->result.least_error = fmax(w->result.least_error, seen.least_error);
    for (size_t i = 0; i < judged->nodes.length; i++)
        ops_add(&w->result.judged_ops, w->c->nodes[judged->nodes.items[i]].op);
    if (row->state == NODE_DOUBTFUL && !w->result.summary.suspect[0])
        snprintf(w->result.summary.suspect, NAME_BYTES, "%s", node->name);
    // The contract excludes these operands, and so the whole case.
    if (failure.outcome == OUTCOME_DECLINED && !p.made.built && verdict_is_harmless(w->v))
        *w->v = failure;
    failure.least_error = seen.least_error;
    bool goes_on = failure.outcome == OUTCOME_OK || note(w, &failure, judged, 1, true);
    if (goes_on)
        follow_faults(&w->trail, judged, &p, row);
    part_close(&p);
    return goes_on;
}

static bool is_blamed(const walk *w, size_t place, const verdict *failure) {
    ls_list results = w->units[place].results;
    for (size_t i = 0; i < results.length; i++) {
        const case_node *node = &w->c->nodes[results.items[i]];
        if (node->at.line == failure->at.line &&
            strncmp(node->name, failure->node, NAME_BYTES - 1) == 0)
            return true;
    }
    return false;
}

/* A window leaves out the nodes that are known to be faulty. */
static bool judge_window(walk *w, size_t first, size_t end) {
    window stretch = {&w->options, &w->from_own, .is_known_sound = true};
    for (size_t place = first; place < end; place++) {
        node_state state = w->rows[place].state;
        stretch.is_known_sound &= state != NODE_DOUBTFUL && state != NODE_UNJUDGED;
        if (!node_is_faulty(&w->rows[place]))
            stretch.units[stretch.count++] = w->units[place];
    }
    if (stretch.count < 2 || w->options.escalates == ESCALATE_WHERE_IT_PAYS)
        return true;
    verdict failure = {.outcome = OUTCOME_OK};
    bool agrees = window_agrees(&stretch, &failure);
    bool is_refused = !agrees && is_refusal_of_window(w, &failure);
    w->result.summary.windows += !is_refused;
    if (is_refused)
        count_refusal(w, &failure);
    if (agrees || is_refused)
        return true;
    for (size_t place = first; failure.table.kinds && place < end; place++) {
        node_row *row = &w->rows[place];
        if (!is_blamed(w, place, &failure))
            continue;
        row->state = stretch.count > 1 ? NODE_FAULTY_TOGETHER : NODE_FAULTY;
        row->share = (float)stretch.seen.share;
        row->is_estimated = failure.is_estimated;
    }
    failure.least_error = stretch.seen.least_error;
    return note(w, &failure, stretch.units, stretch.count, false);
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
    trail_close(&w.trail);
    publish_rows(&w);
    cutter_close(&w.from_own);
    ls_arena_free(&w.arena);
    return w.result;
}
