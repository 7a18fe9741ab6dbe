/* The passes that simplify data and words. */
#include "triage/reduce/reducer.h"

#include "lib/tensor/word.h"
#include "oracle/support/status.h"
#include "triage/operands.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    GENERIC_TRIES = 24,
    LISTED_CELLS = 8, /* More cells than this are written as ones with patches. */
    MOST_WORDS = 32,  /* The most words that are worth simplifying one by one. */
    MOST_CELLS = 1 << 20,
};

void make_generic(test_case *c, uint64_t variation) {
    for (size_t id = 0; id < c->node_count; id++) {
        case_node *node = &c->nodes[id];
        if (ls_op_is_source(node->op) && (ls_is_float(node->values.type) || !holds_indices(c, id)))
            node->data = (case_data){DATA_UNIFORM, .seed = variation * c->node_count + id};
        for (ls_key key = 0; variation % 2 == 1 && (int)key < LS_KEY_TOTAL; key++)
            if (ls_keys[key].kind == LS_KIND_WORD)
                node->attrs.of[key].word = 0.7F;
    }
}

void generalise_data(reducer *r) {
    int votes[32] = {0};
    uint64_t witness[32] = {0};
    int winner = 0;
    for (uint64_t variation = 0; variation < GENERIC_TRIES && votes[winner] < 3; variation++) {
        test_case *c = case_copy(r->best);
        make_generic(c, variation);
        unsigned kinds = reducer_ask(r, c);
        case_free(c);
        int kind = kinds ? __builtin_ctz(kinds) : winner;
        if (kinds && votes[kind]++ == 0)
            witness[kind] = variation;
        winner = votes[kind] > votes[winner] ? kind : winner;
    }
    if (votes[winner] == 0)
        return;
    test_case *c = case_copy(r->best);
    make_generic(c, witness[winner]);
    propose(r, c, ANY_KIND);
}

static bool try_data(reducer *r, size_t id, case_data data, leeway allowed) {
    test_case *c = case_copy(r->best);
    c->nodes[id].data = data;
    return propose(r, c, allowed);
}

/* The plainest cell of a source: 1, or 0 for an index, or the nearest to that in its range. */
static float one_of(const reducer *r, size_t id) {
    return domain_nearest(r->best->nodes[id].values, !holds_indices(r->best, id));
}

static size_t count_others(float one, const float *cells, size_t count) {
    size_t others = 0;
    for (size_t i = 0; i < count; i++)
        others += ls_word_of(cells[i]) != ls_word_of(one);
    return others;
}

/* Tries these cells in whichever form is shorter: listed, or ones with patches. */
static bool try_cells(reducer *r, size_t id, const float *cells, size_t count, leeway allowed) {
    float one = one_of(r, id);
    size_t others = count_others(one, cells, count);
    if (count <= LISTED_CELLS || others > count / 2)
        return try_data(r, id, (case_data){.words = {count, cells}}, allowed);
    patch *patches = required(calloc(others + 1, sizeof *patches));
    for (size_t i = 0, made = 0; i < count; i++)
        if (ls_word_of(cells[i]) != ls_word_of(one))
            patches[made++] = (patch){(int64_t)i, cells[i]};
    bool accepted =
        try_data(r, id, (case_data){DATA_CYCLE, {1, &one}, 0, others, patches}, allowed);
    free(patches);
    return accepted;
}

/* Sets ever shorter stretches to 1, for as long as few of them turn out to matter. */
static void blank_cells(reducer *r, size_t id, float *cells, size_t count) {
    float one = one_of(r, id);
    float *saved = required(calloc(count, sizeof *saved));
    size_t needed = 0;
    for (size_t stretch = count; needed < MOST_WORDS; stretch = (stretch + 1) / 2) {
        needed = 0;
        for (size_t start = 0; start < count && reducer_has_time(r); start += stretch) {
            size_t length = count - start < stretch ? count - start : stretch;
            if (count_others(one, cells + start, length) == 0)
                continue;
            memcpy(saved, cells + start, length * sizeof *cells);
            for (size_t i = start; i < start + length; i++)
                cells[i] = one;
            if (!try_cells(r, id, cells, count, SAME_KIND)) {
                memcpy(cells + start, saved, length * sizeof *cells);
                needed++;
            }
        }
        if (stretch == 1)
            break;
    }
    free(saved);
}

