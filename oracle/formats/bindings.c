#include "oracle/formats/bindings.h"

#include "oracle/formats/values.h"

#include <stdio.h>
#include <string.h>

const binding *binding_named(const bindings *given, const char *name, bool is_input) {
    for (size_t i = 0; i < given->count; i++)
        if (given->items[i].is_input == is_input && strcmp(given->items[i].name, name) == 0)
            return &given->items[i];
    return NULL;
}

bool binds_any_input(const bindings *given) {
    for (size_t i = 0; i < given->count; i++)
        if (given->items[i].is_input)
            return true;
    return false;
}

static bool bind_input(test_case *c, const binding *input, case_error *error) {
    char names[200] = "";
    for (case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        size_t used = strlen(names);
        if (!ls_op_is_source(node->op))
            continue;
        snprintf(names + used, sizeof names - used, " %s", node->name);
        if (strcmp(node->name, input->name) != 0)
            continue;
        if (!check_source_data(node, &input->shape, &input->data, "its --input", error))
            return false;
        node->data = input->data;
        return true;
    }
    return case_fail(error, CASE_SYNTAX, "--input names `%s`, but the sources are:%s", input->name,
                     names);
}

bool bind_inputs(test_case *c, const bindings *given, case_error *error) {
    for (size_t i = 0; i < given->count; i++)
        if (given->items[i].is_input && !bind_input(c, &given->items[i], error))
            return false;
    size_t kept = 0;
    for (size_t i = 0; i < c->expectation_count; i++)
        if (c->expectations[i].kind == EXPECT_REFUSAL)
            c->expectations[kept++] = c->expectations[i];
    c->expectation_count = kept;
    return true;
}
