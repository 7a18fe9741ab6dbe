#include "oracle/support/child.h"

#include "oracle/support/status.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Turns off address randomisation for programs started from now on. Returns the old personality. */
static int fix_addresses(void) {
    const unsigned long only_ask = 0xffffffff;
    return personality((unsigned)personality(only_ask) | ADDR_NO_RANDOMIZE);
}

/* Duplicates the child's descriptors to numbers above those that the child will see, so that no
 * dup2 overwrites one that is still needed. An entry is -1 if it is inherited or cannot be
 * opened. */
static void open_descriptors(const child_program *program, int opened[CHILD_DESCRIPTORS]) {
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int i = 0; i < CHILD_DESCRIPTORS; i++) {
        int given = program->descriptors[i];
        opened[i] = given == CHILD_INHERITS ? -1
                                            : fcntl(given == CHILD_DEV_NULL ? nothing : given,
                                                    F_DUPFD_CLOEXEC, CHILD_DESCRIPTORS);
    }
    close(nothing);
}

int child_start(pid_t *pid, const child_program *program) {
    int opened[CHILD_DESCRIPTORS];
    open_descriptors(program, opened);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = 0;
    for (int i = 0; i < CHILD_DESCRIPTORS && !failure; i++)
        if (program->descriptors[i] != CHILD_INHERITS)
            failure = posix_spawn_file_actions_adddup2(&actions, opened[i], i);
    int persona = program->is_sanitized ? fix_addresses() : -1;
    if (!failure)
        failure = posix_spawnp(pid, program->arguments[0], &actions, NULL,
                               (char *const *)program->arguments, environ);
    if (persona >= 0)
        personality((unsigned)persona);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < CHILD_DESCRIPTORS; i++)
        if (opened[i] >= 0)
            close(opened[i]);
    return failure;
}

pid_t child_fork(int last_signal, bool has_own_group) {
    pid_t self = getpid();
    fflush(NULL);
    pid_t child = fork();
    // Parent and child both set the group, since either may be the first to need it.
    if (child >= 0 && has_own_group)
        setpgid(child, child);
    if (child != 0)
        return child;
    if (has_own_group) {
        signal(SIGINT, SIG_DFL);
        signal(SIGTERM, SIG_DFL);
        signal(SIGTTOU, SIG_IGN); // The child may need to write to the terminal.
    }
    prctl(PR_SET_PDEATHSIG, last_signal);
    if (getppid() != self)
        _exit(STATUS_TROUBLE);
    return 0;
}

int child_become(const child_program *program) {
    int opened[CHILD_DESCRIPTORS];
    open_descriptors(program, opened);
    for (int i = 0; i < CHILD_DESCRIPTORS; i++)
        if (program->descriptors[i] != CHILD_INHERITS && dup2(opened[i], i) < 0)
            return errno;
    if (program->is_sanitized)
        fix_addresses();
    execvp(program->arguments[0], (char *const *)program->arguments);
    return errno;
}

int child_wait(pid_t pid) {
    int status;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

signal_text describe_signal(int number) {
    static const char *const names[NSIG] = {
        [SIGILL] = "SIGILL", [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",
        [SIGFPE] = "SIGFPE", [SIGSEGV] = "SIGSEGV", [SIGPIPE] = "SIGPIPE", [SIGSYS] = "SIGSYS"};
    signal_text result;
    if (number > 0 && number < NSIG && names[number])
        snprintf(result.text, sizeof result.text, "%s (%s)", names[number], strsignal(number));
    else
        snprintf(result.text, sizeof result.text, "signal %d (%s)", number, strsignal(number));
    return result;
}
