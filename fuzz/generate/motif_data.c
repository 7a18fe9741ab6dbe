#include "fuzz/generate/motif_data.h"

#include "fuzz/generate/conversions.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/operands.h"
#include "fuzz/generate/sources.h"

#include <math.h>

typedef enum data_style {
    STYLE_UNIT,
    STYLE_NEGATIVE,
    STYLE_POSITIVE,
    STYLE_WIDE,
    STYLE_HUGE, /* So wide that an exp overflows. */
    STYLE_LARGE_MEAN,
    STYLE_TINY, /* So small that an eps decides. */
    STYLE_FEW,  /* A few round numbers, so that cells tie and results are zeros. */
    STYLE_CLASSES,
    STYLE_AS_DRAWN,
} data_style;

static void fill_with_few(draft *d, case_node *source) {
    static const double numbers[] = {0, 0, 1, 1, -1, 2, -2, 0.5, 3};
    static const size_t lengths[] = {3, 5, 7, 11, 13};
    size_t length = RANDOM_ITEM(d->dice, lengths);
    float *words = start_cycle(d, source, length);
    for (size_t i = 0; i < length; i++)
        words[i] = domain_nearest(source->values, RANDOM_ITEM(d->dice, numbers));
}

static void fill(draft *d, case_node *source, data_style style) {
    // The mean leaves a spread of 1 some of the type's bits.
    double mean = ldexp(1, ls_types[source->values.type].precision / 2 - 1);
    const double ends[][2] = {[STYLE_NEGATIVE] = {-4, -0.125},
                              [STYLE_POSITIVE] = {0.125, 4},
                              [STYLE_WIDE] = {-8, 8},
                              [STYLE_HUGE] = {-120, 120},
                              [STYLE_LARGE_MEAN] = {mean - 1, mean + 1},
                              [STYLE_TINY] = {-0x1p-8, 0x1p-8}};
    domain values = source->values = (domain){source->values.type};
    source->data = (case_data){DATA_UNIFORM, .seed = random_bits(d->dice) >> 40};
    if (style == STYLE_FEW)
        fill_with_few(d, source);
    else if (style == STYLE_CLASSES)
        source->data = class_data(d, values);
    else if (style != STYLE_UNIT)
        source->values = (domain){values.type, true, domain_nearest(values, ends[style][0]),
                                  domain_nearest(values, ends[style][1])};
}

/* Most rewrites want their weights to be known, and some fail only if they are not. */
static void draw_bindings(draft *d) {
    int64_t roll = random_between(d->dice, 0, 99);
    for (size_t id = 1; roll < 30 && id < d->c->node_count; id++) {
        case_node *node = &d->c->nodes[id];
        if (roll < 22 && node->op == LS_OP_PARAM && may_be_const(d, &d->shapes[id]))
            node->op = LS_OP_CONST;
        else if (roll >= 22 && node->op == LS_OP_CONST && !d->keeps_data[id])
            node->op = LS_OP_PARAM;
    }
}

/* In a quantised network the scales and the zero points are consts, and of no other style. */
static void settle_quantisation(draft *d) {
    aim_at_conversions(d, 100);
    bool are_known = chance(d->dice, 80);
    for (const case_node *node = d->c->nodes; node < d->c->nodes + d->c->node_count; node++) {
        for (size_t i = 1;
             ls_ops[node->op].typing == LS_TYPING_EXPANDED && i < node->parents.length; i++) {
            int64_t id = node->parents.items[i];
            d->keeps_data[id] = true;
            if (are_known && d->c->nodes[id].op == LS_OP_PARAM && may_be_const(d, &d->shapes[id]))
                d->c->nodes[id].op = LS_OP_CONST;
        }
    }
}

void draw_motif_data(draft *d) {
    static const data_style styles[] = {
        STYLE_UNIT,     STYLE_UNIT,     STYLE_UNIT,     STYLE_UNIT,    STYLE_NEGATIVE,
        STYLE_NEGATIVE, STYLE_POSITIVE, STYLE_POSITIVE, STYLE_WIDE,    STYLE_WIDE,
        STYLE_WIDE,     STYLE_HUGE,     STYLE_TINY,     STYLE_FEW,     STYLE_LARGE_MEAN,
        STYLE_FEW,      STYLE_FEW,      STYLE_AS_DRAWN, STYLE_CLASSES, STYLE_AS_DRAWN};
    data_style style = RANDOM_ITEM(d->dice, styles);
    settle_quantisation(d);
    for (size_t id = 0; style != STYLE_AS_DRAWN && id < d->c->node_count; id++) {
        case_node *node = &d->c->nodes[id];
        bool is_number = node->op == LS_OP_CONST && node->data.words.length == 1;
        if (!ls_op_is_source(node->op) || d->keeps_data[id] || !ls_is_float(node->values.type) ||
            (is_number && chance(d->dice, 60)))
            continue;
        int percent = node->op == LS_OP_CONST && style != STYLE_FEW ? 25 : 70;
        fill(d, node, id == 0 || chance(d->dice, percent) ? style : STYLE_UNIT);
    }
    aim_at_operands(d, 75);
    aim_at_conversions(d, 40);
    draw_bindings(d);
}
