#include "fuzz/generate/conversions.h"

#include "fuzz/generate/edges.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/sources.h"

#include <math.h>

enum {
    SMALL = 100, /* Products of four numbers up to this size fit in a word. */
};

/* Cycles of these lengths visit every vector lane, and give neighbouring blocks other scales. */
static const size_t primes[] = {3, 7, 11, 13, 17};

static void aim_at_type(draft *d, case_node *source, ls_type to, double scale) {
    size_t length = RANDOM_ITEM(d->dice, primes);
    float *words = start_cycle(d, source, length);
    for (size_t i = 0; i < length; i++)
        words[i] = domain_nearest(source->values,
                                  scale * conversion_edge(d->dice, source->values.type, to));
}

/* A power of two keeps the ties of x. Returns the first scale. */
static double draw_scales(draft *d, case_node *source) {
    size_t length = chance(d->dice, 20) ? 1 : RANDOM_ITEM(d->dice, primes);
    bool are_powers = d->is_exact || chance(d->dice, 45);
    bool have_signs = chance(d->dice, 10);
    float *words = start_cycle(d, source, length);
    for (size_t i = 0; i < length; i++) {
        double fraction = are_powers ? 1 : 1 + (double)(random_bits(d->dice) >> 40) * 0x1p-24;
        double scale = ldexp(fraction, (int)random_between(d->dice, -8, 0));
        words[i] =
            domain_nearest(source->values, have_signs && chance(d->dice, 50) ? -scale : scale);
    }
    return ls_number_of(source->values.type, words[0]);
}

/* Zero points of 8-bit integers are mostly not zero. Real ones of the other types always are. */
static void draw_zero_points(draft *d, case_node *source) {
    ls_type type = source->values.type;
    if ((type == LS_I8 || type == LS_U8) && chance(d->dice, 85))
        source->data = (case_data){DATA_UNIFORM, .seed = random_bits(d->dice) >> 40};
    else
        *start_cycle(d, source, 1) = domain_nearest(source->values, type == LS_U8 ? 128 : 0);
}

static void aim_at_quantisation(draft *d, const case_node *node) {
    case_node *x = source_behind(d, node->parents.items[0]);
    case_node *scales = source_behind(d, node->parents.items[1]);
    case_node *zeros = node->parents.length > 2 ? source_behind(d, node->parents.items[2]) : NULL;
    double scale = scales ? draw_scales(d, scales) : 1;
    if (zeros)
        draw_zero_points(d, zeros);
    if (x && node->op == LS_OP_QUANTIZE && chance(d->dice, d->profile->large_work > 0 ? 10 : 50))
        aim_at_type(d, x, ls_attrs_type(&node->attrs), scale);
}

/* If so, a cast has no edges, and its source's data is left for the ops after it. */
static bool holds_all(ls_type wide, ls_type narrow) {
    const ls_type_info *to = &ls_types[wide];
    const ls_type_info *from = &ls_types[narrow];
    if (ls_is_float(wide) && !ls_is_float(narrow))
        return from->most <= ldexp(1, to->precision);
    return to->precision >= from->precision && to->most >= from->most && to->least <= from->least;
}

void aim_at_conversions(draft *d, int percent) {
    for (const case_node *node = d->c->nodes; node < d->c->nodes + d->c->node_count; node++) {
        if (ls_ops[node->op].typing == LS_TYPING_EXPANDED && chance(d->dice, percent))
            aim_at_quantisation(d, node);
        case_node *x = node->op == LS_OP_CAST ? source_behind(d, node->parents.items[0]) : NULL;
        if (x && !holds_all(ls_attrs_type(&node->attrs), x->values.type) &&
            chance(d->dice, percent * 2 / 3))
            aim_at_type(d, x, ls_attrs_type(&node->attrs), 1);
    }
}

static float small_cell(draft *d, domain values, float cell) {
    if (fabs(ls_number_of(values.type, cell)) <= SMALL)
        return cell;
    return domain_nearest(values, (double)random_between(d->dice, -SMALL, SMALL));
}

static void make_small(draft *d, case_node *source) {
    domain values = source->values;
    case_data *data = &source->data;
    bool is_wide = fmax(-least_in(values), most_in(values)) > SMALL * SMALL;
    bool is_unit = data->kind == DATA_UNIFORM && ls_is_float(values.type) && !values.has_range;
    if (!is_wide)
        return;
    if (data->kind != DATA_LISTED && data->kind != DATA_CYCLE && !is_unit) {
        size_t length = RANDOM_ITEM(d->dice, primes);
        float *words = start_cycle(d, source, length);
        for (size_t i = 0; i < length; i++)
            words[i] = domain_nearest(values, INFINITY);
    }
    own_data(d, data);
    for (size_t i = 0; i < data->words.length; i++)
        ((float *)data->words.items)[i] = small_cell(d, values, data->words.items[i]);
    for (size_t i = 0; i < data->patch_count; i++)
        ((patch *)data->patches)[i].word = small_cell(d, values, data->patches[i].word);
}

/* Whether the op can give an i64 that is larger than any of its operands. */
static bool can_overflow(const draft *d, size_t id) {
    const case_node *node = &d->c->nodes[id];
    if (d->shapes[id].type != LS_I64)
        return false;
    if (node->op == LS_OP_CAST)
        return ls_is_float(d->shapes[node->parents.items[0]].type);
    if (ls_op_takes(node->op, LS_KEY_ADD))
        return node->attrs.of[LS_KEY_ADD].integer;
    return ls_op_rounds(node->op) ||
           (ls_op_folds(node->op) && ls_ops[node->op].typing != LS_TYPING_LOCATED);
}

void avoid_i64_overflow(draft *d) {
    bool is_at_risk = false;
    for (size_t id = 0; id < d->c->node_count; id++)
        is_at_risk |= can_overflow(d, id);
    if (!is_at_risk || chance(d->dice, 1))
        return;
    for (size_t id = 0; id < d->c->node_count; id++)
        if (has_free_data(d, &d->c->nodes[id]))
            make_small(d, &d->c->nodes[id]);
}
