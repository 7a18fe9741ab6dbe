#include "oracle/contract/spread.h"

#include <stdlib.h>

#include "lib/tensor/error.h"
#include "oracle/contract/cliffs.h"
#include "oracle/contract/kinks.h"
#include "oracle/contract/noise.h"
#include "oracle/contract/sampled.h"

/* The noise is amplified, and the scatter divided by as much. A relu or a maximum near its kink
 * then flips in some run, and the runs' own rounding does not count. */
#define AMPLIFICATION 8.0F

enum {
    MOST_RAISE_BY_ROW = 8,
    LEAST_NARROW_ROUNDINGS = 4,
    MOST_CELLS_OF_A_SCALE = 1 << 16,
    SHARES = 1024, /* Each stretch of this many cells starts at a random place among the shares. */
};

/* The runs go through the graph side by side. The arrays go by index. */
typedef struct runs {
    const spread_job *job;
    const ls_graph *graph;
    ls_tensor **clean;
    /* A node that no noise has reached has the clean tensor itself in each noisy run. */
    ls_tensor **noisy[NOISY_RUNS];
    int64_t *readers; /* How many reads are still to come. An output has one that never comes. */
    bool *is_open;    /* The node is, or depends on, one that the spread says nothing about. */
    bool has_gradient;
    fold_error *folds; /* Those that are still to come, or NULL if the contract has none. */
    ls_error *error;
    float shares[2 * SHARES]; /* Each is a half to one and a half, of either sign. */
} runs;

static bool is_noisy(const runs *r, size_t index) {
    return r->noisy[0][index] != r->clean[index];
}

static void share_clean(runs *r, size_t index) {
    for (int run = 0; run < NOISY_RUNS; run++)
        r->noisy[run][index] = r->clean[index];
}

static void release(runs *r, size_t index) {
    for (int run = 0; run < NOISY_RUNS; run++)
        if (r->noisy[run][index] != r->clean[index])
            ls_tensor_free(r->noisy[run][index]);
    ls_tensor_free(r->clean[index]);
    r->clean[index] = NULL;
    share_clean(r, index);
}

/* The shares in a maximum read its terms too. */
static size_t count_reads(const ls_node *node) {
    return ls_node_reads(node).length + (node->backward.role == LS_STEP_SHARES);
}

/* The index of what a node reads, from behind any implicit broadcast. */
static size_t read_by(const ls_graph *graph, const ls_node *node, size_t read) {
    if (read == ls_node_reads(node).length)
        return (size_t)graph->nodes[node->backward.extreme].parents.items[0];
    return ls_op_is_composite(node->op) ? (size_t)node->result
                                        : ls_graph_operand(graph, node, read);
}

static void count_readers(runs *r) {
    ls_list outputs = r->job->built->c->outputs;
    for (size_t i = 0; i < outputs.length; i++)
        r->readers[r->graph->index_of[outputs.items[i]]] = 1;
    for (size_t index = r->graph->node_count; index-- > 0;) {
        const ls_node *node = &r->graph->nodes[index];
        for (size_t i = 0; r->readers[index] > 0 && i < count_reads(node); i++)
            r->readers[read_by(r->graph, node, i)]++;
    }
}

/* A source is loaded when it is first read. */
static bool load(runs *r, size_t index) {
    const ls_node *node = &r->graph->nodes[index];
    if (r->clean[index])
        return true;
    ls_tensor *source = r->clean[index] = ls_tensor_allocate(&node->shape, r->error);
    if (source && ls_node_is_step(node))
        memcpy(source->cells, node->cells, (size_t)source->count * sizeof *node->cells);
    else if (source)
        source_fill(&r->job->built->c->nodes[node->id], source->count,
                    node->op == LS_OP_CONST ? 0 : r->job->run, source->cells);
    share_clean(r, index);
    return source != NULL;
}

static void draw_shares(runs *r) {
    for (uint64_t i = 0; i < 2 * (uint64_t)SHARES; i++) {
        float share = (float)(splitmix64(0, i) >> 40) * 0x1p-23F - 1;
        r->shares[i] = share + copysignf(0.5F, share);
    }
}

