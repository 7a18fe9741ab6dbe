#include "oracle/formats/onnx/import/walk.h"

#include "oracle/formats/onnx/import/ops/table.h"

#include <inttypes.h>

enum {
    OLDEST_OPSET = 7,
    NEWEST_OPSET = 26,
    MOST_DEPTH = 64,
    MOST_INNER_NODES = 10 * CASE_MAX_NODES,
};

int64_t checked_opset(importer *im, Onnx__OperatorSetIdProto *const *sets, size_t count,
                      int64_t usual) {
    int64_t version = usual;
    for (size_t i = 0; i < count; i++)
        if (is_default_domain(sets[i]->domain))
            version = sets[i]->version;
    if (version != 0 && (version < OLDEST_OPSET || version > NEWEST_OPSET))
        import_unsupported(im,
                           "opset %" PRId64 " (onnx.version_converter can make it one of %d to %d)",
                           version, OLDEST_OPSET, NEWEST_OPSET);
    return version;
}

void import_initializers(importer *im, const Onnx__GraphProto *graph) {
    for (size_t i = 0; i < graph->n_initializer; i++) {
        const char *name = onnx_text(graph->initializer[i]->name);
        if (im->scope->depth == 0)
            im->subject = name;
        import_define(im, name, import_tensor(im, LS_OP_CONST, graph->initializer[i]));
    }
    if (graph->n_sparse_initializer > 0)
        import_unsupported(im, "sparse initializers");
}

/* The recursion is at most MOST_DEPTH deep. */
// NOLINTBEGIN(misc-no-recursion)

/* Imports nodes in the current scope, which is an inner one. */
static bool import_body(importer *im, Onnx__NodeProto *const *nodes, size_t count) {
    if (im->scope->depth > MOST_DEPTH) {
        im->inner_node_count = MOST_INNER_NODES;
        return import_fail(im, CASE_LIMIT, "functions call themselves, or nest over %d deep",
                           MOST_DEPTH) == 0;
    }
    for (size_t i = 0; i < count; i++) {
        im->inner_node_count += 1 + nodes[i]->n_input + nodes[i]->n_output + nodes[i]->n_attribute;
        if (im->inner_node_count > MOST_INNER_NODES)
            return import_fail(im, CASE_LIMIT, "its functions unfold to too many nodes") == 0;
        const Onnx__NodeProto *node = node_in_call(im, im->scope->call, nodes[i]);
        import_node(im, node);
    }
    return true;
}

static void leave_scope(importer *im, scope *outer) {
    names_free(&im->scope->values);
    im->scope = outer;
}

static void import_call(importer *im, const function *called) {
    const Onnx__FunctionProto *body = called->proto;
    const Onnx__NodeProto *node = im->op;
    int64_t *outputs = im->outputs;
    if (node->n_input > body->n_input || node->n_output > body->n_output) {
        import_invalid(im, "it cannot have %zu inputs and %zu outputs", node->n_input,
                       node->n_output);
        return;
    }
    scope *outer = im->scope;
    scope inner = {.call = &(call){called, node},
                   .opset =
                       checked_opset(im, body->opset_import, body->n_opset_import, outer->opset),
                   .depth = outer->depth + 1};
    im->scope = &inner;
    for (size_t i = 0; i < node->n_input; i++)
        if (has_input(im, i))
            import_define(im, body->input[i], im->inputs[i]);
    if (import_body(im, body->node, body->n_node))
        for (size_t i = 0; i < node->n_output; i++)
            outputs[i] = node->output[i][0] ? import_lookup(im, body->output[i]) : -1;
    leave_scope(im, outer);
}

/* Exporters write an If for what depends on a symbolic extent, such as a squeeze. */
static void import_if(importer *im) {
    const Onnx__NodeProto *node = im->op;
    int64_t *outputs = im->outputs;
    int64_t condition = input_node(im, 0);
    if (condition >= 0 && im->drafts[condition].varies) {
        import_unsupported(im, "If on data");
        return;
    }
    if (condition < 0 || !input_integer(im, 0, &condition))
        return;
    const Onnx__AttributeProto *taken =
        attribute_named(im, condition ? "then_branch" : "else_branch");
    if (!taken || !taken->g || taken->g->n_output != node->n_output) {
        import_invalid(im, "it needs two branches with as many outputs as it has");
        return;
    }
    scope *outer = im->scope;
    scope inner = {{0}, outer, outer->call, outer->opset, outer->depth + 1};
    im->scope = &inner;
    import_initializers(im, taken->g);
    if (import_body(im, taken->g->node, taken->g->n_node))
        for (size_t i = 0; i < node->n_output; i++)
            outputs[i] = import_lookup(im, onnx_text(taken->g->output[i]->name));
    leave_scope(im, outer);
}

static void import_outputs_of(importer *im, const Onnx__NodeProto *node) {
    const char *type = onnx_text(node->op_type);
    const function *called = function_called_by(im, node);
    const op_import *row = is_default_domain(node->domain) ? find_op_import(type) : NULL;
    if (called)
        import_call(im, called);
    else if (row && im->scope->opset == 0)
        import_invalid(im, "the model names no opset for ONNX's own ops");
    else if (row)
        import_by_row(im, row);
    else if (!is_default_domain(node->domain))
        import_unsupported(im, "%s.%s", node->domain, type);
    else if (strcmp(type, "If") == 0)
        import_if(im);
    else
        import_unsupported(im, "%s", type);
}

void import_node(importer *im, const Onnx__NodeProto *node) {
    int64_t *outputs = import_scratch(im, node->n_output, sizeof *outputs);
    int64_t first_new = (int64_t)im->draft_count;
    im->op = node;
    im->outputs = outputs;
    for (size_t i = node->n_output; i-- > 0;) {
        outputs[i] = -1;
        if (im->scope->depth == 0 && node->output[i][0])
            im->subject = node->output[i];
    }
    im->inputs = import_scratch(im, node->n_input, sizeof *im->inputs);
    for (size_t i = 0; i < node->n_input; i++)
        im->inputs[i] = has_input(im, i) ? import_lookup(im, node->input[i]) : -1;
    import_outputs_of(im, node);
    im->op = node;
    for (size_t i = 0; i < node->n_output; i++) {
        // Each value of the model's graph has a draft of its own, which takes its name.
        int64_t made = outputs[i];
        if (made >= 0 && im->scope->depth == 0 && (made < first_new || im->drafts[made].is_value))
            made = emit_unary(im, LS_OP_DETACH, made);
        import_define(im, node->output[i], made);
    }
}

// NOLINTEND(misc-no-recursion)
