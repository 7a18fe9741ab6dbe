#include "oracle/check/timing.h"

#include "lib/ir/verify.h"
#include "oracle/check/cost.h"
#include "oracle/formats/data_files.h"
#include "oracle/support/clock.h"
#include "oracle/support/median.h"

#include <xxhash.h>

enum {
    MOST_SAMPLES = 1 << 14,
};

typedef struct prepared {
    uint64_t hash;
    test_case *c;
    check_terms terms;
    check_options options;
    trial t;
    call made;
} prepared;

static void forget(prepared *p) {
    if (p->c) {
        call_close(&p->made);
        trial_close(&p->t);
        case_free(p->c);
    }
    *p = (prepared){0};
}

/* The first call is an ordinary one, so a refusal or a stray write is reported as ever. */
static bool prepare(prepared *p, const char *text, size_t length, timing_order order, verdict *v) {
    case_error error;
    if (!(p->c = case_decode_mapped(text, length, order.has_files, &error))) {
        verdict_from_case_error(v, &error);
        return false;
    }
    p->c->settings[SETTING_THREADS] = order.threads;
    ls_error refusal;
    if (!trial_open(&p->t, p->c, &p->options, v))
        return false;
    if (ls_verify_graph(p->t.built.graph, &refusal) != LS_OK)
        return verdict_fail(v, OUTCOME_REFUSED, "%s", refusal.message);
    return fits_in_memory(&p->t.built, memory_for(&p->t.built, p->t.backend, false),
                          p->options.max_memory, v) &&
           trial_load(&p->t, 0, v) && trial_call(&p->t, (call_mode){0, ROUTE_GRAPH}, &p->made, v);
}

static double sample(prepared *p, double budget, verdict *v) {
    static double samples[MOST_SAMPLES];
    size_t count = 0;
    actor by = trial_actor(&p->t, (call_mode){0, ROUTE_GRAPH});
    progress_enter(p->t.progress, STAGE_BACKEND, &by);
    for (double end = seconds_now() + budget, start;
         count < MOST_SAMPLES && ((start = seconds_now()) < end || count == 0);) {
        stopwatch watch = {budget};
        ls_error error;
        p->made.request.watch = &watch;
        if (p->t.backend->run(p->t.program, &p->made.request, &error) != BACKEND_DONE)
            return verdict_fail(v, OUTCOME_UNSUPPORTED, "%s", error.message);
        samples[count++] = watch.seconds > 0 ? watch.seconds : seconds_now() - start;
    }
    return count > 1 ? median_of(samples + 1, count - 1) : samples[0];
}

double time_case(const char *text, size_t length, const check_options *options, timing_order order,
                 verdict *v) {
    static prepared last;
    uint64_t hash = XXH3_64bits(text, length);
    *v = (verdict){.outcome = OUTCOME_OK};
    bool is_ready = last.c && last.hash == hash;
    if (!is_ready) {
        forget(&last);
        last = (prepared){hash, .terms = *options->terms, .options = *options};
        last.options.terms = &last.terms;
        is_ready = prepare(&last, text, length, order, v);
    }
    double seconds = is_ready ? sample(&last, order.budget, v) : 0;
    if (v->outcome != OUTCOME_OK)
        forget(&last);
    return seconds;
}
