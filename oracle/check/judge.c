#include "oracle/check/judge.h"

#include "oracle/case/word_text.h"
#include "oracle/check/advice.h"
#include "oracle/check/cells.h"

#include <stdlib.h>

static void describe_set(char *text, size_t size, ls_type type, allowed set) {
    set = as_output(type, set);
    bool is_range = is_below(set.low, set.high);
    if (!is_range && (set.nan == NO_NAN || (set.nan != ANY_NAN && !has_numbers(set))))
        return;
    if (!has_numbers(set))
        snprintf(text, size, "any nan");
    else if (!ls_is_float(type))
        snprintf(text, size, "%.0f %s %.0f", set.low, set.has_only_ends ? "or" : "to", set.high);
    else
        snprintf(text, size, "%s%s%s%s", word_format((float)set.low).text, is_range ? " to " : "",
                 is_range ? word_format((float)set.high).text : "",
                 set.nan == NO_NAN ? "" : ", nan");
}

/* UNWRITTEN_WORD is never an allowed result, even where any NaN is. */
static bool is_allowed(ls_type type, const allowed *sets, int64_t cell, float word) {
    return sets && allows(type, sets[cell], word) && ls_word_of(word) != UNWRITTEN_WORD;
}

bool cells_are_allowed(const trial *t, int64_t node, const float *cells, outcome failure,
                       verdict *v) {
    size_t index = t->built.graph->index_of[node];
    const ls_tensor *value = t->values[index];
    const allowed *sets = t->allowed.sets ? t->allowed.sets[index] : NULL;
    int64_t first = 0;
    while (first < value->count && (ls_word_of(cells[first]) == ls_word_of(value->cells[first]) ||
                                    is_allowed(value->shape.type, sets, first, cells[first])))
        first++;
    if (first == value->count)
        return true;

    // Only what is not allowed is shown as a difference.
    float *faulty = malloc((size_t)value->count * sizeof *faulty);
    if (!faulty)
        return verdict_out_of_memory(v);
    for (int64_t i = 0; i < value->count; i++)
        faulty[i] = is_allowed(value->shape.type, sets, i, cells[i]) ? value->cells[i] : cells[i];
    bool is_pin = failure == OUTCOME_FAILED_EXPECT;
    *v = (verdict){.outcome = failure, .is_estimated = t->is_estimated};
    describe_cells(v, &t->built, t->values, node, is_pin ? faulty : value->cells,
                   is_pin ? value->cells : faulty);
    free(faulty);
    for (shown_cell *cell = v->table.cells; sets && cell < v->table.cells + v->table.shown;
         cell++) {
        allowed set = sets[ls_ref_index_of(&value->shape, &cell->coordinates)];
        describe_set(cell->allowed, sizeof cell->allowed, value->shape.type, set);
        cell->allows_nan = set.nan != NO_NAN;
    }
    if (t->options->seeks_excuses && v->mismatch != MISMATCH_UNWRITTEN)
        advise_liberties(t, node, cells, v);
    return false;
}

static void describe_blindness(const trial *t, int64_t output, resolution seen, verdict *v) {
    const char *name = t->built.c->nodes[output].name;
    v->outcome = OUTCOME_UNJUDGED;
    if (seen.blind == BLIND_IN_MOST_CELLS)
        snprintf(v->message, sizeof v->message,
                 "in %.0f%% of the cells of `%.63s`, the contract allows an error as large as the "
                 "value",
                 100 * (double)seen.unjudged_cells / (double)seen.cells, name);
    else
        snprintf(v->message, sizeof v->message, "the contract would allow `%.63s` to be all %s",
                 name, seen.blind == BLIND_TO_ZEROS ? "zeros" : "NaN");
    verdict_blame(v, t->built.c, output);
}

/* The ops of the nodes that are marked, by id, and of those that they depend on. */
static op_set ops_feeding(const test_case *c, bool *is_marked) {
    op_set ops = NO_OPS;
    for (size_t id = c->node_count; id-- > 0;) {
        for (size_t i = 0; is_marked[id] && i < c->nodes[id].parents.length; i++) {
            is_marked[c->nodes[id].parents.items[i]] = true;
            ops_add(&ops, c->nodes[id].op);
        }
    }
    return ops;
}

void measure_resolution(const trial *t, verdict *v) {
    const test_case *c = t->built.c;
    bool *is_judged = calloc(c->node_count, sizeof *is_judged);
    if (!is_judged) {
        verdict_out_of_memory(v);
        return;
    }
    for (size_t i = 0; i < c->outputs.length; i++) {
        int64_t output = c->outputs.items[i];
        size_t index = t->built.graph->index_of[output];
        resolution seen =
            resolution_of(t->values[index], t->liberties ? t->allowed.sets[index] : NULL);
        v->judged_cells += seen.cells - seen.unjudged_cells;
        v->unjudged_cells += seen.unjudged_cells;
        v->least_error = fmax(v->least_error, seen.least_error);
        if (seen.blind && v->outcome == OUTCOME_OK)
            describe_blindness(t, output, seen, v);
        is_judged[output] = !seen.blind && seen.cells > 0;
    }
    v->judged_ops = ops_feeding(c, is_judged);
    v->is_estimated = t->is_estimated;
    free(is_judged);
}
