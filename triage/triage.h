/* From a failing input to a finding: reproduce, reduce, name the cause, and file it. */
#pragma once

#include "triage/findings.h"
#include "triage/signature.h"

enum {
    REDUCE_SECONDS = 60,
    HANG_REDUCE_SECONDS = 20, /* each step of that waits for a timeout */
};

typedef struct triager {
    const char *dir;
    panel *judges;
    work_order order; /* but for its text */
    json_t *origin;   /* members for each new finding.json, such as the seed; may be NULL */
    double deadline;  /* by seconds_now(), for the reduction of a hang; or 0 */
} triager;

/* An engine's words for a call of the backend that outlasted the timeout; and for an input that
 * outlasted it outside the calls, or only a short wait inside them. */
#define RUMOUR_HANG "case-hang"
#define RUMOUR_SLOW "case-slow"

typedef enum filing {
    FILED_NEW,
    FILED_AGAIN,   /* as one more hit of a finding */
    FILED_NOTHING, /* it does not fail */
    FILED_UNFIT,   /* it could not be run or judged; see `seen` */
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

/* Files a hang that an engine saw, without running it. Once triage_input has reduced the same text,
 * the result takes that finding's place. */
filing triage_sighting(const triager *t, const char *text, size_t length);
