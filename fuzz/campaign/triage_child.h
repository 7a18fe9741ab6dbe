/* The process that triages one failing input after another, with workers of its own. */
#pragma once

#include "fuzz/campaign/state.h"
#include "triage/triage.h"

/* What became of an input. */
typedef enum triage_end {
    TRIAGE_FILED,
    TRIAGE_SLOW,      /* It had merely taken long, and passes. */
    TRIAGE_GONE,      /* An earlier run had left it, and it passes now or is declined. */
    TRIAGE_UNCHECKED, /* It could not be judged within the limits. */
    TRIAGE_TROUBLE,
    TRIAGE_KILLED,
    TRIAGE_PENDING,
} triage_end;

/* The caller releases the returned triager's `origin`. */
triager triager_for(const campaign *c, panel *judges);

/* Forks a child with its own workers. Returns in both processes, as fork() does. */
pid_t fork_triager(campaign *c, triager *t);

/* Hands over `c->triaged_input`, and starts the child if there is none. `deadline` is as in
 * triager. Returns false after reporting trouble. */
bool triage_child_begin(campaign *c, double deadline);

/* Does not wait. For TRIAGE_KILLED, `*status` is that of waitpid. */
triage_end triage_child_poll(campaign *c, int *status);

void triage_child_kill(campaign *c);
