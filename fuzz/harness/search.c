#include "fuzz/harness/search.h"

#include "fuzz/harness/fillings.h"
#include "fuzz/harness/layouts.h"
#include "fuzz/harness/reduce.h"
#include "fuzz/harness/sizes.h"
#include "fuzz/harness/work_model.h"
#include "oracle/support/clock.h"
#include "oracle/support/median.h"

#include <math.h>

#define SLOW_CALL_SECONDS 0.02 /* A first call that is slower may have compiled something. */
#define MOST_RUN_SECONDS 0.25  /* A slower call is repeated, to see if it was compiling. */
#define LARGE_WORK 0x1p17      /* From here on, new sizes are worth more than a second call. */
#define MOST_WORK 0x1p26

enum {
    LEAST_WORK_BITS = 10,
    LEVELS = 9, /* Each has four times the work of the one below. */
    /* A level is open if one of its examples should take at most the time divided by this. */
    EXAMPLES_IN_THE_TIME = 12,
    WARMING_FOR_A_SECOND = 6, /* The seconds of tracing and compiling that do not count. */
    OPENING_TRIES = 40,
    PRODUCT_BITS = 26,
    BISECTIONS = 7,
    MOST_RESOLUTIONS = 1024,
};

/* The examples of about one amount of work. Each level gets an equal share of the time. */
typedef struct level {
    double seconds;
    double quickest; /* The least time for an example in any round, or 0. A mean has outliers. */
    int64_t rounds;
} level;

typedef struct resolutions {
    double items[MOST_RESOLUTIONS];
    size_t count;
} resolutions;

typedef struct searcher {
    harness *h;
    search_result *result;
    double started;
    unsigned excluded;
    bool is_done;
    level levels[LEVELS];
    /* Each of these is for the examples without gradients, and then for those with them. */
    work_model models[2];
    resolutions sharpness[2];
    double least_work; /* That of the lowest level. */
} searcher;

static double counted_seconds(const searcher *s) {
    double excused = fmin(s->h->warming_seconds, WARMING_FOR_A_SECOND * s->h->terms->seconds);
    return seconds_now() - s->started - excused;
}

static bool goes_on(const searcher *s) {
    return !s->is_done && !s->h->is_stopped;
}

static bool has_time(const searcher *s) {
    return goes_on(s) && counted_seconds(s) < s->h->terms->seconds;
}

/* An extent of 1 can make a result vanish, as the gradient of a softmax of one term does. No error
 * is then small beside it, which says nothing of the check's resolution. */
static bool has_needless_one(const subject *tested, const int64_t *sizes) {
    for (size_t i = 0; i < tested->dim_count; i++)
        if (sizes[i] == 1 && tested->dims[i].count > 1)
            return true;
    return false;
}

static void note_agreement(searcher *s, const example *e, bool is_plain, double least_error) {
    search_result *r = s->result;
    bool is_first = r->forward.counts[ATTEMPT_AGREES] + r->backward.counts[ATTEMPT_AGREES] == 1;
    for (size_t i = 0; i < s->h->tested->dim_count; i++) {
        if (is_first || e->sizes[i] < r->least_sizes[i])
            r->least_sizes[i] = e->sizes[i];
        if (e->sizes[i] > r->greatest_sizes[i])
            r->greatest_sizes[i] = e->sizes[i];
    }
    for (size_t i = 0; i < e->input_count; i++)
        if (e->inputs[i].count > r->most_cells)
            r->most_cells = e->inputs[i].count;
    resolutions *seen = &s->sharpness[e->has_gradients];
    if (is_plain && !has_needless_one(s->h->tested, e->sizes) && seen->count < MOST_RESOLUTIONS)
        seen->items[seen->count++] = least_error;
}

static void note_failure(searcher *s, const example *e, const attempt *made) {
    search_result *r = s->result;
    double started = seconds_now();
    double warming = s->h->warming_seconds;
    r->failure = *made;
    example *reduced = reduce_example(s->h, example_copy(e), &r->failure);
    example_free(r->failing);
    r->failing = reduced;
    s->is_done = !(hazards_of(r->failing) & HAZARDS_OF_VALUES);
    s->excluded |= HAZARDS_OF_VALUES;
    s->h->warming_seconds = warming;
    s->started += seconds_now() - started;
}

/* The chance that an example is judged in full even if it is close to the reference. A bug that
 * needs a large example and stays within a few roundings is rare, and is slow to seek. */
