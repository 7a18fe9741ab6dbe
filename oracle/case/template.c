#include "oracle/case/template.h"

#include "oracle/case/difference.h"
#include "oracle/case/edit.h"
#include "oracle/case/read.h"
#include "oracle/support/status.h"

#include <stdlib.h>
#include <string.h>

test_case *template_read(const char *text, size_t length, case_error *error) {
    test_case *c = case_read(text, length, error);
    ls_error refusal = c ? case_refusal(c) : (ls_error){LS_OK};
    if (refusal.kind == LS_OK)
        return c;
    case_error_set(error, CASE_SYNTAX, "%s: %s", ls_status_name(refusal.kind), refusal.message);
    error->at = c->nodes[refusal.node].at;
    case_free(c);
    return NULL;
}

static ls_list extents_of(const case_node *node) {
    return node->attrs.of[LS_KEY_SHAPE].list;
}

static int64_t dim_with_value(const test_case *c, int64_t extent) {
    for (size_t i = 0; i < c->dim_count; i++)
        if (c->dims[i].value == extent)
            return (int64_t)i;
    return -1;
}

/* For a template that has no dims: each distinct extent of its sources, but 1, becomes one. */
static void infer_dims(test_case *c) {
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        for (size_t axis = 0; ls_op_is_source(node->op) && axis < extents_of(node).length; axis++) {
            int64_t extent = extents_of(node).items[axis];
            if (extent != 1 && dim_with_value(c, extent) < 0)
                required(case_add_dim(c, &(case_dim){NULL, extent, 0, LS_MAX_CELLS, 1}));
        }
    }
    for (case_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        for (size_t axis = 0; axis < extents_of(node).length; axis++)
            require(
                case_list_append(c, &node->dims, dim_with_value(c, extents_of(node).items[axis])));
}

/* A const whose cells are listed or lie in a file, or some of them, fits only one shape. */
static void pin_dims_of_consts(test_case *c) {
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        bool lists_cells =
            node->op == LS_OP_CONST && (node->data.kind == DATA_LISTED ||
                                        node->data.kind == DATA_FILE || node->data.patch_count > 0);
        for (size_t axis = 0; lists_cells && axis < node->dims.length; axis++) {
            case_dim *dim = (case_dim *)case_dim_at(c, node, axis);
            if (dim)
                dim->least = dim->most = dim->value;
        }
    }
}

void template_find_dims(test_case *c) {
    if (c->dim_count == 0)
        infer_dims(c);
    pin_dims_of_consts(c);
}

const test_case *template_of(const char *text) {
    static char *last_text;
    static test_case *last;
    if (!last_text || strcmp(text, last_text) != 0) {
        free(last_text);
        case_free(last);
        last_text = NULL;
        last = NULL;
        case_error error;
        last = required(template_read(text, strlen(text), &error));
        template_find_dims(last);
        last_text = required(strdup(text));
    }
    return last;
}

int64_t dim_in_instance(const test_case *c, const test_case *pattern, const case_dim *dim) {
    for (size_t id = 0; id < pattern->node_count; id++) {
        const case_node *model = &pattern->nodes[id];
        for (size_t axis = 0; axis < model->dims.length; axis++)
            if (case_dim_at(pattern, model, axis) == dim &&
                (dim->name || ls_op_is_source(model->op)))
                return extents_of(&c->nodes[id]).items[axis];
    }
    return dim->value;
}

/* A reshape's other extents may be products of dims, so those are left to the shape rules. */
static bool has_extents_of(const test_case *c, const test_case *pattern, size_t id) {
    const case_node *model = &pattern->nodes[id];
    for (size_t axis = 0; axis < extents_of(model).length; axis++) {
        const case_dim *dim = case_dim_at(pattern, model, axis);
        int64_t extent = extents_of(&c->nodes[id]).items[axis];
        if (!ls_op_is_source(model->op) && !(dim && dim->name))
            continue;
        if (dim ? !dim_allows(dim, extent) || extent != dim_in_instance(c, pattern, dim)
                : extent != extents_of(model).items[axis])
            return false;
    }
    return true;
}

static bool is_like(const case_node *node, const case_node *model) {
    if (node->op != model->op || !domains_equal(node->values, model->values) ||
        !lists_equal(node->parents, model->parents))
        return false;
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_op_takes(node->op, key) &&
            (key == LS_KEY_SHAPE
                 ? node->attrs.of[key].list.length != model->attrs.of[key].list.length
                 : !attributes_equal(&node->attrs, &model->attrs, key)))
            return false;
    return node->op != LS_OP_CONST || data_equal(&node->data, &model->data);
}

bool is_instance_of(const test_case *c, const test_case *pattern) {
    if (c->node_count != pattern->node_count || !lists_equal(c->outputs, pattern->outputs))
        return false;
    for (size_t id = 0; id < c->node_count; id++)
        if (!is_like(&c->nodes[id], &pattern->nodes[id]))
            return false;
    for (size_t id = 0; id < c->node_count; id++)
        if (!has_extents_of(c, pattern, id))
            return false;
    return true;
}
