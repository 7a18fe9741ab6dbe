#include "oracle/formats/onnx/export.h"

#include "lib/ir/verify.h"
#include "oracle/case/edit.h"
#include "oracle/case/expand.h"
#include "oracle/case/packed.h"
#include "oracle/case/write.h"
#include "oracle/formats/data_files.h"
#include "oracle/formats/onnx/export_spellings.h"
#include "oracle/formats/onnx/opsets.h"
#include "oracle/support/status.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_CONST_MIB = 2000, /* A message of protobuf is at most 2 GiB. */
};

typedef enum export_style {
    EXPORT_PLAIN,
    EXPORT_WITH_DATA,
    EXPORT_LINKED,
} export_style;

static bool is_linked(const case_node *node, export_style style) {
    return style == EXPORT_LINKED && data_is_plain_file(&node->data);
}

static bool is_exportable(const instance *built, const bool *needed, export_style style,
                          case_error *error) {
    size_t bytes = 0;
    bool is_refused[LS_OP_TOTAL] = {false};
    char refused[64] = "";
    for (size_t id = 0; id < built->c->node_count; id++) {
        const ls_node *node = ls_graph_node(built->graph, (int64_t)id);
        if (needed[id] && node->op == LS_OP_CONST && !is_linked(&built->c->nodes[id], style))
            bytes += packed_size(node->shape.type, ls_shape_count(&node->shape));
        if (!needed[id] || onnx_can_export(node->op) || is_refused[node->op])
            continue;
        is_refused[node->op] = true;
        snprintf(refused + strlen(refused), sizeof refused - strlen(refused), "%s%s",
                 refused[0] ? ", " : "", ls_ops[node->op].name);
    }
    if (refused[0])
        return case_fail(error, CASE_UNSUPPORTED, "ONNX has no faithful form of: %s%s", refused,
                         is_refused[LS_OP_SUM] ? " (reduce_sum has one, but fixes no order)" : "");
    return bytes <= (size_t)MOST_CONST_MIB << 20 ||
           case_fail(error, CASE_LIMIT, "the consts pass the limit of %d MiB", MOST_CONST_MIB);
}

static void export_case_node(exporter *ex, const instance *built, size_t id, export_style style) {
    const case_node *written = &built->c->nodes[id];
    const ls_node *node = ls_graph_node(built->graph, (int64_t)id);
    ex->stem = written->name;
    if (is_linked(written, style)) {
        export_link(ex, written->name, &node->shape, written->data.file);
        return;
    }
    const char **parents =
        required(ls_arena_new(&ex->arena, written->parents.length, sizeof *parents));
    for (size_t i = 0; i < written->parents.length; i++)
        parents[i] = built->c->nodes[written->parents.items[i]].name;
    if (export_spelled(ex, built, id, parents)) {
        export_rename(ex, written->name);
        return;
    }
    if (node->op == LS_OP_CONST) {
        int64_t count = ls_shape_count(&node->shape);
        float *cells = required(ls_arena_new(&ex->arena, (size_t)count, sizeof *cells));
        source_fill(written, count, 0, cells);
        export_words(ex, written->name, &node->shape, cells);
        return;
    }
    export_op(ex, built->graph, node, parents);
    export_rename(ex, written->name);
}

static void export_graph(exporter *ex, const instance *built, bool *needed, export_style style) {
    const test_case *c = built->c;
    for (size_t id = 0; id < c->node_count; id++) {
        if (ls_op_is_bound(c->nodes[id].op))
            export_port(ex, true, c->nodes[id].name,
                        &ls_graph_node(built->graph, (int64_t)id)->shape);
        else if (needed[id])
            export_case_node(ex, built, id, style);
    }
    // An output needs a node of its own. From here on, `needed` says that its node is still free.
    for (size_t i = 0; i < c->outputs.length; i++) {
        int64_t id = c->outputs.items[i];
        const char *name = ex->stem = c->nodes[id].name;
        if (ls_op_is_source(c->nodes[id].op) || !needed[id])
            name = EXPORT(ex, "Identity", name);
        needed[id] = false;
        export_port(ex, false, name, &ls_graph_node(built->graph, id)->shape);
    }
}