/* Moves each cell by a share of its noise, and all of them together by up to a half, as a biased
 * function would. The runs come in pairs that move in opposite directions. */
static void disturb_run(const runs *r, size_t index, int run, const ls_tensor *noise) {
    uint64_t seed = splitmix64(index, (r->job->draw * NOISY_RUNS + (uint64_t)run) / 2);
    float bias = (float)(seed >> 40) * 0x1p-24F - 0.5F;
    float scale = run % 2 == 0 ? AMPLIFICATION : -AMPLIFICATION;
    // An absolute error may take a small result to zero, and from a zero to either side.
    ls_op op = r->graph->nodes[index].op;
    uint32_t kept_bits = op_adds(op) || op == LS_OP_SCATTER || op == LS_OP_RESIZE ||
                                 r->job->terms->bounds[op].absolute > 0
                             ? 0
                             : LS_WORD_SIGN;
    for (int64_t first = 0; first < noise->count; first += SHARES) {
        const float *shares = r->shares + splitmix64(seed, (uint64_t)first) % SHARES;
        const float *clean = r->clean[index]->cells + first;
        const float *sizes = noise->cells + first;
        float *cells = r->noisy[run][index]->cells + first;
        int64_t count = noise->count - first < SHARES ? noise->count - first : SHARES;
// clang vectorises this anyway, and warns about the pragma where a sanitizer prevents that.
#ifndef __clang__
#pragma omp simd
#endif
        for (int64_t i = 0; i < count; i++) {
            float moved = cells[i] + scale * sizes[i] * (shares[i] + copysignf(1, clean[i]) * bias);
            cells[i] =
                ls_cell_of((ls_word_of(moved) & ~kept_bits) | (ls_word_of(cells[i]) & kept_bits));
        }
    }
}

/* Frees the noise, and fails if that is NULL. */
static bool disturb(const runs *r, size_t index, ls_tensor *noise) {
    for (int run = 0; noise && run < NOISY_RUNS; run++)
        disturb_run(r, index, run, noise);
    bool is_done = noise != NULL;
    ls_attr own = {LS_KEY_TYPE, .integer = r->graph->nodes[index].shape.type};
    for (int run = 0; is_done && own.integer != LS_F32 && run < NOISY_RUNS; run++) {
        ls_tensor *moved = r->noisy[run][index];
        moved->shape.type = LS_F32;
        is_done =
            ls_apply(LS_OP_CAST, (const ls_tensor *[]){moved}, 1, &own, 1, moved, NULL, r->error);
    }
    ls_tensor_free(noise);
    return is_done;
}

/* Hands each noisy value of a node on to the next pair of runs. The first pair keeps its own. */
static void rotate_runs(runs *r, size_t index) {
    for (int run = 2; run + 2 < NOISY_RUNS; run++) {
        ls_tensor *own = r->noisy[run][index];
        r->noisy[run][index] = r->noisy[run + 2][index];
        r->noisy[run + 2][index] = own;
    }
}

static bool start_noisy_values(runs *r, size_t index, bool has_noisy_operand) {
    const ls_node *node = &r->graph->nodes[index];
    const ls_tensor *clean = r->clean[index];
    // So that a value which both operands come from has two noises in most runs.
    if (may_cancel_twins(r->job->terms, r->graph, node) && is_noisy(r, read_by(r->graph, node, 0)))
        rotate_runs(r, read_by(r->graph, node, 1));
    for (int run = 0; run < NOISY_RUNS; run++) {
        r->noisy[run][index] =
            has_noisy_operand ? unsampled_value(r->graph, node, r->noisy[run], r->error)
                              : ls_apply(LS_OP_DETACH, &clean, 1, NULL, 0, NULL, NULL, r->error);
        if (!r->noisy[run][index])
            return false;
    }
    return true;
}

