#include "triage/upstream/plain_words.h"

#include "lib/ir/verify.h"
#include "oracle/backends/placing.h"
#include "oracle/case/instance.h"
#include "oracle/case/word_text.h"
#include "oracle/case/write.h"
#include "oracle/support/text_buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TOLD_NODES = 40,
    MOST_TOLD_CELLS = 32,
};

/* A case's names are identifiers, so backticks are enough for them. */
static void write_names(FILE *out, const test_case *c, ls_list ids) {
    for (size_t i = 0; i < ids.length; i++) {
        const char *before = i + 1 < ids.length ? ", " : " and ";
        fprintf(out, "%s`%s`", i > 0 ? before : "", c->nodes[ids.items[i]].name);
    }
}

static void write_cells(FILE *out, const ls_tensor *cells) {
    fputs(cells->count > 1 ? ", holding in row-major order `" : ", holding `", out);
    for (int64_t i = 0; i < cells->count && i < MOST_TOLD_CELLS; i++)
        fprintf(out, "%s%s", i > 0 ? ", " : "",
                cell_format(cells->shape.type, cells->cells[i]).text);
    fputs(cells->count > MOST_TOLD_CELLS ? "` and so on" : "`", out);
}

static void write_layout(FILE *out, const source_layout *given) {
    for (int place = 0; place < given->order_length; place++)
        fprintf(out, place > 0 ? ", %d" : ". In memory its axes lie in the order %d",
                given->order[place]);
    if (given->pad > 0)
        fprintf(out, ". Each row is followed by %" PRId64 " unused element%s", given->pad,
                given->pad == 1 ? "" : "s");
}

/* They are what follows the parents in the node's statement. */
static void write_attributes(FILE *out, const test_case *c, const case_node *node) {
    text_buffer head;
    require(text_open(&head));
    write_node_head(head.out, c, node, (write_style){0});
    char *text = required(text_close(&head, &(size_t){0}));
    const char *rest = text;
    for (size_t word = 0; rest && word < 3 + node->parents.length; word++)
        rest = strchr(rest + 1, ' ');
    if (rest)
        fprintf(out, " with `%s`", rest + 1);
    free(text);
}

static void write_one_node(FILE *out, const instance *built, int64_t id) {
    const case_node *node = &built->c->nodes[id];
    const ls_shape *shape = &ls_graph_node(built->graph, id)->shape;
    fprintf(out, "- `%s` is ", node->name);
    if (ls_op_is_source(node->op)) {
        fputs(node->op == LS_OP_CONST ? "a constant" : "an input", out);
    } else {
        fprintf(out, "the `%s` of ", ls_ops[node->op].name);
        write_names(out, built->c, node->parents);
        write_attributes(out, built->c, node);
        fputc(',', out);
    }
    fprintf(out, " of type %s and shape `%s`", ls_types[shape->type].name,
            ls_shape_format(shape).text);
    if (built->sources[id] && built->sources[id]->count > 0)
        write_cells(out, built->sources[id]);
    write_layout(out, &node->layout);
    fputs(".\n", out);
}

static void write_settings(FILE *out, const test_case *c, const verdict *failure) {
    static const char *const arrangements[PLACEMENTS] = {
        [PLACED_COLUMN_MAJOR] = "are column-major",
        [PLACED_EVERY_OTHER] = "take every other element of their buffers along the last axis",
        [PLACED_BACKWARDS] = "have negative strides",
        [PLACED_PADDED_ROWS] = "have a gap of one element after each row",
    };
    const int64_t *settings = c->settings;
    int64_t arrangement = settings[SETTING_LAYOUT] + failure->by.stepping;
    if (arrangement < PLACEMENTS && arrangements[arrangement])
        fprintf(out, "- The inputs %s.\n", arrangements[arrangement]);
    if (settings[SETTING_OFFSET] > 0)
        fprintf(out, "- The buffers are misaligned by %" PRId64 " elements.\n",
                settings[SETTING_OFFSET]);
    if (settings[SETTING_THREADS] > 1)
        fprintf(out, "- It runs on %" PRId64 " threads.\n", settings[SETTING_THREADS]);
    if (settings[SETTING_INPLACE])
        fputs("- A result may overwrite its operand.\n", out);
    if (failure->run > 0)
        fprintf(out, "- The same program has run %" PRId64 " times before, on other inputs.\n",
                failure->run);
}

void write_in_plain_words(FILE *out, const test_case *c, const verdict *failure) {
    instance built;
    word_scope scope;
    word_scope_enter(&scope);
    if (instance_open(&built, c) && c->node_count <= MOST_TOLD_NODES &&
        ls_verify_graph(built.graph, NULL) == LS_OK && instance_load(&built, failure->run)) {
        fputc('\n', out);
        for (size_t id = 0; id < c->node_count; id++)
            write_one_node(out, &built, (int64_t)id);
        fputs(c->outputs.length > 1 ? "- The outputs are " : "- The output is ", out);
        write_names(out, c, c->outputs);
        fputs(".\n", out);
        write_settings(out, c, failure);
    }
    word_scope_leave(&scope);
    instance_close(&built);
}
