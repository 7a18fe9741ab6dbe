/* Measuring which liberties a backend takes. */
#pragma once

#include "oracle/worker/worker.h"

#include <jansson.h>

enum {
    PROBE_CASES = 6000,
};

typedef struct probe_result {
    contract taken;
    size_t judged, declined, unexcused;
    op_set sums_measured[LS_TYPE_TOTAL]; /* The ops whose accumulator was looked for. */
    /* From each distinct failure that no liberty excuses, in words, to the name of its first case.
     * The caller releases it. */
    json_t *notes;
    size_t unsaved; /* How many of those failures' cases could not be written. */
} probe_result;

/* Case `number` of PROBE_CASES for the order's backend, for the caller to free; or NULL. */
typedef char *probe_series(const work_order *order, uint64_t number);

/* Runs cases from a strict contract up, and grants whatever excuses a divergence. It
 * stops after a fixed series of cases, or after `seconds`. Each case that nothing excuses is saved
 * in `folder`, which is made when it is first needed. Returns false after saying what went wrong.
 */
bool probe_backend(work_order order, probe_series *series, double seconds, const char *folder,
                   probe_result *result);
