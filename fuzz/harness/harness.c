#include "fuzz/harness/harness.h"

#include "fuzz/generate/mutate.h"
#include "fuzz/shared/state.h"
#include "fuzz/targets/target.h"
#include "oracle/backends/plugin/plugin.h"
#include "oracle/case/read.h"
#include "oracle/check/check.h"
#include "triage/reduce/reduce.h"

#include <stdlib.h>
#include <string.h>

struct harness {
    backend *tested;
    backend_info info;
    check_terms terms;
    double max_memory;
};

/* The arguments and results of one call, since run_recoverably passes a single pointer. */
typedef struct harness_call {
    const harness *h;
    const ls_plugin *callbacks;
    const char *text;
    uint64_t seed;
    double seconds;
    case_error *error;
    verdict *v;
    void *result;
} harness_call;

static void *result_or_error(void (*work)(void *), harness_call *made) {
    if (run_recoverably(work, made))
        return made->result;
    case_error_set(made->error, CASE_LIMIT, "out of memory");
    return NULL;
}

static void load_backend(void *context) {
    harness_call *made = context;
    made->result = plugin_backend_for(made->callbacks, made->error);
}

harness *harness_open(const ls_plugin *callbacks, const char *contract_text, double max_memory,
                      case_error *error) {
    harness *h = calloc(1, sizeof *h);
    if (!h) {
        case_error_set(error, CASE_LIMIT, "out of memory");
        return NULL;
    }
    if (!contract_text ||
        contract_read(&h->terms.liberties, contract_text, strlen(contract_text), error))
        h->tested =
            result_or_error(load_backend, &(harness_call){.callbacks = callbacks, .error = error});
    if (!h->tested) {
        free(h);
        return NULL;
    }
    h->info = backend_info_of(h->tested);
    h->max_memory = max_memory;
    memcpy(h->terms.template_text, h->info.supports.template_text, TEMPLATE_BYTES);
    return h;
}

void harness_close(harness *h) {
    if (h)
        free(h->tested);
    free(h);
}

static void generate(void *context) {
    harness_call *made = context;
    const harness *h = made->h;
    op_set excluded = has_template(&h->terms) ? NO_OPS : ops_lacked_by(&h->info);
    profile wanted = profile_within(graph_target.cases, &h->info, &h->terms, excluded);
    made->result = fresh_case(&wanted, made->seed);
    if (!made->result)
        case_error_set(made->error, CASE_UNSUPPORTED,
                       "this seed gives no case that the backend takes");
}

char *harness_generate(const harness *h, uint64_t seed, case_error *error) {
    return result_or_error(generate, &(harness_call){h, .seed = seed, .error = error});
}

static void judge(const harness *h, const char *text, bool explains, verdict *v) {
    case_error error;
    test_case *c = case_read(text, strlen(text), &error);
    if (c)
        check_case(c,
                   &(check_options){h->tested, h->max_memory, .terms = &h->terms,
                                    .seeks_excuses = explains},
                   v);
    else
        verdict_from_case_error(v, &error);
    case_free(c);
}

static void judge_text(void *context) {
    harness_call *made = context;
    judge(made->h, made->text, true, made->v);
}

void harness_judge(const harness *h, const char *text, verdict *v) {
    if (!run_recoverably(judge_text, &(harness_call){h, .text = text, .v = v}))
        verdict_out_of_memory(v);
}

static unsigned fails_alike(void *context, const char *text, size_t length) {
    (void)length;
    const harness_call *made = context;
    verdict v;
    judge(made->h, text, false, &v);
    return verdict_likeness(made->v, &v);
}

static void reduce_text(void *context) {
    harness_call *made = context;
    judge(made->h, made->text, false, made->v);
    if (verdict_status(made->v) != STATUS_FINDING)
        return;
    case_error error;
    test_case *c = required(case_read(made->text, strlen(made->text), &error));
    char *reduced =
        reduce(c, &(reduce_job){fails_alike, made, made->v->outcome == OUTCOME_FAILED_EXPECT,
                                made->h->max_memory, seconds_now() + made->seconds});
    case_free(c);
    made->result = reduced ? reduced : required(strdup(made->text));
    judge(made->h, made->result, true, made->v);
}

char *harness_reduce(const harness *h, const char *text, double seconds, verdict *v) {
    harness_call made = {h, .text = text, .seconds = seconds, .v = v};
    if (!run_recoverably(reduce_text, &made))
        verdict_out_of_memory(v);
    if (verdict_status(v) == STATUS_FINDING)
        return made.result;
    free(made.result);
    return NULL;
}
