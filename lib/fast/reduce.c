/* A sum is estimated in doubles, along with a bound on its error. If all within that bound rounds
 * to one float, that float is right. Otherwise the line is summed again, exactly. */
#include "lib/fast/reduce.h"

#include "lib/fast/accumulator.h"
#include "lib/fast/build.h"
#include "lib/fast/walk.h"
#include "lib/tensor/word.h"

#include <math.h>
#include <pthread.h>
#include <stdalign.h>

enum {
    /* For rows with fewer terms than this, the vector lanes are better spent on different lines. */
    SHORT_ROW = 16,
    GATHERED_CELLS = 4096,
};

/* The running result of one line. */
typedef struct tally {
    double value;
    double lost; /* The rounding error from adding up the parts of a sum. */
    double size;
    float finest;
} tally;

static void start_tallies(ls_fold fold, tally *tallies, int count) {
    static const double starts[] = {[LS_FOLD_MAX] = -INFINITY, [LS_FOLD_MIN] = INFINITY};
    for (int line = 0; line < count; line++)
        tallies[line] = (tally){starts[fold], .finest = INFINITY};
}

LS_INLINE void merge(ls_fold fold, tally *into, tally more) {
    if (fold != LS_FOLD_SUM) {
        bool is_higher =
            more.value > into->value || (more.value == into->value && !signbit(more.value));
        if (isnan(more.value) || (!isnan(into->value) && is_higher == (fold == LS_FOLD_MAX)))
            into->value = more.value;
        return;
    }
    double sum = into->value + more.value;
    double more_part = sum - into->value;
    into->lost += (into->value - (sum - more_part)) + (more.value - more_part) + more.lost;
    into->value = sum;
    into->size += more.size;
    into->finest = more.finest < into->finest ? more.finest : into->finest;
}

LS_INLINE void merge_part(ls_fold fold, tally *into, ls_part part) {
    merge(fold, into, (tally){part.value, 0, part.size, part.finest});
}

/* The lanes hold terms of one line. Rows that are short or strided are gathered first. */
static void tally_along(ls_fold fold, const ls_bundle *bundle, int line, int64_t first,
                        int64_t length, tally *into) {
    alignas(64) float tile[LS_ALONG_TERMS];
    ls_fold_along *kernel = bundle->machine->kernels->along[fold];
    const float *start = bundle->in + line * bundle->spacing[LS_LEFT];
    int64_t stride = bundle->terms->rows[0].strides[LS_LEFT];
    int64_t gathered = 0;
    ls_walk walk = ls_walk_from(bundle->terms, first);
    while (length > 0) {
        int64_t count = ls_walk_stretch(&walk, ls_at_most(length, LS_ALONG_TERMS - gathered));
        const float *terms = start + walk.offsets[LS_LEFT];
        if (stride == 1 && count >= SHORT_ROW) {
            merge_part(fold, into, kernel(terms, (int)count));
        } else {
            ls_copy_stretch(tile + gathered, 1, terms, stride, count);
            gathered += count;
        }
        ls_walk_advance(&walk, count);
        length -= count;
        if (gathered == LS_ALONG_TERMS || (gathered > 0 && length == 0)) {
            merge_part(fold, into, kernel(tile, (int)gathered));
            gathered = 0;
        }
    }
}

/* Each lane holds a line. Lines that do not lie side by side are gathered first. */
static void tally_across(ls_fold fold, const ls_bundle *bundle, int64_t first, int64_t length,
                         tally *tallies) {
    alignas(64) float tile[GATHERED_CELLS];
    ls_part parts[LS_BUNDLE_LINES];
    ls_fold_across *kernel = bundle->machine->kernels->across[fold];
    int64_t stride = bundle->terms->rows[0].strides[LS_LEFT];
    int64_t spacing = bundle->spacing[LS_LEFT];
    int64_t most =
        ls_at_most(spacing == 1 ? length : GATHERED_CELLS / bundle->count, LS_ACROSS_TERMS);
    ls_walk walk = ls_walk_from(bundle->terms, first);
    while (length > 0) {
        int64_t count = ls_walk_stretch(&walk, ls_at_most(length, most));
        const float *terms = bundle->in + walk.offsets[LS_LEFT];
        if (spacing == 1) {
            kernel(terms, stride, (int)count, bundle->count, parts);
        } else {
            for (int64_t i = 0; i < count; i++)
                ls_copy_stretch(tile + i * bundle->count, 1, terms + i * stride, spacing,
                                bundle->count);
            kernel(tile, bundle->count, (int)count, bundle->count, parts);
        }
        for (int line = 0; line < bundle->count; line++)
            merge_part(fold, &tallies[line], parts[line]);
        ls_walk_advance(&walk, count);
        length -= count;
    }
}

/* The leaves of a split of the terms add to one total, in whatever order they finish. */
typedef struct job {
    ls_fold fold;
    const ls_bundle *bundle;
    pthread_mutex_t *lock;
    tally *tallies;
    const float *line; /* The start of the line that is summed exactly. */
    ls_accumulator *exact;
} job;

