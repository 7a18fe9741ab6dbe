#include "fuzz/shared/features.h"

#include "fuzz/generate/layers.h"
#include "lib/fast/slots.h"
#include "lib/ir/schedule.h"
#include "lib/ref/terms.h"
#include "lib/tensor/word.h"
#include "oracle/check/record.h"

enum {
    WIDEST_LANES = 16,
    SAMPLED_CELLS = 96, /* This many cells at the end of a tensor are sampled. */
};

typedef enum family {
    FAMILY_RANK,
    FAMILY_SIZE,
    FAMILY_TAIL,
    FAMILY_FORKS,
    FAMILY_PRODUCER,
    FAMILY_SLOTS,
    FAMILY_ROW,
    FAMILY_SETUP,
    FAMILY_CLASSES,
    FAMILY_LANE,
    FAMILY_REFUSAL,
    FAMILY_TERMS,
    FAMILY_TERM_CLASS,
    FAMILY_LAYOUTS,
    FAMILY_TYPES,
    FAMILY_TYPED_SIZE,
    FAMILY_TYPED_CLASS,
    FAMILY_ATTRIBUTES,
    FAMILY_LAYER_EXTENT,
} family;

static uint8_t *engine_features;

void guide_engine(uint8_t *counters) {
    engine_features = counters;
}

void note_backend_feature(size_t slot) {
    if (engine_features)
        engine_features[FEATURE_SLOTS + slot] = 1;
}

/*
 * Marks a feature as seen. `a`, `b` and `c` are each below 2^12. A feature is set and not counted,
 * since how often it occurs does not matter.
 */
static void note(shared_state *shared, family kind, uint64_t a, uint64_t b, uint64_t c) {
    uint64_t slot = splitmix64(0, (uint64_t)kind << 36 | a << 24 | b << 12 | c) % FEATURE_SLOTS;
    if (engine_features)
        engine_features[slot] = 1;
    if (!shared->features[slot]) // Test first, since a write slows the other cores.
        shared->features[slot] = 1;
}

static void reach(shared_state *shared, ls_op op, uint64_t column) {
    if (shared->reach[op][column] < COUNT_CEILING)
        shared->reach[op][column]++;
}

/*
 * The class of a word: 0 to 7 are zero, subnormal, infinity and NaN with their signs, 8 is one, and
 * 9 is any other number. An integer is 0, 8 or 9.
 */
static uint64_t class_of(ls_type type, float cell) {
    if (!ls_is_float(type))
        return ls_integer_of(cell) == 0 ? 0 : 9 - (ls_integer_of(cell) == 1);
    uint32_t word = ls_word_of(cell);
    uint32_t magnitude = word & ~LS_WORD_SIGN;
    uint64_t sign = word >> 31;
    if (magnitude < ls_word_of((float)ls_types[type].least_normal))
        return (magnitude == 0 ? 0 : 2) + sign;
    if (magnitude >= LS_WORD_INFINITY)
        return (magnitude == LS_WORD_INFINITY ? 4 : 6) + sign;
    return word == LS_WORD_ONE ? 8 : 9;
}

static uint64_t bit_length(int64_t value) {
    return value > 0 ? 64 - (uint64_t)__builtin_clzll((unsigned long long)value) : 0;
}

static void note_shape(shared_state *shared, const test_case *c, const ls_node *node) {
    int64_t count = ls_shape_count(&node->shape);
    int64_t grain = c->settings[SETTING_GRAIN] ? c->settings[SETTING_GRAIN] : LS_DEFAULT_GRAIN;
    int64_t leaves = count > 0 ? (count - 1) / grain + 1 : 0;
    int64_t threads = c->settings[SETTING_THREADS];
    note(shared, FAMILY_RANK, node->op, (uint64_t)node->shape.rank, count == 0);
    note(shared, FAMILY_SIZE, ls_ops[node->op].rule, bit_length(count), 0);
    note(shared, FAMILY_TAIL, node->op, (uint64_t)(count % WIDEST_LANES), count > WIDEST_LANES);
    note(shared, FAMILY_FORKS, ls_ops[node->op].rule,
         bit_length(leaves) < 4 ? bit_length(leaves) : 4, (uint64_t)(threads < 4 ? threads : 4));
}

static void note_slots(shared_state *shared, const test_case *c, const ls_graph *graph,
                       const ls_node *node) {
    uint64_t left = ls_slot_of_parent(graph, node, 0);
    bool is_binary = node->parents.length > 1;
    uint64_t right = is_binary ? ls_slot_of_parent(graph, node, 1) : left;
    if (left != LS_SLOTS && right != LS_SLOTS && ls_shape_count(&node->shape) > 0)
        reach(shared, node->op,
              is_binary ? REACH_PAIRS + left * LS_SLOTS + right : REACH_SLOTS + left);
    uint64_t pair = left + (is_binary ? (LS_SLOTS + 1) * (1 + right) : 0);
    note(shared, FAMILY_SLOTS, node->op, pair, 0);
    int64_t row = node->shape.rank > 0 ? node->shape.extents[node->shape.rank - 1] : 1;
    for (int64_t beside = -1; beside <= 1; beside++)
        if (row + beside > 0 && ((row + beside) & (row + beside - 1)) == 0)
            note(shared, FAMILY_ROW, pair, bit_length(row + beside), (uint64_t)(beside + 1));
    for (setting key = SETTING_LAYOUT; key <= SETTING_FPMODE; key++)
        note(shared, FAMILY_SETUP, pair, key, (uint64_t)c->settings[key]);
}

