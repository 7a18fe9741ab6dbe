#include "oracle/formats/onnx/export_spellings.h"

#include "lib/ref/shape_ops.h"
#include "lib/ref/terms.h"
#include "oracle/case/spelling.h"
#include "oracle/formats/onnx/export.h"
#include "oracle/formats/onnx/types.h"
#include "oracle/support/status.h"

#include <math.h>
#include <string.h>

enum {
    MOST_LISTED = 1 << 16, /* The most cells of a const or of indices that a spelling looks at. */
    EQUATION_BYTES = 3 * LS_MAX_RANK + 8,
};

#define FLOATS (LS_ONLY(LS_F32) | LS_ONLY(LS_F16))
#define WIDE (FLOATS | LS_ONLY(LS_I32) | LS_ONLY(LS_I64))
#define NUMBERS (WIDE | LS_ONLY(LS_I8) | LS_ONLY(LS_U8))

typedef struct spelled_node {
    const instance *built;
    const case_node *written;
    const ls_attrs *attrs;
    const ls_shape *shape;
    const ls_shape *first, *last; /* The shapes of its first and its last parent. */
    const char *const *parents;
} spelled_node;

static const char *export_list(exporter *ex, const int64_t *items, int count) {
    return export_integers(ex, (ls_list){(size_t)count, items});
}

/* Those of a const that is neither empty nor large, or NULL. */
static const float *cells_of(exporter *ex, const case_node *node) {
    ls_shape shape = source_shape(node);
    int64_t count = ls_shape_count(&shape);
    if (node->op != LS_OP_CONST || count == 0 || count > MOST_LISTED)
        return NULL;
    float *cells = required(ls_arena_new(&ex->arena, (size_t)count, sizeof *cells));
    source_fill(node, count, 0, cells);
    return cells;
}

static bool is_uniform(const float *cells, const ls_shape *shape) {
    return cells &&
           memcmp(cells, cells + 1, (size_t)(ls_shape_count(shape) - 1) * sizeof *cells) == 0;
}

static bool write_constant(exporter *ex, const spelled_node *n) {
    const float *cells = cells_of(ex, n->written);
    if (!cells)
        return false;
    export_node(ex, "Constant", n->parents, 0);
    export_tensor_attribute(ex, "value", n->shape, cells);
    return true;
}

static bool write_number(exporter *ex, const spelled_node *n) {
    const float *cells = n->shape->rank == 0 ? cells_of(ex, n->written) : NULL;
    if (!cells || (n->shape->type == LS_F32 && isnan(*cells)))
        return false;
    export_node(ex, "Constant", n->parents, 0);
    if (n->shape->type == LS_F32)
        export_word_attribute(ex, "value_float", *cells);
    else
        export_integer_attribute(ex, "value_int", (int64_t)ls_number_of(LS_I64, *cells));
    return true;
}

static bool write_constant_of_shape(exporter *ex, const spelled_node *n) {
    const float *cells = cells_of(ex, n->written);
    if (!is_uniform(cells, n->shape))
        return false;
    EXPORT(ex, "ConstantOfShape", export_integers(ex, ls_shape_as_list(n->shape)));
    export_tensor_attribute(ex, "value", &(ls_shape){1, {1}, .type = n->shape->type}, cells);
    return true;
}

static bool write_sum(exporter *ex, const spelled_node *n) {
    return export_node(ex, "Sum", n->parents, 2);
}

static bool write_greater(exporter *ex, const spelled_node *n) {
    return EXPORT(ex, n->written->op == LS_OP_LESS ? "Greater" : "GreaterOrEqual", n->parents[1],
                  n->parents[0]);
}

/* A limit that is left out is the largest finite number. */
static bool write_clip(exporter *ex, const spelled_node *n) {
    const char *least = export_word(ex, 0);
    return EXPORT(ex, "Clip", n->parents[0], least, export_word(ex, INFINITY));
}

static bool write_reciprocal(exporter *ex, const spelled_node *n) {
    const float *cells = cells_of(ex, &n->built->c->nodes[n->written->parents.items[0]]);
    return is_uniform(cells, n->first) && *cells == 1 && ls_shape_equal(n->last, n->shape) &&
           EXPORT(ex, "Reciprocal", n->parents[1]);
}

/* For a lone cell ONNX Runtime calls the C library's pow, which need not round as a product does.
 */
static bool write_square(exporter *ex, const spelled_node *n) {
    return n->written->parents.items[0] == n->written->parents.items[1] &&
           ls_shape_count(n->shape) > 1 && EXPORT(ex, "Pow", n->parents[0], export_word(ex, 2));
}