/* A cliff is NaN in the first run, and so is all that depends on it. */
static bool run_noisily(runs *r, size_t index, bool has_noisy_operand) {
    const contract *terms = r->job->terms;
    const ls_node *node = &r->graph->nodes[index];
    bool may_differ = terms && r->clean[index]->count > 0;
    cliff_search search = {terms, r->graph, node, r->clean, r->noisy, has_noisy_operand};
    if (may_differ && !r->is_open[index] && may_take_sides(r->graph, node, r->has_gradient))
        return take_sides(&search, r->error);
    r->is_open[index] |= may_differ && is_beyond_noise(&search);
    if (r->is_open[index])
        return true;
    bool adds_noise = may_differ && has_noise(terms, node);
    ls_tensor *cliffs = NULL;
    bool is_done = !may_differ || find_cliffs(&search, &cliffs, r->error);
    if (is_done && (has_noisy_operand || adds_noise || cliffs))
        is_done = start_noisy_values(r, index, has_noisy_operand) &&
                  (!adds_noise ||
                   disturb(r, index, noise_of(terms, r->graph, index, r->clean, r->error)));
    for (int64_t i = 0; is_done && cliffs && i < cliffs->count; i++)
        if (isnan(cliffs->cells[i]))
            r->noisy[0][index]->cells[i] = NAN;
    ls_tensor_free(cliffs);
    return is_done;
}

/* A folded constant gets its noise when it is first read. */
static bool fold(runs *r, size_t index) {
    if (!r->folds || !is_folded(r->folds[index]))
        return true;
    fold_error folding = r->folds[index];
    r->folds[index] = (fold_error){0};
    const ls_tensor *clean = r->clean[index];
    for (int run = 0; run < NOISY_RUNS; run++) {
        if (r->noisy[run][index] == clean)
            r->noisy[run][index] = ls_apply(LS_OP_DETACH, &clean, 1, NULL, 0, NULL, NULL, r->error);
        if (!r->noisy[run][index])
            return false;
    }
    return disturb(r, index, noise_of_folding(folding, clean, r->error));
}

/* The scales that may be folded are loaded ahead of time. */
static bool plan_folds(runs *r, ls_arena *arena) {
    if (!r->job->terms || !contract_mentions(r->job->terms, LIBERTY_FOLDED_CONSTANTS))
        return true;
    for (size_t index = 0; index < r->graph->node_count; index++) {
        const ls_node *node = &r->graph->nodes[index];
        if (node->op == LS_OP_CONST && ls_is_narrow_float(node->shape.type) &&
            ls_shape_count(&node->shape) <= MOST_CELLS_OF_A_SCALE && !load(r, index))
            return false;
    }
    r->folds = find_folds(arena, r->job->terms, r->graph, r->clean);
    if (!r->folds)
        ls_out_of_memory(r->error);
    return r->folds != NULL;
}

static bool run_node(runs *r, size_t index) {
    const ls_node *node = &r->graph->nodes[index];
    size_t reads = count_reads(node);
    bool has_noisy_operand = false;
    for (size_t i = 0; i < reads; i++) {
        if (!load(r, read_by(r->graph, node, i)) || !fold(r, read_by(r->graph, node, i)))
            return false;
        has_noisy_operand |= is_noisy(r, read_by(r->graph, node, i));
        r->is_open[index] |= r->is_open[read_by(r->graph, node, i)];
    }
    r->clean[index] = sampled_value(r->graph, node, r->clean, r->error);
    share_clean(r, index);
    if (!r->clean[index] || !run_noisily(r, index, has_noisy_operand))
        return false;
    for (size_t i = 0; i < reads; i++)
        if (--r->readers[read_by(r->graph, node, i)] == 0)
            release(r, read_by(r->graph, node, i));
    return true;
}

/* A few runs may all leave one cell nearly where it was, so its row's scatter may raise its own. It
 * does so only by a factor, lest a masked logit excuse the others. A cell that never moved, as
 * behind a relu, counts as the one of its row that moved least. */
