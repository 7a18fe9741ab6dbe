#include "triage/known.h"

#include "lib/ref/denote.h"
#include "oracle/case/edit.h"
#include "oracle/case/expect.h"
#include "oracle/case/instance.h"
#include "oracle/case/read.h"
#include "oracle/case/write.h"
#include "oracle/formats/data_files.h"
#include "triage/reduce/reduce.h"

#include <stdlib.h>
#include <string.h>

/* The op node of `c` that the reduced case ends with, or -1. Reducing keeps the names. */
static int64_t find_culprit(const test_case *c, const char *reduced) {
    case_error error;
    test_case *small = case_read_with_files(reduced, strlen(reduced), &error);
    int64_t found = -1;
    for (size_t id = 0; small && id < c->node_count; id++)
        if (!ls_op_is_source(c->nodes[id].op) &&
            strcmp(c->nodes[id].name, small->nodes[small->node_count - 1].name) == 0)
            found = (int64_t)id;
    case_free(small);
    return found;
}

/*
 * Replaces a node by a source that holds `value`. Its parents become outputs, so that they are
 * still checked. Its own pins were checked already, and are dropped.
 */
static void freeze(test_case *c, int64_t id, const ls_tensor *value) {
    ls_list outputs = {0};
    const ls_list kept[] = {c->outputs, c->nodes[id].parents};
    for (size_t list = 0; list < 2; list++)
        for (size_t i = 0; i < kept[list].length; i++)
            require(case_list_append(c, &outputs, kept[list].items[i]));
    c->outputs = outputs;
    size_t pins = 0;
    for (size_t i = 0; i < c->expectation_count; i++)
        if (c->expectations[i].node != id)
            c->expectations[pins++] = c->expectations[i];
    c->expectation_count = pins;
    case_set_source(c, (size_t)id, &value->shape, (case_data){.words = words_of(value)});
}

/*
 * The text of the case with the failing node replaced by a param of the reference's value, or NULL
 * if there is no such node or value.
 */
static char *without_culprit(const work_order *order, const char *text, size_t length,
                             const char *reduced) {
    case_error error;
    test_case *c = case_decode_mapped(text, length, order->has_files, &error);
    int64_t id = c && case_refusal(c).kind == LS_OK ? find_culprit(c, reduced) : -1;
    instance built = {0};
    ls_tensor **values = id >= 0 && instance_open(&built, c) && instance_load(&built, 0)
                             ? values_to_freeze(&built, order->info->is_foreign)
                             : NULL;
    char *rest = NULL;
    if (values) {
        test_case *changed = case_copy(c);
        freeze(changed, id, values[built.graph->index_of[id]]);
        rest = required(case_write(changed, (write_style){.raw_words = true}, &length));
        case_free(changed);
    }
    ls_ref_values_free(built.graph, values);
    instance_close(&built);
    case_free(c);
    return rest;
}

const char *recognise(const triager *t, json_t *known, const char *text, size_t length,
                      char **rest) {
    const char *first = NULL;
    *rest = NULL;
    // Each round takes an op out of the case, so the rounds come to an end.
    for (int round = 0; text && json_object_size(known) > 0; round++) {
        witness w = {t->judges, t->order, .suspects_hang = true};
        if (!witness_find(&w, text, length, round == 0 ? FIND_ROUNDS : 1)) {
            if (verdict_status(&w.seen.verdict) == STATUS_TROUBLE)
                return NULL;
            break;
        }
        char *reduced = witness_reduce(&w, text, length, REDUCE_SECONDS);
        const char *name = findings_match(known, signature_of(&w, reduced).text);
        char *next =
            name && w.is_reducible ? without_culprit(&t->order, text, length, reduced) : NULL;
        free(reduced);
        if (!name)
            return NULL;
        first = first ? first : name;
        free(*rest);
        text = *rest = next;
        length = next ? strlen(next) : 0;
    }
    free(*rest);
    *rest = NULL;
    return first;
}