static bool write_cast_like(exporter *ex, const spelled_node *n) {
    return ls_types_have(NUMBERS, n->shape->type) &&
           EXPORT(ex, "CastLike", n->parents[0], export_cell(ex, n->shape->type, 0));
}

static bool write_gemm(exporter *ex, const spelled_node *n) {
    if (n->first->rank != 2 || n->last->rank != 2)
        return false;
    if (n->written->spelling == SPELLED_GEMM)
        return export_node(ex, "Gemm", n->parents, 2);
    EXPORT(ex, "Gemm", n->parents[0], EXPORT(ex, "Transpose", n->parents[1]));
    export_integer_attribute(ex, "transB", 1);
    return true;
}

static char *put_letter(char *at, int64_t axis) {
    *at = (char)('a' + axis);
    return at + 1;
}

/* Each batch axis has a letter, and so the same extent in both factors. */
static bool spell_product(const spelled_node *n, char *at) {
    int batch = n->shape->rank - 2;
    if (n->first->rank < 2 || n->last->rank < 2 || n->first->extents[n->first->rank - 1] < 2)
        return false;
    const ls_shape *tensors[] = {n->first, n->last, n->shape};
    static const char *const matrices[] = {"xy,", "yz->", "xz"};
    for (size_t i = 0; i < 3; i++) {
        for (int axis = 0; axis < tensors[i]->rank - 2; axis++) {
            int place = axis + batch - (tensors[i]->rank - 2);
            if (tensors[i]->extents[axis] != n->shape->extents[place])
                return false;
            at = put_letter(at, place);
        }
        at = stpcpy(at, matrices[i]);
    }
    return true;
}

/* An Einsum that would sum a single term may copy it, and so keep a -0. */
static bool spell_turn_or_sum(const spelled_node *n, char *at) {
    ls_op op = n->written->op;
    int rank = n->first->rank;
    for (int axis = 0; axis < rank; axis++)
        at = put_letter(at, axis);
    at = stpcpy(at, "->");
    if (op == LS_OP_REDUCE_SUM) {
        for (int axis = 0; axis < rank; axis++)
            if (!ls_ref_reduces(op, n->attrs, axis, rank))
                at = put_letter(at, axis);
        return n->shape->rank < rank && ls_ref_term_count(op, n->attrs, n->first) > 1;
    }
    int64_t order[LS_MAX_RANK];
    ls_ref_resolve_order(op, n->attrs, rank, order);
    for (int axis = 0; axis < rank; axis++)
        at = put_letter(at, order[axis]);
    return rank > 0;
}

static bool write_einsum(exporter *ex, const spelled_node *n) {
    char equation[EQUATION_BYTES] = "";
    if (!(n->written->op == LS_OP_MATMUL ? spell_product : spell_turn_or_sum)(n, equation))
        return false;
    export_node(ex, "Einsum", n->parents, n->written->parents.length);
    export_text_attribute(ex, "equation",
                          required(ls_arena_copy(&ex->arena, equation, sizeof equation, 1)));
    return true;
}

/* With no `perm`, a Transpose reverses the axes. */
static bool write_reversal(exporter *ex, const spelled_node *n) {
    int64_t order[LS_MAX_RANK];
    ls_ref_resolve_order(n->written->op, n->attrs, n->shape->rank, order);
    bool reverses = true;
    for (int axis = 0; axis < n->shape->rank; axis++)
        reverses &= order[axis] == n->shape->rank - 1 - axis;
    return reverses && EXPORT(ex, "Transpose", n->parents[0]);
}

/* To a Reshape, 0 is the extent that the axis had, and -1 is whatever remains. */
static bool write_inferred_reshape(exporter *ex, const spelled_node *n) {
    ls_shape asked = *n->shape;
    int longest = 0;
    for (int axis = 0; axis < asked.rank; axis++) {
        longest = n->shape->extents[axis] >= n->shape->extents[longest] ? axis : longest;
        if (axis < n->first->rank && n->first->extents[axis] == asked.extents[axis])
            asked.extents[axis] = 0;
    }
    asked.extents[longest] = -1;
    return EXPORT(ex, "Reshape", n->parents[0], export_list(ex, asked.extents, asked.rank));
}

/* To an Expand, as to a Tile, 1 leaves an axis as it is. */
static bool write_counts(exporter *ex, const spelled_node *n) {
    bool is_tile = n->written->spelling == SPELLED_REPEAT;
    ls_shape counts = *n->shape;
    for (int back = 1; back <= n->first->rank; back++)
        counts.extents[counts.rank - back] /= n->first->extents[n->first->rank - back];
    return (!is_tile || (counts.rank == n->first->rank && counts.rank > 0)) &&
           EXPORT(ex, is_tile ? "Tile" : "Expand", n->parents[0],
                  export_list(ex, counts.extents, counts.rank));
}

