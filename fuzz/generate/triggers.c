#include "fuzz/generate/triggers.h"

#include "fuzz/generate/intent.h"
#include "oracle/backends/support.h"
#include "oracle/support/status.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_PERCENT = 5, /* Nothing is given up altogether, since a second bug may need it. */
};

/* With this many findings a condition is spent, and is drawn half as often. */
static const uint32_t enough_findings[CONDITIONS] = {
    [CONDITION_SPECIAL] = 8, [CONDITION_EMPTY] = 4};

/* What is known of each node, by id. It is zeroed from the first ill-formed node on. */
typedef struct survey {
    const test_case *c;
    ls_shape *shapes;
    condition *conditions;
} survey;

static bool is_special(ls_type type, float cell) {
    return !isfinite(cell) || (cell != 0 && fabsf(cell) < ls_types[type].least_normal);
}

static bool has_special_data(const case_node *source) {
    ls_type type = source->values.type;
    const case_data *data = &source->data;
    bool is_found = data->kind == DATA_BITS && !source->values.has_range;
    for (size_t i = 0; !is_found && i < data->words.length; i++)
        is_found = is_special(type, data->words.items[i]);
    for (size_t i = 0; !is_found && i < data->patch_count; i++)
        is_found = is_special(type, data->patches[i].word);
    return is_found && ls_is_float(type);
}

static condition rarer(condition a, condition b) {
    return a > b ? a : b;
}

static survey survey_open(const test_case *c) {
    survey s = {c, required(calloc(c->node_count + 1, sizeof *s.shapes)),
                required(calloc(c->node_count + 1, sizeof *s.conditions))};
    for (size_t id = 0; id < c->node_count; id++) {
        const case_node *node = &c->nodes[id];
        if (intend(node, id, s.shapes, &s.shapes[id]) != LS_OK)
            break;
        if (cells_in(&s.shapes[id]) == 0)
            s.conditions[id] = CONDITION_EMPTY;
        else if (ls_op_is_source(node->op) && has_special_data(node))
            s.conditions[id] = CONDITION_SPECIAL;
        for (size_t i = 0; i < node->parents.length; i++)
            s.conditions[id] = rarer(s.conditions[id], s.conditions[node->parents.items[i]]);
    }
    return s;
}

static void survey_close(survey *s) {
    free(s->shapes);
    free(s->conditions);
}

condition condition_of(const test_case *c, int64_t node) {
    survey s = survey_open(c);
    condition found = node >= 0 ? s.conditions[node] : CONDITION_ORDINARY;
    for (size_t id = 0; node < 0 && id < c->node_count; id++)
        if (!ls_op_is_source(c->nodes[id].op))
            found = rarer(found, s.conditions[id]);
    survey_close(&s);
    return found;
}

static size_t slot_of(const survey *s, size_t id, int64_t producer, condition needed) {
    const case_node *node = &s->c->nodes[id];
    uint64_t key = splitmix64(node->op, node->spelling);
    key = splitmix64(key, (uint64_t)s->shapes[id].type * CONDITIONS + needed);
    return (producer < 0 ? key : splitmix64(key, s->c->nodes[producer].op)) % TRIGGER_SLOTS;
}

void count_failure(trigger_counts *counts, const test_case *c, int64_t node, int64_t producer,
                   condition needed) {
    survey s = survey_open(c);
    uint16_t *failures = &counts->failures[slot_of(&s, (size_t)node, producer, needed)];
    if (*failures < UINT16_MAX)
        ++*failures;
    counts->has_failures = true;
    survey_close(&s);
}

bool is_spent(const trigger_counts *counts, condition which) {
    return which != CONDITION_ORDINARY && counts->findings[which] >= enough_findings[which];
}

/* The chance is a half where `count` is `enough`, and falls with its square. */
static bool draw_again(dice *d, uint32_t count, uint32_t enough) {
    double ratio = (double)count / enough;
    return count == 0 || chance(d, (int)fmax(100 / (1 + ratio * ratio), LEAST_PERCENT));
}

unsigned draw_spent_data(const trigger_counts *counts, dice *d) {
    static const unsigned flags[CONDITIONS] = {0, NO_SPECIAL_VALUES, NO_EMPTY_TENSORS};
    unsigned spent = 0;
    for (condition each = CONDITION_SPECIAL; counts && each < CONDITIONS; each++)
        spent |= draw_again(d, counts->findings[each], enough_findings[each]) ? 0 : flags[each];
    return spent;
}

/* What fails on ordinary data fails under the other conditions too. */
static uint32_t failures_of(const trigger_counts *counts, const survey *s, size_t id,
                            int64_t producer) {
    uint32_t failures = 0;
    for (condition each = CONDITION_ORDINARY; each <= s->conditions[id]; each++)
        failures += counts->failures[slot_of(s, id, producer, each)];
    return failures;
}

bool is_worth_trying(const trigger_counts *counts, const test_case *c, dice *d) {
    if (!counts || !counts->has_failures)
        return true;
    survey s = survey_open(c);
    uint32_t most = 0;
    for (size_t id = 0; id < c->node_count; id++) {
        ls_list parents = c->nodes[id].parents;
        for (size_t i = 0; parents.length > 0 && i <= parents.length; i++) {
            uint32_t failures = failures_of(counts, &s, id, i > 0 ? parents.items[i - 1] : -1);
            most = failures > most ? failures : most;
        }
    }
    survey_close(&s);
    return draw_again(d, most, counts->patience);
}
