#include "oracle/check/judge.h"

#include "oracle/case/word_text.h"
#include "oracle/check/cells.h"
#include "oracle/contract/excuse.h"

#include <stdlib.h>

static void describe_set(char *text, size_t size, allowed set) {
    set = rounded(set);
    bool is_range = is_below(set.low, set.high);
    if (!is_range && (set.nan == NO_NAN || (set.nan != ANY_NAN && !has_numbers(set))))
        return;
    if (!has_numbers(set))
        snprintf(text, size, "any nan");
    else
        snprintf(text, size, "%s%s%s%s", word_format((float)set.low).text, is_range ? " to " : "",
                 is_range ? word_format((float)set.high).text : "",
                 set.nan == NO_NAN ? "" : ", nan");
}

/* Though it is a NaN, the word that an output starts with is never a result. */
static bool is_allowed(const allowed *sets, int64_t cell, float word) {
    return sets && allows(sets[cell], word) && ls_word_of(word) != UNWRITTEN_WORD;
}

bool cells_are_allowed(const trial *t, int64_t node, const float *cells, outcome failure,
                       verdict *v) {
    size_t index = t->built.graph->index_of[node];
    const ls_tensor *value = t->values[index];
    const allowed *sets = t->allowed.sets ? t->allowed.sets[index] : NULL;
    int64_t first = 0;
    while (first < value->count && (ls_word_of(cells[first]) == ls_word_of(value->cells[first]) ||
                                    is_allowed(sets, first, cells[first])))
        first++;
    if (first == value->count)
        return true;

    // Only what is not allowed is shown as a difference.
    float *faulty = malloc((size_t)value->count * sizeof *faulty);
    if (!faulty)
        return verdict_out_of_memory(v);
    for (int64_t i = 0; i < value->count; i++)
        faulty[i] = is_allowed(sets, i, cells[i]) ? value->cells[i] : cells[i];
    bool is_pin = failure == OUTCOME_FAILED_EXPECT;
    *v = (verdict){.outcome = failure};
    describe_cells(v, &t->built, t->values, node, is_pin ? faulty : value->cells,
                   is_pin ? value->cells : faulty);
    free(faulty);
    for (shown_cell *cell = v->table.cells; sets && cell < v->table.cells + v->table.shown; cell++)
        describe_set(cell->allowed, sizeof cell->allowed,
                     sets[ls_ref_index_of(&value->shape, &cell->coordinates)]);
    if (t->options->seeks_excuses && v->fault != FAULT_UNWRITTEN)
        v->excuse = excuse_for(t->liberties ? t->liberties : &(contract){0}, t->built.graph,
                               t->values, node, cells);
    return false;
}

void count_judged_cells(const trial *t, verdict *v) {
    ls_list outputs = t->built.c->outputs;
    for (size_t i = 0; i < outputs.length; i++) {
        size_t index = t->built.graph->index_of[outputs.items[i]];
        int64_t count = t->values[index]->count;
        int64_t unjudged = 0;
        for (int64_t cell = 0; t->liberties && cell < count; cell++)
            unjudged += is_everything(rounded(t->allowed.sets[index][cell]));
        v->judged_cells += count - unjudged;
        v->unjudged_cells += unjudged;
    }
}
