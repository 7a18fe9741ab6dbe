/* Running this very command again as the tasks of a Slurm job array. */
#pragma once

#include <stdbool.h>

typedef struct slurm_job {
    int tasks;            /* 0 if Slurm is not wanted */
    int task;             /* this process's task number, from 1; 0 if it is not a task */
    char *command;        /* the shell command that each task runs */
    const char **options; /* for sbatch; ends with NULL */
} slurm_job;

/* Takes note of a subcommand's arguments, before any are parsed. */
slurm_job slurm_job_of(const char *subcommand, int argc, char **argv);
void slurm_job_free(slurm_job *job);

typedef struct slurm_request {
    const char *dir;   /* the logs go in this folder's `tasks` subfolder */
    const char *array; /* such as 1-8 or 2,5 */
    int cores;         /* cores for each task, or 0 for Slurm's choice */
    double seconds;    /* the time limit, or 0 for Slurm's choice */
    int mib;           /* memory for each task, or 0 for Slurm's choice */
} slurm_request;

/* Submits the array and waits for it. Returns the highest exit status of its tasks, or -1 after
 * saying why there was no job. */
int slurm_run(const slurm_job *job, slurm_request request);

/* The cores that Slurm has given this task. */
int slurm_cores(void);
