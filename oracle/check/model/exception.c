#include "oracle/check/model/exception.h"

#include <stdio.h>

#include "oracle/check/model/part.h"

static bool fails_alike(const trial *t, cutter *from, const unit *alone, const verdict *v) {
    part p;
    verdict seen = {.outcome = OUTCOME_OK};
    bool has_run = part_open(&p, t->options, from, alone, 1, true, &seen) && part_run(&p, &seen);
    part_close(&p);
    return !has_run && seen.outcome == v->outcome && seen.mismatch == v->mismatch;
}

void locate_exception(trial *t, verdict *v) {
    verdict ignored;
    bool has_values = t->values && !t->holds_only_outputs;
    if (!has_values && (t->spare_memory < 0 || !trial_evaluate(t, 0, &ignored)))
        return;
    ls_arena arena = {0};
    size_t count;
    const unit *units = find_units(t->built.c, t->backend, &arena, &count);
    cutter from;
    if (cutter_open(&from, t->built.c, t->built.graph, t->values)) {
        size_t place = 0;
        while (place < count && !fails_alike(t, &from, &units[place], v))
            place++;
        if (place < count)
            verdict_blame(v, t->built.c, units[place].results.items[0]);
        else if (count > 1)
            snprintf(v->together, sizeof v->together, "(the whole case)");
    }
    cutter_close(&from);
    ls_arena_free(&arena);
}
