#include "fuzz/campaign/journal.h"

#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/fuzzers.h"
#include "fuzz/campaign/gaps.h"
#include "fuzz/shared/feedback.h"
#include "fuzz/shared/sampler.h"
#include "oracle/support/printable.h"
#include "triage/report/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HISTORY_POINTS = 240, /* About the most points of history that one round records. */
};

static const char *const reach_columns[REACH_COLUMNS] = {
    "own",       "first",       "walked",       "own/own",    "own/first",    "own/walked",
    "first/own", "first/first", "first/walked", "walked/own", "walked/first", "walked/walked",
    "+0",        "-0",          "+subnormal",   "-subnormal", "+inf",         "-inf",
    "+NaN",      "-NaN",        "one",          "other",
};

static bool column_applies(ls_op op, int column) {
    if (column >= REACH_CLASSES)
        return true;
    return ls_op_is_elementwise(op) && ls_ops[op].arity == (column < REACH_PAIRS ? 1 : 2);
}

static void restore_reach(campaign *c) {
    for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++) {
        const json_t *row = json_object_get(json_object_get(c->record, "reach"), ls_ops[op].name);
        for (int column = 0; column < REACH_COLUMNS; column++)
            c->shared->reach[op][column] =
                (uint16_t)fmax(0, fmin(number_at(row, reach_columns[column]), COUNT_CEILING));
    }
}

static void record_reach(campaign *c) {
    json_t *columns = json_array();
    for (int column = 0; column < REACH_COLUMNS; column++)
        json_array_append_new(columns, json_string(reach_columns[column]));
    json_t *rows = json_object();
    for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++) {
        if (ls_op_is_source(op) || ops_have(c->plan.excluded, op))
            continue;
        json_t *row = json_object();
        for (int column = 0; column < REACH_COLUMNS; column++)
            if (column_applies(op, column))
                json_object_set_new(row, reach_columns[column],
                                    json_integer(c->shared->reach[op][column]));
        json_object_set_new(rows, ls_ops[op].name, row);
    }
    json_object_set_new(c->record, "reach_columns", columns);
    json_object_set_new(c->record, "reach", rows);
}

static void restore_tally(campaign *c) {
    campaign_tally *tally = &c->shared->tally;
    for (int op = 0; op < LS_OP_TOTAL; op++) {
        const json_t *row = json_object_get(json_object_get(c->record, "judged"), ls_ops[op].name);
        tally->ops[op].judged = (int64_t)number_at(row, "cases");
        for (size_kind kind = 0; kind < SIZE_KINDS; kind++)
            tally->ops[op].sizes[kind] = (int64_t)number_at(row, size_kind_names[kind]);
        for (layout_kind kind = 0; kind < LAYOUT_KINDS; kind++)
            tally->ops[op].layouts[kind] = (int64_t)number_at(row, layout_kind_names[kind]);
        FOR_EACH_TYPE (type) {
            tally->ops[op].types[type] = (int64_t)number_at(row, ls_types[type].name);
            tally->judged_types |= tally->ops[op].types[type] > 0 ? LS_ONLY(type) : 0;
        }
    }
    size_t index;
    json_t *entry;
    json_array_foreach(json_object_get(c->record, "declines"), index, entry) {
        decline why =
            decline_for(strcmp(text_at(entry, "by"), "backend") == 0, text_at(entry, "reason"));
        declines_add(&tally->declines, &why, (uint64_t)number_at(entry, "cases"));
    }
}

static void record_tally(campaign *c) {
    const campaign_tally *tally = &c->shared->tally;
    json_t *rows = json_object();
    op_set ops = planned_ops(&c->plan);
    FOR_OPS_IN (op, ops) {
        json_t *row = json_pack("{sI}", "cases", (json_int_t)tally->ops[op].judged);
        for (size_kind kind = 0; kind < SIZE_KINDS; kind++)
            json_object_set_new(row, size_kind_names[kind],
                                json_integer(tally->ops[op].sizes[kind]));
        int kinds =
            ls_ops[op].arity == 1 && !ls_ops[op].optional_parents ? KIND_MIXED : LAYOUT_KINDS;
        for (int kind = 0; op_takes_layouts(c->plan.order.info, (ls_op)op) && kind < kinds; kind++)
            json_object_set_new(row, layout_kind_names[kind],
                                json_integer(tally->ops[op].layouts[kind]));
        ls_type_set types = planned_types(&c->plan, only_op(op));
        FOR_EACH_TYPE (type)
            if (ls_types_have(types, type) || tally->ops[op].types[type] > 0)
                json_object_set_new(row, ls_types[type].name,
                                    json_integer(tally->ops[op].types[type]));
        json_object_set_new(rows, ls_ops[op].name, row);
    }
    json_object_set_new(c->record, "judged", rows);
    set_declines(c->record, "declines", &tally->declines);
}

