#include "triage/sizes.h"

#include "oracle/case/template.h"
#include "oracle/check/record.h"
#include "oracle/support/files.h"
#include "oracle/support/printable.h"
#include "triage/reduce/thresholds.h"

#include <string.h>

enum {
    MEASURE_SECONDS = 15,
};

static unsigned test(void *context, const char *text, size_t length) {
    (void)length;
    witness *w = context;
    retrial result = witness_retry(w, text);
    for (int try = 1; try < w->tries && result == RETRIAL_PASSES; try++)
        result = witness_retry(w, text);
    if (result == RETRIAL_UNCLEAR)
        return 0;
    return result == RETRIAL_PASSES ? CASE_PASSES : CASE_FAILS;
}

static const char *dim_name(const witness *w, const threshold *t) {
    const test_case *pattern =
        has_template(w->order.terms) ? template_of(w->order.terms->template_text) : NULL;
    const case_dim *dim = pattern && t->node < pattern->node_count
                              ? case_dim_at(pattern, &pattern->nodes[t->node], (size_t)t->axis)
                              : NULL;
    return dim ? dim->name : NULL;
}

/* The reducer leaves nodes with names such as `n12`, so a lone operand goes unnamed. */
static bool has_one_operand(const test_case *c) {
    int64_t source = -1;
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        for (size_t i = 0; i < node->parents.length; i++) {
            int64_t parent = node->parents.items[i];
            if (!ls_op_is_source(c->nodes[parent].op))
                continue;
            if (source >= 0 && source != parent)
                return false;
            source = parent;
        }
    }
    return true;
}

static path extent_in_words(const witness *w, const test_case *c, const threshold *t) {
    const case_node *node = &c->nodes[t->node];
    int rank = (int)node->attrs.of[LS_KEY_SHAPE].list.length;
    count_text least = format_count(t->least);
    if (dim_name(w, t))
        return path_of("%.40s = %s", dim_name(w, t), least.text);
    path unit = path_of("cells along axis %d", t->axis);
    if (t->axis == rank - 1)
        unit = path_of("%s", rank == 1 ? "cells" : "columns");
    else if (rank == 2)
        unit = path_of("rows");
    bool is_named = !has_one_operand(c) || !ls_op_is_source(node->op);
    return path_of("%s %s%s%.40s", least.text, unit.text, is_named ? " of " : "",
                   is_named ? node->name : "");
}

/* "From" is said only where some greater extent was seen to fail. */
static void add_phrase(size_needs *needs, const char *extent, const threshold *t) {
    size_t used = strlen(needs->phrase);
    snprintf(needs->phrase + used, sizeof needs->phrase - used, "%s%s %.100s%.60s",
             used > 0 ? " and " : "", t->has_greater ? "from" : "at", extent,
             t->passes_at ? path_of(" (not at %s)", format_count(t->passes_at).text).text : "");
}

static json_t *threshold_to_json(const witness *w, const test_case *c, const threshold *t) {
    json_t *entry = required(json_pack("{si sI}", "axis", t->axis, "least", (json_int_t)t->least));
    set_printable(entry, "node", c->nodes[t->node].name);
    if (dim_name(w, t))
        set_printable(entry, "dim", dim_name(w, t));
    if (t->passes_at)
        json_object_set_new(entry, "passes_at", json_integer(t->passes_at));
    return entry;
}

size_needs measure_sizes(const witness *w, const char *reduced, json_t *record) {
    size_needs needs = {0};
    test_case *c = witness_variable_case(w, reduced);
    if (!c)
        return needs;
    double seconds = (w->order.info->supports.is_slow ? 4 : 1) * MEASURE_SECONDS;
    witness origin = *w;
    reduce_job job = {test, &origin, .max_memory = w->order.max_memory,
                      .deadline = seconds_now() + seconds, .has_files = w->order.has_files};
    threshold_list list = find_thresholds(c, &job);
    json_t *entries = required(json_array());
    for (const threshold *t = list.items; t < list.items + list.count; t++) {
        add_phrase(&needs, extent_in_words(w, c, t).text, t);
        append_name(needs.long_axes, sizeof needs.long_axes,
                    path_of("%zu.%d", t->node, t->axis).text);
        json_array_append_new(entries, threshold_to_json(w, c, t));
    }
    if (record && list.count > 0)
        json_object_set(record, "thresholds", entries);
    json_decref(entries);
    case_free(c);
    return needs;
}