static int full_percent(const searcher *s, const tally *seen, double work) {
    if (work > most_work_in_full(s->h))
        return 0;
    if (work < 0x1p11 || seen->counts[ATTEMPT_AGREES] == seen->only_close)
        return 100;
    return work < fmax(LARGE_WORK, 2 * s->h->opening_work) ? 25 : 8;
}

static void try_data(searcher *s, example *e, uint64_t seed, attempt *made) {
    e->seed = seed;
    const sized_graph *graph = graph_at(s->h, e->sizes, e->has_gradients);
    *made = (attempt){ATTEMPT_NOT_RUN};
    if (!graph)
        return;
    // A mask of -inf has a gradient, but a backward pass makes no promise about the others.
    bool is_plain =
        fill_example(e, graph, s->excluded | (e->has_gradients ? HAZARD_NAN | HAZARD_HUGE : 0));
    tally *seen = e->has_gradients ? &s->result->backward : &s->result->forward;
    bool is_screened =
        s->h->terms->has_screen && !chance(&(dice){~seed}, full_percent(s, seen, graph->work));
    attempt_outcome result = try_example(s->h, e, is_screened ? CARE_SCREENED : CARE_FULL, made);
    if (s->result->forward.counts[result] + s->result->backward.counts[result] == 0)
        s->result->samples[result] = *made;
    seen->counts[result]++;
    seen->only_close += made->is_only_close && result == ATTEMPT_AGREES;
    if (result == ATTEMPT_AGREES)
        note_agreement(s, e, is_plain && !is_screened, made->v.least_error);
    if (result == ATTEMPT_FAILS)
        note_failure(s, e, made);
}

/* Tries data on one choice of sizes and layouts, `least` times, or for longer if tracing or
 * compiling for it took long. A second call shows what the first has left behind, and whether that
 * one was slow only for compiling. Returns how many examples reached the candidate. */
static int64_t try_round(searcher *s, dice *d, example *e, int64_t least, double warming_before) {
    harness *h = s->h;
    int64_t calls = 0;
    double first_call = 0;
    double until = 0;
    for (int64_t tried = 0; goes_on(s) && (tried < least || (has_time(s) && seconds_now() < until));
         tried++) {
        attempt made;
        try_data(s, e, random_bits(d), &made);
        calls += made.outcome != ATTEMPT_NOT_RUN;
        if (calls == 1 && made.outcome != ATTEMPT_NOT_RUN)
            first_call = made.call_seconds;
        if (first_call > MOST_RUN_SECONDS && least < 2)
            least = 2;
        if (calls == 2 && first_call > fmax(SLOW_CALL_SECONDS, 10 * made.call_seconds) &&
            made.outcome != ATTEMPT_NOT_RUN)
            h->warming_seconds += first_call;
        if (tried == least - 1)
            until =
                seconds_now() + fmin((h->warming_seconds - warming_before) / WARMING_FOR_A_SECOND,
                                     h->terms->seconds / 40);
    }
    return calls;
}

/* Whatever the time, each kind of layout is tried on small sizes. They are the same for all, so
 * that a compiler need not compile for both new sizes and a new layout. If the reference takes no
 * such sizes, the search ends. */
static void open_search(searcher *s, dice *d, bool has_gradients) {
    const subject *tested = s->h->tested;
    int64_t sizes[CASE_MAX_DIMS] = {0};
    const sized_graph *graph = NULL;
    double warming = s->h->warming_seconds;
    for (int64_t try = 0; !graph && goes_on(s) && try < OPENING_TRIES; try++) {
        draw_opening_sizes(d, tested, 8 + 4 * try, sizes);
        for (size_t i = 0; try == 0 && i < tested->dim_count; i++)
            sizes[i] = tested->dims[i].first > 0 ? tested->dims[i].first : sizes[i];
        graph = graph_at(s->h, sizes, has_gradients);
    }
    s->is_done |= !graph;
    if (graph) {
        s->h->opening_work = fmax(s->h->opening_work, graph->work);
        work_model_fit(&s->models[has_gradients], s->h, sizes, has_gradients);
        graph = graph_at(s->h, sizes, has_gradients);
    }
    for (layout_kind kind = 0; graph && goes_on(s) && kind < LAYOUT_KINDS; kind++) {
        example *e = example_for(graph);
        lay_out_all(d, e, kind, s->excluded);
        try_round(s, d, e, 2, warming);
        example_free(e);
        warming = s->h->warming_seconds;
        graph = graph_at(s->h, sizes, has_gradients);
    }
}

