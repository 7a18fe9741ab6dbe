#include "fuzz/generate/indices.h"

#include "fuzz/generate/edges.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"

/* What all the readers of a node take as indices. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each flag leads its fields
typedef struct index_limits {
    bool are_needed;
    int64_t least, most;
    bool has_ignored; /* `ignored` is taken too, wherever it lies. */
    int64_t ignored;
} index_limits;

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

int64_t indexed_extent(ls_op op, const ls_attrs *attrs, const ls_shape *x) {
    int64_t axis = ls_op_takes(op, LS_KEY_AXIS) ? attrs->of[LS_KEY_AXIS].integer : x->rank > 1;
    return x->extents[axis < 0 ? axis + x->rank : axis];
}

static int64_t extent_under(const draft *d, const case_node *node) {
    return indexed_extent(node->op, &node->attrs, &d->shapes[node->parents.items[0]]);
}

/* Whether each cell of a node is a cell of one of its parents, with the same value. */
static bool passes_indices(const draft *d, const case_node *node) {
    return ls_op_moves(node->op) || node->op == LS_OP_DETACH ||
           (node->op == LS_OP_CAST && ls_types_have(LS_INDEX_TYPES, ls_attrs_type(&node->attrs)) &&
            ls_types_have(LS_INDEX_TYPES, d->shapes[node->parents.items[0]].type));
}

bool can_fit_indices(const draft *d, const case_node *node) {
    size_t parent = ls_ops[node->op].index_parent;
    if (parent == 0 || cells_in(&d->shapes[node->parents.items[parent]]) == 0)
        return true;
    int64_t extent = extent_under(d, node);
    bool is_read[DRAFT_MOST_NODES] = {false};
    is_read[node->parents.items[parent]] = true;
    bool fits = extent > 0;
    for (size_t id = d->c->node_count; fits && id-- > 0;) {
        const case_node *from = &d->c->nodes[id];
        if (!is_read[id] || ls_op_is_source(from->op))
            continue;
        if (ls_ops[from->op].rule == LS_RULE_LOCATE)
            fits = extent_under(d, from) <= extent;
        else if (passes_indices(d, from))
            for (size_t i = 0; i < from->parents.length; i++)
                is_read[from->parents.items[i]] = true;
        else
            fits =
                d->profile->template_text; // Its author answers for the indices that it computes.
    }
    return fits;
}

int64_t add_located_indices(draft *d, const ls_shape *shape, int64_t extent) {
    ls_op op = chance(d->dice, 70) ? LS_OP_ARGMAX : LS_OP_ARGMIN;
    int64_t cells = cells_in(shape);
    if (shape->rank == LS_MAX_RANK || extent == 0 || cells == 0 || cells > d->tensor_cells ||
        draft_op_count(d) + 2 > d->profile->most_ops || !profile_allows(d->profile, op) ||
        !lead_types(d->profile, op))
        return -1;
    draft_mark mark = draft_mark_of(d);
    ls_shape scores = *shape;
    scores.extents[scores.rank++] = smaller(extent, d->tensor_cells / cells);
    int64_t source = add_typed_source(d, &scores, random_lead(d, op));
    case_node node = {.op = op,
                      .parents = draft_list(d, &source, 1),
                      .attrs = {.of[LS_KEY_AXIS].integer = -1, .omitted = LS_KEY(KEEP)}};
    int64_t id = draft_add(d, &node);
    if (id < 0)
        draft_go_back(d, mark);
    return id;
}

/* Libraries count no class from the end, so neither do the cases. */
static index_limits limits_of_reader(const draft *d, const case_node *node) {
    int64_t extent = larger(smaller(extent_under(d, node), INT32_MAX), 1);
    return (index_limits){true, ls_op_takes(node->op, LS_KEY_IGNORE) ? 0 : -extent, extent - 1,
                          ls_attrs_hold(&node->attrs, node->op, LS_KEY_IGNORE),
                          node->attrs.of[LS_KEY_IGNORE].integer};
}

static void tighten(index_limits *limits, index_limits by) {
    if (limits->are_needed)
        by = (index_limits){true, larger(limits->least, by.least), smaller(limits->most, by.most)};
    *limits = by;
}

static bool is_within(const index_limits *limits, float cell) {
    int64_t index = ls_integer_of(cell);
    return (index >= limits->least && index <= limits->most) ||
           (limits->has_ignored && index == limits->ignored);
}

static bool holds_only_indices(const draft *d, const case_node *source,
                               const index_limits *limits) {
    const case_data *data = &source->data;
    bool counts_within = data->kind == DATA_IOTA && !source->values.has_range &&
                         cells_in(&d->shapes[source - d->c->nodes]) <= limits->most + 1;
    bool holds = data->kind == DATA_LISTED || data->kind == DATA_CYCLE || counts_within ||
                 (least_in(source->values) >= (double)limits->least &&
                  most_in(source->values) <= (double)limits->most);
    for (size_t i = 0; i < data->words.length; i++)
        holds &= is_within(limits, data->words.items[i]);
    for (size_t i = 0; i < data->patch_count; i++)
        holds &= is_within(limits, data->patches[i].word);
    return holds;
}

