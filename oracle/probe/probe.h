/* Measuring which liberties a backend takes. */
#pragma once

#include "oracle/worker/worker.h"

enum {
    PROBE_CASES = 6000,
    PROBE_NOTES = 24,
};

typedef struct probe_result {
    contract taken;
    size_t judged, declined, unexcused;
    op_set sums_measured[LS_TYPE_TOTAL]; /* The ops whose accumulator was looked for. */
    size_t note_count;
    char notes[PROBE_NOTES][128]; /* the distinct failures that no liberty excuses */
} probe_result;

/* Case `number` of PROBE_CASES for the order's backend, for the caller to free; or NULL. */
typedef char *probe_series(const work_order *order, uint64_t number);

/* Runs cases from a strict contract up, and grants whatever excuses a divergence. It
 * stops after a fixed series of cases, or after `seconds`. Returns false after saying what went
 * wrong. */
bool probe_backend(work_order order, probe_series *series, double seconds, probe_result *result);
