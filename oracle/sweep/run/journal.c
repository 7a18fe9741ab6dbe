#include "oracle/sweep/run/journal.h"

#include "oracle/case/packed.h"
#include "oracle/case/word_text.h"
#include "oracle/check/record.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    F32_FORMAT = 1,
    TYPED_FORMAT = 2,
};

static bool is_typed(const sweep_plan *plan) {
    return plan->words.type != LS_F32 || sweep_result_type(plan) != LS_F32;
}

/* A wrong result that is no value of its type, as an unwritten one is not, keeps its 32 bits. */
static json_t *bits_of(ls_type type, float word) {
    return json_string(cell_format_bits(is_value_of(type, word) ? type : LS_F32, word).text);
}

static float word_in(ls_type type, const json_t *object, const char *key) {
    const char *text = text_at(object, key);
    bool is_packed = strlen(text) == strlen("0x") + 2 * packed_size(type, 1);
    return unpacked_cell(is_packed ? type : LS_F32, strtoull(text, NULL, 16));
}

static json_t *range_to_json(word_range words) {
    return json_pack("{sb so sI}", "by_value", words.by_value, "first",
                     bits_of(words.type, word_at(words, words.first)), "count",
                     (json_int_t)words.count);
}

/* A block of pairs is stored as its first pair: the left word, and the right one as a partner. */
static json_t *block_to_json(const sweep_plan *plan, sweep_order block) {
    block.words.type = plan->words.type; // A tally with no miss has a zeroed block.
    if (block.side == SWEEP_BOTH) {
        uint64_t each = every_word_of(block.words.type).count;
        block.partner = word_at(block.words, block.words.first % each);
        block.words.first /= each;
    }
    return json_pack("{so so si}", "words", range_to_json(block.words), "partner",
                     bits_of(block.words.type, block.partner), "side", (int)block.side);
}

static sweep_order block_in(const sweep_plan *plan, const json_t *object) {
    const json_t *words = json_object_get(object, "words");
    ls_type type = plan->words.type;
    sweep_order block = {{type, json_is_true(json_object_get(words, "by_value")),
                          .count = (uint64_t)fmax(number_at(words, "count"), 1)},
                         word_in(type, object, "partner"),
                         number_at(object, "side") != 0 ? SWEEP_RIGHT : SWEEP_LEFT};
    block.words.first = place_of(block.words, word_in(type, words, "first"));
    if (sweeps_all_pairs(plan)) {
        block.side = SWEEP_BOTH;
        block.words.first =
            block.words.first * every_word_of(type).count + place_of(block.words, block.partner);
    }
    return block;
}

static json_t *plan_to_json(const sweep_plan *plan) {
    json_t *partners = json_array();
    for (size_t i = 0; i < plan->partner_count; i++)
        json_array_append_new(partners, bits_of(plan->words.type, plan->partners[i]));
    char *text = sweep_template(plan, &(size_t){0});
    json_t *object = required(json_pack("{ss ss so so}", "op", ls_ops[plan->op].name, "case", text,
                                        "words", range_to_json(plan->words), "partners", partners));
    set_printable(object, "backend", plan->order.backend);
    if (plan->order.contract_name)
        set_contract(object, "contract", &plan->order.terms->liberties);
    if (is_typed(plan)) {
        set_printable(object, "type", ls_types[plan->words.type].name);
        set_printable(object, "result_type", ls_types[sweep_result_type(plan)].name);
        json_object_set_new(object, "all_pairs", json_boolean(sweeps_all_pairs(plan)));
    }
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
    for (int i = 0; i <= SWEEP_UNWRITTEN; i++)
        json_array_append_new(classes, json_integer((json_int_t)tally->classes[i]));
    json_t *worst = json_array();
    for (const sweep_miss *miss = tally->misses; miss < tally->misses + tally->miss_count; miss++)
        json_array_append_new(worst, json_pack("{so so so so si sb}", "x",
                                               bits_of(plan->words.type, miss->operands[0]), "y",
                                               bits_of(plan->words.type, miss->operands[1]),
                                               "expected", bits_of(miss->type, miss->wanted),
                                               "actual", bits_of(miss->type, miss->got), "variant",
                                               miss->variant, "outside", miss->is_outside));
    json_t *block = block_to_json(plan, tally->at);
    json_t *record = required(json_pack(
        "{si so ss sb sI sf sI sI sI si so so so}", "format",
        is_typed(plan) ? TYPED_FORMAT : F32_FORMAT, "sweep", plan_to_json(plan), "build",
        worker_build(plan->sanitizer, plan->order.backend).text, "finished",
        done->chunks == sweep_chunks(plan), "chunks", (json_int_t)done->chunks, "seconds",
        done->seconds, "inputs", (json_int_t)tally->inputs, "differing",
        (json_int_t)sweep_differing(tally), "most_ulp", (json_int_t)tally->most_ulp, "wrong_on",
        (int)tally->wrong_on, "histogram", classes, "worst", worst, "worst_block", block));
    json_object_set_new(record, "declined", json_integer((json_int_t)tally->declined));
    json_object_set_new(record, "outside", json_integer((json_int_t)tally->outside));
    json_object_set_new(record, "infinities_lost",
                        json_integer((json_int_t)tally->classes[SWEEP_INFINITY_LOST]));
    json_object_set_new(record, "infinities_made",
                        json_integer((json_int_t)tally->classes[SWEEP_INFINITY_MADE]));
    json_object_set_new(record, "failed", json_boolean(done->has_failed));
    bool saved = json_save(sweep_file(plan, ".json").text, record, JSON_INDENT(1));
    json_decref(record);
    return saved;
}

static void read_tally(const sweep_plan *plan, const json_t *record, sweep_tally *tally) {
    ls_type type = plan->words.type;
    ls_type result = sweep_result_type(plan);
    tally->inputs = (uint64_t)number_at(record, "inputs");
    tally->declined = (uint64_t)number_at(record, "declined");
    tally->outside = (uint64_t)number_at(record, "outside");
    tally->most_ulp = (uint64_t)number_at(record, "most_ulp");
    tally->wrong_on = (unsigned)number_at(record, "wrong_on");
    for (size_t i = 0; i <= SWEEP_UNWRITTEN; i++)
        tally->classes[i] =
            (uint64_t)json_integer_value(json_array_get(json_object_get(record, "histogram"), i));
    tally->classes[SWEEP_INFINITY_LOST] = (uint64_t)number_at(record, "infinities_lost");
    tally->classes[SWEEP_INFINITY_MADE] = (uint64_t)number_at(record, "infinities_made");
    const json_t *worst = json_object_get(record, "worst");
    for (size_t i = 0; i < json_array_size(worst) && i < SWEEP_WORST; i++) {
        const json_t *miss = json_array_get(worst, i);
        tally->misses[tally->miss_count++] =
            (sweep_miss){{word_in(type, miss, "x"), word_in(type, miss, "y")},
                         word_in(result, miss, "expected"),
                         word_in(result, miss, "actual"),
                         result,
                         (int)number_at(miss, "variant"),
                         json_is_true(json_object_get(miss, "outside"))};
    }
    tally->at = block_in(plan, json_object_get(record, "worst_block"));
}

bool sweep_load(const sweep_plan *plan, bool even_finished, sweep_progress *done) {
    *done = (sweep_progress){0};
    path file = sweep_file(plan, ".json");
    if (access(file.text, F_OK) != 0)
        return true;
    json_t *record = json_load_versioned(file.text, TYPED_FORMAT);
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
        read_tally(plan, record, &done->tally);
    }
    json_decref(record);
    return true;
}