/* The ends of the axis come up often, in both their spellings. */
static int64_t random_position(dice *d, int64_t least, int64_t most) {
    const int64_t ends[] = {least, most, 0, -1};
    return chance(d, 45) ? larger(least, smaller(RANDOM_ITEM(d, ends), most))
                         : random_between(d, least, most);
}

/* A template's source keeps its own range, so only listed words can be narrower. */
static void draw_indices(draft *d, case_node *source, const index_limits *limits) {
    static const size_t lengths[] = {1, 2, 3, 5, 7, 11, 13, 23};
    int64_t least = chance(d->dice, 35) ? limits->least : 0;
    int64_t most = limits->most;
    bool has_ignored = limits->has_ignored && chance(d->dice, 85);
    domain *values = &source->values;
    if (!d->profile->template_text) {
        *values = (domain){values->type};
        if (!has_ignored || (limits->ignored >= least && limits->ignored <= most))
            *values = (domain){values->type, true, ls_integer_cell(least), ls_integer_cell(most)};
    }
    source->data = (case_data){chance(d->dice, 30) ? DATA_IOTA : DATA_UNIFORM};
    if (source->data.kind == DATA_UNIFORM)
        source->data.seed = random_bits(d->dice) >> 40;
    if (!has_ignored && holds_only_indices(d, source, limits) && chance(d->dice, 60))
        return;

    size_t length = RANDOM_ITEM(d->dice, lengths);
    float *words = draft_new(d, length, sizeof *words);
    for (size_t i = 0; i < length; i++) {
        bool is_ignored = has_ignored && chance(d->dice, 30);
        int64_t index = is_ignored ? limits->ignored : random_position(d->dice, least, most);
        words[i] = domain_nearest(*values, (double)index);
        if (!is_within(limits, words[i]))
            words[i] = domain_nearest(*values, 0);
    }
    source->data = (case_data){DATA_CYCLE, .words = {length, words}};
}

bool fit_indices(draft *d, int percent) {
    index_limits limits[DRAFT_MOST_NODES] = {{false}};
    for (size_t id = d->c->node_count; id-- > 0;) {
        case_node *node = &d->c->nodes[id];
        size_t parent = ls_ops[node->op].index_parent;
        if (parent > 0)
            tighten(&limits[node->parents.items[parent]], limits_of_reader(d, node));
        if (!limits[id].are_needed)
            continue;
        for (size_t i = 0; passes_indices(d, node) && i < node->parents.length; i++)
            tighten(&limits[node->parents.items[i]], limits[id]);
        if (has_free_data(d, node) && (!holds_only_indices(d, node, &limits[id]) ||
                                       (!d->keeps_data[id] && chance(d->dice, percent))))
            draw_indices(d, node, &limits[id]);
        if (ls_op_is_source(node->op) && !holds_only_indices(d, node, &limits[id]))
            return false;
    }
    return true;
}

/* The source keeps its other indices, which are then words of a wider range or of a cycle. */
static void put_outside(draft *d, size_t id, int64_t extent) {
    const int64_t outside[] = {extent,      extent,    -extent - 1, -extent - 1,
                               extent + 16, INT32_MAX, -INT32_MAX};
    case_node *source = &d->c->nodes[id];
    int64_t index = RANDOM_ITEM(d->dice, outside);
    domain *values = &source->values;
    if (values->has_range) {
        values->least = ls_integer_cell(smaller(ls_integer_of(values->least), index));
        values->most = ls_integer_cell(larger(ls_integer_of(values->most), index));
    }
    patch *wrong = draft_new(d, 1, sizeof *wrong);
    *wrong = (patch){random_cell(d->dice, cells_in(&d->shapes[id])), ls_integer_cell(index)};
    source->data.patches = wrong;
    source->data.patch_count = 1;
}

bool spoil_an_index(draft *d) {
    size_t count = d->c->node_count;
    size_t first = random_index(d->dice, count);
    for (size_t i = 0; i < count; i++) {
        size_t id = (first + i) % count;
        const case_node *node = &d->c->nodes[id];
        size_t parent = ls_ops[node->op].index_parent;
        if (parent == 0 || ls_attrs_hold(&node->attrs, node->op, LS_KEY_IGNORE))
            continue;
        size_t source = (size_t)node->parents.items[parent];
        if (ls_op_is_source(d->c->nodes[source].op) && cells_in(&d->shapes[source]) > 0 &&
            cells_in(&d->shapes[id]) > 0) {
            put_outside(d, source, extent_under(d, node));
            return true;
        }
    }
    return false;
}
