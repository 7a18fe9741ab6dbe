#include "oracle/check/model/window.h"
#include "oracle/check/cost.h"

#include <stdio.h>
#include <string.h>

/* From this much work on, a window's intervals cost many times as much as its spread. */
#define LARGE_WINDOW_WORK 0x1p18

static const ls_tensor *known_value(const window *w, const part *p, size_t output) {
    return w->from->values[w->from->graph->index_of[p->output_ids[output]]];
}

static bool repeats_known_values(const window *w, const part *p) {
    for (size_t i = 0; w->is_known_sound && i < p->cut->outputs.length; i++)
        if (!tensors_are_equal(known_value(w, p, i), p->made.request.outputs[i]))
            return false;
    return w->is_known_sound;
}

/* Whether each cell that the spread has left open is as it was when its node was judged. */
static bool open_cells_are_known(const window *w, const part *p) {
    for (size_t i = 0; i < p->cut->outputs.length; i++) {
        const allowed *sets =
            p->t.allowed.sets[p->t.built.graph->index_of[p->cut->outputs.items[i]]];
        const ls_tensor *known = known_value(w, p, i);
        const float *got = p->made.request.outputs[i]->cells;
        for (int64_t cell = 0; cell < known->count; cell++)
            if (is_everything(sets[cell]) &&
                ls_word_of(got[cell]) != ls_word_of(known->cells[cell]))
                return false;
    }
    return true;
}

static bool results_are_allowed(window *w, part *p, verdict *v) {
    ls_tensor *const *results = p->made.request.outputs;
    if (repeats_known_values(w, p))
        return true;
    if (w->seeks_proof || !p->t.liberties || work_of(&p->t.built) < LARGE_WINDOW_WORK)
        return part_allows(p, results, &w->seen, v);
    return part_is_within_spread(p, results, &w->seen, v) &&
           (open_cells_are_known(w, p) || part_allows(p, results, &w->seen, v));
}

static bool agrees_as_it_is(window *w, verdict *v) {
    part p;
    bool agrees = part_open(&p, w->options, w->from, w->units, w->count, false, v) &&
                  part_run(&p, v) && results_are_allowed(w, &p, v);
    part_close(&p);
    return agrees;
}

/* Judges the window again without `count` of its nodes, and keeps that if it still diverges. A
 * proof is never given up for an estimate. */
static void drop(window *w, size_t first, size_t count, verdict *v) {
    window fewer = *w;
    fewer.count -= count;
    memmove(fewer.units + first, w->units + first + count, (fewer.count - first) * sizeof(unit));
    verdict other = {.outcome = OUTCOME_OK};
    if (fewer.count == 0 || agrees_as_it_is(&fewer, &other) || !other.table.kinds ||
        (other.is_estimated && !v->is_estimated))
        return;
    *w = fewer;
    *v = other;
}

bool window_agrees(window *w, verdict *v) {
    if (agrees_as_it_is(w, v))
        return true;
    if (!v->table.kinds)
        return false;
    for (size_t stretch = WINDOW_NODES / 2; stretch > 0; stretch /= 2)
        for (size_t end = w->count; end >= stretch; end -= stretch)
            drop(w, end - stretch, stretch, v);
    w->seeks_proof = true;
    if (v->is_estimated)
        drop(w, 0, 0, v); // This drops no node, and only judges the window again by intervals.
    const case_node *nodes = w->from->c->nodes;
    for (size_t i = 0; w->count > 1 && i < w->count; i++)
        append_name(v->together, sizeof v->together, nodes[w->units[i].results.items[0]].name);
    snprintf(v->model.suspect, sizeof v->model.suspect, "%s",
             nodes[w->units[0].results.items[0]].name);
    return false;
}
