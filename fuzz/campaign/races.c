#include "fuzz/campaign/races.h"

#include "fuzz/generate/types.h"
#include "fuzz/shared/sampler.h"
#include "oracle/case/edit.h"
#include "oracle/case/file.h"
#include "oracle/case/read.h"
#include "oracle/case/write.h"
#include "triage/reduce/reduce.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    THREADS = 3,
    LEAVES = 5,  /* The grain cuts the largest tensor into about this many pieces. */
    BATCH = 200, /* Files to replay from one target before the next has its turn. */
};

typedef struct replayer {
    const campaign_plan *plan;
    shared_state *shared;
    fuzzer_status *fuzzer;
    worker sanitized;
    void *seen; /* a tree of file names */
} replayer;

static void make_parallel(test_case *c, int64_t cells) {
    int64_t *settings = c->settings;
    if (settings[SETTING_THREADS] < 2)
        settings[SETTING_THREADS] = THREADS;
    if (settings[SETTING_GRAIN] == 0 || settings[SETTING_GRAIN] >= cells)
        settings[SETTING_GRAIN] = 1 + cells / LEAVES;
    c->expectation_count = 0;
}

static bool replay_case(replayer *r, test_case *c) {
    int64_t cells = size_of_case(c).cells;
    if (cells > DRAFT_MOST_CELLS || c->settings[SETTING_RUNS] > DRAFT_MOST_RUNS ||
        ops_any(ops_in_both(case_ops(c), r->plan->excluded)) ||
        has_types_of(c, r->plan->excluded_types) || case_refusal(c).kind != LS_OK)
        return true;
    make_parallel(c, cells);
    work_order order = r->plan->order;
    char *text = required(case_write(c, (write_style){0}, &order.text_length));
    order.text = text;
    verdict v;
    wait_if_ending(r->shared);
    progress_enter(&r->fuzzer->progress, STAGE_ORACLE, NULL);
    worker_run(&r->sanitized, &order, NULL, &v);
    r->fuzzer->counts.checked += v.outcome != OUTCOME_NO_WORKER;
    if (verdict_status(&v) == STATUS_FINDING) {
        r->fuzzer->counts.failed++;
        sample_failure(r->shared, text, order.text_length, c, &v);
    }
    progress_enter(&r->fuzzer->progress, STAGE_HOUSEKEEPING, NULL);
    free(text);
    return v.outcome != OUTCOME_NO_WORKER || complain_false(0, "%s", v.message);
}

static int by_name(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Returns how many files were new, or -1 for trouble. */
static int replay_folder(replayer *r, const char *corpus) {
    listing list = folder_list(corpus);
    int count = 0;
    for (int i = 0; i < list.count && count >= 0 && count < BATCH; i++) {
        const char *name = list.entries[i]->d_name;
        if (tfind(name, &r->seen, by_name))
            continue;
        required(tsearch(required(strdup(name)), &r->seen, by_name));
        case_error error;
        size_t length;
        char *text = case_file_load(path_of("%s/%s", corpus, name).text, &length, &error);
        test_case *c = text ? case_read(text, length, &error) : NULL;
        count = !c || replay_case(r, c) ? count + 1 : -1;
        r->fuzzer->counts.inputs++;
        case_free(c);
        free(text);
    }
    listing_free(&list);
    return count;
}

void replay_for_races(const campaign_folder *folder, const campaign_plan *plan,
                      shared_state *shared, fuzzer_status *fuzzer) {
    replayer r = {plan, shared, fuzzer, .sanitized.sanitizer = SANITIZER_THREAD};
    for (;;) {
        double started = seconds_now();
        bool is_behind = false;
        for (size_t i = 0; fuzz_targets[i]; i++) {
            if (!(plan->targets >> i & 1) || !fuzz_targets[i]->cases)
                continue;
            int count = replay_folder(&r, corpus_path(folder, fuzz_targets[i]).text);
            if (count < 0)
                return;
            is_behind |= count == BATCH;
        }
        // Looking through a large corpus takes a while, and must not become the main work.
        if (!is_behind)
            usleep((useconds_t)(1e6 *
                                (0.3 + 20 * (seconds_now() - started < 1 ? seconds_now() - started
                                                                         : 1))));
    }
}