static bool write_squeeze(exporter *ex, const spelled_node *n) {
    bool grows = n->shape->rank > n->first->rank;
    const ls_shape *longer = grows ? n->shape : n->first;
    const ls_shape *shorter = grows ? n->first : n->shape;
    int64_t axes[LS_MAX_RANK];
    int count = 0;
    for (int axis = 0; axis < longer->rank; axis++) {
        if (axis - count < shorter->rank && longer->extents[axis] == shorter->extents[axis - count])
            continue;
        if (longer->extents[axis] != 1)
            return false;
        axes[count++] = axis;
    }
    return count > 0 && count == longer->rank - shorter->rank &&
           EXPORT(ex, grows ? "Unsqueeze" : "Squeeze", n->parents[0], export_list(ex, axes, count));
}

static bool write_flatten(exporter *ex, const spelled_node *n) {
    int axis = 0;
    int64_t rows = 1;
    while (axis < n->first->rank && rows < n->shape->extents[0])
        rows *= n->first->extents[axis++];
    if (n->shape->rank != 2 || rows != n->shape->extents[0])
        return false;
    EXPORT(ex, "Flatten", n->parents[0]);
    export_integer_attribute(ex, "axis", axis);
    return true;
}

typedef struct taken_range {
    int64_t axis, start, step, count;
    int64_t rest; /* The cells after the last, if the step is 1. */
} taken_range;

static taken_range range_of(const spelled_node *n) {
    taken_range taken = {n->attrs->of[LS_KEY_AXIS].integer};
    int64_t axis = (taken.axis + n->shape->rank) % n->shape->rank;
    ls_ref_resolve_slice(n->attrs, n->first, n->shape, &taken.start, &taken.step);
    taken.count = n->shape->extents[axis];
    taken.rest = n->first->extents[axis] - taken.start - taken.count;
    return taken;
}

/* As exporters write it: with no steps, and with an end that counts from the back or lies far off.
 */
static bool write_short_slice(exporter *ex, const spelled_node *n) {
    taken_range taken = range_of(n);
    if (taken.step != 1)
        return false;
    const char *start = export_list(ex, &taken.start, 1);
    const char *end = export_list(ex, &(int64_t){taken.rest > 0 ? -taken.rest : INT64_MAX}, 1);
    return EXPORT(ex, "Slice", n->parents[0], start, end, export_list(ex, &taken.axis, 1));
}

static bool write_split(exporter *ex, const spelled_node *n) {
    taken_range taken = range_of(n);
    if (taken.step != 1)
        return false;
    const int64_t sizes[] = {taken.start, taken.count, taken.rest};
    int before = taken.start > 0;
    int count = before + 1 + (taken.rest > 0);
    EXPORT(ex, "Split", n->parents[0], export_list(ex, sizes + 1 - before, count));
    export_integer_attribute(ex, "axis", taken.axis);
    return EXPORT(ex, "Identity", export_more_outputs(ex, (size_t)count)[before]);
}

static bool write_gather(exporter *ex, const spelled_node *n) {
    taken_range taken = range_of(n);
    if (taken.count > MOST_LISTED)
        return false;
    int64_t *places = required(ls_arena_new(&ex->arena, (size_t)taken.count, sizeof *places));
    for (int64_t i = 0; i < taken.count; i++)
        places[i] = taken.start + i * taken.step;
    EXPORT(ex, "Gather", n->parents[0], export_list(ex, places, (int)taken.count));
    export_integer_attribute(ex, "axis", taken.axis);
    return true;
}

/* Runtimes pool over three axes at the most. */
static bool write_global_pool(exporter *ex, const spelled_node *n) {
    ls_op op = n->written->op;
    int rank = n->first->rank;
    bool is_spatial = rank > 2 && rank <= 5 && n->shape->rank == rank;
    for (int axis = 0; axis < rank; axis++)
        is_spatial &= ls_ref_reduces(op, n->attrs, axis, rank) == (axis > 1);
    return is_spatial && EXPORT(ex, op == LS_OP_REDUCE_MAX ? "GlobalMaxPool" : "GlobalAveragePool",
                                n->parents[0]);
}

