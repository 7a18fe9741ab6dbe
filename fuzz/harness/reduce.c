#include "fuzz/harness/reduce.h"

#include "fuzz/harness/fillings.h"
#include "fuzz/harness/history.h"

#include <math.h>

/* An error of this many times what is allowed does not look like a matter of rounding. */
#define CLEAR_EXCESS 16.0

enum {
    PLAIN_TRIES = 8,
    CLEARER_TRIES = 100,
    MOST_STRETCHES = 8, /* No one reads the cells of an input if more stretches of it matter. */
};

static void accept(failing_example *f, example *variant, const attempt *made) {
    example_free(f->e);
    f->e = variant;
    f->failure = *made;
}

/* Frees the variant, unless it fails and so becomes the example. */
static bool propose(failing_example *f, example *variant, bool stays_clear) {
    attempt made;
    bool is_taken = variant_fails(f, variant, &made) &&
                    (!stays_clear || made.excess >= fmin(f->failure.excess, CLEAR_EXCESS));
    if (is_taken)
        accept(f, variant, &made);
    else
        example_free(variant);
    return is_taken;
}

static bool propose_sizes(failing_example *f, const int64_t *sizes, bool has_gradients) {
    attempt made;
    example *variant = failing_at(f, sizes, has_gradients, &made);
    if (variant)
        accept(f, variant, &made);
    return variant != NULL;
}

static bool propose_value(failing_example *f, size_t dim, int64_t index) {
    int64_t sizes[CASE_MAX_DIMS];
    memcpy(sizes, f->e->sizes, sizeof sizes);
    sizes[dim] = dim_value(&f->h->tested->dims[dim], index);
    return propose_sizes(f, sizes, f->e->has_gradients);
}

/* Climbs from the least value, by way of each power of two and the value after it, since small
 * examples are quick and thresholds lie there. Then it bisects. */
static bool shrink_dim(failing_example *f, size_t dim) {
    const dim_values *values = &f->h->tested->dims[dim];
    int64_t old = dim_index(values, f->e->sizes[dim]);
    int64_t failing = old;
    int64_t passing = -1;
    for (int64_t power = 1; passing + 1 < failing && power <= f->e->sizes[dim]; power *= 2) {
        int64_t at_power = dim_index(values, power);
        for (int64_t index = at_power; index <= at_power + 1 && index < failing; index++)
            if (index > passing)
                *(propose_value(f, dim, index) ? &failing : &passing) = index;
    }
    while (passing + 1 < failing) {
        int64_t index = passing + (failing - passing) / 2;
        *(propose_value(f, dim, index) ? &failing : &passing) = index;
    }
    return failing < old;
}

/* The long dims come first, since each makes all later tries quicker. */
static void shrink_sizes(failing_example *f) {
    size_t count = f->h->tested->dim_count;
    for (bool has_shrunk = true; has_shrunk;) {
        has_shrunk = false;
        bool is_tried[CASE_MAX_DIMS] = {false};
        for (size_t left = count; left > 0; left--) {
            size_t longest = count;
            for (size_t dim = 0; dim < count; dim++)
                if (!is_tried[dim] && (longest == count || f->e->sizes[dim] > f->e->sizes[longest]))
                    longest = dim;
            is_tried[longest] = true;
            has_shrunk |= shrink_dim(f, longest);
        }
    }
}

static void propose_layout(failing_example *f, size_t input, input_layout plainer) {
    if (layouts_alike(&plainer, &f->e->inputs[input].layout))
        return;
    example *variant = example_copy(f->e);
    variant->inputs[input].layout = plainer;
    propose(f, variant, false);
}

static source_layout unpadded(source_layout rows) {
    rows.pad = 0;
    return rows;
}

static void simplify_layouts(failing_example *f) {
    for (size_t i = 0; i < f->e->input_count; i++) {
        propose_layout(f, i, (input_layout){0});
        input_layout old = f->e->inputs[i].layout;
        const input_layout parts[] = {
            {.offset = old.offset > 0},   {.offset = old.offset}, {.rows.pad = old.rows.pad > 0},
            {.rows.pad = old.rows.pad},   {.gap = old.gap > 0},   {.expanded = old.expanded},
            {.rows = unpadded(old.rows)},
        };
        for (size_t part = 0; part < sizeof parts / sizeof *parts; part++)
            if (layouts_alike(&old, &f->e->inputs[i].layout) &&
                !layouts_alike(&parts[part], &(input_layout){0}))
                propose_layout(f, i, parts[part]);
    }
}

