#include "fuzz/harness/body.h"

#include "oracle/case/edit.h"
#include "oracle/case/instance.h"
#include "oracle/case/packed.h"
#include "oracle/case/word_text.h"
#include "oracle/case/write.h"
#include "oracle/support/files.h"
#include "oracle/support/status.h"
#include "oracle/support/text_buffer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static const char *keep_text(test_case *c, const char *text) {
    return case_keep(c, text, strlen(text) + 1, 1);
}

static bool is_earlier_output(const test_case *c, size_t place) {
    for (size_t i = 0; i < place; i++)
        if (c->outputs.items[i] == c->outputs.items[place])
            return true;
    return false;
}

static void list_results(body *made, const test_case *c) {
    made->result_count = c->outputs.length;
    made->results = required(calloc(made->result_count, sizeof *made->results));
    instance built;
    require(instance_open(&built, c));
    for (size_t i = 0; i < made->result_count; i++) {
        int64_t id = c->outputs.items[i];
        made->results[i] = (body_result){id, ls_graph_node(built.graph, id)->shape};
    }
    instance_close(&built);
}

/* An output that is a source, or is listed twice, gets a node of its own. */
static void separate_results(body *made, test_case *c) {
    for (size_t i = 0; i < made->result_count; i++) {
        body_result *result = &made->results[i];
        if (!ls_op_is_source(c->nodes[result->id].op) && !is_earlier_output(c, i))
            continue;
        case_node copy = {.op = LS_OP_RESHAPE};
        copy.parents = case_keep_list(c, (ls_list){1, &result->id});
        copy.attrs.of[LS_KEY_SHAPE].list = case_keep_list(c, ls_shape_as_list(&result->shape));
        result->id = (int64_t)c->node_count;
        required(case_add_node(c, &copy));
    }
}

static void rename_nodes(test_case *c) {
    size_t inputs = 0;
    for (size_t id = 0; id < c->node_count; id++) {
        if (ls_op_is_bound(c->nodes[id].op))
            c->nodes[id].name = keep_text(c, path_of("x%zu", inputs++).text);
        else
            require(case_number_node(c, id));
    }
}

/* The copy is named after its contents, so it is written only once. */
static bool copy_cells(test_case *c, case_node *node, const char *folder, case_error *error) {
    data_file file = *node->data.file;
    size_t size = packed_size(node->values.type, file.count);
    path name = path_of("%016" PRIx64 ".bin", XXH3_64bits(file.bytes, size));
    path where = path_of("%s/%s", folder, name.text);
    if (access(where.text, F_OK) != 0 &&
        !(folder_make(folder) && file_save(where.text, file.bytes, size, false)))
        return case_fail(error, CASE_UNREADABLE, "cannot write %.1000s: %s", where.text,
                         strerror(errno));
    data_file copy = {keep_text(c, name.text), .bytes = file.bytes, .count = file.count};
    node->data.file = case_keep(c, &copy, 1, sizeof copy);
    return true;
}

static char *write_statements(const test_case *c) {
    text_buffer buffer;
    require(text_open(&buffer));
    write_style style = style_for(c, 0);
    word_scope scope;
    word_scope_enter(&scope);
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        if (!ls_op_is_bound(node->op))
            write_node(buffer.out, c, node, style);
    word_scope_leave(&scope);
    size_t length;
    return required(text_close(&buffer, &length));
}

bool body_open(body *made, test_case *c, const char *folder, case_error *error) {
    *made = (body){0};
    list_results(made, c);
    separate_results(made, c);
    rename_nodes(c);
    for (case_node *node = c->nodes; node < c->nodes + c->node_count; node++)
        if (node->op == LS_OP_CONST && node->data.kind == DATA_FILE &&
            !copy_cells(c, node, folder, error))
            return false;
    made->statements = write_statements(c);
    return true;
}

void body_close(body *made) {
    free(made->statements);
    free(made->results);
}
