#include "oracle/sweep/run/plan.h"

#include "oracle/case/edit.h"
#include "oracle/case/write.h"

enum {
    CHUNK_WORDS = 1 << 22, /* The words in one request to a worker. */
};

word_range sweep_shard(word_range words, uint64_t shard, uint64_t shards) {
    uint64_t before = words.count * (shard - 1) / shards;
    return (word_range){words.by_value, words.first + before,
                        words.count * shard / shards - before};
}

static uint64_t passes(const sweep_plan *plan) {
    return plan->partner_count > 0 ? 2 * plan->partner_count : 1;
}

uint64_t sweep_inputs(const sweep_plan *plan) {
    return passes(plan) * plan->words.count;
}

uint64_t sweep_chunks(const sweep_plan *plan) {
    return passes(plan) * ((plan->words.count + CHUNK_WORDS - 1) / CHUNK_WORDS);
}

sweep_order sweep_chunk(const sweep_plan *plan, uint64_t chunk) {
    uint64_t each = sweep_chunks(plan) / passes(plan);
    uint64_t pass = chunk / each;
    uint64_t done = chunk % each * CHUNK_WORDS;
    uint64_t left = plan->words.count - done;
    return (sweep_order){
        {plan->words.by_value, plan->words.first + done, left < CHUNK_WORDS ? left : CHUNK_WORDS},
        plan->partners[pass / 2],
        (int)(pass % 2)};
}

test_case *sweep_case_of(const sweep_plan *plan, int64_t count, const case_data data[2]) {
    static const int64_t ids[] = {0, 1, 2};
    size_t arity = ls_ops[plan->op].arity == 2 ? 2 : 1;
    test_case *c = required(case_new());
    c->settings[SETTING_THREADS] = 1;
    ls_shape shape = {plan->rank, {1, 1, 1, 1, 1, 1, 1, 1}};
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
