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

const test_case *template_of(const char *text) {
    static char *last_text;
    static test_case *last;
    if (!last_text || strcmp(text, last_text) != 0) {
        free(last_text);
        case_free(last);
        case_error error;
        last_text = required(strdup(text));
        last = required(template_read(text, strlen(text), &error));
    }
    return last;
}

/* What the first extent of that size in the pattern has become. */
static int64_t image_of(const test_case *c, const test_case *pattern, int64_t extent) {
    for (size_t id = 0; extent != 1 && id < pattern->node_count; id++) {
        ls_list extents = pattern->nodes[id].attrs.of[LS_KEY_SHAPE].list;
        for (size_t axis = 0; ls_op_is_source(pattern->nodes[id].op) && axis < extents.length;
             axis++)
            if (extents.items[axis] == extent)
                return c->nodes[id].attrs.of[LS_KEY_SHAPE].list.items[axis];
    }
    return extent;
}

static bool is_like(const case_node *node, const case_node *model) {
    if (node->op != model->op || !lists_equal(node->parents, model->parents))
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
    for (size_t id = 0; id < c->node_count; id++) {
        ls_list extents = pattern->nodes[id].attrs.of[LS_KEY_SHAPE].list;
        for (size_t axis = 0; ls_op_is_source(c->nodes[id].op) && axis < extents.length; axis++)
            if (c->nodes[id].attrs.of[LS_KEY_SHAPE].list.items[axis] !=
                image_of(c, pattern, extents.items[axis]))
                return false;
    }
    return true;
}
