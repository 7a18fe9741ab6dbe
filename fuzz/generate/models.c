#include "fuzz/generate/models.h"

#include "fuzz/generate/intent.h"
#include "oracle/case/read.h"
#include "oracle/support/status.h"

#include <string.h>

/* The build makes these from the files of models/. */
extern const char *const model_texts[];
extern const size_t model_text_count;

static void append(model *m, ls_list *list, size_t id) {
    int64_t *items =
        required(ls_arena_grow(&m->arena, (int64_t *)list->items, list->length, sizeof *items));
    items[list->length] = (int64_t)id;
    *list = (ls_list){list->length + 1, items};
}

bool model_open(model *m, const test_case *c) {
    *m = (model){c};
    m->shapes = required(ls_arena_new(&m->arena, c->node_count, sizeof *m->shapes));
    bool *is_read = required(ls_arena_new(&m->arena, c->node_count, sizeof *is_read));
    for (size_t id = 0; id < c->node_count; id++) {
        const case_node *node = &c->nodes[id];
        if (intend(node, id, m->shapes, &m->shapes[id]) != LS_OK)
            return false;
        if (!is_model_op(node))
            continue;
        append(m, &m->ops, id);
        for (size_t i = 0; i < node->parents.length; i++)
            is_read[node->parents.items[i]] = true;
    }
    for (size_t i = 0; i < m->ops.length; i++)
        if (!is_read[m->ops.items[i]])
            append(m, &m->sinks, (size_t)m->ops.items[i]);
    return m->ops.length > 0;
}

void model_close(model *m) {
    ls_arena_free(&m->arena);
}

const model *built_in_models(size_t *count) {
    static ls_arena arena;
    static model *models;
    if (!models) {
        models = required(ls_arena_new(&arena, model_text_count, sizeof *models));
        for (size_t i = 0; i < model_text_count; i++) {
            case_error error;
            const char *text = model_texts[i];
            require(model_open(&models[i], required(case_read(text, strlen(text), &error))));
        }
    }
    *count = model_text_count;
    return models;
}