static void drop_hazards(failing_example *f) {
    for (unsigned hazard = 1; hazard & HAZARDS_OF_VALUES; hazard *= 2) {
        for (size_t i = 0; i < f->e->input_count; i++) {
            if (!(hazards_of_input(&f->e->inputs[i]) & hazard))
                continue;
            example *variant = example_copy(f->e);
            example_input *input = &variant->inputs[i];
            for (float *cell = input->cells; cell < input->cells + input->count; cell++)
                if (hazard_of_cell(input, *cell) == hazard)
                    *cell = nearest_cell(input, isnan(*cell) ? 1 : copysign(1000, *cell));
            propose(f, variant, false);
        }
    }
}

/* Afterwards, an input whose data is not plain needs that data. */
static void make_data_plain(failing_example *f) {
    for (size_t i = 0; i < f->e->input_count; i++) {
        for (uint64_t seed = 0; seed < PLAIN_TRIES && !f->e->inputs[i].is_plain; seed++) {
            example *variant = example_copy(f->e);
            fill_plainly(&variant->inputs[i], splitmix64(seed, i));
            propose(f, variant, false);
        }
    }
}

/* At the least sizes a bug often barely shows, as when one term of many is lost. Other data may
 * make it plain to see. What is known about the inputs' needs stays. */
static void make_error_clear(failing_example *f) {
    for (uint64_t seed = 0; seed < CLEARER_TRIES && has_time_for_variants(f) &&
                            !f->failure.fault.kind[0] && f->failure.excess < CLEAR_EXCESS;
         seed++) {
        const sized_graph *graph = graph_at(f->h, f->e->sizes, f->e->has_gradients);
        if (!graph)
            return;
        example *variant = example_copy(f->e);
        variant->seed = seed;
        fill_example(variant, graph, ~hazards_of(f->e));
        for (size_t i = 0; i < variant->input_count; i++)
            variant->inputs[i].is_plain = f->e->inputs[i].is_plain;
        attempt made;
        if (variant_fails(f, variant, &made) && made.excess > f->failure.excess)
            accept(f, variant, &made);
        else
            example_free(variant);
    }
}

typedef double number_edit(double number);

static double to_one(double number) {
    (void)number;
    return 1;
}

static double to_zero(double number) {
    (void)number;
    return 0;
}

static double to_one_digit(double number) {
    if (number == 0 || !isfinite(number))
        return number;
    double unit = pow(10, floor(log10(fabs(number))));
    return round(number / unit) * unit;
}

static bool propose_edit(failing_example *f, size_t index, number_edit *edit, int64_t begin,
                         int64_t end) {
    example *variant = example_copy(f->e);
    example_input *input = &variant->inputs[index];
    for (int64_t i = begin; i < end; i++)
        input->cells[i] =
            nearest_cell(input, edit(ls_number_of(input->shape.type, input->cells[i])));
    repeat_along_expanded(input);
    if (memcmp(input->cells, f->e->inputs[index].cells, (size_t)input->count * sizeof(float)) != 0)
        return propose(f, variant, true);
    example_free(variant);
    return true;
}

/* Sets ever shorter stretches to one number, for as long as few of them turn out to matter. Returns
 * whether that went down to single cells. */
static bool blank_cells(failing_example *f, size_t index, number_edit *blank) {
    int64_t count = f->e->inputs[index].count;
    int needed = 0;
    for (int64_t stretch = count; needed <= MOST_STRETCHES; stretch = (stretch + 1) / 2) {
        needed = 0;
        for (int64_t begin = 0; begin < count && has_time_for_variants(f); begin += stretch)
            needed += !propose_edit(f, index, blank, begin,
                                    begin + stretch < count ? begin + stretch : count);
        if (stretch <= 1 || needed == 0)
            return true;
    }
    return false;
}

static void simplify_cells(failing_example *f, size_t index) {
    int64_t count = f->e->inputs[index].count;
    if (propose_edit(f, index, to_one, 0, count) || propose_edit(f, index, to_zero, 0, count))
        return;
    if (!blank_cells(f, index, to_one))
        blank_cells(f, index, to_zero);
    if (!propose_edit(f, index, round, 0, count))
        propose_edit(f, index, to_one_digit, 0, count);
}

example *reduce_example(harness *h, example *e, attempt *failure) {
    failing_example f = start_variants(h, e, failure);
    f.needs_earlier_call = f.failure.needs_earlier_call = depends_on_history(&f);
    drop_hazards(&f);
    simplify_layouts(&f);
    if (f.e->has_gradients)
        propose_sizes(&f, f.e->sizes, false);
    shrink_sizes(&f);
    simplify_layouts(&f);
    make_data_plain(&f);
    drop_hazards(&f);
    shrink_sizes(&f);
    make_data_plain(&f);
    make_error_clear(&f);
    for (size_t i = 0; i < f.e->input_count; i++)
        simplify_cells(&f, i);
    *failure = f.failure;
    return f.e;
}
