#include "oracle/backends/plugin/packed_call.h"

#include "oracle/backends/plugin/view.h"
#include "oracle/case/packed.h"
#include "oracle/support/clock.h"

#include <string.h>

typedef struct placed_argument {
    region memory; /* It stays closed if the argument has a host. */
    uint64_t digest;
    bool is_overwritten; /* An output shares this input's memory. */
} placed_argument;

/* The memory of one call. */
typedef struct attempt {
    const packed_call *planned;
    bool is_second;
    size_t count;
    placed_argument *placed;
    DLTensor *views;
} attempt;

/* What lies around an input and in its gaps. No one value spoils every result that uses it, as a
 * maximum may skip a NaN. So the calls take turns: all bits set, which is a NaN in every float
 * type, the type's greatest value, and its least. */
static uint64_t fill_for_input(ls_type type, const placing *where) {
    if (type == LS_F32 && where->slack == 0)
        return UNWRITTEN_WORD;
    if (where->side != FENCE_BEFORE && where->side != FENCE_READ_ONLY)
        return UINT64_MAX;
    double value = where->side == FENCE_BEFORE ? ls_types[type].most : ls_types[type].least;
    return packed_bits(type, ls_is_float(type) ? (float)value : ls_integer_cell((int64_t)value));
}

/* What a new output holds. Outside F32 a right result may well be that value too, so there are two
 * fills that differ in every bit. For a float, one of them is a NaN. */
static uint64_t fill_for_output(ls_type type, const placing *where, bool is_second) {
    uint64_t fill = packed_bits(type, ls_cell_of(UNWRITTEN_WORD));
    return type != LS_F32 && is_second != (where->side == FENCE_BEFORE) ? ~fill : fill;
}

static void pack_strided(const ls_tensor *value, const int64_t *strides, char *data) {
    const ls_shape *shape = &value->shape;
    int last = shape->rank - 1;
    int64_t size = ls_types[shape->type].bytes;
    int64_t row = last >= 0 ? shape->extents[last] : 1;
    int64_t to_step = last >= 0 ? strides[last] * size : 0;
    int64_t from_step = last >= 0 && value->strided ? value->strides[last] : 1;
    for (int64_t first = 0; first < value->count; first += row) {
        char *to = data + offset_of_cell(shape, strides, first) * size;
        const float *from =
            value->cells + (value->strided ? offset_of_cell(shape, value->strides, first) : first);
        for (int64_t i = 0; size == sizeof *from && i < row; i++)
            memcpy(to + i * to_step, from + i * from_step, sizeof *from);
        for (int64_t i = 0; size != sizeof *from && i < row; i++)
            pack_cells(shape->type, from + i * from_step, 1, to + i * to_step);
    }
}

static bool place(attempt *a, size_t index, ls_arena *arena) {
    const argument *given = &a->planned->arguments[index];
    const ls_shape *shape = &given->value->shape;
    bool is_input = index < a->planned->fields.input_count;
    if (given->host) {
        size_t host = (size_t)(given->host - a->planned->arguments);
        a->placed[host].is_overwritten |= !is_input;
        return view_cells(arena, shape, is_input ? a->views[host].strides : NULL,
                          a->views[host].data, &a->views[index]);
    }
    placing where = given->where;
    where.slack = a->planned->slack;
    footprint taken = footprint_of(shape, &where);
    region *memory = &a->placed[index].memory;
    if (!region_open(memory, &taken, packed_size(shape->type, 1), &where,
                     is_input ? fill_for_input(shape->type, &where)
                              : fill_for_output(shape->type, &where, a->is_second)))
        return false;
    bool is_strided = placing_is_strided(&where);
    if (is_input && (is_strided || given->value->strided))
        pack_strided(given->value, taken.strides, memory->data);
    else if (is_input)
        pack_cells(shape->type, given->value->cells, given->value->count, memory->data);
    if (is_input)
        a->placed[index].digest = region_digest(memory);
    return view_cells(arena, shape, is_strided ? taken.strides : NULL, memory->data,
                      &a->views[index]);
}

