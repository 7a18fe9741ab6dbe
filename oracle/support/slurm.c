#include "oracle/support/slurm.h"

#include "oracle/support/child.h"
#include "oracle/support/files.h"
#include "oracle/support/printable.h"
#include "oracle/support/status.h"
#include "oracle/support/text_buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TASK_VARIABLE "LOCKSTEP_TASK"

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
    require(text_open(&script));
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
static char *log_option(const char *logs) {
    text_buffer option;
    require(text_open(&option));
    fputs("--output=", option.out);
    for (; *logs; logs++)
        fprintf(option.out, *logs == '%' ? "%%%c" : "%c", *logs);
    fputs("/%a.log", option.out);
    return required(text_close(&option, &(size_t){0}));
}

static char *option_of(const char *name, const char *value) {
    char *option;
    require(asprintf(&option, "%s=%s", name, value) >= 0);
    return option;
}

/* Starts sbatch in `mode`, and returns 0 or an errno. The user's options come last, and so prevail.
 */
static int start_sbatch(pid_t *pid, const slurm_job *job, slurm_request request, const char *logs,
                        const char *mode, child_program program) {
    const char *const fixed[] = {
        "sbatch", mode, "--parsable", "--requeue", "--job-name=lockstep", "--open-mode=append"};
    char *made[] = {option_of("--array", request.array), log_option(logs),
                    option_of("--wrap", job->command)};
    path cores = path_of("--cpus-per-task=%d", request.cores);
    path minutes = path_of("--time=%.0f", ceil(request.seconds / 60));
    path memory = path_of("--mem=%dM", request.mib);
    size_t count = 0;
    while (job->options[count])
        count++;
    const char **arguments = required(calloc(count + 16, sizeof *arguments));
    const char **next = mempcpy(mempcpy(arguments, fixed, sizeof fixed), made, sizeof made);
    if (request.cores > 0)
        *next++ = cores.text;
    if (request.seconds > 0)
        *next++ = minutes.text;
    if (request.mib > 0)
        *next++ = memory.text;
    memcpy(next, job->options, count * sizeof *next);
    program.arguments = arguments;
    int failure = child_start(pid, &program);
    for (size_t i = 0; i < sizeof made / sizeof *made; i++)
        free(made[i]);
    free(arguments);
    return failure;
}

/* Slurm's options for memory exclude each other, and a cluster that keeps no account of its nodes'
 * memory refuses any request for it. */
static bool can_ask_for_memory(const slurm_job *job, slurm_request request, const char *logs) {
    for (const char **option = job->options; *option; option++)
        if (strncmp(*option, "--mem", strlen("--mem")) == 0 && !strstr(*option, "--mem-bind"))
            return false;
    pid_t child;
    if (start_sbatch(
            &child, job, request, logs, "--test-only",
            (child_program){.descriptors = {CHILD_DEV_NULL, CHILD_DEV_NULL, CHILD_DEV_NULL}}) != 0)
        return false;
    bool is_taken = child_wait(child) == 0;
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
    int ends[2];
    pid_t child = 0;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        complain(errno, "cannot run sbatch");
        return -1;
    }
    int failure = start_sbatch(&child, job, request, real.text, "--wait",
                               (child_program){.descriptors[STDOUT_FILENO] = ends[1]});
    close(ends[1]);
    FILE *said = required(fdopen(ends[0], "r"));
    long number = 0;
    for (char line[256]; fgets(line, sizeof line, said);) {
        number = strtol(line, NULL, 10);
        print_line("job %ld runs tasks %s, with logs in %s; it goes on if this command is stopped",
                   number, request.array, logs.text);
        fflush(stdout);
    }
    fclose(said);
    int status = failure ? -1 : child_wait(child);
    if (number > 0)
        return status >= 0 && status < 128 ? status : STATUS_TROUBLE;
    complain(0, "%s", failure ? "--slurm needs sbatch on the PATH" : "sbatch submitted no job");
    return -1;
}
