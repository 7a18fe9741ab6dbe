#include "oracle/sweep/run/plan.h"

#include "oracle/case/edit.h"
#include "oracle/case/write.h"

enum {
    CHUNK_WORDS = 1 << 22, /* The words in one request to a worker. */
};

ls_type sweep_result_type(const sweep_plan *plan) {
    ls_typing typing = ls_ops[plan->op].typing;
    if (typing == LS_TYPING_GIVEN)
        return ls_attrs_type(&plan->attrs);
    return typing == LS_TYPING_COMPARED ? LS_BOOL : plan->words.type;
}

word_range sweep_shard(word_range words, uint64_t shard, uint64_t shards) {
    uint64_t before = words.count * (shard - 1) / shards;
    return (word_range){words.type, words.by_value, words.first + before,
                        words.count * shard / shards - before};
}

static uint64_t passes(const sweep_plan *plan) {
    return plan->partner_count > 0 ? 2 * plan->partner_count : 1;
}

/* The places that one pass goes through. */
static word_range places(const sweep_plan *plan) {
    word_range words = plan->words;
    uint64_t each = sweeps_all_pairs(plan) ? every_word_of(words.type).count : 1;
    words.first *= each;
    words.count *= each;
    return words;
}

uint64_t sweep_inputs(const sweep_plan *plan) {
    return passes(plan) * places(plan).count;
}

uint64_t sweep_chunks(const sweep_plan *plan) {
    return passes(plan) * ((places(plan).count + CHUNK_WORDS - 1) / CHUNK_WORDS);
}

sweep_order sweep_chunk(const sweep_plan *plan, uint64_t chunk) {
    uint64_t each = sweep_chunks(plan) / passes(plan);
    uint64_t pass = chunk / each;
    uint64_t done = chunk % each * CHUNK_WORDS;
    word_range words = places(plan);
    words.first += done;
    words.count = words.count - done < CHUNK_WORDS ? words.count - done : CHUNK_WORDS;
    return (sweep_order){words, plan->partners[pass / 2],
                         sweeps_all_pairs(plan) ? SWEEP_BOTH : (sweep_side)(pass % 2)};
}

test_case *sweep_case_of(const sweep_plan *plan, int64_t count, const case_data data[2]) {
    static const int64_t ids[] = {0, 1, 2};
    size_t arity = ls_ops[plan->op].arity == 2 ? 2 : 1;
    test_case *c = required(case_new());
    c->settings[SETTING_THREADS] = 1;
    ls_shape shape = {plan->rank, {1, 1, 1, 1, 1, 1, 1, 1}, plan->words.type};
    shape.extents[plan->rank - 1] = count;
    for (size_t id = 0; id < arity; id++) {
        required(case_add_node(c, &(case_node){id ? "y" : "x", id ? LS_OP_PARAM : LS_OP_INPUT}));
        case_set_source(c, id, &shape, data[id]);
    }
    required(case_add_node(
        c, &(case_node){"result", plan->op, .parents = {arity, ids}, .attrs = plan->attrs}));
    c->outputs = (ls_list){1, &ids[arity]};
    return c;
}

char *sweep_template(const sweep_plan *plan, size_t *length) {
    test_case *c = sweep_case_of(plan, SWEEP_BLOCK_WORDS, (case_data[]){{DATA_IOTA}, {DATA_IOTA}});
    char *text = required(case_write(c, (write_style){0}, length));
    case_free(c);
    return text;
}