/*
 * Notes the classes of the operands' words, if each operand is as large as the result or is a
 * single cell.
 */
static void note_classes(shared_state *shared, const trial *t, const ls_node *node) {
    const ls_graph *graph = t->built.graph;
    int64_t count = ls_shape_count(&node->shape);
    const ls_tensor *left = t->values[ls_graph_operand(graph, node, 0)];
    const ls_tensor *right = t->values[ls_graph_operand(graph, node, node->parents.length > 1)];
    if ((left->count != count && left->count != 1) || (right->count != count && right->count != 1))
        return;
    int64_t tail = count - count % WIDEST_LANES;
    for (int64_t i = count > SAMPLED_CELLS ? count - SAMPLED_CELLS : 0; i < count; i++) {
        uint64_t l = class_of(left->shape.type, left->cells[left->count > 1 ? i : 0]);
        uint64_t r = class_of(right->shape.type, right->cells[right->count > 1 ? i : 0]);
        note(shared, FAMILY_CLASSES, node->op, l * 10 + r, i >= tail);
        note(shared, FAMILY_LANE, (uint64_t)(i % WIDEST_LANES), (l < r ? l : r) / 2,
             (uint64_t)node->op * 2 + (i >= tail));
    }
}

/*
 * Notes how long a fold's lines are and how they lie. If the fold is the only op, also notes where
 * in a row each class of word stands.
 */
static void note_fold(shared_state *shared, const trial *t, const ls_node *node) {
    const ls_tensor *parent = t->values[ls_graph_operand(t->built.graph, node, 0)];
    const ls_shape *shape = &parent->shape;
    if (parent->count == 0 || shape->rank == 0)
        return;
    int64_t row = shape->extents[shape->rank - 1];
    int64_t terms = ls_ref_term_count(node->op, &node->attrs, shape);
    note(shared, FAMILY_TERMS, node->op, bit_length(terms),
         2 * bit_length(parent->count / terms) + (terms == row));
    for (int64_t i = 0; t->only_op >= 0 && i < parent->count && i < SAMPLED_CELLS; i++)
        note(shared, FAMILY_TERM_CLASS, node->op, class_of(shape->type, parent->cells[i]),
             (uint64_t)(i % row == 0) + 2 * (uint64_t)(i % row >= row - row % WIDEST_LANES) +
                 4 * (uint64_t)(row >= WIDEST_LANES));
}

/*
 * Counts the classes of word in an op's operands. This reads all the cells, so it stops once every
 * class has been seen often.
 */
static void reach_classes(shared_state *shared, const trial *t, const ls_node *node) {
    bool is_done = true;
    for (int column = REACH_CLASSES; column < REACH_COLUMNS; column++)
        is_done &= shared->reach[node->op][column] >= COUNT_CEILING;
    unsigned classes = 0;
    for (size_t i = 0; !is_done && ls_shape_count(&node->shape) > 0 && i < node->parents.length;
         i++) {
        const ls_tensor *operand = t->values[ls_graph_operand(t->built.graph, node, i)];
        for (int64_t cell = 0; cell < operand->count; cell++)
            classes |= 1U << class_of(operand->shape.type, operand->cells[cell]);
    }
    for (; classes; classes &= classes - 1)
        reach(shared, node->op, REACH_CLASSES + (uint64_t)__builtin_ctz(classes));
}

/* Notes the layouts of each pair of neighbouring operands, where either has a layout of its own. */
static void note_layouts(shared_state *shared, const test_case *c, const case_node *node) {
    for (size_t i = node->parents.length > 1; i < node->parents.length; i++) {
        const case_node *before = &c->nodes[node->parents.items[i - (i > 0)]];
        const case_node *operand = &c->nodes[node->parents.items[i]];
        if (layout_is_given(&before->layout) || layout_is_given(&operand->layout))
            note(shared, FAMILY_LAYOUTS, ls_ops[node->op].rule, layout_kinds_of(c, before),
                 layout_kinds_of(c, operand));
    }
}

/*
 * Notes what is special to a node that is not all F32, and returns whether it is such a node. It
 * gets few features, since ten times those of F32 would fill the table and swamp the corpus.
 */
