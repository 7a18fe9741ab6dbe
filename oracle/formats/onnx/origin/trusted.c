#include "oracle/formats/onnx/origin/trusted.h"

#include "oracle/formats/mapping.h"
#include "oracle/formats/onnx/origin/extract.h"
#include "oracle/formats/safetensors.h"
#include "oracle/support/status.h"

#include <stdlib.h>

void trust_open(trust *t, const onnx_origin *whole) {
    *t = (trust){whole, required(calloc(whole->model->graph->n_node + 1, sizeof(bool))),
                 .results.items = required(calloc(whole->value_count + 1, sizeof(binding)))};
}

void trust_close(trust *t) {
    free(t->is_trusted);
    free(t->results.items);
    case_free(t->results.holder);
    *t = (trust){0};
}

static void trust_node(trust *t, int64_t place) {
    t->count += !t->is_trusted[place];
    t->is_trusted[place] = true;
}

void trust_producer_of(trust *t, const char *value) {
    const origin_value *found = origin_value_named(t->whole, value);
    if (found && found->producer >= 0)
        trust_node(t, found->producer);
}

static bool is_trusted_result(const trust *t, const origin_value *value) {
    return value->producer >= 0 && t->is_trusted[value->producer];
}

char *model_of_trusted_results(trust *t, size_t *length) {
    const onnx_origin *o = t->whole;
    extraction e;
    extract_open(&e, o);
    extract_keep_inputs(&e);
    t->results.count = 0;
    for (const origin_value *value = o->values; value < o->values + o->value_count; value++) {
        if (!is_trusted_result(t, value) || !(value->is_read || value->output))
            continue;
        extract_output(&e, value, value->output, NULL);
        t->results.items[t->results.count++] = (binding){value->name};
    }
    char *bytes = extract_pack(&e, length);
    extract_close(&e);
    return bytes;
}

static void trust_readers_of_missing_results(trust *t) {
    const onnx_origin *o = t->whole;
    bool *is_missing = required(calloc(o->value_count + 1, sizeof *is_missing));
    for (size_t i = 0; i < t->results.count; i++)
        is_missing[origin_value_named(o, t->results.items[i].name) - o->values] =
            !t->results.items[i].is_input;
    for (size_t place = 0; place < o->model->graph->n_node; place++)
        for (size_t i = 0; i < o->reads[place].length; i++)
            if (is_missing[o->reads[place].items[i]])
                trust_node(t, (int64_t)place);
    free(is_missing);
}

bool trust_read_results(trust *t, const char *file, case_error *error) {
    case_free(t->results.holder);
    test_case *holder = t->results.holder = required(case_new());
    const mapping *mapped = case_map(holder, file, error);
    json_t *header = mapped ? safetensors_header(mapped, error) : NULL;
    for (size_t i = 0; header && i < t->results.count; i++) {
        binding *result = &t->results.items[i];
        int64_t offset;
        case_error ignored;
        result->is_input =
            safetensors_find(mapped, header, path_of("%zu", i).text, &result->shape, &offset,
                             &ignored) &&
            data_in_mapping(holder, mapped, offset, &result->shape, &result->data, &ignored);
    }
    if (!header)
        return false;
    json_decref(header);
    trust_readers_of_missing_results(t);
    return true;
}

/* By value: whether its cells follow from those of an input or of a trusted result. */
static bool *find_varying_values(const trust *t) {
    const onnx_origin *o = t->whole;
    bool *varies = required(calloc(o->value_count + 1, sizeof *varies));
    for (size_t number = 0; number < o->value_count; number++) {
        const origin_value *value = &o->values[number];
        varies[number] = value->producer < 0 ? !value->initializer : is_trusted_result(t, value);
        ls_list reads = value->producer < 0 ? (ls_list){0} : o->reads[value->producer];
        for (size_t i = 0; i < reads.length; i++)
            varies[number] |= varies[reads.items[i]] &&
                              !reads_no_cells(o->model->graph->node[value->producer], i);
    }
    return varies;
}

static void add_outputs(const trust *t, extraction *e) {
    const onnx_origin *o = t->whole;
    bool *is_wanted = required(calloc(o->value_count + 1, sizeof *is_wanted));
    bool *varies = find_varying_values(t);
    for (size_t place = 0; place < o->model->graph->n_node; place++)
        for (size_t i = 0; t->is_trusted[place] && i < o->reads[place].length; i++)
            is_wanted[o->reads[place].items[i]] = true;
    for (size_t number = 0; number < o->value_count; number++) {
        const origin_value *value = &o->values[number];
        if ((is_wanted[number] || value->output) && varies[number] && value->producer >= 0 &&
            !is_trusted_result(t, value))
            extract_output(e, value, value->output, NULL);
    }
    free(is_wanted);
    free(varies);
}

char *model_without_trusted(const trust *t, bool has_fixed_shapes, bindings *given,
                            size_t *length) {
    const binding *results = t->results.items;
    extraction e;
    extract_open(&e, t->whole);
    extract_keep_inputs(&e);
    for (size_t i = 0; i < t->results.count; i++)
        if (results[i].is_input)
            extract_offer_input(&e, origin_value_named(t->whole, results[i].name),
                                &results[i].shape, has_fixed_shapes);
    add_outputs(t, &e);
    for (size_t i = 0; i < t->results.count; i++)
        if (extract_has(&e, origin_value_named(t->whole, results[i].name)))
            given->items[given->count++] = results[i];
    char *bytes = e.graph.n_output > 0 ? extract_pack(&e, length) : NULL;
    extract_close(&e);
    return bytes;
}
