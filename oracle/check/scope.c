#include "oracle/check/scope.h"

#include "oracle/case/template.h"

typedef struct family {
    const ls_graph *graph;
    const ls_node *node;
} family;

static const ls_shape *operand_shape(const void *context, size_t parent) {
    const family *of = context;
    return &of->graph->nodes[ls_graph_operand(of->graph, of->node, parent)].shape;
}

static const char *lack_for(const support *s, const instance *built, int64_t id) {
    const ls_node *node = ls_graph_node(built->graph, id);
    if (!ls_op_is_source(node->op))
        return support_lacks(s, node->op, &node->attrs, &node->shape, node->parents.length,
                             operand_shape, &(family){built->graph, node});
    if (!supports_source(s, &node->shape))
        return "that shape";
    return supports_words(s, built->sources[id]->cells, built->sources[id]->count) ? NULL
                                                                                   : "those values";
}

bool is_in_scope(const trial *t, verdict *v) {
    const test_case *c = t->built.c;
    const check_terms *terms = t->options->terms;
    if (has_template(terms) && !is_instance_of(c, template_of(terms->template_text)))
        return verdict_fail(v, OUTCOME_DECLINED, "it is not the template's graph");
    const support *s = t->backend->supports;
    for (size_t id = 0; s && !s->has_kernels && id < c->node_count; id++) {
        const char *lack = lack_for(s, &t->built, (int64_t)id);
        if (lack)
            return verdict_fail(v, OUTCOME_DECLINED, "%s: it does not take %s",
                                ls_ops[c->nodes[id].op].name, lack);
    }
    return true;
}