static char *write_sources(const test_case *c) {
    test_case *sources = case_copy(c);
    sources->node_count = sources->expectation_count = 0;
    for (size_t id = 0; id < c->node_count; id++)
        if (ls_op_is_bound(c->nodes[id].op))
            sources->nodes[sources->node_count++] = c->nodes[id];
    sources->outputs = (ls_list){1, &(int64_t){0}};
    files_inline(sources);
    char *text = required(case_write(sources, style_for(sources, READABLE_WORDS), &(size_t){0}));
    case_free(sources);
    return text;
}

static int opset_for(const instance *built, const bool *needed) {
    int64_t asked = built->c->settings[SETTING_OPSET];
    int opset = asked ? (int)asked : OPSET_BASE;
    for (size_t id = 0; id < built->c->node_count; id++) {
        const ls_node *node = ls_graph_node(built->graph, (int64_t)id);
        if (!needed[id] && !ls_op_is_bound(node->op))
            continue;
        int least = opset_for_node(built->graph, node);
        int spelled = spelling_opset(&built->c->nodes[id]);
        opset = least > opset ? least : opset;
        opset = spelled > opset ? spelled : opset;
    }
    return opset;
}

static char *pack_model(const instance *built, bool *needed, export_style style, size_t *length) {
    bool keeps_data = style == EXPORT_WITH_DATA;
    exporter ex = {.graph = ONNX__GRAPH_PROTO__INIT, .opset = opset_for(built, needed)};
    ex.dynamic = (dynamic_axes)built->c->settings[SETTING_DYNAMIC];
    ex.graph.name = "case";
    export_graph(&ex, built, needed, style);
    Onnx__OperatorSetIdProto opset = ONNX__OPERATOR_SET_ID_PROTO__INIT;
    opset.domain = "";
    opset.has_version = true;
    opset.version = ex.opset;
    Onnx__StringStringEntryProto sources = ONNX__STRING_STRING_ENTRY_PROTO__INIT;
    sources.key = ONNX_SOURCES_KEY;
    sources.value = keeps_data ? write_sources(built->c) : NULL;

    Onnx__ModelProto model = ONNX__MODEL_PROTO__INIT;
    model.has_ir_version = true;
    model.ir_version = ir_version_for_opset(ex.opset);
    model.producer_name = "Lockstep";
    model.producer_version = LOCKSTEP_VERSION;
    model.n_opset_import = 1;
    model.opset_import = (Onnx__OperatorSetIdProto *[]){&opset};
    model.n_metadata_props = keeps_data;
    model.metadata_props = (Onnx__StringStringEntryProto *[]){&sources};
    model.graph = &ex.graph;
    char *bytes = onnx_pack(&model.base, length);
    free(sources.value);
    ls_arena_free(&ex.arena);
    return bytes;
}

static char *export_expanded(const instance *written, export_style style, size_t *length,
                             case_error *error) {
    bool *is_expanded = required(calloc(written->c->node_count, sizeof *is_expanded));
    for (size_t id = 0; id < written->c->node_count; id++)
        is_expanded[id] = is_exported_as_steps(written, id);
    test_case *c = case_expand_nodes(written, is_expanded);
    free(is_expanded);
    instance built;
    require(instance_open(&built, c));
    bool *needed = case_needed_nodes(c, false);
    char *bytes = is_exportable(&built, needed, style, error)
                      ? pack_model(&built, needed, style, length)
                      : NULL;
    free(needed);
    instance_close(&built);
    case_free(c);
    return bytes;
}

static char *export_case(const test_case *c, export_style style, size_t *length,
                         case_error *error) {
    instance built;
    require(instance_open(&built, c));
    ls_error refusal;
    char *bytes = NULL;
    if (ls_verify_graph(built.graph, &refusal) != LS_OK) {
        case_error_set(error, CASE_SYNTAX, "`%s` is refused with %s: %s",
                       c->nodes[refusal.node].name, ls_status_name(refusal.kind), refusal.message);
        error->at = c->nodes[refusal.node].at;
    } else {
        bytes = export_expanded(&built, style, length, error);
    }
    instance_close(&built);
    return bytes;
}

char *onnx_export(const test_case *c, bool keeps_data, size_t *length, case_error *error) {
    return export_case(c, keeps_data ? EXPORT_WITH_DATA : EXPORT_PLAIN, length, error);
}

char *onnx_export_linked(const test_case *c, size_t *length, case_error *error) {
    return export_case(c, EXPORT_LINKED, length, error);
}
