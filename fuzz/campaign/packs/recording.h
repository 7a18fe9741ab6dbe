/* What a backend gave for a whole pack. Each member is then checked as any case is, on a stand-in
 * that answers from the recording. */
#pragma once

#include "oracle/check/trial.h"

typedef struct recording {
    backend stand_in;
    const backend *real; /* NULL, as for no --against, makes each function do nothing. */
    trial pack;
    call made;
    backend_status status;
    ls_error error;
    size_t first_output; /* Where the outputs of the case that is being checked begin. */
} recording;

void recording_start(recording *r, const backend *real);

/* The backend to check a member on. One that runs in this process is quick, and so is itself. */
const backend *recorded_backend(const recording *r);

/* Runs a well-formed pack. `asked` has the call's patience and flags. Call recording_clear before
 * the pack is freed. */
void record(recording *r, const test_case *pack, int stepping, backend_request asked);
void recording_clear(recording *r);

/* As `backend.features`, for a pack that has run, or NULL. */
char *recorded_features(const recording *r);