/* The types are those of the first parent, or of a const, for which runtimes have the op. */
static const struct form {
    spelling word;
    ls_op op;
    ls_type_set types;
    int opset;
    bool (*write)(exporter *ex, const spelled_node *n);
} forms[] = {
    {SPELLED_FLOAT, LS_OP_CONST, LS_ONLY(LS_F32), 12, write_number},
    {SPELLED_INT, LS_OP_CONST, LS_ONLY(LS_I64), 12, write_number},
    {SPELLED_INLINE, LS_OP_CONST, NUMBERS | LS_ONLY(LS_BOOL), 0, write_constant},
    {SPELLED_FULL, LS_OP_CONST, NUMBERS | LS_ONLY(LS_BOOL), 0, write_constant_of_shape},
    {SPELLED_SUM, LS_OP_ADD, FLOATS, 0, write_sum},
    {SPELLED_MIRRORED, LS_OP_LESS, WIDE, 0, write_greater},
    {SPELLED_MIRRORED, LS_OP_LESS_EQUAL, WIDE, 0, write_greater},
    {SPELLED_CLAMP, LS_OP_RELU, LS_ONLY(LS_F32), 0, write_clip},
    {SPELLED_RECIPROCAL, LS_OP_DIV, FLOATS, 0, write_reciprocal},
    {SPELLED_SQUARE, LS_OP_MUL, LS_ONLY(LS_F32), 0, write_square},
    {SPELLED_LIKE, LS_OP_CAST, NUMBERS, 15, write_cast_like},
    {SPELLED_GEMM, LS_OP_MATMUL, FLOATS, 0, write_gemm},
    {SPELLED_LINEAR, LS_OP_MATMUL, FLOATS, 0, write_gemm},
    {SPELLED_EINSUM, LS_OP_MATMUL, LS_ONLY(LS_F32), 12, write_einsum},
    {SPELLED_EINSUM, LS_OP_REDUCE_SUM, LS_ONLY(LS_F32), 12, write_einsum},
    {SPELLED_EINSUM, LS_OP_SWAP, LS_ONLY(LS_F32), 12, write_einsum},
    {SPELLED_EINSUM, LS_OP_PERMUTE, LS_ONLY(LS_F32), 12, write_einsum},
    {SPELLED_T, LS_OP_SWAP, NUMBERS, 0, write_reversal},
    {SPELLED_T, LS_OP_PERMUTE, NUMBERS, 0, write_reversal},
    {SPELLED_INFERRED, LS_OP_RESHAPE, NUMBERS, 0, write_inferred_reshape},
    {SPELLED_INFERRED, LS_OP_FLATTEN, NUMBERS, 0, write_inferred_reshape},
    {SPELLED_INFERRED, LS_OP_BROADCAST_TO, NUMBERS, 0, write_counts},
    {SPELLED_REPEAT, LS_OP_BROADCAST_TO, NUMBERS & ~LS_ONLY(LS_F16), 0, write_counts},
    {SPELLED_SQUEEZE, LS_OP_RESHAPE, NUMBERS, 13, write_squeeze},
    {SPELLED_FLATTEN, LS_OP_RESHAPE, NUMBERS, 0, write_flatten},
    {SPELLED_NARROW, LS_OP_SLICE, NUMBERS, 0, write_short_slice},
    {SPELLED_SPLIT, LS_OP_SLICE, NUMBERS, 13, write_split},
    {SPELLED_INDEX, LS_OP_SLICE, NUMBERS, 0, write_gather},
    {SPELLED_GLOBAL_POOL, LS_OP_REDUCE_MEAN, FLOATS, 0, write_global_pool},
    {SPELLED_GLOBAL_POOL, LS_OP_REDUCE_MAX, FLOATS, 0, write_global_pool},
};

static const struct form *const forms_end = forms + sizeof forms / sizeof *forms;

static const struct form *form_of(const case_node *node) {
    for (const struct form *each = forms; each < forms_end; each++)
        if (each->word == node->spelling && each->op == node->op)
            return each;
    return NULL;
}

uint64_t onnx_spellings_of(ls_op op) {
    uint64_t words = 0;
    for (const struct form *each = forms; each < forms_end; each++)
        words |= (uint64_t)(each->op == op) << each->word;
    return words;
}

int spelling_opset(const case_node *node) {
    const struct form *form = form_of(node);
    return form ? form->opset : 0;
}

/* ONNX does not say what most of these ops make of an empty tensor. */
bool export_spelled(exporter *ex, const instance *built, size_t id, const char *const *parents) {
    const case_node *written = &built->c->nodes[id];
    const struct form *form = form_of(written);
    if (!form)
        return false;
    const ls_shape *shape = &ls_graph_node(built->graph, (int64_t)id)->shape;
    spelled_node n = {built, written, &written->attrs, shape, shape, shape, parents};
    ls_list ids = written->parents;
    if (ids.length > 0) {
        n.first = &ls_graph_node(built->graph, ids.items[0])->shape;
        n.last = &ls_graph_node(built->graph, ids.items[ids.length - 1])->shape;
    }
    return ls_types_have(form->types, n.first->type) && ls_shape_count(n.first) > 0 &&
           ls_shape_count(shape) > 0 && form->write(ex, &n);
}
