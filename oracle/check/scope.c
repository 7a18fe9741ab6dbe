#include "oracle/check/scope.h"

#include "oracle/case/template.h"
#include <math.h>

static const char *lack_for(const support *s, const instance *built, int64_t id) {
    const ls_node *node = ls_graph_node(built->graph, id);
    if (!ls_op_is_source(node->op))
        return support_lacks(s, node->op, &node->attrs, &node->shape, node->parents.length,
                             ls_operand_shape, &(ls_node_in_graph){built->graph, node});
    if (!supports_source(s, &node->shape))
        return ls_types_have(supported_types(s), node->shape.type)
                   ? "that shape"
                   : ls_types[node->shape.type].name;
    const ls_tensor *source = built->sources[id];
    return !source || supports_words(s, source) ? NULL : "those values";
}

/* Whether the inputs are within --values. A template's consts are part of its graph, not inputs. */
static bool is_in_range(const instance *built, const check_terms *terms) {
    support range = {.least = terms->least_value, .most = terms->most_value};
    for (size_t id = 0; id < built->c->node_count; id++) {
        const ls_tensor *source = built->sources[id];
        if (source && (ls_op_is_bound(built->c->nodes[id].op) || !has_template(terms)) &&
            !supports_words(&range, source))
            return false;
    }
    return true;
}

bool is_in_scope(const trial *t, verdict *v) {
    const test_case *c = t->built.c;
    const check_terms *terms = t->options->terms;
    if (has_template(terms) && !is_instance_of(t->written, template_of(terms->template_text)))
        return verdict_leave_out(v, "it is not the template's graph");
    if (terms && has_value_range(terms) && !is_in_range(&t->built, terms))
        return verdict_leave_out(v, "an input is outside --values");
    const support *s = t->backend->supports;
    FOR_EACH_TYPE (type)
        if (s && ls_types_have(s->uninstalled_types, type) && ls_types_have(case_types(c), type))
            return verdict_leave_out(v, "%s needs the Python package ml_dtypes, which is missing",
                                     ls_types[type].name);
    return gets_original(t->backend, c) || is_declared(t, v);
}

bool is_declared(const trial *t, verdict *v) {
    const test_case *c = t->built.c;
    const support *s = t->backend->supports;
    for (size_t id = 0; s && !s->has_kernels && id < c->node_count; id++) {
        const char *lack = lack_for(s, &t->built, (int64_t)id);
        if (lack)
            return verdict_leave_out(v, "%s: it does not take %s", ls_ops[c->nodes[id].op].name,
                                     lack);
    }
    return true;
}

static bool holds_excluded(const ls_tensor *operand, exclusion which) {
    for (int64_t i = 0; ls_is_float(operand->shape.type) && i < operand->count; i++)
        if (which == EXCLUDED_NAN ? isnan(operand->cells[i]) : isinf(operand->cells[i]))
            return true;
    return false;
}

static bool avoids_excluded_data(const trial *t, verdict *v) {
    unsigned excluded = t->options->terms ? t->options->terms->excluded_data : 0;
    if (!excluded)
        return true;
    support taken = support_start();
    taken.excludes = excluded & NO_SPECIAL_VALUES;
    for (size_t id = 0; id < t->built.c->node_count; id++) {
        const ls_tensor *value = t->values[t->built.graph->index_of[id]];
        if (value->count == 0 && excluded & NO_EMPTY_TENSORS)
            return verdict_leave_out(v, "--exclude: it has an empty tensor");
        if (!supports_words(&taken, value))
            return verdict_leave_out(v, "--exclude: it reads or computes a special value");
    }
    return true;
}

bool avoids_exclusions(const trial *t, verdict *v) {
    const ls_graph *graph = t->built.graph;
    for (exclusion which = 0; t->options->terms && which < EXCLUSIONS; which++) {
        op_set ops = t->options->terms->liberties.excluded[which];
        for (size_t id = 0; ops_any(ops) && id < graph->id_count; id++) {
            const ls_node *node = ls_graph_node(graph, (int64_t)id);
            for (size_t i = 0; ops_have(ops, node->op) && i < node->parents.length; i++)
                if (holds_excluded(t->values[ls_graph_operand(graph, node, i)], which))
                    return verdict_leave_out(v, "%s: the contract excludes %s",
                                             ls_ops[node->op].name,
                                             which == EXCLUDED_NAN ? "NaN" : "infinities");
        }
    }
    return avoids_excluded_data(t, v);
}
