#include "fuzz/harness/stored.h"

#include "fuzz/generate/ties.h"
#include "oracle/case/edit.h"
#include "oracle/case/file.h"
#include "oracle/case/find.h"
#include "oracle/case/read.h"
#include "oracle/case/template.h"
#include "oracle/formats/data_files.h"
#include "oracle/formats/onnx/import.h"
#include "oracle/formats/onnx/origin/inputs.h"
#include "oracle/formats/onnx/outline.h"
#include "oracle/support/files.h"
#include "oracle/support/status.h"

#include <inttypes.h>
#include <stdlib.h>

static bool has_input_count(size_t count, const stored_request *wanted, case_error *error) {
    return count == wanted->input_count ||
           case_fail(error, CASE_SYNTAX, "it takes %zu tensors, but `inputs` has %zu", count,
                     wanted->input_count);
}

static bool refuse_input(const case_node *source, const ls_shape *given, case_error *error) {
    ls_shape own = source_shape(source);
    return case_fail(error, CASE_SYNTAX, "`%.100s` is %s%s, which %s%s does not fit", source->name,
                     ls_types[own.type].name, ls_shape_format(&own).text,
                     ls_types[given->type].name, ls_shape_format(given).text);
}

/* Compares the input and the params with the wanted ones: by type and rank, or in full. */
static bool takes_inputs(const test_case *c, const stored_request *wanted, bool by_extents,
                         case_error *error) {
    size_t count = 0;
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (!ls_op_is_bound(node->op) || count++ >= wanted->input_count)
            continue;
        ls_shape own = source_shape(node);
        const ls_shape *given = &wanted->inputs[count - 1];
        if (own.type != given->type || own.rank != given->rank ||
            (by_extents && !ls_shape_equal(&own, given)))
            return refuse_input(node, given, error);
    }
    return has_input_count(count, wanted, error);
}

static bool is_well_formed(const test_case *c, case_error *error) {
    ls_error refusal = case_refusal(c);
    return refusal.kind == LS_OK ||
           case_fail(error, CASE_SYNTAX, "at `%.100s`, %s: %s", c->nodes[refusal.node].name,
                     ls_status_name(refusal.kind), refusal.message);
}

/* Each dim takes its value from the first input that has it. Any other gets -1. */
static void read_dims(const test_case *c, const stored_request *wanted, int64_t *values) {
    for (size_t i = 0; i < c->dim_count; i++)
        values[i] = -1;
    const ls_shape *given = wanted->inputs;
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        if (!ls_op_is_bound(node->op))
            continue;
        for (int axis = 0; axis < given->rank; axis++) {
            const case_dim *dim = case_dim_at(c, node, (size_t)axis);
            if (dim && values[dim - c->dims] < 0)
                values[dim - c->dims] = given->extents[axis];
        }
        given++;
    }
}

/* A dim that no input has follows the one that it is tied to, or else keeps its value. */
static void settle_dims(const test_case *c, int64_t *values) {
    tie *ties = NULL;
    for (size_t i = 0; i < c->dim_count; i++) {
        if (values[i] >= 0)
            continue;
        if (!ties) {
            ties = required(calloc(c->dim_count, sizeof *ties));
            if (c->node_count <= DRAFT_MOST_NODES)
                find_ties(c, ties);
        }
        bool follows = ties[i].ratio > 0 && values[ties[i].leader] >= 0;
        values[i] = follows ? tied_value(&ties[i], values) : c->dims[i].value;
    }
    free(ties);
}

static bool allows_dims(const test_case *c, const int64_t *values, case_error *error) {
    for (size_t i = 0; i < c->dim_count; i++) {
        const case_dim *dim = &c->dims[i];
        if (dim_allows(dim, values[i]))
            continue;
        path name =
            dim->name ? path_of("`%.100s`", dim->name) : path_of("its extent %" PRId64, dim->value);
        if (dim->least == dim->most)
            return case_fail(error, CASE_SYNTAX, "%s cannot vary, so it cannot be %" PRId64,
                             name.text, values[i]);
        return case_fail(error, CASE_SYNTAX, "the limits of %s leave out %" PRId64, name.text,
                         values[i]);
    }
    return true;
}