/* What stands before the first ": " of a feature's name is its group. */
#define GROUP_MARK ": "
#define NO_GROUP "other"

static void restore_features(campaign *c) {
    const char *group;
    const char *item;
    json_t *items;
    json_t *count;
    json_object_foreach(json_object_get(c->record, "backend_features"), group, items) {
        json_object_foreach(items, item, count) {
            path name = strcmp(group, NO_GROUP) == 0 ? path_of("%s", item)
                                                     : path_of("%s" GROUP_MARK "%s", group, item);
            count_backend_feature(&c->shared->backend_features, name.text,
                                  (uint32_t)json_integer_value(count));
        }
    }
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void record_features(campaign *c) {
    const feature_table *table = &c->shared->backend_features;
    const char *names[MOST_BACKEND_FEATURES];
    size_t count = 0;
    for (size_t slot = 0; slot < MOST_BACKEND_FEATURES; slot++)
        if (table->counts[slot] > 0)
            names[count++] = table->names[slot];
    qsort(names, count, sizeof *names, by_name);
    json_t *groups = json_object();
    for (size_t i = 0; i < count; i++) {
        char *name = printable(names[i]);
        char *mark = strstr(name, GROUP_MARK);
        if (mark)
            *mark = '\0';
        size_t slot = (size_t)(names[i] - table->names[0]) / FEATURE_NAME_BYTES;
        json_object_set_new(object_at(groups, mark ? name : NO_GROUP),
                            mark ? mark + strlen(GROUP_MARK) : name,
                            json_integer(table->counts[slot]));
        free(name);
    }
    json_object_set_new(c->record, "backend_features", groups);
}

static const char *const fate_keys[SAMPLE_FATES] = {"saved", "repeated", "crowded_out", "lost"};

static void restore_failures(campaign *c) {
    const json_t *failures = json_object_get(c->record, "failures");
    for (sample_fate fate = 0; fate < SAMPLE_FATES; fate++)
        c->shared->fates[fate] = (uint64_t)number_at(failures, fate_keys[fate]);
    c->triaged = (int)number_at(failures, "triaged");
}

static void record_failures(campaign *c) {
    json_t *failures = json_object();
    for (sample_fate fate = 0; fate < SAMPLE_FATES; fate++)
        json_object_set_new(failures, fate_keys[fate],
                            json_integer((json_int_t)c->shared->fates[fate]));
    listing list = folder_list(c->folder.inbox.text);
    int of_new_kinds = 0;
    for (int i = 0; i < list.count; i++)
        of_new_kinds += sample_is_new(list.entries[i]->d_name);
    json_object_update_new(failures, json_pack("{si si si}", "triaged", c->triaged, "waiting",
                                               list.count, "waiting_of_new_kinds", of_new_kinds));
    listing_free(&list);
    json_object_set_new(c->record, "failures", failures);
}

/* The words of --exclude that stand for one flag each. */
static json_t *excluded_words(const campaign *c) {
    json_t *words = json_array();
    for (const data_exclusion *each = data_exclusions; each->name; each++)
        if (__builtin_popcount(each->flags) == 1 &&
            each->flags & c->plan.order.terms->excluded_data)
            json_array_append_new(words, json_string(each->name));
    return words;
}

static bool excludes_the_same(const json_t *old, const json_t *words) {
    const json_t *earlier = json_object_get(old, "excluded");
    return json_array_size(earlier) + json_array_size(words) == 0 || json_equal(earlier, words);
}

bool journal_open(campaign *c) {
    path where = path_of("%s/campaign.json", c->folder.dir.text);
    json_t *old = access(where.text, F_OK) == 0 ? json_load_versioned(where.text, CAMPAIGN_FORMAT)
                                                : json_object();
    if (!old)
        return false;
    json_t *excluded = excluded_words(c);
    c->is_resumed = excludes_the_same(old, excluded) &&
                    json_is_false(json_object_get(old, "finished")) &&
                    fabs(number_at(old, "time") / c->plan.seconds - 1) < 1e-6 &&
                    strcmp(text_at(old, "backend"), c->plan.order.backend) == 0;
    if (c->is_resumed) {
        c->record = old;
        c->earlier_seconds = number_at(old, "seconds");
        c->earlier_declined = number_at(old, "declined");
        c->earlier_cases = number_at(old, "cases");
        if (!c->plan.has_seed)
            c->plan.seed = strtoull(text_at(old, "seed"), NULL, 10);
        restore_reach(c);
        restore_tally(c);
        restore_features(c);
        restore_failures(c);
    } else {
        c->record = required(json_pack("{si sI ss sf}", "format", CAMPAIGN_FORMAT, "round",
                                       (json_int_t)number_at(old, "round") + 1, "backend",
                                       c->plan.order.backend, "time", c->plan.seconds));
        set_now(c->record, "started");
        json_decref(old);
    }
    json_object_set_new(c->record, "excluded", excluded);
    json_object_set_new(c->record, "seed", json_sprintf("%" PRIu64, c->plan.seed));
    if (!json_is_array(json_object_get(c->record, "history")))
        json_object_set_new(c->record, "history", json_array());
    return true;
}

static int count_set(const uint8_t *flags, size_t count) {
    int set = 0;
    for (size_t i = 0; i < count; i++)
        set += flags[i] != 0;
    return set;
}

/*
 * The engines number the edges differently, so the edge count is the larger of the two. A resumed
 * round regains its coverage as the engines read the corpus.
 */
coverage coverage_of(const campaign *c) {
    const json_t *history = json_object_get(c->record, "history");
    const json_t *last = json_array_get(history, json_array_size(history) - 1);
    double edges = number_at(last, "edges");
    for (engine_kind engine = 0; engine < ENGINE_TOTAL; engine++)
        edges = fmax(edges, count_set(c->shared->edges[engine], EDGE_SLOTS));
    return (coverage){(int)edges, (int)fmax(number_at(last, "features"),
                                            count_set(c->shared->features, FEATURE_SLOTS))};
}

static void record_history(campaign *c, double seconds, json_int_t cases, bool is_finished) {
    json_t *history = json_object_get(c->record, "history");
    const json_t *last = json_array_get(history, json_array_size(history) - 1);
    double gap = seconds - number_at(last, "seconds");
    if (last && gap < (is_finished ? 0.5 : fmax(0.5, c->plan.seconds / HISTORY_POINTS)))
        return;
    coverage reached = coverage_of(c);
    json_array_append_new(
        history, json_pack("{sf sI si si sI si}", "seconds", seconds, "cases", cases, "edges",
                           reached.edges, "features", reached.features, "corpus",
                           (json_int_t)corpus_size(&c->folder), "memory_mib", (int)c->memory_mib));
}

void journal_update(campaign *c) {
    record_features(c);
    record_failures(c);
}

bool journal_save(campaign *c, bool is_finished) {
    double seconds = round(campaign_seconds(c) * 100) / 100;
    json_int_t cases = (json_int_t)c->earlier_cases + (json_int_t)fuzzers_total(c).checked;
    json_object_set_new(c->record, "seconds", json_real(seconds));
    json_object_set_new(c->record, "cases", json_integer(cases));
    json_object_set_new(c->record, "finished", json_boolean(is_finished));
    json_object_set_new(c->record, "trouble", json_boolean(c->in_trouble));
    json_object_set_new(c->record, "gaps", json_deep_copy(c->gaps));
    fuzzer_counts total = fuzzers_total(c);
    json_object_set_new(c->record, "declined",
                        json_integer((json_int_t)(c->earlier_declined + (double)total.declined)));
    if (c->plan.order.contract_name) {
        set_printable(c->record, "contract", c->plan.order.contract_name);
        json_object_set_new(c->record, "unjudged_share", json_real(unjudged_share(c)));
        json_object_set_new(c->record, "resolution",
                            json_real(tally_median_resolution(&c->shared->tally)));
    }
    record_history(c, seconds, cases, is_finished);
    record_reach(c);
    record_tally(c);
    journal_update(c);
    return json_save(path_of("%s/campaign.json", c->folder.dir.text).text, c->record,
                     JSON_INDENT(1));
}
