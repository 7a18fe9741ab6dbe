#include "triage/command.h"

#include "oracle/case/write.h"
#include "oracle/check/progress.h"
#include "oracle/support/child.h"
#include "oracle/support/files.h"
#include "oracle/support/text_buffer.h"
#include "triage/reduce/reduce.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TIMED_OUT = -1,
    NOT_RUN = -2,
    CANNOT_EXECUTE = 126, /* the shell's own statuses */
    NOT_FOUND = 127,
};

typedef struct checker {
    char *script;
    path file;
    double timeout;
    int wanted;
    bool shows_errors; /* Set for the case as given, to show any mistake in the command. */
} checker;

/* The path is the script's argument, and so is never read as shell text. */
static char *script_for(const char *command_line) {
    text_buffer buffer;
    require(text_open(&buffer));
    const char *rest = command_line;
    for (const char *mark; (mark = strstr(rest, "{}"));) {
        int quotes = mark > rest && strchr("'\"", mark[-1]) && mark[2] == mark[-1];
        fprintf(buffer.out, "%.*s\"$1\"", (int)(mark - rest) - quotes, rest);
        rest = mark + 2 + quotes;
    }
    bool names_path = rest != command_line || strstr(command_line, "$1");
    fprintf(buffer.out, names_path ? "%s" : "%s \"$1\"", rest);
    size_t length;
    return required(text_close(&buffer, &length));
}

static int status_on(const checker *check, const char *text, size_t length) {
    pid_t child = !reduce_was_interrupted() && file_save(check->file.text, text, length, false)
                      ? child_fork(SIGKILL, true)
                      : -1;
    if (child == 0) {
        child_become(&(child_program){
            (const char *[]){"/bin/sh", "-c", check->script, "sh", check->file.text, NULL},
            {CHILD_DEV_NULL, CHILD_DEV_NULL,
             check->shows_errors ? CHILD_INHERITS : CHILD_DEV_NULL}});
        _exit(NOT_FOUND);
    }
    if (child < 0)
        return NOT_RUN;
    int status = 0;
    bool timed_out = false;
    for (double deadline = seconds_now() + check->timeout; waitpid(child, &status, WNOHANG) == 0;) {
        timed_out = seconds_now() > deadline || reduce_was_interrupted();
        if (timed_out)
            kill(-child, SIGKILL);
        usleep(500);
    }
    if (timed_out || reduce_was_interrupted())
        return reduce_was_interrupted() ? NOT_RUN : TIMED_OUT;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static unsigned test(void *context, const char *text, size_t length) {
    const checker *check = context;
    return status_on(check, text, length) == check->wanted;
}

static char *reduce_in_folder(checker *check, const test_case *c, reduce_job *job) {
    static const char trivial[] = "lockstep 1\nx = input [] {1}\n";
    size_t length;
    char *text = required(case_write(c, (write_style){0}, &length));
    check->shows_errors = true;
    check->wanted = status_on(check, text, length);
    check->shows_errors = false;
    free(text);
    if (check->wanted == NOT_RUN || check->wanted == CANNOT_EXECUTE || check->wanted == NOT_FOUND) {
        complain(0, "cannot run the --check command: %s", check->script);
        return NULL;
    }
    if (test(check, trivial, strlen(trivial))) {
        complain(0,
                 "the --check command ends the same way (status %d) for this case and for one "
                 "with no op, so it sees nothing here to keep",
                 check->wanted);
        return NULL;
    }
    text = reduce(c, job);
    job->keeps_expectations = !text;
    text = text ? text : reduce(c, job);
    if (!text)
        complain(0, "the --check command ends another way each time");
    return text;
}

char *reduce_by_command(const test_case *c, const char *command_line, double timeout,
                        double max_memory, double seconds) {
    const char *temporary = getenv("TMPDIR");
    path folder = path_of("%s/lockstep-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
    if (!mkdtemp(folder.text)) {
        complain(errno, "cannot make %s", folder.text);
        return NULL;
    }
    reduce_until_interrupted();
    checker check = {script_for(command_line), path_of("%s/candidate.case", folder.text), timeout,
                     0};
    reduce_job job = {test, &check, false, max_memory, seconds_now() + seconds};
    char *text = reduce_in_folder(&check, c, &job);
    free(check.script);
    tree_remove(folder.text);
    if (text && !reduce_has_time(&job))
        complain(0, "stopped early; this is the smallest case so far");
    return text;
}
