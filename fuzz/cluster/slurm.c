#include "fuzz/cluster/slurm.h"

#include "oracle/support/files.h"
#include "oracle/support/printable.h"
#include "oracle/support/status.h"
#include "oracle/support/text_buffer.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TASK_VARIABLE "LOCKSTEP_TASK"

enum {
    NOT_FOUND = 127, /* from the shell */
};

static void put_word(FILE *out, const char *before, const char *text) {
    char *word = shell_word(text);
    fprintf(out, "%s%s", before, word);
    free(word);
}

static int number_in(const char *variable, int otherwise) {
    const char *text = getenv(variable);
    long number = text ? strtol(text, NULL, 10) : 0;
    return number > 0 && number <= INT_MAX ? (int)number : otherwise;
}

slurm_job slurm_job_of(const char *subcommand, int argc, char **argv) {
    path here = {""};
    path self = {""};
    text_buffer script;
    required(text_open(&script) ? &script : NULL);
    put_word(script.out, "cd ", getcwd(here.text, sizeof here.text) ? here.text : "");
    put_word(script.out, " && " TASK_VARIABLE "=$SLURM_ARRAY_TASK_ID exec ",
             realpath("/proc/self/exe", self.text) ? self.text : "oracle");
    put_word(script.out, " ", subcommand);
    for (int i = 1; i < argc; i++)
        put_word(script.out, " ", argv[i]);
    return (slurm_job){0, number_in(TASK_VARIABLE, 0), required(text_close(&script, &(size_t){0})),
                       required(calloc((size_t)argc, sizeof(char *)))};
}

void slurm_job_free(slurm_job *job) {
    free(job->command);
    free(job->options);
}

int slurm_cores(void) {
    return number_in("SLURM_CPUS_PER_TASK", 1);
}

/* To sbatch, a % in a file's name starts a placeholder. */
static void put_log_option(FILE *out, const char *logs) {
    char pattern[2 * PATH_MAX];
    char *end = pattern;
    for (; *logs; logs++)
        end = mempcpy(end, *logs == '%' ? "%%" : logs, *logs == '%' ? 2 : 1);
    *end = '\0';
    put_word(out, " --output=", pattern);
    fputs("/%a.log", out);
}

/* The user's options come last, and so prevail. */
static char *submission(const slurm_job *job, slurm_request request, const char *logs,
                        const char *mode) {
    text_buffer line;
    required(text_open(&line) ? &line : NULL);
    fprintf(line.out,
            "exec sbatch %s --parsable --requeue --job-name=lockstep --open-mode=append "
            "--array=%s",
            mode, request.array);
    put_log_option(line.out, logs);
    if (request.cores > 0)
        fprintf(line.out, " --cpus-per-task=%d", request.cores);
    if (request.seconds > 0)
        fprintf(line.out, " --time=%.0f", ceil(request.seconds / 60));
    if (request.mib > 0)
        fprintf(line.out, " --mem=%dM", request.mib);
    for (const char **option = job->options; *option; option++)
        put_word(line.out, " ", *option);
    put_word(line.out, " --wrap=", job->command);
    return required(text_close(&line, &(size_t){0}));
}

/* Slurm's options for memory exclude each other, and a cluster that keeps no account of its nodes'
 * memory refuses any request for it. */
static bool can_ask_for_memory(const slurm_job *job, slurm_request request, const char *logs) {
    for (const char **option = job->options; *option; option++)
        if (strncmp(*option, "--mem", strlen("--mem")) == 0 && !strstr(*option, "--mem-bind"))
            return false;
    char *command = submission(job, request, logs, "--test-only >/dev/null 2>&1");
    bool is_taken = system(command) == 0;
    free(command);
    if (!is_taken)
        complain(0, "sbatch does not take the job with --mem=%dM, so it is left to Slurm's default",
                 request.mib);
    return is_taken;
}

int slurm_run(const slurm_job *job, slurm_request request) {
    path logs = path_of("%s/tasks", request.dir);
    path real;
    if (!folder_make(logs.text) || !realpath(logs.text, real.text)) {
        complain(errno, "cannot make %s", logs.text);
        return -1;
    }
    if (strchr(real.text, '\\')) {
        complain(0, "sbatch cannot write logs under a path with a backslash: %s", real.text);
        return -1;
    }
    if (request.mib > 0 && !can_ask_for_memory(job, request, real.text))
        request.mib = 0;
    char *command = submission(job, request, real.text, "--wait");
    FILE *said = required(popen(command, "re"));
    free(command);
    long number = 0;
    for (char line[256]; fgets(line, sizeof line, said);) {
        number = strtol(line, NULL, 10);
        print_line("job %ld runs tasks %s, with logs in %s; it goes on if this command is stopped",
                   number, request.array, logs.text);
        fflush(stdout);
    }
    int status = pclose(said);
    if (number > 0)
        return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_TROUBLE;
    complain(0, "%s",
             WEXITSTATUS(status) == NOT_FOUND ? "--slurm needs sbatch on the PATH"
                                              : "sbatch submitted no job");
    return -1;
}
