/* The entry points that both engines call. */
#include "fuzz/engine/engine.h"
#include "fuzz/engine/guard.h"
#include "fuzz/engine/this_target.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/generate/types.h"
#include "fuzz/shared/account.h"
#include "fuzz/shared/features.h"
#include "fuzz/shared/feedback.h"
#include "fuzz/shared/sampler.h"
#include "oracle/backends/openmp.h"
#include "oracle/backends/plugin/load.h"
#include "oracle/backends/registry.h"
#include "oracle/check/check.h"
#include "oracle/check/report.h"

#include <error.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Enough memory for the mutator's largest case, by the estimate that --max-memory uses. */
#define STRUCTURED_BYTES (DRAFT_MOST_CELLS * 100.0)
#define RAW_BYTES 65536.0

static shared_state *shared;
static fuzzer_status *fuzzer;
static const backend *tested = &fast_backend, *rival;
static bool in_campaign, is_guarded, is_structured;

/*
 * A full quarantine and allocation stacks are slow, so they are left to `oracle diff`. Leaks are
 * not checked at exit, where no input could be blamed.
 */
LS_API const char *__asan_default_options(void) { // NOLINT(bugprone-reserved-identifier)
    return "quarantine_size_mb=2:thread_local_quarantine_size_kb=256:malloc_context_size=2:"
           "allocator_may_return_null=1:"
           "leak_check_at_exit=0:max_malloc_fill_size=256";
}

static void die_with_parent(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/*
 * Only the engines hold this lock. A process that a backend starts must not keep the next campaign
 * out.
 */
static void drop_engines_lock(void) {
    static bool is_dropped;
    if (!is_dropped)
        close(shared->engines_lock);
    is_dropped = true;
}

static void load_backend(void) {
    case_error failure;
    const char *build = this_engine == ENGINE_AFL ? "afl" : "libfuzzer";
    // The backend that is loaded last gives the coverage.
    if ((shared->terms.rival[0] &&
         !(rival = backend_named(shared->terms.rival, build, &failure))) ||
        !(tested = backend_named(shared->backend, build, &failure)))
        error(STATUS_TROUBLE, 0, "%s", failure.message);
    void *const *bounds = plugin_symbol("lockstep_plugin_counters");
    if (bounds)
        engine_add_plugin(bounds[0], bounds[1]);
}

static void join_campaign(void) {
    const char *place = getenv(SHARED_STATE_VARIABLE);
    in_campaign = place;
    shared = this_shared_state();
    fuzzer = &shared->fuzzers[place ? strtoul(strchrnul(place, ' '), NULL, 10) % MOST_FUZZERS : 0];
    is_guarded = fuzzer->is_guarded;
    if (!in_campaign)
        return;
    fcntl(shared->engines_lock, F_SETFD, FD_CLOEXEC);
    pthread_atfork(NULL, NULL, drop_engines_lock);
    load_backend();
    die_with_parent();
    pthread_atfork(NULL, NULL, die_with_parent); // for the children of AFL++'s fork server
}

/* AFL++ calls this before it forks, so it must start no thread. */
LS_API int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    openmp_sleep_when_idle();
    join_campaign();
    is_structured = this_target->cases && engine_mutates_structure();
    return 0;
}

static void observe(const trial *t) {
    fuzzer->counts.cells += cells_of_trial(t);
    if (this_target->cases)
        note_features(shared, t);
    if (this_target->cases && tested->features && t->program)
        note_backend_features(shared, tested->features(t->program, shared->timeout));
}

/*
 * The mutator's cases state the result that they intend, so for them a failed `expect` or an
 * unexpected refusal is a bug. Mutated bytes may well expect the wrong thing, and so may a file
 * that was cut short, or an input that AFL++ left half written as it quit.
 */
static bool is_bug(const verdict *v, const test_case *c) {
    // An importer makes only sound graphs, but a model's indices are data.
    if (v->outcome == OUTCOME_REFUSED && this_target->format != FORMAT_CASE)
        return v->refusal != LS_BAD_INDEX;
    // The generator cannot keep in range the indices that a template computes.
    if (v->outcome == OUTCOME_REFUSED && has_template(&shared->terms))
        return is_structured && v->refusal != LS_BAD_INDEX && states_its_intent(c);
    if (v->outcome == OUTCOME_FAILED_EXPECT || v->outcome == OUTCOME_REFUSED)
        return is_structured && states_its_intent(c);
    return verdict_status(v) == STATUS_FINDING;
}

