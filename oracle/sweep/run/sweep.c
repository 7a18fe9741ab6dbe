#include "oracle/sweep/run/sweep.h"

#include "oracle/backends/openmp.h"
#include "oracle/case/write.h"
#include "oracle/support/printable.h"
#include "oracle/sweep/run/summary.h"
#include "oracle/worker/panel.h"

#include <errno.h>
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define SAVE_SECONDS 1.0

static _Atomic bool must_stop, is_interrupted;

static void interrupt(int number) {
    (void)number;
    must_stop = is_interrupted = true;
}

typedef struct sweep {
    const sweep_plan *plan;
    worker *workers;
    sweep_progress done;
    sweep_progress before; /* The progress that was made before this command started. */
    double started, saved_at;
    bool cannot_save;
    ruling failure; /* What stopped the sweep. Wrong values do not stop it. */
    sweep_order failed_at;
    verdict declined; /* That of a chunk with a declined call, whose message says why. */
} sweep;

/* Chunks are taken in order, so that the progress is one number and the result repeats. */
static void take_chunk(sweep *s, uint64_t chunk, const worker *w, const verdict *v) {
    if (chunk != s->done.chunks || s->failure.judge)
        return;
    if (v->outcome != OUTCOME_OK) {
        must_stop = true;
        if (!is_interrupted) // Ctrl-C reaches the workers too
            s->failure = (ruling){*v, w};
        if (w->shared)
            s->failed_at = w->shared->tally.at;
        return;
    }
    if (w->shared->tally.declined > 0 && v->message[0])
        s->declined = *v;
    double now = seconds_now();
    sweep_merge(&s->done.tally, &w->shared->tally);
    s->done.chunks++;
    s->done.seconds = s->before.seconds + now - s->started;
    sweep_show_progress(s->plan, &s->done,
                        (double)(s->done.tally.inputs - s->before.tally.inputs) /
                            (now - s->started));
    if (now - s->saved_at > SAVE_SECONDS) {
        s->saved_at = now;
        s->cannot_save = !sweep_save(s->plan, &s->done);
        must_stop |= s->cannot_save;
    }
}

static void run_chunks(sweep *s) {
    work_order shared_order = s->plan->order;
    char *text = sweep_template(s->plan, &shared_order.text_length);
    shared_order.text = text;
    shared_order.command = COMMAND_SWEEP;
    uint64_t chunks = sweep_chunks(s->plan);
#pragma omp parallel for ordered schedule(dynamic) num_threads(s->plan->jobs)
    for (uint64_t chunk = s->before.chunks; chunk < chunks; chunk++) {
        if (must_stop)
            continue;
        worker *w = &s->workers[omp_get_thread_num()];
        work_order order = shared_order;
        order.sweep = sweep_chunk(s->plan, chunk);
        verdict v;
        worker_run(w, &order, NULL, &v);
#pragma omp ordered
        take_chunk(s, chunk, w, &v);
    }
    free(text);
}

/* The text of the op on `count` pairs of operands, for the caller to free. */
static char *write_inputs(const sweep_plan *plan, float *const operands[2], size_t count,
                          size_t *length) {
    test_case *c = sweep_case_of(
        plan, (int64_t)count,
        (case_data[]){{.words = {count, operands[0]}}, {.words = {count, operands[1]}}});
    char *text = required(case_write(c, (write_style){0}, length));
    case_free(c);
    return text;
}

static char *write_misses(const sweep *s, size_t *length) {
    const sweep_tally *tally = &s->done.tally;
    float operands[2][SWEEP_WORST];
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < tally->miss_count; i++)
            operands[side][i] = tally->misses[i].operands[side];
    return write_inputs(s->plan, (float *[]){operands[0], operands[1]}, (size_t)tally->miss_count,
                        length);
}

static char *write_block(const sweep *s, const sweep_order *block, size_t *length) {
    float *operands[2];
    for (int side = 0; side < 2; side++)
        operands[side] = required(calloc(SWEEP_BLOCK_WORDS, sizeof(float)));
    sweep_fill(block, operands, SWEEP_BLOCK_WORDS);
    char *text = write_inputs(s->plan, operands, SWEEP_BLOCK_WORDS, length);
    free(operands[0]);
    free(operands[1]);
    return text;
}

