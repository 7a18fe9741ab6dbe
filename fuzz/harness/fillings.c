#include "fuzz/harness/fillings.h"

#include "fuzz/generate/edges.h"
#include "fuzz/generate/sources.h"
#include "oracle/support/status.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_CONSTANTS = 16,
    USUAL_INTEGER = 100, /* The largest plain value of a wide integer that has no range. */
};

/* What all the float inputs of an example have in common. */
typedef enum theme {
    THEME_PLAIN,
    THEME_MIXED,    /* Each input is plain, or has a character of its own. */
    THEME_ONE_ODD,  /* One input has a character of its own. */
    THEME_EXACT,    /* Small integers add up exactly, so that any lost term shows. */
    THEME_POSITIVE, /* Nothing cancels, so sums are judged sharply and outgrow their accumulator. */
    THEME_SCALED,
    THEME_BAND, /* A few cells of one axis outweigh the rest, so that a lost tail is no small error.
                 */
} theme;

/* The numbers of one input, before they are rounded to its type. No draw from `d` depends on the
 * shape, and each cell has random bits of its own. */
typedef struct filling {
    dice *d;
    const example_input *input;
    double *numbers;
    uint64_t seed;
    const double *constants; /* Those of the reference's graph, where it may branch. */
    size_t constant_count;
} filling;

/* The cells whose coordinate on one axis is in a range. */
typedef struct band {
    int64_t inner, extent, begin, end;
} band;

static double fraction_at(const filling *f, int64_t cell) {
    return (double)(splitmix64(f->seed, (uint64_t)cell) >> 11) * 0x1p-53;
}

/* A sum of four uniform numbers is near enough to a normal one. */
static double normal_at(const filling *f, int64_t cell) {
    uint64_t bits = splitmix64(f->seed, (uint64_t)cell);
    double sum =
        (double)((bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48));
    return (sum * 0x1p-16 - 2) * sqrt(3);
}

static double power_of_two(dice *d, int least, int most) {
    return ldexp(1, (int)random_between(d, least, most));
}

static double random_sign(dice *d) {
    return chance(d, 50) ? 1 : -1;
}

static void fill_normal(const filling *f, double mean, double deviation) {
    for (int64_t i = 0; i < f->input->count; i++)
        f->numbers[i] = mean + deviation * normal_at(f, i);
}

static void fill_uniform(const filling *f, double least, double most) {
    bool is_float = ls_is_float(f->input->shape.type);
    for (int64_t i = 0; i < f->input->count; i++)
        f->numbers[i] = is_float ? least + (most - least) * fraction_at(f, i)
                                 : floor(least + (most - least + 1) * fraction_at(f, i));
}

static void fill_from(const filling *f, const double *choices, size_t count) {
    for (int64_t i = 0; i < f->input->count; i++)
        f->numbers[i] = choices[(size_t)(fraction_at(f, i) * (double)count)];
}

static void fill_exact(const filling *f) {
    static const double small[] = {1, 2, 3, -1, -2, 1, 0, 4};
    fill_from(f, small, 1 + random_index(f->d, COUNT_OF(small)));
}

static void fill_positive(const filling *f) {
    double most = chance(f->d, 70) ? 1 : power_of_two(f->d, -6, 2);
    static const double least_shares[] = {0, 0.5, 0.5, 0.9};
    fill_uniform(f, most * RANDOM_ITEM(f->d, least_shares), most);
}

/* The last axis is favoured, since most kernels reduce along it. */
static band random_band(const filling *f) {
    const ls_shape *shape = &f->input->shape;
    int64_t roll = random_between(f->d, 0, 99);
    uint64_t any = random_bits(f->d);
    int axis = shape->rank == 0 || roll < 40 ? shape->rank - 1 : (int)(any % (uint64_t)shape->rank);
    band b = {1, 1};
    if (axis >= 0)
        b = (band){ls_count_from(shape, axis + 1), shape->extents[axis]};
    int64_t edge =
        chance(f->d, 50) ? random_between(f->d, 1, 3) : random_between(f->d, 1, b.extent + 1);
    edge = edge < b.extent ? edge : (b.extent + 1) / 2;
    const int64_t ranges[][2] = {{0, edge},
                                 {b.extent - edge, b.extent},
                                 {0, b.extent - edge},
                                 {edge, b.extent},
                                 {edge - 1, edge}};
    const int64_t *range = RANDOM_ITEM(f->d, ranges);
    b.begin = range[0];
    b.end = range[1];
    return b;
}

