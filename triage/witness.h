/* Making a failure happen again in the workers, and telling whether another case fails alike. */
#pragma once

#include "oracle/worker/panel.h"
#include "triage/crash.h"

enum {
    FIND_ROUNDS = 20, /* A flaky failure should show within this many rounds. */
};

typedef struct witness {
    panel *judges;
    work_order order; /* The order for every run, apart from its text. */
    /* The case states its intent, so a refusal that it does not expect is a failure. */
    bool is_generated;
    bool suspects_hang; /* A short wait is tried first. */
    bool is_hurried;    /* A reduction that runs out of time leaves `seen` as it was. */
    bool keeps_kind;    /* As in reduce_job. */
    double deadline;    /* When a running case is given up, by seconds_now(); or 0. */

    ruling seen; /* the failure, or the trouble */
    crash_cause cause;
    char exception[1024]; /* The message of its exception, as whole as the log has it; or empty. */
    int tries;            /* The runs for each case: more than 1 if the failure is flaky. */
    double longest_call;  /* The backend's longest call in the cases that passed. */
    bool is_reducible;    /* this process can read and evaluate the case without dying of it */
    bool has_proof;     /* A candidate failed by proof, so one that fails by estimate is no use. */
    bool is_unfinished; /* reducing ran out of time */
    bool is_lessened;   /* As in reduce_job. */
    bool was_spoiled;   /* The failure needed a process that had run other cases. */
} witness;

/*
 * Runs the case on every worker for up to `rounds`, or fewer if it is slow, until an outcome is
 * neither OK nor unjudged. Returns whether that outcome is a failure.
 */
bool witness_find(witness *w, const char *text, size_t length, int rounds);

/* Runs the case again in fresh workers, and returns in how many of `runs` it failed alike. */
int witness_count(witness *w, const char *text, size_t length, int runs);

typedef enum retrial {
    RETRIAL_PASSES, /* The backend ran all of the case, and its results were judged and agree. */
    RETRIAL_FAILS_ALIKE,
    RETRIAL_UNCLEAR, /* It fails in another way, was declined, or could not be judged. */
} retrial;

/* Runs the case once more, by an `order` that the caller may have changed. */
retrial witness_retry(witness *w, const char *text);

/* The case reduced, for the caller to free; or as it is, if it cannot be. `seen` becomes the
 * failure of that text. */
char *witness_reduce(witness *w, const char *text, size_t length, double seconds);

/* Runs another case once where the failure was seen, and keeps the worker. `seen` becomes its
 * verdict. Returns whether that is a failure. */
bool witness_glance(witness *w, const char *text);

/* Whether a result fails as the reducer requires a candidate to. */
bool witness_sees_alike(const witness *w, const ruling *result);

/* The reduced case, for the caller to free, if its variations can be run to any purpose. That is
 * not so for a hang, for a pin, for an ill-formed case and for one that kills the reader. */
test_case *witness_variable_case(const witness *w, const char *reduced);

/* Whether a hang that was seen in a short wait also outlasts the whole timeout, or another failure
 * also shows in a process that has run no other case. */
bool witness_confirm(witness *w, const char *text);

/* Has an adapter write the failure that was seen in `reduced` in its runtime's own terms. Says on
 * stderr why it fails. */
bool witness_write_reproducer(const witness *w, const char *reduced, const char *folder);
