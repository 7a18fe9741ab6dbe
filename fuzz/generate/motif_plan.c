#include "fuzz/generate/motif_plan.h"

enum {
    LIKELY_OPS = 32,
    OPS_OF_TRIPLES = 20,
};

/* The ops by how often optimisers' patterns name them, roughly. Any that is not here comes last. */
static const ls_op by_likelihood[] = {
    LS_OP_PERMUTE,     LS_OP_ADD,        LS_OP_MUL,          LS_OP_RESHAPE,    LS_OP_MATMUL,
    LS_OP_SLICE,       LS_OP_CONCAT,     LS_OP_CAST,         LS_OP_DIV,        LS_OP_SUB,
    LS_OP_CONV,        LS_OP_PAD,        LS_OP_REDUCE_SUM,   LS_OP_RELU,       LS_OP_BROADCAST_TO,
    LS_OP_LINEAR,      LS_OP_WHERE,      LS_OP_REDUCE_MEAN,  LS_OP_SOFTMAX,    LS_OP_NEG,
    LS_OP_EXP,         LS_OP_MAX_POOL,   LS_OP_REDUCE_MAX,   LS_OP_GATHER,     LS_OP_CLIP,
    LS_OP_POW,         LS_OP_AVG_POOL,   LS_OP_BATCH_NORM,   LS_OP_MAX,        LS_OP_UPDATE,
    LS_OP_DEQUANTIZE,  LS_OP_QUANTIZE,   LS_OP_SQRT,         LS_OP_LOG,        LS_OP_SIGMOID,
    LS_OP_MIN,         LS_OP_ABS,        LS_OP_SWAP,         LS_OP_LAYER_NORM, LS_OP_RESIZE,
    LS_OP_SCATTER,     LS_OP_LESS,       LS_OP_EQUAL,        LS_OP_REDUCE_MIN, LS_OP_ARGMAX,
    LS_OP_CUMSUM,      LS_OP_TANH,       LS_OP_GELU,         LS_OP_SILU,       LS_OP_PRELU,
    LS_OP_ATTENTION,   LS_OP_GROUP_NORM, LS_OP_RMS_NORM,     LS_OP_RSQRT,      LS_OP_FLATTEN,
    LS_OP_LOG_SOFTMAX, LS_OP_FLOOR,      LS_OP_ROUND,        LS_OP_ERF,        LS_OP_HARD_SIGMOID,
    LS_OP_HARD_SWISH,  LS_OP_ELU,        LS_OP_SOFTPLUS,     LS_OP_SUM,        LS_OP_ARGMIN,
    LS_OP_LESS_EQUAL,  LS_OP_WINDOWS,    LS_OP_CROSS_ENTROPY};

typedef struct op_list {
    uint32_t count;
    ls_op ops[LS_OP_TOTAL];
} op_list;

static bool is_chainable(ls_op op) {
    return !ls_op_is_source(op) && op != LS_OP_GRADIENT;
}

static bool has_steps(ls_op op) {
    return is_chainable(op) && ls_op_is_composite(op);
}

static op_list allowed_ops(const profile *wanted, bool (*is_wanted)(ls_op op)) {
    op_list list = {0};
    op_set seen = NO_OPS;
    for (size_t i = 0; i < COUNT_OF(by_likelihood) + LS_OP_TOTAL; i++) {
        ls_op op =
            i < COUNT_OF(by_likelihood) ? by_likelihood[i] : (ls_op)(i - COUNT_OF(by_likelihood));
        if (!ops_have(seen, op) && is_wanted(op) && profile_allows(wanted, op))
            list.ops[list.count++] = op;
        ops_add(&seen, op);
    }
    return list;
}

static uint32_t power(uint32_t base, size_t exponent) {
    uint32_t result = 1;
    while (exponent-- > 0)
        result *= base;
    return result;
}

static uint32_t at_most(uint32_t value, uint32_t most) {
    return value < most ? value : most;
}

/* Numbers all the chains of a length such that those of the first n ops come first, for every n.
 * Those whose latest op is the same go by the first place at which it stands. */
static chain numbered_chain(const op_list *list, size_t length, uint32_t number) {
    uint32_t latest = 0;
    while (power(latest + 1, length) <= number)
        latest++;
    number -= power(latest, length);
    size_t place = 0;
    for (;; place++) {
        uint32_t count = power(latest, place) * power(latest + 1, length - 1 - place);
        if (number < count)
            break;
        number -= count;
    }
    chain made = {length};
    for (size_t i = 0; i < length; i++) {
        uint32_t choices = i == place ? 1 : latest + (i > place);
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): with `latest` 0, `place` is 0
        made.ops[i] = list->ops[i == place ? latest : number % choices];
        number /= choices;
    }
    return made;
}

/* The lengths of these three lists have no common factor, so every combination comes, and each
 * member comes within the first few turns. Every third turn is a product and its sum, which
 * compilers turn into a matmul. */
