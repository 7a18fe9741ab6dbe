#include "oracle/check/calls.h"

#include <stdio.h>

#include "oracle/check/advice.h"
#include "oracle/check/locate.h"

/* Records which variants show the divergence, since that says where to look for the bug. */
static void survey_variants(trial *t, call_mode failed, verdict *v) {
    const char *name;
    for (int variant = 0; (name = t->backend->variant_name(variant)); variant++) {
        verdict other = {.outcome = OUTCOME_OK};
        if (variant > failed.variant)
            trial_compare(t, (call_mode){variant, failed.route, failed.stepping, failed.side},
                          &other);
        if (variant == failed.variant || other.outcome == OUTCOME_DIVERGENCE)
            append_name(v->wrong_on, sizeof v->wrong_on, name);
        else if (other.outcome == OUTCOME_OK)
            append_name(v->right_on, sizeof v->right_on, name);
    }
}

/* The calls that are made of a backend for one run. */
typedef struct comparison {
    trial *t;
    verdict *v;
    bool has_judged;
    char why_not[sizeof(ls_error)]; /* Why the last declined call was declined. */
} comparison;

/* A backend may decline one way of being called, and take another. */
static bool compare(comparison *calls, call_mode how) {
    if (trial_compare(calls->t, how, calls->v))
        return calls->has_judged = true;
    if (calls->v->outcome == OUTCOME_DECLINED) {
        snprintf(calls->why_not, sizeof calls->why_not, "%.255s", calls->v->message);
        *calls->v = (verdict){.outcome = OUTCOME_OK};
        return true;
    }
    if (calls->v->outcome == OUTCOME_DIVERGENCE) {
        locate(calls->t, how, calls->v);
        survey_variants(calls->t, how, calls->v);
        advise_range(calls->t, how, calls->v);
    }
    return false;
}

/* Compares the calls of one route. Allocation, stepping and fences do not depend on the instruction
 * set, so they are tried on the first variant only. */
static bool compare_route(comparison *calls, route way) {
    const backend *b = calls->t->backend;
    const test_case *c = calls->t->built.c;
    fence side = first_call_mode(calls->t, 0).side;
    bool agrees = compare(calls, (call_mode){0, way, 0, side});
    if (route_allocates(way))
        return agrees;
    for (int variant = 1; agrees && b->variant_name(variant); variant++)
        agrees = compare(calls, (call_mode){variant, way, 0, side});
    bool is_stepped = backend_setting(b, c, SETTING_LAYOUT) == LAYOUT_STEPPED;
    for (int stepping = 1; agrees && is_stepped && PLACED_EVERY_OTHER + stepping < PLACEMENTS;
         stepping++)
        agrees = compare(calls, (call_mode){0, way, stepping, side});
    if (agrees && b->is_fenced)
        agrees = compare(calls, (call_mode){0, way, 0, FENCE_BEFORE});
    if (agrees && b->is_fenced && b->supports && b->supports->slack > 0)
        agrees = compare(calls, (call_mode){0, way, 0, FENCE_READ_ONLY});
    if (agrees && b->is_fenced && backend_setting(b, c, SETTING_OFFSET) > 0)
        agrees = compare(calls, (call_mode){0, way, 0, FENCE_NONE});
    return agrees;
}

bool compare_every_way(trial *t, verdict *v) {
    comparison calls = {t, v};
    for (route way = ROUTE_GRAPH; way < ROUTE_TOTAL && trial_has_route(t, way); way++)
        if (!compare_route(&calls, way))
            return false;
    return calls.has_judged || verdict_leave_out(v, "%s", calls.why_not);
}
