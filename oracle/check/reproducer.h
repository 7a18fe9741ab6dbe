/* A failure in a foreign runtime's own terms, for its maintainers. */
#pragma once

#include "oracle/check/trial.h"

/* Writes files into `folder`, if the backend can, for the run and the layout in which `failure` was
 * seen. */
void write_reproducer(const test_case *c, const check_options *options, const verdict *failure,
                      const char *folder, verdict *v);

struct reproducer_job {
    const char *folder;
    verdict *result; /* OUTCOME_OK once the files are written. */
};

/* The same for an open trial, which is the very graph that failed. */
void write_reproducer_of_trial(trial *t, const verdict *failure, const reproducer_job *job);