static chain fused_chain(uint32_t turn) {
    static const int ranks[] = {8, 2, 6, 3, 7, 4, 5};
    static const ls_op producers[] = {LS_OP_MUL, LS_OP_ADD,   LS_OP_PERMUTE, LS_OP_SUB,
                                      LS_OP_MUL, LS_OP_WHERE, LS_OP_EXP,     LS_OP_BROADCAST_TO,
                                      LS_OP_MAX, LS_OP_CAST,  LS_OP_SLICE};
    static const ls_op consumers[] = {
        LS_OP_REDUCE_SUM, LS_OP_REDUCE_MAX, LS_OP_ADD,    LS_OP_REDUCE_MEAN, LS_OP_SOFTMAX,
        LS_OP_REDUCE_SUM, LS_OP_PERMUTE,    LS_OP_ARGMAX, LS_OP_REDUCE_MIN,  LS_OP_MUL,
        LS_OP_REDUCE_SUM, LS_OP_CUMSUM,     LS_OP_RESHAPE};
    if (turn % 3 == 2)
        return (chain){2, {LS_OP_MUL, LS_OP_REDUCE_SUM}, .rank = ranks[turn % COUNT_OF(ranks)]};
    return (chain){2,
                   {producers[turn % COUNT_OF(producers)], consumers[turn % COUNT_OF(consumers)]},
                   .rank = ranks[turn % COUNT_OF(ranks)]};
}

static chain undone_chain(const op_list *list, uint32_t turn) {
    static const ls_op outer[] = {LS_OP_PERMUTE, LS_OP_DEQUANTIZE, LS_OP_CAST,  LS_OP_RESHAPE,
                                  LS_OP_PERMUTE, LS_OP_NEG,        LS_OP_PAD,   LS_OP_DEQUANTIZE,
                                  LS_OP_SWAP,    LS_OP_MUL,        LS_OP_CONCAT};
    // Three rounds in four go through the likely ops, and the fourth through all, from there on.
    uint32_t round = turn / COUNT_OF(outer);
    uint32_t likely = at_most(list->count, LIKELY_OPS);
    uint32_t inner =
        round % 4 < 3 ? (round - round / 4) % likely : (likely + round / 4) % list->count;
    return (chain){2, {outer[turn % COUNT_OF(outer)], list->ops[inner]}, .is_undone = true};
}

static chain chain_at(const profile *wanted, motif_kind kind, uint32_t turn) {
    op_list list = allowed_ops(wanted, kind == MOTIF_EXPANSION ? has_steps : is_chainable);
    uint32_t pairs = power(list.count, 2);
    uint32_t likely = power(at_most(list.count, LIKELY_OPS), 2);
    if (list.count == 0)
        return (chain){0};
    switch (kind) {
    case MOTIF_EXPANSION:
        return (chain){1, {list.ops[turn % list.count]}};
    case MOTIF_TRIPLE:
        return numbered_chain(&list, 3, turn % power(at_most(list.count, OPS_OF_TRIPLES), 3));
    case MOTIF_UNDONE:
        return undone_chain(&list, turn);
    case MOTIF_FUSED:
        return fused_chain(turn);
    default:
        return numbered_chain(&list, 2,
                              kind == MOTIF_OTHER_PAIR && pairs > likely
                                  ? likely + turn % (pairs - likely)
                                  : turn % likely);
    }
}

planned_motif motif_at(const profile *wanted, motif_kind kind, uint32_t turn) {
    planned_motif next = {kind};
    if (kind == MOTIF_BLOCK || kind == MOTIF_WINDOW) {
        size_t count;
        const model *models = built_in_models(&count);
        next.from = &models[turn % count];
        next.sink = next.from->sinks.items[turn / count % next.from->sinks.length];
        return next;
    }
    next.ops = chain_at(wanted, kind, turn);
    for (size_t i = 0; i < next.ops.length; i++)
        if (!profile_allows(wanted, next.ops.ops[i]))
            next.ops.length = 0;
    return next;
}

planned_motif next_motif(draft *d) {
    static const int small_percents[MOTIF_KINDS] = {
        [MOTIF_BLOCK] = 40,       [MOTIF_WINDOW] = 6,      [MOTIF_EXPANSION] = 4,
        [MOTIF_LIKELY_PAIR] = 20, [MOTIF_OTHER_PAIR] = 14, [MOTIF_TRIPLE] = 7,
        [MOTIF_UNDONE] = 7,       [MOTIF_FUSED] = 2};
    static const int large_percents[MOTIF_KINDS] = {
        [MOTIF_BLOCK] = 25, [MOTIF_EXPANSION] = 3, [MOTIF_LIKELY_PAIR] = 17, [MOTIF_FUSED] = 55};
    const int *percents = is_large(d) ? large_percents : small_percents;
    motif_kind kind = 0;
    for (int64_t roll = random_between(d->dice, 0, 99); roll >= percents[kind]; kind++)
        roll -= percents[kind];
    motif_turns *turns = d->profile->turns;
    uint32_t turn = turns ? (is_large(d) ? turns->large : turns->small)[kind]++
                          : (uint32_t)random_bits(d->dice);
    return motif_at(d->profile, kind, turn);
}

ls_op random_likely_op(draft *d) {
    return by_likelihood[random_index(d->dice, LIKELY_OPS)];
}