static int64_t coordinate_in(band b, int64_t cell) {
    return cell / b.inner % b.extent;
}

/* Multiplies the cells of a band by `factor`, and adds `term`. */
static void change_cells_in(const filling *f, band b, double factor, double term) {
    for (int64_t i = 0; i < f->input->count; i++)
        if (coordinate_in(b, i) >= b.begin && coordinate_in(b, i) < b.end)
            f->numbers[i] = f->numbers[i] * factor + term;
}

static void change_band(const filling *f, double factor, double term) {
    change_cells_in(f, random_band(f), factor, term);
}

/* Draws a few cells of one axis of the input, and mostly its last. */
static band narrow_band(dice *d, const example_input *input) {
    band b = random_band(&(filling){d, input});
    int64_t any = random_between(d, 1, b.extent > 0 ? b.extent : 1);
    b.end = chance(d, 70) ? b.extent : any;
    b.begin = b.end - (chance(d, 70) ? 1 : 3);
    return b;
}

/* Stresses the band on the input's last axis that has its extent, if there is one. */
static void stress_band(const filling *f, band b) {
    const ls_shape *shape = &f->input->shape;
    int axis = shape->rank - 1;
    while (axis >= 0 && shape->extents[axis] != b.extent)
        axis--;
    bool is_alone = chance(f->d, 40);
    if (axis < 0)
        return;
    b.inner = ls_count_from(shape, axis + 1);
    change_cells_in(f, (band){b.inner, b.extent, 0, b.begin}, !is_alone, 0);
    change_cells_in(f, (band){b.inner, b.extent, b.end, b.extent}, !is_alone, 0);
    change_cells_in(f, b, is_alone ? 1 : 2 * sqrt((double)b.extent), 0);
}

static void set_few_cells(const filling *f, double number) {
    for (int64_t left = random_between(f->d, 1, 3); left > 0; left--)
        f->numbers[random_cell(f->d, f->input->count)] = number;
}

static void set_some_cells(const filling *f, double number) {
    int64_t roll = random_between(f->d, 0, 99);
    if (roll < 35) {
        set_few_cells(f, number);
    } else if (roll < 85) {
        change_band(f, 0, number);
    } else {
        filling other = {.seed = random_bits(f->d)};
        double share = chance(f->d, 50) ? 0.3 : 0.9;
        for (int64_t i = 0; i < f->input->count; i++)
            f->numbers[i] = fraction_at(&other, i) < share ? number : f->numbers[i];
    }
}

/* A running maximum keeps rising along a ramp, and the blocks of a line differ in their means. */
static void add_ramp(const filling *f) {
    band b = random_band(f);
    double height = random_sign(f->d) * power_of_two(f->d, 1, 7);
    for (int64_t i = 0; i < f->input->count; i++)
        f->numbers[i] += height * (double)coordinate_in(b, i) / (double)b.extent;
}

/* A statistic that is taken from the wrong line shows only if the lines differ. */
static void vary_lines(const filling *f) {
    band b = random_band(f);
    filling lines = {.seed = random_bits(f->d)};
    bool scales = chance(f->d, 60);
    for (int64_t i = 0; i < f->input->count; i++) {
        double own = normal_at(&lines, coordinate_in(b, i));
        f->numbers[i] = scales ? ldexp(f->numbers[i], (int)(2 * own)) : f->numbers[i] + 4 * own;
    }
}

static double random_constant(const filling *f) {
    uint64_t any = random_bits(f->d);
    return f->constant_count > 0 ? f->constants[any % f->constant_count] : 0;
}

/* Many ties, and numbers that round to even. */
static void fill_coarsely(const filling *f) {
    double step = chance(f->d, 60) ? 0.5 : 1;
    fill_normal(f, 0, power_of_two(f->d, 0, 6));
    for (int64_t i = 0; i < f->input->count; i++)
        f->numbers[i] = step * round(f->numbers[i]);
}

static void fill_range(const filling *f) {
    double least = least_in(f->input->values);
    double most = most_in(f->input->values);
    int64_t roll = random_between(f->d, 0, 99);
    if (roll < 25) {
        fill_from(f, (const double[]){most, least}, 1 + (size_t)chance(f->d, 50));
    } else if (roll < 70 && least > 0) {
        fill_uniform(f, log(least), log(most));
        for (int64_t i = 0; i < f->input->count; i++)
            f->numbers[i] = exp(f->numbers[i]);
    } else {
        fill_uniform(f, least, most);
    }
}