static void tally_leaf(const void *context, int64_t first, int64_t length) {
    const job *j = context;
    const ls_bundle *bundle = j->bundle;
    const ls_plan_row *row = &bundle->terms->rows[0];
    tally tallies[LS_BUNDLE_LINES];
    start_tallies(j->fold, tallies, bundle->count);
    bool suits_across =
        row->extent < SHORT_ROW || (bundle->spacing[LS_LEFT] == 1 && row->strides[LS_LEFT] != 1);
    if (suits_across && bundle->count > 2)
        tally_across(j->fold, bundle, first, length, tallies);
    else
        for (int line = 0; line < bundle->count; line++)
            tally_along(j->fold, bundle, line, first, length, &tallies[line]);

    pthread_mutex_lock(j->lock);
    for (int line = 0; line < bundle->count; line++)
        merge(j->fold, &j->tallies[line], tallies[line]);
    pthread_mutex_unlock(j->lock);
}

static void exact_leaf(const void *context, int64_t first, int64_t length) {
    const job *j = context;
    ls_accumulator part = {{0}};
    ls_walk walk = ls_walk_from(j->bundle->terms, first);
    while (length > 0) {
        int64_t count = ls_walk_stretch(&walk, length);
        ls_accumulate(&part, j->line + walk.offsets[LS_LEFT],
                      j->bundle->terms->rows[0].strides[LS_LEFT], count);
        ls_walk_advance(&walk, count);
        length -= count;
    }
    pthread_mutex_lock(j->lock);
    ls_accumulator_merge(j->exact, &part);
    pthread_mutex_unlock(j->lock);
}

/* `size` was added up in floats, so it is doubled to be sure of it.
 *
 * Every term is a multiple of a power of two above finest / 2^24, and a double holds such multiples
 * up to finest * 2^29. So a small sum has no error at all, which settles most ties and zeros.
 *
 * Otherwise a kernel's part passes through at most LS_FOLD_DEPTH roundings, adding `lost` and the
 * bound makes two more, and `lost` itself is off by the square of what n roundings can do. */
static float finish_sum(job *j, int line) {
    const tally *t = &j->tallies[line];
    if (!isfinite(t->value) || 2 * t->size <= t->finest * 0x1p29)
        return (float)t->value;
    double drift = (double)j->bundle->terms->count * 0x1p-52;
    double doubt = 2 * t->size * ((LS_FOLD_DEPTH + 2) * 0x1p-53 + drift * drift);
    float under = (float)(t->value + t->lost - doubt);
    if (ls_word_of(under) == ls_word_of((float)(t->value + t->lost + doubt)))
        return under;

    ls_accumulator exact = {{0}};
    job again = *j;
    again.line = j->bundle->in + line * j->bundle->spacing[LS_LEFT];
    again.exact = &exact;
    ls_build(j->bundle->terms->count, j->bundle->machine, exact_leaf, &again);
    return ls_accumulator_round(&exact);
}

/* Whether each line is one call of a kernel, with nothing to share out. */
static bool has_short_rows(const ls_bundle *bundle) {
    const ls_plan *terms = bundle->terms;
    return terms->count >= SHORT_ROW && terms->count <= LS_ALONG_TERMS && terms->row_count == 1 &&
           terms->rows[0].strides[LS_LEFT] == 1 && bundle->machine->grain == INT64_MAX;
}

static void fold_rows(ls_fold fold, const ls_bundle *bundle, tally *tallies) {
    for (int line = 0; line < bundle->count; line++) {
        ls_part part = bundle->machine->kernels->along[fold](
            bundle->in + line * bundle->spacing[LS_LEFT], (int)bundle->terms->count);
        tallies[line] = (tally){part.value, 0, part.size, part.finest};
    }
}

/* How each reduction combines the terms of a line. */
#define COMBINES_reduce_sum LS_FOLD_SUM
#define COMBINES_reduce_mean LS_FOLD_SUM
#define COMBINES_reduce_max LS_FOLD_MAX
#define COMBINES_reduce_min LS_FOLD_MIN

#define ENTRY(ID, name, ...) [LS_OP_##ID] = COMBINES_##name,
static const ls_fold folds[LS_OP_TOTAL] = {LS_EACH_REDUCTION(ENTRY)};

void ls_reduce_bundle(ls_op op, const ls_bundle *bundle, float *results) {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    tally tallies[LS_BUNDLE_LINES];
    job j = {folds[op], bundle, &lock, tallies};
    start_tallies(j.fold, tallies, bundle->count);
    ls_machine machine = ls_machine_weighted(bundle->machine, bundle->count);
    if (has_short_rows(bundle))
        fold_rows(j.fold, bundle, tallies);
    else if (bundle->terms->count > 0)
        ls_build(bundle->terms->count, &machine, tally_leaf, &j);

    for (int line = 0; line < bundle->count; line++) {
        float result = j.fold == LS_FOLD_SUM ? finish_sum(&j, line) : (float)tallies[line].value;
        if (op == LS_OP_REDUCE_MEAN)
            result /= (float)bundle->terms->count;
        results[line] = isnan(result) ? ls_cell_of(LS_WORD_NAN) : result;
    }
    pthread_mutex_destroy(&lock);
}

static void reduce_into_output(ls_op op, const ls_bundle *bundle) {
    ls_reduce_bundle(op, bundle, bundle->out);
}

void ls_reduce_run(ls_op op, const ls_lines *lines, float *out, const float *in,
                   const ls_machine *machine) {
    ls_lines_run(lines, op, reduce_into_output, out, in, machine);
}
