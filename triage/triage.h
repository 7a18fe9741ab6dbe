/* From a failing input to a finding: reproduce, reduce, name the cause, and file it. */
#pragma once

#include "triage/findings.h"
#include "triage/signature.h"

enum {
    REDUCE_SECONDS = 60,
};

typedef struct triager {
    const char *dir;
    panel *judges;
    work_order order; /* but for its text */
    json_t *origin;   /* members for each new finding.json, such as the seed; may be NULL */
} triager;

typedef enum filing {
    FILED_NEW,
    FILED_AGAIN,   /* as one more hit of a finding */
    FILED_NOTHING, /* it does not fail */
    FILED_UNFIT,   /* it is no case that can be run; see `seen` */
    FILED_TROUBLE, /* said on stderr */
} filing;

typedef struct triage_result {
    filing how;
    path name;
    ruling seen;
} triage_result;

/* `rumour` is an engine's few words about how the input failed, or NULL. Such an input is filed
 * even if no worker sees it fail, unless it merely took long. */
void triage_input(const triager *t, const char *text, size_t length, const char *rumour,
                  triage_result *result);

/* Runs each reproducer of this backend again and marks it still failing or fixed. With `keeps_new`,
 * a new one that fails stays new. Returns false after saying what went wrong. */
bool triage_recheck(const triager *t, bool keeps_new);