static void fill_with_character(const filling *f) {
    dice *d = f->d;
    // Beside a larger mean, the type would leave no variance.
    int precision = ls_types[f->input->shape.type].precision;
    int most_mean = precision > 13 ? 13 : precision - 1;
    int64_t roll = random_between(d, 0, 99);
    if (f->input->values.has_range && roll % 2 == 0) {
        fill_range(f);
    } else if (roll < 16) {
        fill_normal(f, 0, power_of_two(d, 1, chance(d, 60) ? 5 : 11));
    } else if (roll < 30) {
        fill_normal(f, 0, power_of_two(d, chance(d, 80) ? -12 : -24, -2));
    } else if (roll < 44) {
        double mean = power_of_two(d, chance(d, 50) ? 1 : most_mean - 1, most_mean);
        fill_normal(f, random_sign(d) * mean, 1);
    } else if (roll < 52) {
        fill_positive(f);
    } else if (roll < 58) {
        fill_exact(f);
    } else if (roll < 64) {
        fill_coarsely(f);
    } else if (roll < 70) {
        fill_normal(f, chance(d, 40) ? 0 : ordinary_cell(d, f->input->values), 0);
        set_few_cells(f, 1);
    } else {
        fill_normal(f, 0, 1);
    }
    for (bool more = roll >= 70 || chance(d, 25); more; more = chance(d, 20)) {
        roll = random_between(d, 0, 99);
        if (roll < 18)
            add_ramp(f);
        else if (roll < 36)
            vary_lines(f);
        else if (roll < 54)
            change_band(f, power_of_two(d, 2, 7), 0);
        else if (roll < 64)
            change_band(f, 1, random_sign(d) * power_of_two(d, 2, 8));
        else if (roll < 80)
            set_some_cells(f, 0);
        else if (roll < 92)
            set_few_cells(f, random_sign(d) * power_of_two(d, 3, 10));
        else
            set_some_cells(f, random_constant(f));
    }
}

static void add_hazard(const filling *f, unsigned which) {
    dice *d = f->d;
    double most = ls_types[f->input->shape.type].most;
    double huge = fmin(power_of_two(d, 14, chance(d, 50) ? 30 : 127), most);
    if (which == HAZARD_NAN)
        set_few_cells(f, NAN);
    else if (which == HAZARD_INFINITY && chance(d, 50))
        change_band(f, 0, -INFINITY); // A mask.
    else if (which == HAZARD_INFINITY)
        set_some_cells(f, random_sign(d) * INFINITY);
    else if (chance(d, 40))
        fill_normal(f, 0, huge / 4);
    else
        set_some_cells(f, (chance(d, 65) ? -1 : 1) * (chance(d, 30) ? most : huge));
}

static void fill_plain_numbers(const filling *f) {
    domain values = f->input->values;
    if (ls_is_float(values.type))
        fill_normal(f, 0, 1);
    else if (values.has_range || !ls_types_have(LS_INDEX_TYPES, values.type))
        fill_uniform(f, least_in(values), most_in(values));
    else
        fill_uniform(f, 0, USUAL_INTEGER);
}

/* Both sides of a comparison with one of the graph's constants. */
static double near_constant(const filling *f) {
    double step = (double)random_between(f->d, -1, 1);
    return random_constant(f) + (f->constant_count > 0 ? step : 0);
}

/* Masks of padding are bands, and the ends of a range are where an integer overflows, or has a
 * meaning of its own. */
static void fill_integers(const filling *f, bool is_plain) {
    dice *d = f->d;
    domain values = f->input->values;
    bool is_open = !values.has_range && ls_types_have(LS_INDEX_TYPES, values.type);
    double ends[] = {is_open ? 0 : least_in(values), is_open ? USUAL_INTEGER : most_in(values)};
    int64_t roll = is_plain ? 0 : random_between(d, 0, 99);
    if (roll < 45)
        fill_plain_numbers(f);
    else if (roll < 60)
        fill_uniform(f, fmax(ends[0], -3), fmax(fmin(ends[1], 3), ends[0]));
    else if (roll < 68)
        fill_from(f, ends, 2);
    else if (roll < 74 && is_open && values.type == LS_I32)
        fill_uniform(f, -0x1p20, 0x1p20);
    else if (roll < 86 && is_open) // Lengths and positions.
        fill_uniform(f, 0, power_of_two(d, 7, 17));
    else
        fill_from(f, &ends[chance(d, 70)], 1);
    for (bool more = !is_plain && chance(d, 60); more; more = chance(d, 25))
        set_some_cells(f, chance(d, 30) ? near_constant(f) : ends[chance(d, 35)]);
    if (f->input->ignored != 0 && !is_plain && chance(d, 50))
        set_some_cells(f, (double)f->input->ignored);
}

