#include "fuzz/campaign/packs/check.h"

#include "fuzz/generate/pack.h"
#include "fuzz/shared/account.h"
#include "fuzz/shared/features.h"
#include "fuzz/shared/feedback.h"
#include "fuzz/shared/sampler.h"
#include "oracle/backends/registry.h"
#include "oracle/case/edit.h"
#include "oracle/case/write.h"
#include "oracle/check/check.h"
#include "oracle/check/cost.h"
#include "oracle/check/scope.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A pack that takes longer is halved, so that only a lone member waits for the whole timeout. */
#define PACK_SECONDS 120.0
/* A member with more work than this gets only ordinary data and its own. */
#define CHEAP_WORK 0x1p14

bool packer_open(packer *p, const campaign_plan *plan, shared_state *shared, fuzzer_status *status,
                 uint64_t seed) {
    *p = (packer){plan, shared, status, .dice.seed = seed};
    case_error error;
    const backend *tested = backend_named(shared->backend, "none", &error);
    bool has_rival = tested && shared->terms.rival[0];
    const backend *rival = has_rival ? backend_named(shared->terms.rival, "none", &error) : NULL;
    recording_start(&p->tested, tested);
    recording_start(&p->rival, rival);
    return (tested && (rival || !has_rival)) || complain_false(0, "%s", error.message);
}

check_options direct_options(const packer *p) {
    return (check_options){
        p->tested.real,         p->shared->max_memory,  .terms = &p->shared->terms,
        .skips_locating = true, .rival = p->rival.real, .escalates = ESCALATE_NEVER};
}

/* Any failure but a decline is left for the run to meet. */
static bool passes_screen(trial *t, verdict *v) {
    const backend *b = t->backend;
    if (!b->screen)
        return true;
    backend_request asked = {t->built.c, .patience = t->options->terms->patience};
    ls_error error;
    backend_status status = b->lower(b, t->built.c, t->built.graph, &t->program, &error);
    if (status == BACKEND_DONE)
        status = b->screen(t->program, &asked, &error);
    if (status != BACKEND_DECLINED && status != BACKEND_LEFT_OUT)
        return true;
    verdict_leave_out(v, "%s", error.message);
    v->declined.is_by_backend = status == BACKEND_DECLINED;
    return false;
}

/* Whether the reference has values for the case, and it is in the backend's scope. Unless `work` is
 * NULL, the backend is asked too, and that gets the case's work. */
static bool suits(const packer *p, const backend *b, const test_case *c, double *work, verdict *v) {
    check_options options = direct_options(p);
    options.backend = b;
    trial t;
    bool is_fit = trial_open(&t, c, &options, v) && trial_evaluate(&t, 0, v) &&
                  is_in_scope(&t, v) && (!work || passes_screen(&t, v));
    if (is_fit && work)
        *work = work_of(&t.built);
    trial_close(&t);
    return is_fit;
}

/* Special values cost no compile, but once they fail, finding out where does. */
static bool is_worth_a_run(packer *p, const test_case *c, data_class which, unsigned spent) {
    return which <= CLASS_AS_DRAWN || ((which == CLASS_EDGES || !(spent & NO_SPECIAL_VALUES)) &&
                                       is_worth_trying(&p->shared->triggers, c, &p->dice));
}

bool member_open(packer *p, member *m, test_case *c, bool varies_data) {
    *m = (member){c};
    c->settings[SETTING_RUNS] = 1;
    unsigned spent = draw_spent_data(&p->shared->triggers, &p->dice);
    double work = 0;
    ls_error refusal = case_refusal(c);
    if (refusal.kind != LS_OK)
        return verdict_leave_out(&m->verdict, "%s", refusal.message);
    for (data_class which = 0; which < DATA_CLASSES; which++) {
        if (which != CLASS_AS_DRAWN && (!varies_data || work > CHEAP_WORK))
            continue;
        test_case *filled = with_data_of_class(c, which, has_template(&p->shared->terms), &p->dice);
        double *first = m->data_count == 0 ? &work : NULL;
        verdict v = {.outcome = OUTCOME_OK};
        if (is_worth_a_run(p, filled, which, spent) &&
            suits(p, p->tested.real, filled, first, &v) &&
            (!p->rival.real || !first || suits(p, p->rival.real, filled, first, &v)))
            m->data[m->data_count++] = filled;
        else
            case_free(filled);
        if (which == CLASS_AS_DRAWN)
            m->verdict = v;
    }
    if (m->data_count == 0 && m->verdict.outcome != OUTCOME_DECLINED)
        verdict_leave_out(&m->verdict, "%s", path_of("%s", m->verdict.message).text);
    return m->data_count > 0;
}

static void forget_result(member *m) {
    free(m->failed_pack);
    m->verdict = (verdict){.outcome = OUTCOME_DECLINED};
    m->failed = NULL;
    m->failed_pack = NULL;
}

void member_close(member *m) {
    forget_result(m);
    for (size_t i = 0; i < m->data_count; i++)
        case_free(m->data[i]);
    case_free(m->drawn);
}

static packer *observer;