static double work_of_level(const searcher *s, size_t index) {
    return ldexp(s->least_work, 2 * (int)index);
}

/* A level above those that have been tried is expected to take four times as long as the last. */
static size_t choose_level(const searcher *s) {
    double seconds = s->h->terms->seconds;
    double most = fmin(seconds / EXAMPLES_IN_THE_TIME, seconds - counted_seconds(s));
    size_t chosen = 0;
    for (size_t index = 1; index < LEVELS; index++) {
        const level *own = &s->levels[index];
        const level *below = own - 1;
        if (below->rounds == 0 || work_of_level(s, index) > MOST_WORK)
            break;
        double expected = 3 * (own->quickest > 0 ? own->quickest : 4 * below->quickest);
        if (expected <= most && own->seconds < s->levels[chosen].seconds)
            chosen = index;
    }
    return chosen;
}

/* Bisects on the product of the sizes, with one seed, until they give about the level's work. */
static const sized_graph *draw_graph(searcher *s, dice *d, size_t index, bool has_gradients) {
    double work = work_of_level(s, index) * exp2((double)random_between(d, -8, 8) / 8);
    uint64_t seed = random_bits(d);
    int64_t sizes[CASE_MAX_DIMS] = {0};
    double fitting = 0;
    double too_large = PRODUCT_BITS;
    for (int step = 0; step < BISECTIONS; step++) {
        double bits = (fitting + too_large) / 2;
        draw_sizes(&(dice){seed}, s->h->tested, exp2(bits), sizes);
        *(foreseen_work(&s->models[has_gradients], sizes) <= work ? &fitting : &too_large) = bits;
    }
    // Even the lowest level has the work of many cells, so it also stands for all below it.
    bool is_small = index == 0 && chance(d, 40);
    (is_small ? draw_small_sizes : draw_sizes)(&(dice){seed}, s->h->tested, exp2(fitting), sizes);
    return graph_at(s->h, sizes, has_gradients);
}

/* Tries the least sizes, and returns their work, which fixed extents may make large. */
static double try_least_sizes(searcher *s, dice *d) {
    int64_t sizes[CASE_MAX_DIMS] = {0};
    for (size_t i = 0; i < s->h->tested->dim_count; i++)
        sizes[i] = dim_value(&s->h->tested->dims[i], 0);
    double warming = s->h->warming_seconds;
    const sized_graph *graph = goes_on(s) ? graph_at(s->h, sizes, false) : NULL;
    if (graph) {
        example *e = example_for(graph);
        try_round(s, d, e, 2, warming);
        example_free(e);
    }
    return foreseen_work(&s->models[false], sizes);
}

static void try_level(searcher *s, size_t index) {
    level *own = &s->levels[index];
    dice d = {splitmix64(splitmix64(s->h->terms->seed, index + 1), (uint64_t)own->rounds++)};
    double started = counted_seconds(s);
    double warming = s->h->warming_seconds;
    const sized_graph *graph =
        draw_graph(s, &d, index, s->h->terms->has_gradients && chance(&d, 55));
    if (graph) {
        example *e = example_for(graph);
        lay_out_at_random(&d, e, s->excluded);
        int64_t calls = try_round(s, &d, e, graph->work < LARGE_WORK ? 2 : 1, warming);
        example_free(e);
        double each = (counted_seconds(s) - started) / (double)calls;
        if (calls > 0 && (own->quickest == 0 || each < own->quickest))
            own->quickest = each;
    }
    own->seconds += fmax(counted_seconds(s) - started, 0);
}

static double median_resolution(resolutions *seen) {
    return seen->count > 0 ? median_of(seen->items, seen->count) : NAN;
}

void search(harness *h, search_result *result) {
    searcher s = {h, result, seconds_now() - h->warming_seconds, h->terms->excluded};
    dice d = {splitmix64(h->terms->seed, 0)};
    open_search(&s, &d, false);
    if (h->terms->has_gradients)
        open_search(&s, &d, true);
    s.least_work = fmax(ldexp(1, LEAST_WORK_BITS), 8 * try_least_sizes(&s, &d));
    while (has_time(&s))
        try_level(&s, choose_level(&s));
    result->forward.resolution = median_resolution(&s.sharpness[false]);
    result->backward.resolution = median_resolution(&s.sharpness[true]);
    work_model_free(&s.models[false]);
    work_model_free(&s.models[true]);
}