static void fill_floats(const filling *f, theme common, bool is_odd, double scale) {
    if (is_odd || (common == THEME_MIXED && chance(f->d, 60)))
        fill_with_character(f);
    else if (common == THEME_EXACT)
        fill_exact(f);
    else if (common == THEME_POSITIVE)
        fill_positive(f);
    else
        fill_normal(f, 0, common == THEME_SCALED ? scale : 1);
}

/* A float outside the input's range is drawn again, so that few cells lie at its ends. */
static void round_numbers(const filling *f, example_input *input, unsigned excluded) {
    domain values = input->values;
    bool is_redrawn = values.has_range && ls_is_float(values.type);
    double least = least_in(values);
    double most = most_in(values);
    for (int64_t i = 0; i < input->count; i++) {
        double number = f->numbers[i];
        float cell = is_redrawn && !(number >= least && number <= most)
                         ? domain_uniform(values, splitmix64(~f->seed, (uint64_t)i))
                         : nearest_cell(input, number);
        input->cells[i] = hazard_of_cell(input, cell) & excluded
                              ? domain_nearest(values, copysign(MOST_MODERATE / 2, number))
                              : cell;
    }
    repeat_along_expanded(input);
}

static size_t find_constants(const test_case *c, double *constants) {
    size_t count = 0;
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        bool is_scalar = node->op == LS_OP_CONST && node->data.words.length == 1;
        double number = is_scalar ? ls_number_of(node->values.type, node->data.words.items[0]) : 0;
        if (is_scalar && isfinite(number) && count < MOST_CONSTANTS)
            constants[count++] = number;
    }
    return count;
}

static filling start_filling(dice *d, const example_input *input) {
    return (filling){d, input, required(calloc((size_t)input->count + 1, sizeof(double))),
                     random_bits(d)};
}

void fill_plainly(example_input *input, uint64_t seed) {
    filling f = start_filling(&(dice){seed}, input);
    fill_plain_numbers(&f);
    round_numbers(&f, input, HAZARDS_OF_VALUES);
    input->is_plain = true;
    free(f.numbers);
}

bool fill_example(example *e, const sized_graph *graph, unsigned excluded) {
    static const theme themes[] = {THEME_PLAIN, THEME_PLAIN,    THEME_MIXED,    THEME_MIXED,
                                   THEME_MIXED, THEME_ONE_ODD,  THEME_ONE_ODD,  THEME_ONE_ODD,
                                   THEME_EXACT, THEME_POSITIVE, THEME_POSITIVE, THEME_SCALED,
                                   THEME_BAND,  THEME_BAND,     THEME_BAND};
    static const unsigned hazards[] = {HAZARD_NAN, HAZARD_INFINITY, HAZARD_INFINITY, HAZARD_HUGE};
    dice d = {e->seed};
    theme common = RANDOM_ITEM(&d, themes);
    double scale = power_of_two(&d, -10, 7);
    unsigned hazard = RANDOM_ITEM(&d, hazards) & ~excluded;
    hazard = chance(&d, 25) ? hazard : 0;
    // The first input is usually the activations, which vary the most.
    size_t chosen = chance(&d, 40) ? 0 : random_index(&d, e->input_count);
    band stressed = narrow_band(&d, &e->inputs[chosen]);
    double constants[MOST_CONSTANTS];
    size_t constant_count = find_constants(graph->c, constants);
    for (size_t i = 0; i < e->input_count; i++) {
        example_input *input = &e->inputs[i];
        dice own = {splitmix64(~e->seed, i)};
        if (input->count == 0)
            continue;
        filling f = start_filling(&own, input);
        f.constants = constants;
        f.constant_count = constant_count;
        bool is_float = ls_is_float(input->shape.type);
        bool is_odd = common == THEME_ONE_ODD && i == chosen;
        if (is_float)
            fill_floats(&f, common, is_odd || (common != THEME_PLAIN && chance(&own, 10)), scale);
        else
            fill_integers(&f, common == THEME_PLAIN);
        if (is_float && common == THEME_BAND && (chance(&own, 40) || i == chosen))
            stress_band(&f, stressed);
        if (is_float && hazard && i == chosen)
            add_hazard(&f, hazard);
        round_numbers(&f, input, HAZARDS_OF_VALUES & ~hazard);
        input->is_plain = false;
        free(f.numbers);
    }
    return common == THEME_PLAIN && !hazard;
}