static bool note_types(shared_state *shared, const trial *t, const ls_node *node) {
    const ls_graph *graph = t->built.graph;
    const ls_tensor *first = t->values[ls_graph_operand(graph, node, 0)];
    const ls_tensor *last = t->values[ls_graph_operand(graph, node, node->parents.length - 1)];
    ls_type type = first->shape.type;
    if (type == LS_F32 && last->shape.type == LS_F32 && node->shape.type == LS_F32)
        return false;
    uint64_t others = (uint64_t)last->shape.type * LS_TYPE_TOTAL + node->shape.type;
    uint64_t kind = (uint64_t)node->op * LS_TYPE_TOTAL + type;
    note(shared, FAMILY_TYPES, kind, others,
         (uint64_t)ls_attrs_hold(&node->attrs, node->op, LS_KEY_AXIS) +
             ls_attrs_hold(&node->attrs, node->op, LS_KEY_BLOCK));
    if (t->only_op < 0 || ls_op_moves(node->op))
        return true;
    note(shared, FAMILY_TYPED_SIZE, kind, bit_length(first->count) / 4, 0);
    for (int64_t i = 0; i < first->count && i < SAMPLED_CELLS; i++) {
        double number = ls_number_of(type, first->cells[i]);
        bool is_end = number == ls_types[type].least || number == ls_types[type].most;
        note(shared, FAMILY_TYPED_CLASS, kind, is_end ? 5 : class_of(type, first->cells[i]) / 2, 0);
    }
    return true;
}

/* The class of a list: 1 if it has no number above 1, 2 if its halves are alike, and otherwise 3.
 * The halves of `pads` are the two sides. */
static uint64_t class_of_lengths(ls_list list) {
    bool is_small = true;
    bool is_even = true;
    for (size_t i = 0; i < list.length; i++) {
        is_small &= list.items[i] == 0 || list.items[i] == 1;
        is_even &= list.items[i] == list.items[(i + list.length / 2) % list.length];
    }
    return is_small && is_even ? 1 : 3 - (uint64_t)is_even;
}

/* The class of an attribute's value, from 0 to 3. */
static uint64_t class_of_attribute(const ls_node *node, ls_key key) {
    const ls_value *value = &node->attrs.of[key];
    if (ls_attrs_omit(&node->attrs, key))
        return 0;
    if (ls_key_is_list(key))
        return class_of_lengths(value->list);
    if (ls_keys[key].kind == LS_KIND_FLAG || ls_keys[key].kind == LS_KIND_CHOICE)
        return (uint64_t)value->integer % 4;
    return ls_keys[key].kind == LS_KIND_LENGTH ? value->integer > 1 : 1;
}

/* Notes each pair of a layer's attributes, and the channels of an image and of its weight. */
static void note_layer(shared_state *shared, const ls_graph *graph, const ls_node *node) {
    ls_key_set all = ls_ops[node->op].keys | ls_ops[node->op].optional;
    for (ls_key_set keys = all; keys; keys &= keys - 1) {
        ls_key key = (ls_key)__builtin_ctzll(keys);
        uint64_t own = 4 * (uint64_t)key + class_of_attribute(node, key);
        note(shared, FAMILY_ATTRIBUTES, node->op, own, node->parents.length);
        for (ls_key_set others = keys & (keys - 1); others; others &= others - 1) {
            ls_key other = (ls_key)__builtin_ctzll(others);
            note(shared, FAMILY_ATTRIBUTES, node->op, own,
                 4 * (uint64_t)other + class_of_attribute(node, other));
        }
    }
    for (size_t i = 0; reads_images(node->op) && i < node->parents.length && i < 2; i++) {
        const ls_shape *shape = &graph->nodes[ls_graph_operand(graph, node, i)].shape;
        int64_t channels = shape->rank > 1 ? shape->extents[1 - i] : 0;
        note(shared, FAMILY_LAYER_EXTENT, node->op, 2 * bit_length(channels) + (channels % 4 == 0),
             i);
    }
}

void note_features(shared_state *shared, const trial *t) {
    const test_case *c = t->built.c;
    const ls_graph *graph = t->built.graph;
    for (size_t id = 0; id < c->node_count; id++) {
        const ls_node *node = ls_graph_node(graph, (int64_t)id);
        if (ls_op_is_source(node->op))
            continue;
        note_shape(shared, c, node);
        note_layouts(shared, c, &c->nodes[id]);
        reach_classes(shared, t, node);
        for (size_t i = 0; i < node->parents.length; i++)
            note(shared, FAMILY_PRODUCER, node->op,
                 graph->nodes[ls_graph_operand(graph, node, i)].op, 0);
        bool is_typed = note_types(shared, t, node);
        if (is_layer(node->op) && t->only_op >= 0)
            note_layer(shared, graph, node);
        if (ls_op_folds(node->op) && !is_typed)
            note_fold(shared, t, node);
        if (!ls_op_is_elementwise(node->op))
            continue;
        note_slots(shared, c, graph, node);
        // In a longer graph, the word classes would swamp the features of its structure.
        if (t->only_op >= 0 && !is_typed)
            note_classes(shared, t, node);
    }
}

void note_refusal(shared_state *shared, const test_case *c, ls_status refusal, int64_t node) {
    note(shared, FAMILY_REFUSAL, c->nodes[node].op, refusal, 0);
}
