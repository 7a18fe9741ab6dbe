/* Starting child processes. Nothing else in Lockstep forks or runs a program. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum {
    CHILD_DESCRIPTORS = 5,
    CHILD_INHERITS = 0, /* In place of a descriptor: the child keeps this process's own. */
    CHILD_DEV_NULL = -1,
};

typedef struct child_program {
    /* The list ends with NULL. The first argument is looked for on PATH. */
    const char *const *arguments;
    /* What the child finds open as descriptor 0, 1 and so on. */
    int descriptors[CHILD_DESCRIPTORS];
    /* A sanitized program runs without address randomisation, since a sanitizer from before LLVM 18
     * dies at its start where the kernel randomises 32 bits. */
    bool is_sanitized;
} child_program;

/* Runs a program in a new process. Returns 0 or an errno. */
int child_start(pid_t *pid, const child_program *program);

/* Works like fork(), but the child gets `last_signal` when this process dies. With `has_own_group`,
 * Ctrl-C reaches only the parent, and the child can be killed together with all that it starts. */
pid_t child_fork(int last_signal, bool has_own_group);

/* In a forked child: becomes the program. Returns an errno only if that fails. */
int child_become(const child_program *program);

/* Waits for the child to end. Returns its exit status, 128 plus a signal's number, or -1. */
int child_wait(pid_t pid);

typedef struct signal_text {
    char text[64];
} signal_text;

/* Describes a signal, as in "SIGFPE (Floating point exception)". */
signal_text describe_signal(int number);
