#include "oracle/check/verdict.h"

#include "oracle/case/write.h"
#include "oracle/check/gist.h"

#include <stdarg.h>
#include <string.h>

const outcome_info outcome_table[OUTCOME_TOTAL] = {
    [OUTCOME_OK] = {"ok", STATUS_CLEAN},
    [OUTCOME_DIVERGENCE] = {"divergence", STATUS_FINDING},
    [OUTCOME_FAILED_EXPECT] = {"failed-expect", STATUS_FINDING},
    [OUTCOME_ROUND_TRIP] = {"round-trip", STATUS_FINDING},
    [OUTCOME_CRASH] = {"crash", STATUS_FINDING},
    [OUTCOME_HANG] = {"hang", STATUS_FINDING},
    [OUTCOME_SYNTAX] = {"syntax-error", STATUS_TROUBLE},
    [OUTCOME_REFUSED] = {"refused", STATUS_TROUBLE},
    [OUTCOME_LIMIT] = {"limit", STATUS_TROUBLE},
    [OUTCOME_UNREADABLE] = {"unreadable", STATUS_TROUBLE},
    [OUTCOME_NO_WORKER] = {"no-worker", STATUS_TROUBLE},
    [OUTCOME_UNSUPPORTED] = {"unsupported", STATUS_TROUBLE},
    [OUTCOME_DECLINED] = {"declined", STATUS_CLEAN},
    [OUTCOME_UNJUDGED] = {"unjudged", STATUS_TROUBLE},
};

void verdict_set(verdict *v, outcome result, const char *format, ...) {
    *v = (verdict){.outcome = result};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(v->message, sizeof v->message, format, arguments);
    va_end(arguments);
}

bool verdict_leave_out(verdict *v, const char *format, ...) {
    *v = (verdict){.outcome = OUTCOME_DECLINED};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(v->message, sizeof v->message, format, arguments);
    va_end(arguments);
    v->declined = decline_for(false, v->message);
    return false;
}

const char *exception_in(const char *report) {
    const char *start = strstr(report, EXCEPTION_PREFIX);
    return start ? start + strlen(EXCEPTION_PREFIX) : NULL;
}

unsigned verdict_likeness(const verdict *old, const verdict *v) {
    if (v->outcome != old->outcome || v->is_of_rival != old->is_of_rival)
        return 0;
    if (exception_of(old))
        return exception_of(v) &&
               strcmp(gist_of(exception_of(v)).text, gist_of(exception_of(old)).text) == 0;
    if (old->table.kinds)
        return v->table.kinds;
    return !v->table.kinds && v->mismatch == old->mismatch && v->refusal == old->refusal &&
           !exception_of(v);
}

kind_text verdict_kind(const verdict *v) {
    kind_text kind;
    if (v->mismatch == MISMATCH_ROUNDING)
        snprintf(kind.text, sizeof kind.text, "off by %d ulp", v->table.ulp);
    else if (exception_of(v))
        snprintf(kind.text, sizeof kind.text, "raises an exception");
    else
        snprintf(kind.text, sizeof kind.text, "%s",
                 v->mismatch ? mismatch_table[v->mismatch].phrase : outcome_table[v->outcome].name);
    return kind;
}

void verdict_from_case_error(verdict *v, const case_error *error) {
    static const outcome outcomes[] = {[CASE_SYNTAX] = OUTCOME_SYNTAX,
                                       [CASE_LIMIT] = OUTCOME_LIMIT,
                                       [CASE_UNREADABLE] = OUTCOME_UNREADABLE,
                                       [CASE_UNSUPPORTED] = OUTCOME_UNSUPPORTED};
    verdict_set(v, outcomes[error->kind], "%s", error->message);
    v->at = error->at;
}

static void mark_if_full(char *text, size_t size) {
    if (strlen(text) == size - 1)
        memcpy(text + size - sizeof "...", "...", sizeof "...");
}

void verdict_blame(verdict *v, const test_case *c, int64_t node) {
    const case_node *blamed = &c->nodes[node];
    v->node_id = node;
    v->at = blamed->at;
    snprintf(v->node, sizeof v->node, "%s", blamed->name);
    FILE *out = fmemopen(v->statement, sizeof v->statement, "w");
    if (out) {
        write_node_head(out, c, blamed, (write_style){0});
        fclose(out);
        v->statement[sizeof v->statement - 1] = '\0';
        mark_if_full(v->statement, sizeof v->statement);
    }
}

void verdict_relocate(verdict *v, const test_case *c) {
    v->at = (position){0};
    for (size_t id = 0; id < c->node_count; id++)
        if (strcmp(c->nodes[id].name, v->node) == 0)
            v->at = c->nodes[id].at;
}

void append_name(char *list, size_t size, const char *name) {
    size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s", used > 0 ? " " : "", name);
    mark_if_full(list, size);
}
