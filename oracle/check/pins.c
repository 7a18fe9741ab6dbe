#include "oracle/check/pins.h"

#include "oracle/case/difference.h"
#include "oracle/case/expect.h"
#include "oracle/check/judge.h"

#include <inttypes.h>

bool expects_no_refusal(const test_case *c, bool has_run, verdict *v) {
    for (size_t i = 0; i < c->expectation_count; i++) {
        const expectation *expect = &c->expectations[i];
        if (expect->kind != EXPECT_REFUSAL || (expect->refusal == LS_BAD_INDEX) != has_run)
            continue;
        verdict_set(v, OUTCOME_FAILED_EXPECT, "expected %s, but %s",
                    ls_status_name(expect->refusal),
                    has_run ? "every index is in range" : "the graph is well-formed");
        v->at = expect->at;
        return false;
    }
    return true;
}

static void describe_failure(const trial *t, const expectation *expect, const ls_tensor *value,
                             verdict *v) {
    if (!expectation_fits(expect, &value->shape)) {
        if (expect->type == value->shape.type)
            verdict_set(v, OUTCOME_FAILED_EXPECT, "the shape is %s",
                        ls_shape_format_typed(&value->shape).text);
        else
            verdict_set(v, OUTCOME_FAILED_EXPECT, "the result is %s%s, but the pin is of %s",
                        ls_types[value->shape.type].name, ls_shape_format(&value->shape).text,
                        ls_types[expect->type].name);
        v->mismatch = MISMATCH_WRONG_SHAPE;
    } else if (expect->kind == EXPECT_HASH) {
        verdict_set(v, OUTCOME_FAILED_EXPECT, "the hash is %016" PRIx64 ", not %016" PRIx64,
                    digest_packed(value), expect->hash);
        v->mismatch = MISMATCH_WRONG_VALUE;
    }
    v->table.slots[0] = '\0'; // The reference has no slots.
    v->by = (actor){.backend = "ref"};
    verdict_blame(v, t->built.c, expect->node);
    v->at = expect->at;
}

/* A hash cannot be held to a set of words, but the backend's own output can. */
static bool is_hash_of_backend(trial *t, const expectation *expect) {
    call made;
    verdict unused;
    bool is_same = false;
    bool called = trial_call(t, first_call_mode(t, 0), &made, &unused);
    for (size_t i = 0; called && i < made.results.length; i++)
        is_same |= made.results.items[i] == expect->node &&
                   expectation_holds(expect, made.request.outputs[i]);
    call_close(&made);
    return is_same;
}

static bool pin_holds(trial *t, const expectation *expect, const ls_tensor *value, verdict *v) {
    if (!expectation_fits(expect, &value->shape))
        return false;
    if (expect->kind == EXPECT_WORDS)
        return cells_are_allowed(t, expect->node, expect->words.items, OUTCOME_FAILED_EXPECT, v);
    return expectation_holds(expect, value) || (t->liberties && is_hash_of_backend(t, expect));
}

bool pins_hold(trial *t, verdict *v) {
    const test_case *c = t->built.c;
    for (size_t i = 0; i < c->expectation_count; i++) {
        const expectation *expect = &c->expectations[i];
        const ls_tensor *value = t->values[t->built.graph->index_of[expect->node]];
        if (!pin_holds(t, expect, value, v)) {
            describe_failure(t, expect, value, v);
            return false;
        }
    }
    return true;
}
