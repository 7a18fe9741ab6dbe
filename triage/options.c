#include "triage/options.h"

#include "oracle/case/edit.h"
#include "oracle/case/spelling.h"
#include "triage/operands.h"

#include <stdio.h>
#include <string.h>

static void add(op_options *options, const char *name, const char *phrase) {
    size_t at = 0;
    while (at < options->count && strcmp(options->items[at].name, name) < 0)
        at++;
    if (options->count == MOST_OPTIONS ||
        (at < options->count && strcmp(options->items[at].name, name) == 0))
        return;
    op_option *item = &options->items[at];
    memmove(item + 1, item, (options->count++ - at) * sizeof *item);
    item->name = name;
    snprintf(item->phrase, sizeof item->phrase, "%s", phrase);
}

static void add_key(op_options *options, const ls_node *node, ls_key key) {
    const ls_key_info *info = &ls_keys[key];
    ls_value value = node->attrs.of[key];
    bool is_optional = ls_ops[node->op].optional >> key & 1;
    char phrase[sizeof options->items->phrase];
    if (info->kind == LS_KIND_CHOICE) {
        snprintf(phrase, sizeof phrase, "%s=%s", info->name, info->choices[value.integer]);
        add(options, info->choices[value.integer], phrase);
    } else if (is_optional || (key == LS_KEY_GROUPS && value.integer > 1)) {
        snprintf(phrase, sizeof phrase, "%s=%d", info->name, value.integer != 0);
        add(options, info->name, info->kind == LS_KIND_FLAG ? phrase : info->name);
    }
    for (size_t i = 0; key == LS_KEY_PADS && i < value.list.length; i++)
        if (value.list.items[i] < 0)
            add(options, "crop", "a pad below zero");
}

static void add_parent(op_options *options, ls_op op, size_t parent) {
    bool is_weight = ls_op_takes(op, LS_KEY_EPS) && parent == (size_t)ls_ops[op].arity;
    if (ls_op_has_mask_in(op, parent))
        add(options, "mask", "a mask");
    else if (ls_ops[op].rule == LS_RULE_PAD)
        add(options, "value", "a value to pad with");
    else
        add(options, is_weight ? "weight" : "bias", is_weight ? "a weight" : "a bias");
}

static void add_node(op_options *options, const ls_graph *graph, const ls_node *node) {
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_attrs_hold(&node->attrs, node->op, key))
            add_key(options, node, key);
    for (size_t i = (size_t)ls_ops[node->op].arity; i < node->parents.length; i++)
        add_parent(options, node->op, i);
    if (node->op != LS_OP_ATTENTION || node->shape.rank < 3)
        return;
    int heads = node->shape.rank - 3;
    if (node->shape.extents[heads] !=
        graph->nodes[ls_graph_operand(graph, node, 1)].shape.extents[heads])
        add(options, "grouped-heads", "fewer heads of keys");
}

static void add_spellings(op_options *options, const test_case *c) {
    for (const case_node *node = c->nodes; node < c->nodes + c->node_count; node++) {
        const spelling_info *info = &spelling_table[node->spelling];
        char phrase[sizeof options->items->phrase];
        snprintf(phrase, sizeof phrase, "as=%s", info->word);
        if (node->spelling != SPELLED_PLAIN)
            add(options, info->need, phrase);
    }
}

static op_options gather_options(const test_case *c, bool runs) {
    op_options options = {0};
    if (runs)
        add_spellings(&options, c);
    if (!ops_any(ops_in_both(case_ops(c), ops_where(op_is_of_format_5))) ||
        case_refusal(c).kind != LS_OK)
        return options;
    instance built;
    bool is_open = instance_open(&built, c);
    for (size_t id = 0; is_open && id < c->node_count; id++)
        if (op_is_of_format_5(c->nodes[id].op))
            add_node(&options, built.graph, ls_graph_node(built.graph, (int64_t)id));
    instance_close(&built);
    unsigned flags = runs ? operand_flags(c) : 0;
    if (flags & HAS_BAD_INDEX)
        add(&options, "bad-index", "an index out of range");
    if (flags & HAS_NEGATIVE_INDEX)
        add(&options, "negative-index", "an index below zero");
    if (flags & HAS_REPEATED_INDEX)
        add(&options, "repeated-index", "a repeated index");
    if (flags & HAS_TIE)
        add(&options, "tie", "a tie");
    if (flags & HAS_MASKED_ROW)
        add(&options, "masked-row", "a fully masked row");
    return options;
}

op_options written_options(const test_case *c) {
    return gather_options(c, false);
}

op_options options_of(const test_case *c) {
    return gather_options(c, true);
}