static void set_extents(test_case *c, const int64_t *values) {
    for (case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        int64_t items[LS_MAX_RANK];
        node->has_declared = false;
        if (ls_op_is_bound(node->op))
            node->data = (case_data){DATA_IOTA};
        if (ls_op_takes(node->op, LS_KEY_SHAPE))
            node->attrs.of[LS_KEY_SHAPE].list =
                case_keep_list(c, extents_for(c, node, values, items));
    }
    c->dim_count = 0;
}

static stored_outcome read_case(const stored_request *wanted, test_case **c, case_error *error) {
    size_t length = 0;
    char *text = case_file_load(wanted->file, &length, error);
    *c = text ? case_read_with_files(text, length, error) : NULL;
    free(text);
    if (!*c || !files_resolve(*c, wanted->file, error))
        return STORED_UNUSABLE;
    *error = (case_error){0};
    if (!is_well_formed(*c, error) || !takes_inputs(*c, wanted, false, error))
        return STORED_UNUSABLE;
    template_find_dims(*c);
    int64_t *values = required(ls_arena_new(&(*c)->arena, (*c)->dim_count + 1, sizeof *values));
    read_dims(*c, wanted, values);
    settle_dims(*c, values);
    if (!allows_dims(*c, values, error))
        return STORED_UNFIT;
    set_extents(*c, values);
    return takes_inputs(*c, wanted, true, error) && is_well_formed(*c, error) ? STORED_FITS
                                                                              : STORED_UNFIT;
}

/* Binds an input's symbolic extents as --dim does. An --input would let the importer fold the
 * cells that stand in for the function's. */
static bool bind_extents(onnx_origin *o, const origin_value *input, const ls_shape *given,
                         bindings *dims, case_error *error) {
    const Onnx__TensorShapeProto *declared = declared_shape(input);
    if (!declared || declared->n_dim != (size_t)given->rank)
        return case_fail(error, CASE_SYNTAX, "`%.100s` is not declared as a tensor of rank %d",
                         input->name, given->rank);
    for (size_t axis = 0; axis < declared->n_dim; axis++) {
        const char *name = extent_name(o, input, axis);
        if (!name || binding_named(dims, name, false))
            continue;
        dims->items = required(ls_arena_grow(&o->arena, dims->items, dims->count, sizeof(binding)));
        dims->items[dims->count++] = (binding){name, .extent = given->extents[axis]};
    }
    return true;
}

static bool bind_dims(onnx_origin *o, const stored_request *wanted, bindings *dims,
                      case_error *error) {
    size_t count = 0;
    for (const origin_value *value = o->values; value < o->values + o->value_count; value++)
        if (value->input && !value->initializer && count++ < wanted->input_count &&
            !bind_extents(o, value, &wanted->inputs[count - 1], dims, error))
            return false;
    return has_input_count(count, wanted, error);
}

static stored_outcome read_model(const stored_request *wanted, test_case **c, case_error *error) {
    size_t length = 0;
    char *bytes = onnx_load_outline(wanted->file, &length, error);
    onnx_origin *o = bytes ? origin_open(wanted->file, bytes, length, error) : NULL;
    onnx_surroundings around = {wanted->file};
    bool is_bound = o && bind_dims(o, wanted, &around.given, error);
    *c = is_bound ? onnx_import(bytes, length, &around, error) : NULL;
    origin_free(o);
    free(bytes);
    if (!*c)
        return is_bound && (error->kind == CASE_SYNTAX || error->kind == CASE_LIMIT)
                   ? STORED_UNFIT
                   : STORED_UNUSABLE;
    if (!takes_inputs(*c, wanted, false, error))
        return STORED_UNUSABLE;
    return takes_inputs(*c, wanted, true, error) ? STORED_FITS : STORED_UNFIT;
}

stored_outcome stored_read(const stored_request *wanted, test_case **c, case_error *error) {
    *error = (case_error){0};
    stored_outcome outcome =
        (has_extension(wanted->file, ".onnx") ? read_model : read_case)(wanted, c, error);
    if (outcome != STORED_FITS) {
        case_free(*c);
        *c = NULL;
    }
    return outcome;
}
