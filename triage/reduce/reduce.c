/* The order of the passes. The edits that may change how a case fails come only once the others
 * are exhausted: a minimal case of one bug is unlikely to set off another. */
#include "triage/reduce/reducer.h"

#include "oracle/support/status.h"

#include <string.h>

typedef void pass(reducer *r);

static void exhaust(reducer *r, pass *const *passes) {
    for (size_t before = 0; before != r->accepted;) {
        before = r->accepted;
        for (pass *const *each = passes; *each; each++)
            (*each)(r);
    }
}

static void shrink_structure(reducer *r) {
    exhaust(r, (pass *[]){reduce_outputs, reduce_graph, reduce_spellings, reduce_layouts,
                          reduce_settings, reduce_groups, reduce_shapes, reduce_blocks,
                          reduce_indices, NULL});
}

static void reduce_freely(reducer *r) {
    isolate_suspect(r);
    for (r->parts = 4; r->parts < 8 * r->best->node_count; r->parts *= 8)
        exhaust(r, (pass *[]){reduce_outputs, reduce_graph, NULL});
    r->parts = SIZE_MAX;
    test_case *generic = case_copy(r->best);
    make_generic(generic, 0);
    propose(r, generic, SAME_KIND); // if the data does not matter, shapes shrink more easily
    exhaust(r, (pass *[]){shrink_structure, reduce_types, NULL});
    generalise_data(r);
    exhaust(r, (pass *[]){shrink_structure, reduce_ops, reduce_types, NULL});
    generalise_data(r);
    r->phase++;
    exhaust(r, (pass *[]){shrink_structure, reduce_ops, reduce_types, reduce_data, NULL});
}

char *reduce(const test_case *c, const reduce_job *job) {
    reducer r;
    char *text = NULL;
    if (reducer_start(&r, c, job)) {
        if (job->keeps_expectations)
            exhaust(&r, (pass *[]){reduce_outputs, reduce_spellings, reduce_layouts,
                                   reduce_settings, NULL});
        else
            reduce_freely(&r);
        text = required(strdup(r.text));
    }
    reducer_end(&r);
    return text;
}
