#include "oracle/sweep/run/journal.h"

#include "lib/tensor/word.h"
#include "oracle/case/word_text.h"
#include "oracle/check/record.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    SWEEP_FORMAT = 1,
};

static json_t *bits_of(float word) {
    return json_string(cell_format_bits(LS_F32, word).text);
}

static float word_in(const json_t *object, const char *key) {
    return ls_cell_of((uint32_t)strtoul(text_at(object, key), NULL, 16));
}

static json_t *range_to_json(word_range words) {
    return json_pack("{sb so sI}", "by_value", words.by_value, "first",
                     bits_of(word_at(words.by_value, (uint32_t)words.first)), "count",
                     (json_int_t)words.count);
}

static json_t *plan_to_json(const sweep_plan *plan) {
    json_t *partners = json_array();
    for (size_t i = 0; i < plan->partner_count; i++)
        json_array_append_new(partners, bits_of(plan->partners[i]));
    char *text = sweep_template(plan, &(size_t){0});
    json_t *object = required(json_pack("{ss ss so so}", "op", ls_ops[plan->op].name, "case", text,
                                        "words", range_to_json(plan->words), "partners", partners));
    set_printable(object, "backend", plan->order.backend);
    if (plan->order.contract_name)
        set_contract(object, "contract", &plan->order.terms->liberties);
    free(text);
    return object;
}

path sweep_file(const sweep_plan *plan, const char *extension) {
    json_t *asked = plan_to_json(plan);
    char *text = required(json_dumps(asked, JSON_SORT_KEYS));
    path file = path_of("%s/%s-%08x%s", plan->dir, ls_ops[plan->op].name,
                        (unsigned)XXH3_64bits(text, strlen(text)), extension);
    free(text);
    json_decref(asked);
    return file;
}

bool sweep_save(const sweep_plan *plan, const sweep_progress *done) {
    const sweep_tally *tally = &done->tally;
    json_t *classes = json_array();
    for (int i = 0; i < SWEEP_CLASSES; i++)
        json_array_append_new(classes, json_integer((json_int_t)tally->classes[i]));
    json_t *worst = json_array();
    for (const sweep_miss *miss = tally->misses; miss < tally->misses + tally->miss_count; miss++)
        json_array_append_new(worst,
                              json_pack("{so so so so si sb}", "x", bits_of(miss->operands[0]), "y",
                                        bits_of(miss->operands[1]), "expected",
                                        bits_of(miss->wanted), "actual", bits_of(miss->got),
                                        "variant", miss->variant, "outside", miss->is_outside));
    json_t *block = json_pack("{so so si}", "words", range_to_json(tally->at.words), "partner",
                              bits_of(tally->at.partner), "side", tally->at.side);
    json_t *record = required(json_pack(
        "{si so ss sb sI sf sI sI sI si so so so}", "format", SWEEP_FORMAT, "sweep",
        plan_to_json(plan), "build", worker_build(plan->sanitizer, plan->order.backend).text,
        "finished", done->chunks == sweep_chunks(plan), "chunks", (json_int_t)done->chunks,
        "seconds", done->seconds, "inputs", (json_int_t)tally->inputs, "differing",
        (json_int_t)sweep_differing(tally), "most_ulp", (json_int_t)tally->most_ulp, "wrong_on",
        (int)tally->wrong_on, "histogram", classes, "worst", worst, "worst_block", block));
    json_object_set_new(record, "declined", json_integer((json_int_t)tally->declined));
    json_object_set_new(record, "outside", json_integer((json_int_t)tally->outside));
    json_object_set_new(record, "failed", json_boolean(done->has_failed));
    bool saved = json_save(sweep_file(plan, ".json").text, record, JSON_INDENT(1));
    json_decref(record);
    return saved;
}

static void read_tally(const json_t *record, sweep_tally *tally) {
    tally->inputs = (uint64_t)number_at(record, "inputs");
    tally->declined = (uint64_t)number_at(record, "declined");
    tally->outside = (uint64_t)number_at(record, "outside");
    tally->most_ulp = (uint64_t)number_at(record, "most_ulp");
    tally->wrong_on = (unsigned)number_at(record, "wrong_on");
    for (size_t i = 0; i < SWEEP_CLASSES; i++)
        tally->classes[i] =
            (uint64_t)json_integer_value(json_array_get(json_object_get(record, "histogram"), i));
    const json_t *worst = json_object_get(record, "worst");
    for (size_t i = 0; i < json_array_size(worst) && i < SWEEP_WORST; i++) {
        const json_t *miss = json_array_get(worst, i);
        tally->misses[tally->miss_count++] =
            (sweep_miss){{word_in(miss, "x"), word_in(miss, "y")},
                         word_in(miss, "expected"),
                         word_in(miss, "actual"),
                         (int)number_at(miss, "variant"),
                         json_is_true(json_object_get(miss, "outside"))};
    }
    const json_t *block = json_object_get(record, "worst_block");
    const json_t *words = json_object_get(block, "words");
    bool by_value = json_is_true(json_object_get(words, "by_value"));
    tally->at = (sweep_order){{by_value, place_of(by_value, word_in(words, "first")),
                               (uint64_t)fmax(number_at(words, "count"), 1)},
                              word_in(block, "partner"),
                              number_at(block, "side") != 0};
}

bool sweep_load(const sweep_plan *plan, bool even_finished, sweep_progress *done) {
    *done = (sweep_progress){0};
    path file = sweep_file(plan, ".json");
    if (access(file.text, F_OK) != 0)
        return true;
    json_t *record = json_load_versioned(file.text, SWEEP_FORMAT);
    if (!record)
        return false;
    double chunks = number_at(record, "chunks");
    bool was_stopped = even_finished || (chunks > 0 && chunks < (double)sweep_chunks(plan));
    if (was_stopped && strcmp(text_at(record, "build"),
                              worker_build(plan->sanitizer, plan->order.backend).text) != 0) {
        complain(0,
                 "the backend has been rebuilt since this sweep was stopped, so it starts afresh");
    } else if (was_stopped) {
        done->chunks = (uint64_t)chunks;
        done->seconds = number_at(record, "seconds");
        done->has_failed = json_is_true(json_object_get(record, "failed"));
        read_tally(record, &done->tally);
    }
    json_decref(record);
    return true;
}