static backend_status inspect(const attempt *a, ls_error *error) {
    const char *culprit = a->planned->fields.node ? "kernel" : "call";
    for (size_t i = 0; i < a->count; i++) {
        const placed_argument *placed = &a->placed[i];
        bool is_input = i < a->planned->fields.input_count;
        if (!region_margins_are_clean(&placed->memory))
            return backend_fail(error, BACKEND_DIRTY_PADDING, "the %s wrote outside its %s",
                                culprit, is_input ? "input" : "output");
        if (is_input && placed->memory.data && !placed->is_overwritten &&
            region_digest(&placed->memory) != placed->digest)
            return backend_fail(error, BACKEND_CHANGED_INPUT, "the %s changed its input %zu",
                                culprit, i);
    }
    return BACKEND_DONE;
}

/* Close the attempt whatever this returns. */
static backend_status make_attempt(attempt *a, ls_arena *arena, ls_error *error) {
    ls_plugin_call made = a->planned->fields;
    a->count = made.input_count + made.output_count;
    a->placed = ls_arena_new(arena, a->count, sizeof *a->placed);
    a->views = ls_arena_new(arena, a->count, sizeof *a->views);
    bool is_placed = a->placed && a->views;
    for (size_t i = 0; is_placed && i < a->count; i++)
        is_placed = place(a, i, arena);
    if (!is_placed)
        return backend_out_of_memory(error);
    made.inputs = a->views;
    made.outputs = a->views + made.input_count;
    stopwatch *watch = a->planned->watch;
    double started = watch ? seconds_now() : 0;
    ls_plugin_status status = a->planned->function(&made);
    if (watch)
        watch->seconds += seconds_now() - started;
    return status == LS_PLUGIN_DONE ? inspect(a, error) : view_status(status, &made, error);
}

static void close_attempt(attempt *a) {
    for (size_t i = 0; a->placed && i < a->count; i++)
        region_close(&a->placed[i].memory);
}

/* Whether an output that is not F32 still has a cell that holds its fill. */
static bool has_suspects(const attempt *a) {
    for (size_t i = a->planned->fields.input_count; i < a->count; i++) {
        const argument *output = &a->planned->arguments[i];
        const region *memory = &a->placed[i].memory;
        if (!output->host && output->value->shape.type != LS_F32 &&
            region_next_fill(memory, 0) < output->value->count)
            return true;
    }
    return false;
}

/* A cell is unwritten if it held its fill after both calls. Returns whether one did. */
static bool receive_output(const attempt *first, const attempt *second, size_t index) {
    const argument *output = &first->planned->arguments[index];
    const ls_tensor *value = output->value;
    unpack_cells(value->shape.type, first->views[index].data, value->count, value->cells);
    if (!second->placed || output->host || value->shape.type == LS_F32)
        return false;
    bool is_incomplete = false;
    const region *memory = &first->placed[index].memory;
    for (int64_t i = 0; (i = region_next_fill(memory, i)) < value->count; i++) {
        if (region_holds_fill(&second->placed[index].memory, i)) {
            value->cells[i] = ls_cell_of(UNWRITTEN_WORD);
            is_incomplete = true;
        }
    }
    return is_incomplete;
}

backend_status call_packed(packed_call *planned, ls_arena *arena, ls_error *error) {
    attempt first = {planned};
    attempt second = {planned, true};
    backend_status status = make_attempt(&first, arena, error);
    if (status == BACKEND_DONE && !planned->watch && has_suspects(&first))
        status = make_attempt(&second, arena, error);
    for (size_t i = planned->fields.input_count; status == BACKEND_DONE && i < first.count; i++)
        planned->left_unwritten |= receive_output(&first, &second, i);
    close_attempt(&first);
    close_attempt(&second);
    return status;
}
