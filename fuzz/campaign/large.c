#include "fuzz/campaign/large.h"

#include "fuzz/generate/mutate.h"
#include "fuzz/shared/account.h"
#include "fuzz/shared/sampler.h"
#include "oracle/check/cost.h"
#include "oracle/worker/panel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Cases come in tiers of four times the work, and each tier gets the same time. The first has
 * tensors of 2^14 cells and matmuls of 75 cubed; the last, 2^22 cells and 475 cubed. */
enum {
    TIERS = 5,
    FIRST_TIER_EXPONENT = 16,
    SANITIZED_TIERS = 2, /* In this many of the first tiers, half of the cases run under ASan. */
    TRIAL_SEEDS = 4,
    TRIES_FOR_A_SMALL_ONE = 100,
};

/* A slow backend must not be taken for a hung one. So an op gets more work than a small case has
 * only once the time that it took shows that it will stay far within the timeout. A longer timeout,
 * such as a compiler's, makes more work sure from the start. */
#define SURE_WORK 0x1p17
#define SURE_SECONDS 5.0
#define MOST_GROWTH 16.0
#define SHARE_OF_TIMEOUT (1 / 16.0)

typedef struct large_fuzzer {
    const campaign_plan *plan;
    shared_state *shared;
    fuzzer_status *status;
    panel workers;
    dice dice;
    double spent[TIERS];        /* seconds */
    double last_seconds[TIERS]; /* How long each tier's last case took. */
    double most_work[LS_OP_TOTAL];
} large_fuzzer;

static double work_of_tier(int tier) {
    return ldexp(1, FIRST_TIER_EXPONENT + 2 * tier);
}

bool can_make_large_cases(const campaign_plan *plan) {
    char text[MOST_INPUT_BYTES];
    for (uint64_t seed = 0; ops_any(planned_ops(plan)) && seed < (uint64_t)TIERS * TRIAL_SEEDS;
         seed++) {
        profile wanted = large_profile(plan, work_of_tier((int)(seed % TIERS)));
        if (mutate(&wanted, seed, (bytes){0}, (bytes){0}, text, sizeof text) > 0)
            return true;
    }
    return false;
}

/*
 * Picks the tier that has had the least time, among those whose next case should end before the
 * campaign does. A tier that has had no case yet is assumed to take four times as long as the one
 * before.
 */
static int next_tier(const large_fuzzer *l) {
    int best = 0;
    double best_end = INFINITY;
    double seconds = 0;
    for (int tier = 0; tier < TIERS; tier++) {
        seconds = l->last_seconds[tier] > 0 ? l->last_seconds[tier] : 4 * seconds;
        double end = l->spent[tier] + seconds / 4;
        if (end < best_end && (tier == 0 || seconds < l->shared->seconds_left)) {
            best = tier;
            best_end = end;
        }
    }
    return best;
}

/* A template may have pinned extents that leave no smaller case to learn from. */
static bool is_sure_to_be_quick(const large_fuzzer *l, const test_case *c, double work) {
    if (has_template(l->plan->order.terms) && l->status->counts.checked == 0 &&
        l->status->counts.inputs > TRIES_FOR_A_SMALL_ONE)
        return true;
    double sure = SURE_WORK * fmax(l->plan->order.timeout / SURE_SECONDS, 1);
    for (size_t id = 0; id < c->node_count; id++)
        if (!ls_op_is_source(c->nodes[id].op) && work > fmax(l->most_work[c->nodes[id].op], sure))
            return false;
    return true;
}

static void learn_speed(large_fuzzer *l, const test_case *c, double work, const verdict *v) {
    double growth = SHARE_OF_TIMEOUT * l->plan->order.timeout / v->longest_call;
    for (size_t id = 0; v->judged_cells + v->unjudged_cells > 0 && id < c->node_count; id++) {
        double *most = &l->most_work[c->nodes[id].op];
        *most = fmax(*most, work * fmin(growth, MOST_GROWTH));
    }
}

static void run(large_fuzzer *l, sanitizer build, const char *text, size_t length, verdict *v) {
    work_order order = l->plan->order;
    order.text = text;
    order.text_length = length;
    order.max_memory = fmin(order.max_memory, LARGE_CASE_BYTES);
    order.keeps_worker = true;
    worker_run(&l->workers.workers[build], &order, NULL, v);
}

/* Returns false for trouble. */
static bool check(large_fuzzer *l, int tier, const test_case *c, const instance *built) {
    fuzzer_status *fuzzer = l->status;
    bool is_sanitized = tier < SANITIZED_TIERS && l->workers.members >> SANITIZER_ADDRESS & 1 &&
                        chance(&l->dice, 50);
    verdict v;
    double started = seconds_now();
    progress_enter(&fuzzer->progress, STAGE_ORACLE, NULL);
    run(l, is_sanitized ? SANITIZER_ADDRESS : SANITIZER_NONE, fuzzer->text, fuzzer->length, &v);
    if (v.outcome == OUTCOME_NO_WORKER)
        return complain_false(0, "%s", v.message);
    l->last_seconds[tier] = seconds_now() - started;
    learn_speed(l, c, work_of(built), &v);
    const char *canary =
        account_for_case(l->shared, fuzzer, fuzzer->text, fuzzer->length, c, &v, true);
    for (size_t id = 0; v.judged_cells + v.unjudged_cells > 0 && id < c->node_count; id++)
        fuzzer->counts.cells +=
            (uint64_t)ls_shape_count(&ls_graph_node(built->graph, (int64_t)id)->shape);
    if (verdict_status(&v) == STATUS_FINDING) {
        fuzzer->counts.failed++;
        sample_failure(l->shared, fuzzer->text, fuzzer->length, c, &v);
    } else if (canary) {
        run(l, SANITIZER_NONE, canary, strlen(canary), &v);
        account_for_canary(l->shared, &v);
    }
    progress_enter(&fuzzer->progress, STAGE_HOUSEKEEPING, NULL);
    return true;
}

static bool try_tier(large_fuzzer *l, int tier) {
    fuzzer_status *fuzzer = l->status;
    profile wanted = large_profile(l->plan, work_of_tier(tier));
    wanted.turns = &l->shared->turns;
    wanted.triggers = l->shared->info.is_foreign ? &l->shared->triggers : NULL;
    fuzzer->length = mutate(&wanted, random_bits(&l->dice), (bytes){0}, (bytes){0}, fuzzer->text,
                            sizeof fuzzer->text);
    fuzzer->counts.inputs++;
    test_case *c = read_bytes((bytes){fuzzer->text, fuzzer->length});
    instance built = {0};
    bool goes_on = true;
    if (c && instance_open(&built, c) && is_sure_to_be_quick(l, c, work_of(&built)))
        goes_on = check(l, tier, c, &built);
    instance_close(&built);
    case_free(c);
    return goes_on;
}

void check_large_cases(const campaign_plan *plan, shared_state *shared, fuzzer_status *fuzzer,
                       uint64_t seed) {
    static large_fuzzer l;
    l = (large_fuzzer){plan, shared, fuzzer, .dice.seed = seed};
    panel_open(&l.workers, PANEL_USUAL & plan->order.workers);
    for (bool goes_on = true; goes_on;) {
        wait_if_ending(shared);
        int tier = next_tier(&l);
        double started = seconds_now();
        goes_on = try_tier(&l, tier);
        // A tier that has no case to offer yet must not spin through its share.
        l.spent[tier] += fmax(seconds_now() - started, l.last_seconds[0]);
    }
}
