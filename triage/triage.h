/* From a failing input to a finding: reproduce, reduce, name the cause, and file it. */
#pragma once

#include "triage/findings.h"
#include "triage/signature.h"

enum {
    REDUCE_SECONDS = 60,
    HANG_REDUCE_SECONDS = 20, /* Each step in reducing a hang waits for a timeout. */
};

typedef struct triager {
    const char *dir;
    panel *judges;
    work_order order; /* The order for every run, apart from its text. */
    json_t *origin;   /* members for each new finding.json, such as the seed; may be NULL */
    double deadline;  /* When the reduction of a hang must end, by seconds_now(); or 0. */
} triager;

/*
 * Two symptoms that an engine reports. SYMPTOM_HANG: a call of the backend outlasted the timeout.
 * SYMPTOM_SLOW: an input outlasted the timeout outside the calls, or only a short wait inside them.
 */
#define SYMPTOM_HANG "case-hang"
#define SYMPTOM_SLOW "case-slow"

typedef enum filing {
    FILED_NEW,     /* The input makes a new finding, or a new variant of one. */
    FILED_AGAIN,   /* The input counts as one more hit of a finding. */
    FILED_NOTHING, /* The input does not fail. */
    FILED_UNFIT,   /* The input could not be run or judged; see `seen`. */
    FILED_TROUBLE, /* Triage failed, and said why on stderr. */
} filing;

typedef struct triage_result {
    filing how;
    path name;          /* That of a member. */
    path ordinary_name; /* That of a new one, on ordinary data, that was found beside it; or empty.
                         */
    ruling seen;
} triage_result;

/* `symptom` is an engine's few words about how the input failed, or NULL. Such an input is filed
 * even if no worker sees it fail, unless it merely took long. */
void triage_input(const triager *t, const char *text, size_t length, const char *symptom,
                  triage_result *result);

/* Files a hang that an engine saw, without running it. Once triage_input has reduced the same text,
 * the result takes that finding's place. */
filing triage_sighting(const triager *t, const char *text, size_t length);
