/* The pass that simplifies `schedule` and `setup`. */
#include "triage/reduce/reducer.h"

#include "lib/ir/schedule.h"

static bool try_setting(reducer *r, setting key, int64_t value) {
    test_case *c = case_copy(r->best);
    c->settings[key] = value;
    return propose(r, c, SAME_KIND);
}

static void lower_setting(reducer *r, setting key) {
    for (int64_t value = setting_table[key].least; value < r->best->settings[key];)
        if (!try_setting(r, key, value))
            value = value < 16 ? value + 1 : value + (r->best->settings[key] - value + 1) / 2;
}

/* A later run may fail only because it sees the data rotated. */
static void skip_to_last_run(reducer *r) {
    int64_t last = r->best->settings[SETTING_RUNS] - 1;
    if (last == 0 || r->job->keeps_expectations || !best_value(r, 0))
        return;
    test_case *c = case_copy(r->best);
    c->settings[SETTING_RUNS] = 1;
    for (size_t id = 0; id < c->node_count; id++) {
        if (!ls_op_is_bound(c->nodes[id].op))
            continue;
        const ls_tensor *value = best_value(r, id);
        float *cells = case_keep(c, value->cells, (size_t)value->count, sizeof *cells);
        source_fill(&c->nodes[id], value->count, last, cells);
        c->nodes[id].data = (case_data){.words = {(size_t)value->count, cells}};
    }
    propose(r, c, SAME_KIND);
}

/*
 * An unset thread count means the machine's, so the count stays written wherever the case could
 * fork.
 */
void reduce_settings(reducer *r) {
    for (setting key = SETTING_TOTAL - 1; key > SETTING_THREADS; key--)
        if (!try_setting(r, key, setting_table[key].unset))
            lower_setting(r, key);
    lower_setting(r, SETTING_THREADS);
    skip_to_last_run(r);

    const int64_t *settings = r->best->settings;
    bool could_fork = settings[SETTING_GRAIN] > 0 || r->cells > LS_DEFAULT_GRAIN;
    if (!could_fork && settings[SETTING_THREADS] == 1)
        try_setting(r, SETTING_THREADS, setting_table[SETTING_THREADS].unset);
    else if (could_fork && settings[SETTING_THREADS] == 0 && !try_setting(r, SETTING_THREADS, 1))
        try_setting(r, SETTING_THREADS, 2);
}
