#include "oracle/check/model/window.h"

#include <stdio.h>
#include <string.h>

static bool repeats_known_values(const window *w, const part *p) {
    for (size_t i = 0; w->is_known_sound && i < p->cut->outputs.length; i++)
        if (!tensors_are_equal(w->from->values[w->from->graph->index_of[p->output_ids[i]]],
                               p->made.request.outputs[i]))
            return false;
    return w->is_known_sound;
}

static bool agrees_as_it_is(window *w, verdict *v) {
    part p;
    bool agrees =
        part_open(&p, w->options, w->from, (ls_list){w->count, w->nodes}, false, v) &&
        part_run(&p, v) &&
        (repeats_known_values(w, &p) || part_allows(&p, p.made.request.outputs, &w->seen, v));
    part_close(&p);
    return agrees;
}

/* A proof is never given up for an estimate. */
static void drop(window *w, size_t first, size_t count, verdict *v) {
    window fewer = *w;
    fewer.count -= count;
    memmove(fewer.nodes + first, w->nodes + first + count, (fewer.count - first) * sizeof(int64_t));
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
    const case_node *nodes = w->from->c->nodes;
    for (size_t i = 0; w->count > 1 && i < w->count; i++)
        append_name(v->together, sizeof v->together, nodes[w->nodes[i]].name);
    snprintf(v->model.suspect, sizeof v->model.suspect, "%s", nodes[w->nodes[0]].name);
    return false;
}
