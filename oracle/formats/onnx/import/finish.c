#include "oracle/formats/onnx/import/finish.h"

#include "oracle/case/edit.h"
#include "oracle/support/status.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    LONGEST_NAME = 200,
};

/* By id. A value that a Shape reads is kept too, so that a cut of the model can know its shape. */
static bool *find_kept(importer *im, ls_list outputs) {
    bool *is_kept = import_scratch(im, im->draft_count, sizeof *is_kept);
    for (size_t i = 0; i < outputs.length; i++)
        if (outputs.items[i] >= 0)
            is_kept[outputs.items[i]] = true;
    bool is_unfinished = im->has_failed || im->unsupported_count > 0;
    for (size_t id = im->draft_count; id-- > 1;) {
        const draft *each = &im->drafts[id];
        if (!each->has_stand_ins)
            is_kept[id] |= ls_op_is_bound(each->node.op) ||
                           (each->varies && (each->is_measured || is_unfinished));
        for (size_t i = 0; is_kept[id] && i < each->node.parents.length; i++)
            is_kept[each->node.parents.items[i]] = true;
    }
    return is_kept;
}

static void refuse_wide_cells(importer *im, draft *source) {
    const int64_t *cell = source->wide;
    const int64_t *last = cell + source->node.data.words.length - 1;
    while (cell < last && *cell >= -INT32_MAX && *cell <= INT32_MAX)
        cell++;
    im->subject = source->node.name;
    import_fail(im, CASE_UNSUPPORTED, "cell %td is %" PRId64 ", which is past 32 bits",
                cell - source->wide, *cell);
    source->node.data = (case_data){DATA_IOTA}; // The stand-ins do not outlive the import.
}

static void add_to_case(importer *im, size_t id, int64_t *case_ids) {
    if (im->drafts[id].wide)
        refuse_wide_cells(im, &im->drafts[id]);
    case_node node = im->drafts[id].node;
    int64_t *parents = (int64_t *)node.parents.items;
    for (size_t i = 0; i < node.parents.length; i++)
        parents[i] = case_ids[parents[i]];
    node.op = im->c->node_count == 0 ? LS_OP_INPUT : node.op;
    node.name = NULL;
    case_ids[id] = (int64_t)im->c->node_count;
    required(case_add_node(im->c, &node));
}

/* A case must start with its one input. The first draft serves if the model has none. Returns each
 * draft's id in the case, or -1. */
static int64_t *add_kept(importer *im, const bool *is_kept) {
    int64_t *case_ids = import_scratch(im, im->draft_count, sizeof *case_ids);
    size_t first = 0;
    for (size_t id = im->draft_count; id-- > 0;) {
        case_ids[id] = -1;
        first = is_kept[id] && ls_op_is_bound(im->drafts[id].node.op) ? id : first;
    }
    add_to_case(im, first, case_ids);
    for (size_t id = 1; id < im->draft_count; id++)
        if (is_kept[id] && id != first)
            add_to_case(im, id, case_ids);
    im->subject = NULL;
    if (im->c->node_count > CASE_MAX_NODES)
        import_fail(im, CASE_LIMIT, "a case has at most %d nodes", CASE_MAX_NODES);
    return case_ids;
}

/* Gives a node of the case that has no name yet an unused one that resembles `name`. */
static void name_node(importer *im, name_table *taken, int64_t id, const char *name) {
    if (id < 0 || im->c->nodes[id].name)
        return;
    char text[LONGEST_NAME + 48];
    int length =
        snprintf(text, sizeof text, "%s%.*s",
                 !name[0] || isdigit((unsigned char)name[0]) ? "_" : "", LONGEST_NAME, name);
    for (char *letter = text; *letter; letter++)
        if (!isascii(*letter) || !isalnum(*letter))
            *letter = '_';
    for (int64_t n = id; import_find_name(taken, text) >= 0; n += (int64_t)im->c->node_count)
        snprintf(text + length, sizeof text - (size_t)length, "_%" PRId64, n);
    im->c->nodes[id].name = case_keep(im->c, text, strlen(text) + 1, 1);
    import_add_name(im, taken, im->c->nodes[id].name, id);
}

/* The outputs have the first choice, and the steps within an op the last. */
static void name_nodes(importer *im, ls_list outputs, const int64_t *case_ids) {
    name_table taken = {0};
    for (size_t i = 0; i < outputs.length; i++)
        if (outputs.items[i] >= 0)
            name_node(im, &taken, case_ids[outputs.items[i]],
                      im->drafts[outputs.items[i]].node.name);
    for (int is_value = 1; is_value >= 0; is_value--)
        for (size_t id = 0; id < im->draft_count; id++)
            if (im->drafts[id].is_value == is_value)
                name_node(im, &taken, case_ids[id], im->drafts[id].node.name);
    names_free(&taken);
}

static void tell_value(importer *im, const char *name, const int64_t *case_ids) {
    int64_t id = import_find_name(&im->scope->values, onnx_text(name)) - 1;
    if (id < 0 || case_ids[id] < 0)
        return;
    ls_shape shape = import_shape(im, id);
    im->around->listener->on_value(im->around->listener, name, &im->c->nodes[case_ids[id]], &shape);
}

static void tell_values(importer *im, const Onnx__GraphProto *graph, const int64_t *case_ids) {
    for (size_t i = 0; i < graph->n_input; i++)
        tell_value(im, graph->input[i]->name, case_ids);
    for (size_t i = 0; i < graph->n_initializer; i++)
        tell_value(im, graph->initializer[i]->name, case_ids);
    for (size_t place = 0; place < graph->n_node; place++)
        for (size_t i = 0; i < graph->node[place]->n_output; i++)
            tell_value(im, graph->node[place]->output[i], case_ids);
}

void finish_case(importer *im, const Onnx__GraphProto *graph, ls_list outputs) {
    const int64_t *case_ids = add_kept(im, find_kept(im, outputs));
    name_nodes(im, outputs, case_ids);
    for (size_t i = 0; i < outputs.length; i++)
        require(case_list_append(im->c, &im->c->outputs,
                                 outputs.items[i] < 0 ? -1 : case_ids[outputs.items[i]]));
    if (im->around->listener)
        tell_values(im, graph, case_ids);
}