static void observe(const trial *t) {
    note_features(observer->shared, t);
}

static void observe_first_run(const trial *t) {
    observer->status->counts.cells += cells_of_trial(t);
    observe(t);
}

static void check_recorded(packer *p, const test_case *c, size_t first_output,
                           check_options options, verdict *v) {
    p->tested.first_output = p->rival.first_output = first_output;
    options.backend = recorded_backend(&p->tested);
    options.rival = recorded_backend(&p->rival);
    check_case(c, &options, v);
}

static char *text_of_pack(const test_case *pack) {
    return required(case_write(pack, style_for(pack, READABLE_WORDS), &(size_t){0}));
}

static void add_verdict(verdict *all, const verdict *v) {
    if (all->judged_cells + all->unjudged_cells == 0 && all->outcome != OUTCOME_OK) {
        *all = *v;
        return;
    }
    all->judged_cells += v->judged_cells;
    all->unjudged_cells += v->unjudged_cells;
    all->judged_ops = ops_union(all->judged_ops, v->judged_ops);
    if (v->outcome == OUTCOME_OK && all->outcome != OUTCOME_OK) {
        all->outcome = OUTCOME_OK;
        all->least_error = v->least_error;
    }
}

static void judge_members(packer *p, member *members, size_t count, size_t run,
                          const test_case *pack) {
    check_options options = direct_options(p);
    observer = p;
    if (p->notes_features)
        options.observe = run == 0 ? observe_first_run : observe;
    size_t first_output = 0;
    for (member *m = members; m < members + count; first_output += m++->drawn->outputs.length) {
        if (m->failed || run >= m->data_count)
            continue;
        verdict v;
        check_recorded(p, m->data[run], first_output, options, &v);
        if (verdict_is_harmless(&v) || v.outcome == OUTCOME_LIMIT) {
            add_verdict(&m->verdict, &v);
            continue;
        }
        m->verdict = v;
        m->failed = m->data[run];
        m->failed_pack = count > 1 ? text_of_pack(pack) : NULL;
    }
}

/* The pack for one run, or NULL if no member has anything left to judge. */
static test_case *pack_for_run(const member *members, size_t count, size_t run) {
    const test_case *cases[MOST_MEMBERS];
    bool is_needed = false;
    for (size_t i = 0; i < count; i++) {
        cases[i] = members[i].data[run < members[i].data_count ? run : 0];
        is_needed |= run < members[i].data_count && !members[i].failed;
    }
    return is_needed ? join_cases(cases, count) : NULL;
}

static bool has_failed_as_a_whole(const recording *r) {
    return r->status != BACKEND_DONE && r->status != BACKEND_UNUSABLE;
}

/* Judges the members on each set of data. If the pack fails as a whole, returns its text, and gives
 * `v` its verdict. */
static char *run_pack(packer *p, member *members, size_t count, verdict *v) {
    double timeout = p->shared->timeout;
    char *failed = NULL;
    test_case *pack;
    p->status->counts.packs++;
    for (size_t run = 0; !failed && (pack = pack_for_run(members, count, run)); run++) {
        backend_request asked = {.patience = count > 1 ? fmin(timeout, PACK_SECONDS) : timeout,
                                 .may_reuse = run > 0,
                                 .is_pack = count > 1};
        record(&p->tested, pack, p->stepping, asked);
        record(&p->rival, pack, p->stepping, asked);
        if (count > 1 && (has_failed_as_a_whole(&p->tested) || has_failed_as_a_whole(&p->rival))) {
            check_recorded(p, pack, 0, direct_options(p), v);
            failed = text_of_pack(pack);
        } else {
            judge_members(p, members, count, run, pack);
        }
        if (run == 0 && p->notes_features && p->tested.status == BACKEND_DONE) {
            uint32_t before = note_backend_features(p->shared, recorded_features(&p->tested));
            p->rarest = before < p->rarest ? before : p->rarest;
        }
        recording_clear(&p->tested);
        recording_clear(&p->rival);
        case_free(pack);
    }
    return failed;
}

/* Returns whether a failure of the whole pack has been accounted for. */
// NOLINTNEXTLINE(misc-no-recursion): each call halves the members
static bool check_part(packer *p, member *members, size_t count) {
    for (size_t i = 0; i < count; i++)
        forget_result(&members[i]);
    verdict v;
    char *failed = run_pack(p, members, count, &v);
    if (!failed)
        return count == 1 && members->failed && !is_failure_of_cells(&members->verdict);
    p->status->counts.halved_packs++;
    bool is_explained = check_part(p, members, count / 2);
    is_explained |= check_part(p, members + count / 2, count - count / 2);
    // A pack may be slow only because it is large.
    if (!is_explained && verdict_status(&v) == STATUS_FINDING && v.outcome != OUTCOME_HANG) {
        p->status->counts.failed++;
        v.node[0] = '\0';
        sample_failure(p->shared, failed, strlen(failed), NULL, &v);
        is_explained = true;
    }
    free(failed);
    return is_explained;
}

void check_pack(packer *p, member *members, size_t count) {
    check_part(p, members, count);
}
