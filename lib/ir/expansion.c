#include "lib/ir/infer.h"
#include "lib/ir/lengths.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const ls_shape *ls_shape_of(const ls_expansion *e, ls_name value) {
    return value < LS_FIRST_STEP ? e->parent_shapes[value] : &e->steps[value - LS_FIRST_STEP].shape;
}

static const ls_shape *shape_for_last_step(const void *context, size_t parent) {
    const ls_expansion *e = context;
    return ls_shape_of(e, e->steps[e->step_count - 1].parents[parent]);
}

static void own_lists(ls_expanded_step *step) {
    size_t used = 0;
    for (ls_key_set keys = ls_ops[step->op].keys | ls_ops[step->op].optional; keys;
         keys &= keys - 1) {
        ls_key key = (ls_key)__builtin_ctzll(keys);
        ls_list *list = &step->attrs.of[key].list;
        if (!ls_key_is_list(key) || list->length == 0)
            continue;
        assert(used + list->length <= sizeof step->items / sizeof *step->items);
        list->items = memcpy(step->items + used, list->items, list->length * sizeof *list->items);
        used += list->length;
    }
}

ls_name ls_emit(ls_expansion *e, ls_op op, const ls_name *parents, size_t parent_count,
                const ls_attrs *attrs) {
    assert(e->step_count < LS_MOST_EXPANDED_STEPS && parent_count <= LS_MOST_EXPANDED_PARENTS);
    assert(!ls_ops[op].expand);
    if (e->error.kind != LS_OK)
        return ls_parent(0);
    ls_expanded_step *step = &e->steps[e->step_count++];
    *step = (ls_expanded_step){.op = op, .parent_count = parent_count};
    if (attrs)
        step->attrs = *attrs;
    for (size_t i = 0; i < parent_count; i++)
        step->parents[i] = parents[i];
    own_lists(step);
    if (ls_check_written_shapes(op, &step->attrs, &e->error) == LS_OK)
        ls_infer(&(ls_application){op, &step->attrs, parent_count, shape_for_last_step, e},
                 &step->shape, &e->error);
    return LS_FIRST_STEP + e->step_count - 1;
}

ls_name ls_emit_typed_const(ls_expansion *e, ls_type type, float cell) {
    ls_name made = ls_emit(e, LS_OP_CONST, NULL, 0, &(ls_attrs){.of[LS_KEY_TYPE].integer = type});
    if (!ls_has_refused(e))
        e->steps[made - LS_FIRST_STEP].word = cell;
    return made;
}

ls_name ls_emit_table(ls_expansion *e, const ls_shape *shape, ls_table *table, int detail) {
    if (ls_shape_count(shape) > LS_MOST_TABLE_CELLS)
        return ls_refuse(e, LS_TOO_LARGE, "it needs a table of %s positions, which is over 2^24",
                         ls_shape_format(shape).text);
    ls_name made = ls_emit(e, LS_OP_CONST, NULL, 0,
                           &(ls_attrs){.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape),
                                       .of[LS_KEY_TYPE].integer = shape->type});
    if (!ls_has_refused(e)) {
        e->steps[made - LS_FIRST_STEP].table = table;
        e->steps[made - LS_FIRST_STEP].detail = detail;
    }
    return made;
}

void ls_fill_const(const ls_expansion *e, const ls_expanded_step *step, float *cells) {
    for (int64_t cell = ls_shape_count(&step->shape); cell-- > 0;)
        cells[cell] = step->table ? step->table(e, step->detail, cell) : step->word;
}

ls_name ls_emit_shaped(ls_expansion *e, ls_op op, ls_name value, const ls_shape *shape) {
    return ls_emit(e, op, &value, 1, &(ls_attrs){.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape)});
}

ls_name ls_emit_reduction(ls_expansion *e, ls_op op, ls_name value, int axes, bool keeps) {
    static const int64_t from_the_end[LS_MAX_RANK] = {-8, -7, -6, -5, -4, -3, -2, -1};
    return ls_emit(
        e, op, &value, 1,
        &(ls_attrs){.of[LS_KEY_AXES].list = {(size_t)axes, from_the_end + LS_MAX_RANK - axes},
                    .of[LS_KEY_KEEP].integer = keeps});
}

bool ls_takes_lengths(ls_expansion *e, ls_key key, int count, int64_t least, int64_t most) {
    if (!ls_has_refused(e))
        e->is_refused_by_op =
            ls_check_lengths(e->attrs, key, count, least, most, &e->error) != LS_OK;
    return !ls_has_refused(e);
}

void ls_check_stretches(ls_expansion *e, const char *part, const ls_shape *shape,
                        const ls_shape *to) {
    bool fits = shape->rank <= to->rank;
    for (int back = 1; fits && back <= shape->rank; back++) {
        int64_t extent = shape->extents[shape->rank - back];
        fits = extent == 1 || extent == to->extents[to->rank - back];
    }
    if (!fits)
        ls_refuse(e, LS_INCOMPATIBLE_BROADCAST, "the %s %s must broadcast to %s", part,
                  ls_shape_format(shape).text, ls_shape_format(to).text);
}

int ls_axis_of(ls_expansion *e) {
    int rank = e->parent_shapes[0]->rank;
    int64_t axis = ls_attrs_omit(e->attrs, LS_KEY_AXIS) ? -1 : e->attrs->of[LS_KEY_AXIS].integer;
    if (axis >= -rank && axis < rank)
        return (int)(axis < 0 ? axis + rank : axis);
    ls_refuse(e, LS_BAD_AXIS, "rank %d has no axis %lld", rank, (long long)axis);
    return 0;
}

ls_name ls_refuse(ls_expansion *e, ls_status kind, const char *format, ...) {
    if (e->error.kind == LS_OK) {
        e->error = (ls_error){kind, -1, ""};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(e->error.message, sizeof e->error.message, format, arguments);
        va_end(arguments);
        e->is_refused_by_op = true;
    }
    return ls_parent(0);
}

ls_status ls_expand(const ls_application *application, const ls_shape *result, ls_expansion *e) {
    assert(application->parent_count <= LS_MOST_EXPANDED_PARENTS);
    e->attrs = application->attrs;
    e->parent_count = application->parent_count;
    for (size_t i = 0; i < e->parent_count; i++)
        e->parent_shapes[i] = application->parent_shape(application->context, i);
    e->result_shape = result;
    e->error.kind = LS_OK;
    e->is_refused_by_op = false;
    e->step_count = 0;
    e->result = ls_ops[application->op].expand(e);
    assert(e->error.kind != LS_OK || e->result >= LS_FIRST_STEP);
    return e->error.kind;
}
