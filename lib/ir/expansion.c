#include "lib/ir/infer.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

const ls_shape *ls_shape_of(const ls_expansion *e, ls_name value) {
    return value < LS_FIRST_STEP ? e->parent_shapes[value] : &e->steps[value - LS_FIRST_STEP].shape;
}

static const ls_shape *shape_for_last_step(const void *context, size_t parent) {
    const ls_expansion *e = context;
    return ls_shape_of(e, e->steps[e->step_count - 1].parents[parent]);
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
    ls_infer(&(ls_application){op, &step->attrs, parent_count, shape_for_last_step, e},
             &step->shape, &e->error);
    return LS_FIRST_STEP + e->step_count - 1;
}

ls_name ls_emit_const(ls_expansion *e, float word) {
    ls_name made = ls_emit(e, LS_OP_CONST, NULL, 0, NULL);
    if (e->error.kind == LS_OK)
        e->steps[made - LS_FIRST_STEP].word = word;
    return made;
}

ls_name ls_emit_shaped(ls_expansion *e, ls_op op, ls_name value, const ls_shape *shape) {
    ls_name made =
        ls_emit(e, op, &value, 1, &(ls_attrs){.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape)});
    if (made >= LS_FIRST_STEP) {
        ls_expanded_step *step = &e->steps[made - LS_FIRST_STEP];
        step->written = *shape;
        step->attrs.of[LS_KEY_SHAPE].list = ls_shape_as_list(&step->written);
    }
    return made;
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
