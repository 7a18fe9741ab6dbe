#include "oracle/check/model/faults.h"

#include <math.h>
#include <stdlib.h>

bool trail_open(fault_trail *trail, const check_options *options, const cutter *from_own) {
    *trail = (fault_trail){options, from_own->values,
                           calloc(from_own->graph->node_count, sizeof(ls_tensor *))};
    return trail->mended &&
           cutter_open(&trail->from_mended, from_own->c, from_own->graph, trail->mended);
}

void trail_forget(fault_trail *trail, size_t index) {
    if (trail->mended[index] != trail->own[index])
        ls_tensor_free(trail->mended[index]);
    trail->mended[index] = NULL;
}

void trail_close(fault_trail *trail) {
    for (size_t index = 0; trail->mended && index < trail->from_mended.graph->node_count; index++)
        trail_forget(trail, index);
    cutter_close(&trail->from_mended);
    free(trail->mended);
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

void follow_faults(fault_trail *trail, const unit *through, const part *judged, node_row *row) {
    const size_t *index_of = trail->from_mended.graph->index_of;
    bool is_faulty = row->state == NODE_FAULTY;
    bool is_reached = is_faulty;
    for (size_t i = 0; i < through->operands.length; i++) {
        size_t index = index_of[through->operands.items[i]];
        is_reached |= trail->mended[index] != trail->own[index];
    }
    if (!is_reached)
        return;
    part p;
    verdict ignored;
    bool has_values =
        part_open(&p, trail->options, &trail->from_mended, through, 1, true, &ignored) &&
        trial_evaluate(&p.t, 0, &ignored);
    for (size_t i = 0; has_values && i < p.cut->outputs.length; i++) {
        size_t index = index_of[p.output_ids[i]];
        const ls_tensor *value = part_value(&p, i);
        const ls_tensor *faulty = is_faulty ? trail->own[index] : part_value(judged, i);
        bool differs = !tensors_are_equal(value, faulty);
        ls_tensor *kept = differs ? tensor_copy(value) : NULL;
        trail->mended[index] = kept ? kept : trail->own[index];
        row->carried = fmaxf(row->carried, (float)distance(value, faulty));
        row->state = differs && row->state == NODE_SOUND ? NODE_PASSES_ON : row->state;
    }
    part_close(&p);
}