/* An error may depend on where in a call its word stands, and then the case is that whole call. */
static bool save_case(sweep *s, const char *where) {
    work_order order = s->plan->order;
    char *text = NULL;
    verdict v = {.outcome = OUTCOME_OK};
    if (!s->failure.judge) {
        order.text = text = write_misses(s, &order.text_length);
        worker_run(&s->workers[0], &order, NULL, &v);
    }
    bool is_block =
        s->failure.judge || (s->done.tally.outside > 0 && verdict_status(&v) != STATUS_FINDING);
    if (is_block) {
        free(text);
        text = write_block(s, s->failure.judge ? &s->failed_at : &s->done.tally.at,
                           &order.text_length);
    }
    bool saved = file_save(where, text, order.text_length, true) ||
                 complain_false(errno, "cannot write %s", where);
    if (saved)
        print_line("\n%s: %s",
                   is_block ? "the failing call, for `oracle reduce`" : "the worst inputs", where);
    free(text);
    return saved;
}

static int conclude(sweep *s, const backend_info *tested) {
    path case_file = sweep_file(s->plan, ".case");
    sweep_clear_progress();
    s->done.has_failed = s->failure.judge && verdict_status(&s->failure.verdict) == STATUS_FINDING;
    if (s->cannot_save || !sweep_save(s->plan, &s->done))
        return STATUS_TROUBLE;
    if (s->done.chunks > 0)
        sweep_print_summary(s->plan, tested, &s->done);
    int status = verdict_status(&s->failure.verdict);
    if (s->failure.judge) {
        s->failure.verdict.at = (position){0};
        char *report =
            ruling_report(&s->failure, status == STATUS_FINDING ? case_file.text : "oracle sweep");
        fputs(report, status == STATUS_FINDING ? stdout : stderr);
        free(report);
    } else if (s->done.tally.outside > 0) {
        status = STATUS_FINDING;
    } else if (s->done.chunks > 0 && s->done.tally.declined == s->done.tally.inputs) {
        complain(0, "every word was declined, so nothing was judged%s%s",
                 s->declined.message[0] ? ": " : "", s->declined.message);
        status = STATUS_TROUBLE;
    }
    bool has_case = status == STATUS_FINDING || s->done.tally.miss_count > 0;
    if (has_case && !save_case(s, case_file.text))
        return STATUS_TROUBLE;
    if (!has_case)
        unlink(case_file.text); // An earlier build may have left one.
    if (s->done.chunks == sweep_chunks(s->plan) || s->failure.judge)
        return status;
    fflush(stdout);
    complain(0, "stopped early; the same command goes on from here");
    return STATUS_TROUBLE;
}

int sweep_run(const sweep_plan *plan, const backend_info *tested) {
    if (!folder_make(plan->dir)) {
        complain(errno, "cannot make %s", plan->dir);
        return STATUS_TROUBLE;
    }
    sweep s = {plan, .started = seconds_now()};
    if (!sweep_load(plan, false, &s.before))
        return STATUS_TROUBLE;
    s.done = s.before;
    if (s.done.chunks > 0)
        fprintf(stderr, "resuming after %ju inputs\n", (uintmax_t)s.done.tally.inputs);
    s.workers = required(calloc((size_t)plan->jobs, sizeof *s.workers));
    for (int i = 0; i < plan->jobs; i++)
        s.workers[i].sanitizer = plan->sanitizer;
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    openmp_sleep_when_idle(); // now, since no thread may change the environment
    run_chunks(&s);
    int status = conclude(&s, tested);
    for (int i = 0; i < plan->jobs; i++)
        worker_stop(&s.workers[i]);
    free(s.workers);
    return status;
}

int sweep_conclude(const sweep_plan *plan, const backend_info *tested, const sweep_progress *done) {
    worker checker = {plan->sanitizer};
    int status = conclude(&(sweep){plan, &checker, *done}, tested);
    worker_stop(&checker);
    return status;
}