static void scatter_of_row(const runs *r, size_t index, int64_t first, int64_t end, float *out) {
    const float *clean = r->clean[index]->cells;
    double squares = 0;
    double count = 0;
    double least = INFINITY;
    for (int64_t i = first; i < end; i++) {
        double own = 0;
        double furthest = 0;
        for (int run = 0; run < NOISY_RUNS; run++) {
            double distance = fabs((double)r->noisy[run][index]->cells[i] - clean[i]);
            own += distance * distance;
            furthest = greater(distance, furthest);
        }
        out[i] = isfinite(own) ? (float)furthest : INFINITY;
        least = furthest > 0 ? lesser(furthest, least) : least;
        squares += isfinite(own) ? own : 0;
        count += isfinite(own) ? NOISY_RUNS : 0;
    }
    double of_row = sqrt(squares / greater(count, 1));
    for (int64_t i = first; i < end; i++)
        out[i] =
            (float)(greater(out[i], lesser(of_row, MOST_RAISE_BY_ROW * greater(out[i], least))) /
                    AMPLIFICATION);
}

static bool finish_output(runs *r, size_t index, ls_tensor **value, ls_tensor **spread) {
    if (!load(r, index))
        return false;
    const ls_tensor *clean = r->clean[index];
    *spread = ls_tensor_new((size_t)clean->shape.rank, clean->shape.extents, r->error);
    *value = ls_apply(LS_OP_DETACH, &clean, 1, NULL, 0, NULL, NULL, r->error);
    int64_t row = clean->shape.rank > 0 ? clean->shape.extents[clean->shape.rank - 1] : 1;
    bool has_scatter = *spread && !r->is_open[index] && ls_is_float(clean->shape.type);
    for (int64_t first = 0; has_scatter && first < clean->count; first += row)
        scatter_of_row(r, index, first, first + row, (*spread)->cells);
    for (int64_t i = 0; *spread && r->is_open[index] && i < clean->count; i++)
        (*spread)->cells[i] = INFINITY;
    release(r, index);
    return *spread && *value;
}

bool spread_of_outputs(const spread_job *job, ls_tensor **values, ls_tensor **spreads,
                       ls_error *error) {
    const ls_graph *graph = job->built->graph;
    size_t count = graph->node_count;
    runs r = {job,
              graph,
              calloc(count * (1 + NOISY_RUNS), sizeof(ls_tensor *)),
              .readers = calloc(count, sizeof(int64_t)),
              .is_open = calloc(count, sizeof(bool)),
              .has_gradient = case_has_gradient(job->built->c),
              .error = error};
    bool has_memory = r.clean && r.readers && r.is_open;
    bool is_done = has_memory;
    if (!has_memory)
        ls_out_of_memory(error);
    for (size_t run = 0; has_memory && run < NOISY_RUNS; run++)
        r.noisy[run] = r.clean + (1 + run) * count;
    draw_shares(&r);
    ls_arena arena = {0};
    if (has_memory) {
        count_readers(&r);
        is_done = plan_folds(&r, &arena);
    }
    for (size_t index = 0; has_memory && is_done && index < count; index++) {
        if (r.readers[index] > 0 && !ls_op_is_source(graph->nodes[index].op))
            is_done = run_node(&r, index);
        if (job->done)
            *job->done = (double)index / (double)count;
    }
    for (size_t index = 0; has_memory && index < count; index++) {
        if (is_done && r.readers[index] > 0)
            is_done = finish_output(&r, index, &values[index], &spreads[index]);
        release(&r, index);
    }
    ls_arena_free(&arena);
    free(r.clean);
    free(r.readers);
    free(r.is_open);
    return is_done;
}

allowed within_spread(ls_type type, allowed set, float cell, float spread) {
    if (!ls_is_float(type))
        return spread == 0 ? only_cell(type, cell) : set;
    double room = SPREAD_LIMIT * (spread + ROUNDOFF * fabsf(cell)) + FLT_MIN;
    // The noisy runs are rounded to a narrow type too, so by chance all of them may give the clean
    // value back. A cell that noise reaches has at least its own rounding.
    if (type != LS_F32 && spread > 0)
        room = greater(room, LEAST_NARROW_ROUNDINGS * roundoff_of(type) * fabsf(cell));
    if (!(fabsf(cell) + room < ls_types[type].most))
        return set;
    return (allowed){is_below(set.low, cell - room) ? cell - room : set.low,
                     is_below(cell + room, set.high) ? cell + room : set.high};
}
