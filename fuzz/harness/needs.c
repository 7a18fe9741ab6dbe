#include "fuzz/harness/needs.h"

#include "fuzz/harness/variants.h"

#define MOST_PROBE_WORK 0x1p23

enum {
    MOST_PROBES = 40,
    MOST_BLOCK = 1 << 14, /* The largest block size that is sought. */
};

typedef struct probes {
    const failing_example *f;
    size_t dim;
    int64_t values[MOST_PROBES];
    bool fails[MOST_PROBES];
    size_t count, failing;
} probes;

/* Records nothing for a value that is too large, or that could not be judged. */
static void probe(probes *p, int64_t extent) {
    const failing_example *f = p->f;
    const dim_values *dim = &f->h->tested->dims[p->dim];
    int64_t sizes[CASE_MAX_DIMS];
    memcpy(sizes, f->e->sizes, sizeof sizes);
    sizes[p->dim] = dim_value(dim, dim_index(dim, extent));
    for (size_t i = 0; i < p->count; i++)
        if (p->values[i] == sizes[p->dim])
            return;
    const sized_graph *graph = p->count < MOST_PROBES && has_time_for_variants(f)
                                   ? graph_at(f->h, sizes, f->e->has_gradients)
                                   : NULL;
    if (!graph || graph->work > MOST_PROBE_WORK)
        return;
    attempt made;
    example *variant = failing_at(f, sizes, f->e->has_gradients, &made);
    if (variant || made.outcome == ATTEMPT_AGREES) {
        p->values[p->count] = sizes[p->dim];
        p->fails[p->count++] = variant != NULL;
        p->failing += variant != NULL;
    }
    example_free(variant);
}

/* The least power of two whose multiples, among the values from the first on, are just those that
 * fail or just those that pass. Returns 0 if there is none. */
static int64_t block_that_tells(const probes *p, bool multiples_fail) {
    for (int64_t block = 2; block <= MOST_BLOCK; block *= 2) {
        size_t told = 0;
        for (size_t i = 0; i < p->count; i++)
            told += (p->values[i] % block == 0) == (p->fails[i] == multiples_fail);
        if (told == p->count)
            return block;
    }
    return 0;
}

static size_need need_of(const failing_example *f, size_t dim) {
    const dim_values *values = &f->h->tested->dims[dim];
    int64_t own = f->e->sizes[dim];
    int64_t index = dim_index(values, own);
    probes p = {f, dim, {own}, {true}, 1, 1};
    for (int64_t next = index + 1; next <= index + 2 && next < values->count; next++)
        probe(&p, dim_value(values, next));
    // For each block size: the next of its odd multiples, and the value after that.
    for (int64_t block = 2; block <= MOST_BLOCK && (block <= 256 || block <= 2 * own); block *= 2) {
        int64_t multiple = (own / block + 1) * block;
        probe(&p, multiple + (multiple / block % 2 == 0 ? block : 0));
    }
    probe(&p, 2 * own + 1);

    size_need need = {0};
    if (p.failing < p.count) {
        need.not_multiple_of = block_that_tells(&p, false);
        need.multiple_of = p.failing > 1 ? block_that_tells(&p, true) : 0;
        need.is_alone = !need.not_multiple_of && p.failing == 1;
        need.is_patchy = !need.not_multiple_of && !need.multiple_of && !need.is_alone;
    }
    // The reducer may have run out of time, so the next smaller value is tried here too.
    probes below = {f, dim};
    if (index > 0)
        probe(&below, dim_value(values, index - 1));
    bool is_explained = need.is_alone || need.multiple_of == own;
    if (below.count > below.failing && !is_explained)
        need.above = below.values[0];
    return need;
}

void find_size_needs(harness *h, example *e, const attempt *failure, size_need *needs) {
    failing_example f = start_variants(h, e, failure);
    for (size_t dim = 0; dim < h->tested->dim_count; dim++)
        needs[dim] = need_of(&f, dim);
}