/* In a campaign the engine goes on, and must not keep the input for its coverage. */
static void fail(bytes text, const test_case *c, const verdict *v) {
    if (!in_campaign) {
        report_verdict(stderr, "input", v);
        fputs("Replay the saved input with `oracle diff FILE`.\n", stderr);
        abort();
    }
    fuzzer->counts.failed++;
    sample_failure(shared, text.start, text.length, c, v);
    engine_forget_input();
}

static __attribute__((no_sanitize("address", "undefined"))) void count_edges(void) {
    // With a plugin, the edges that matter are its own.
    counters edges = engine_counters(tested->supports ? COUNTERS_PLUGIN : COUNTERS_LIBRARY);
    uint8_t *seen = shared->edges[this_engine];
    size_t count = edges.count < EDGE_SLOTS ? edges.count : EDGE_SLOTS;
    unsigned news = 0;
    for (size_t i = 0; i < count; i++)
        news |= (edges.start[i] != 0) & (seen[i] == 0);
    for (size_t i = 0; news && i < count; i++)
        seen[i] |= edges.start[i] != 0;
}

static void check_canary(const char *text, check_options options) {
    test_case *c = read_bytes((bytes){text, strlen(text)});
    verdict v = {.outcome = OUTCOME_OK};
    options.observe = NULL;
    if (c)
        check_case(c, &options, &v);
    account_for_canary(shared, &v);
    case_free(c);
}

static void fuzz_case(bytes text, const test_case *c) {
    // A case that would be slow gets no memory, so that it is written, read and validated, but not
    // run.
    bool slow = c->settings[SETTING_RUNS] > DRAFT_MOST_RUNS ||
                c->settings[SETTING_THREADS] > DRAFT_MOST_THREADS;
    double memory = is_structured ? STRUCTURED_BYTES : RAW_BYTES;
    if (in_campaign && shared->max_memory < memory)
        memory = shared->max_memory;
    check_options options = {tested,  slow ? -1 : memory, &fuzzer->progress,
                             observe, &shared->terms,     .rival = rival};
    verdict v;
    check_case(c, &options, &v);
    const char *canary =
        account_for_case(shared, fuzzer, text.start, text.length, c, &v, this_target->cases);
    if (v.refusal != LS_OK && this_target->cases)
        note_refusal(shared, c, v.refusal, v.node_id);
    if (is_bug(&v, c))
        fail(text, c, &v);
    else if (this_target->cases)
        count_edges();
    if (v.outcome == OUTCOME_NO_WORKER)
        error(STATUS_TROUBLE, 0, "%s", v.message);
    if (canary)
        check_canary(canary, options);
}

static void fuzz_text(bytes text) {
    test_case *c =
        format_of(text.start, text.length) == this_target->format ? read_bytes(text) : NULL;
    if (c && !ops_any(ops_in_both(case_ops(c), shared->excluded)) &&
        !has_types_of(c, shared->excluded_types))
        fuzz_case(text, c);
    case_free(c);
}

static void fuzz_shared_text(void) {
    fuzz_text((bytes){fuzzer->text, fuzzer->length});
}

static void fuzz_for_campaign(bytes text) {
    wait_if_ending(shared);
    memcpy(fuzzer->text, text.start, fuzzer->length = text.length);
    fuzzer->pid = getpid();
    progress_enter(&fuzzer->progress, STAGE_ORACLE, NULL);
    outcome end = OUTCOME_OK;
    if (is_guarded)
        end = run_guarded(shared, fuzzer, fuzz_shared_text);
    else
        fuzz_shared_text();
    if (end != OUTCOME_OK) {
        text.start = fuzzer->text;
        test_case *c = this_target->cases ? read_bytes(text) : NULL;
        fail(text, c, &(verdict){.outcome = end});
        case_free(c);
    }
    fuzzer->progress.stage = STAGE_HOUSEKEEPING;
}

LS_API int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzzer->counts.inputs++;
    guide_engine(engine_counters(COUNTERS_FEATURES).start); // AFL++ maps them only after the start.
    if (!in_campaign)
        fuzz_text((bytes){data, size});
    else if (size > 0 && size <= MOST_INPUT_BYTES)
        fuzz_for_campaign((bytes){data, size});
    return 0;
}
