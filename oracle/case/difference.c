#include "oracle/case/difference.h"

#include "lib/tensor/word.h"

#include <string.h>

bool lists_equal(ls_list a, ls_list b) {
    return a.length == b.length &&
           (a.length == 0 || memcmp(a.items, b.items, a.length * sizeof *a.items) == 0);
}

bool words_equal(word_list a, word_list b) {
    size_t same = 0;
    while (same < a.length && same < b.length &&
           ls_word_of(a.items[same]) == ls_word_of(b.items[same]))
        same++;
    return same == a.length && same == b.length;
}

static bool files_equal(const data_file *a, const data_file *b) {
    return strcmp(a->path, b->path) == 0 && a->offset == b->offset &&
           strcmp(a->tensor ? a->tensor : "", b->tensor ? b->tensor : "") == 0;
}

bool data_equal(const case_data *a, const case_data *b) {
    if (a->kind != b->kind || a->seed != b->seed || !words_equal(a->words, b->words) ||
        a->patch_count != b->patch_count ||
        (a->kind == DATA_FILE && !files_equal(a->file, b->file)))
        return false;
    for (size_t i = 0; i < a->patch_count; i++)
        if (a->patches[i].index != b->patches[i].index ||
            ls_word_of(a->patches[i].word) != ls_word_of(b->patches[i].word))
            return false;
    return true;
}

bool attributes_equal(const ls_attrs *first, const ls_attrs *second, ls_key key) {
    const ls_value *a = &first->of[key];
    const ls_value *b = &second->of[key];
    if (ls_attrs_omit(first, key) != ls_attrs_omit(second, key))
        return false;
    if (ls_key_is_list(key))
        return lists_equal(a->list, b->list);
    if (ls_keys[key].kind == LS_KIND_WORD)
        return ls_word_of(a->word) == ls_word_of(b->word);
    return a->integer == b->integer;
}

static const char *compare_nodes(const case_node *a, const case_node *b) {
    if (strcmp(a->name, b->name) != 0 || a->op != b->op)
        return "a node's name or op";
    if (!lists_equal(a->parents, b->parents))
        return "a node's parents";
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_op_takes(a->op, key) && !attributes_equal(&a->attrs, &b->attrs, key))
            return ls_keys[key].name;
    if (a->has_declared != b->has_declared || !lists_equal(a->declared, b->declared))
        return "a declared shape";
    if (!domains_equal(a->values, b->values))
        return "a source's type or range";
    if (!layouts_equal(&a->layout, &b->layout))
        return "a source's layout";
    if (a->spelling != b->spelling)
        return "a spelling";
    return data_equal(&a->data, &b->data) ? NULL : "a node's data";
}

static bool dims_equal(const case_dim *a, const case_dim *b) {
    return strcmp(a->name, b->name) == 0 && a->value == b->value && a->least == b->least &&
           a->most == b->most && a->multiple == b->multiple;
}

static bool expectations_equal(const expectation *a, const expectation *b) {
    return a->kind == b->kind && a->refusal == b->refusal && a->node == b->node &&
           a->type == b->type && a->hash == b->hash && lists_equal(a->shape, b->shape) &&
           words_equal(a->words, b->words);
}

case_difference case_compare(const test_case *a, const test_case *b) {
    if (a->node_count != b->node_count || a->expectation_count != b->expectation_count ||
        a->dim_count != b->dim_count)
        return (case_difference){.what = "the number of statements"};
    for (size_t i = 0; i < a->dim_count; i++)
        if (!dims_equal(&a->dims[i], &b->dims[i]))
            return (case_difference){.what = "a dim"};
    for (int key = 0; key < SETTING_TOTAL; key++)
        if (a->settings[key] != b->settings[key])
            return (case_difference){.what = setting_table[key].name};
    for (size_t id = 0; id < a->node_count; id++) {
        const char *what = compare_nodes(&a->nodes[id], &b->nodes[id]);
        if (what)
            return (case_difference){what, a->nodes[id].at};
    }
    for (size_t i = 0; i < a->expectation_count; i++)
        if (!expectations_equal(&a->expectations[i], &b->expectations[i]))
            return (case_difference){"an expectation", a->expectations[i].at};
    return (case_difference){.what = lists_equal(a->outputs, b->outputs) ? NULL : "the outputs"};
}