/* The n-th word to try in place of `word`, simplest first. They end with the word itself. */
static float simpler_word(domain values, float word, size_t n) {
    static const float simple[] = {1, 2, -1, 3, 0, -0.0F, 0.5F, 7, 10, 100, -100, 0.1F};
    if (n < sizeof simple / sizeof *simple)
        return domain_nearest(values, simple[n]);
    n -= sizeof simple / sizeof *simple;
    double number = ls_number_of(values.type, word);
    if (isnan(number)) {
        const uint32_t nans[] = {LS_WORD_NAN, LS_WORD_NAN | LS_WORD_SIGN, LS_WORD_INFINITY + 1};
        return n < sizeof nans / sizeof *nans && domain_holds(values, ls_cell_of(nans[n]))
                   ? ls_cell_of(nans[n])
                   : word;
    }
    if (n >= (size_t)2 * FLT_DECIMAL_DIG)
        return word;
    char text[32];
    snprintf(text, sizeof text, "%.*g", (int)n / 2 + 1, n % 2 ? number : fabs(number));
    return domain_nearest(values, values.type == LS_F32 ? strtof(text, NULL) : strtod(text, NULL));
}

/* A zero is special in its own right, and so might set off another bug. */
static leeway leeway_for(ls_type type, float word) {
    return ls_number_of(type, word) == 0 ? SAME_KIND : FINER_KIND;
}

static void simplify_cell(reducer *r, size_t id, float *cells, size_t count, size_t cell) {
    float old = cells[cell];
    domain values = r->best->nodes[id].values;
    for (size_t n = 0; ls_word_of(cells[cell] = simpler_word(values, old, n)) != ls_word_of(old);
         n++)
        if (try_cells(r, id, cells, count, leeway_for(values.type, cells[cell])))
            return;
}

static void simplify_cells(reducer *r, size_t id, float *cells, size_t count) {
    float one = one_of(r, id);
    if (count <= LISTED_CELLS)
        try_cells(r, id, cells, count, SAME_KIND);
    blank_cells(r, id, cells, count);
    bool few = count_others(one, cells, count) <= MOST_WORDS;
    for (size_t cell = 0; few && cell < count; cell++)
        if (ls_word_of(cells[cell]) != ls_word_of(one))
            simplify_cell(r, id, cells, count, cell);
}

/* Ones are plainest, then iota, then ones with a few other words. */
static void simplify_source(reducer *r, size_t id) {
    size_t count = (size_t)ls_shape_count(best_shape(r, id));
    if (count > MOST_CELLS)
        return;
    float one = one_of(r, id);
    float *cells = required(calloc(count + 1, sizeof *cells));
    for (size_t i = 0; i < count; i++)
        cells[i] = one;
    try_cells(r, id, cells, count, SAME_KIND);
    source_fill(&r->best->nodes[id], (int64_t)count, 0, cells);
    if (count_others(one, cells, count) > 2)
        try_data(r, id, (case_data){DATA_IOTA}, SAME_KIND);

    // Iota or seeded data for many cells is already shorter than any list of them.
    const case_data *data = &r->best->nodes[id].data;
    bool is_short = data->patch_count == 0 && ((data->kind == DATA_IOTA && count > 2) ||
                                               (data->kind == DATA_UNIFORM && count > MOST_WORDS));
    if (count > 0 && !is_short)
        simplify_cells(r, id, cells, count);
    free(cells);
}

static void simplify_attribute(reducer *r, size_t id, ls_key key) {
    float old = r->best->nodes[id].attrs.of[key].word;
    domain any = {LS_F32};
    for (size_t n = 0; ls_word_of(simpler_word(any, old, n)) != ls_word_of(old); n++) {
        test_case *c = case_copy(r->best);
        c->nodes[id].attrs.of[key].word = simpler_word(any, old, n);
        if (propose(r, c, leeway_for(LS_F32, simpler_word(any, old, n))))
            return;
    }
}

void reduce_data(reducer *r) {
    for (size_t id = 0; id < r->sound && reducer_has_time(r); id++) {
        if (ls_op_is_source(r->best->nodes[id].op))
            simplify_source(r, id);
        for (ls_key key = 0; (int)key < LS_KEY_TOTAL && id < r->sound; key++)
            if (ls_op_takes(r->best->nodes[id].op, key) && ls_keys[key].kind == LS_KIND_WORD)
                simplify_attribute(r, id, key);
    }
}
