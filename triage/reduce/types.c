/* The pass that tries plainer element types and drops ranges, so that a signature names a type only
 * if the bug needs it. */
#include "triage/reduce/reducer.h"

/* The plainest type comes first. */
static const ls_type by_plainness[LS_TYPE_TOTAL] = {LS_F32, LS_F16, LS_BF16, LS_F8E4M3, LS_F8E5M2,
                                                    LS_I32, LS_I8,  LS_U8,   LS_I64,    LS_BOOL};

/* What becomes of a source's data. A recipe such as `uniform` gives other cells in another domain.
 */
typedef enum data_form {
    SAME_RECIPE,
    SAME_VALUES,
    GENERIC_DATA,
    DATA_FORMS,
} data_form;

#define EVERY_NODE SIZE_MAX

static float converted(domain from, domain to, float cell) {
    return from.type == to.type ? cell : domain_nearest(to, ls_number_of(from.type, cell));
}

static void set_domain(const reducer *r, test_case *c, size_t id, domain to, data_form form) {
    case_node *node = &c->nodes[id];
    case_data *data = &node->data;
    int64_t count = id < r->sound ? ls_shape_count(best_shape(r, id)) : 0;
    if (form == SAME_VALUES && count > 0 && count <= FEW_CELLS) {
        float cells[FEW_CELLS];
        source_fill(node, count, 0, cells);
        *data = (case_data){
            .words = {(size_t)count, case_keep(c, cells, (size_t)count, sizeof *cells)}};
    } else if (data->kind == DATA_FILE && to.type != node->values.type) {
        *data = (case_data){DATA_UNIFORM, .seed = id};
    }
    float *words = case_keep(c, data->words.items, data->words.length, sizeof *words);
    for (size_t i = 0; i < data->words.length; i++)
        words[i] = converted(node->values, to, words[i]);
    patch *patches = case_keep(c, data->patches, data->patch_count, sizeof *patches);
    for (size_t i = 0; i < data->patch_count; i++)
        patches[i].word = converted(node->values, to, patches[i].word);
    data->words.items = words;
    data->patches = patches;
    node->values = to;
}

/* Whether the node chooses its type, and has chosen this one. */
static bool names_type(const case_node *node, ls_type type) {
    if (ls_op_is_source(node->op))
        return node->values.type == type;
    return ls_op_takes(node->op, LS_KEY_TYPE) && ls_attrs_type(&node->attrs) == type;
}

/* The sources that change lose their ranges, even if `to` is `from`. */
static test_case *retyped(const reducer *r, size_t only, ls_type from, ls_type to, data_form form) {
    test_case *c = case_copy(r->best);
    for (size_t id = 0; id < c->node_count; id++) {
        if ((only != EVERY_NODE && id != only) || !names_type(&c->nodes[id], from))
            continue;
        if (ls_op_is_source(c->nodes[id].op))
            set_domain(r, c, id, (domain){to}, form);
        else
            c->nodes[id].attrs.of[LS_KEY_TYPE].integer = to;
    }
    if (form == GENERIC_DATA)
        make_generic(c, 0);
    return c;
}

static bool try_type(reducer *r, size_t only, ls_type from, ls_type to) {
    for (data_form form = 0; form < DATA_FORMS; form++)
        if (propose(r, retyped(r, only, from, to, form), SAME_KIND))
            return true;
    return false;
}

/* Any type may become F32. Otherwise floats stay floats, and integers stay integers. */
static bool can_become(ls_type from, ls_type to) {
    return to == LS_F32 || ls_is_float(to) == ls_is_float(from);
}

static bool try_plainer_types(reducer *r, size_t only, ls_type from) {
    for (const ls_type *to = by_plainness; *to != from; to++)
        if (can_become(from, *to) && try_type(r, only, from, *to))
            return true;
    return false;
}

void propose_other_types(reducer *r) {
    FOR_EACH_TYPE (from)
        FOR_EACH_TYPE (to)
            if (from != LS_F32 && from != to && can_become(from, to) &&
                ls_types_have(case_types(r->best), from))
                propose(r, retyped(r, EVERY_NODE, from, to, SAME_VALUES), SAME_KIND);
}

void reduce_types(reducer *r) {
    FOR_EACH_TYPE (type)
        if (ls_types_have(case_types(r->best), type))
            try_plainer_types(r, EVERY_NODE, type);
    // A type may be needed in one place only, as by a scale or by one factor of a matmul.
    for (size_t id = 0; id < r->best->node_count && reducer_has_time(r); id++) {
        FOR_EACH_TYPE (type)
            if (id < r->best->node_count && names_type(&r->best->nodes[id], type))
                try_plainer_types(r, id, type);
        if (id < r->best->node_count && r->best->nodes[id].values.has_range)
            try_type(r, id, r->best->nodes[id].values.type, r->best->nodes[id].values.type);
    }
}
