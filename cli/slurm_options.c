#include "cli/slurm_options.h"

#include "cli/options.h"
#include "oracle/support/slurm.h"

enum {
    OPTION_SLURM = 0x300,
    OPTION_SBATCH,
    MOST_TASKS = 1000, /* The most that Slurm's default MaxArraySize allows. */
};

static const struct argp_option option_list[] = {
    {"slurm", OPTION_SLURM, "N", 0,
     "Run as a Slurm job array of N tasks, each with --jobs cores, and wait for it", 0},
    {"sbatch", OPTION_SBATCH, "OPTION", 0,
     "Pass one word on to sbatch, such as --partition=long; may be repeated", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    slurm_job *job = state->input;
    const char **free_place = job->options;
    switch (key) {
    case OPTION_SLURM:
        job->tasks = (int)parse_number("--slurm", argument, 1, MOST_TASKS, state);
        return 0;
    case OPTION_SBATCH:
        while (*free_place)
            free_place++;
        *free_place = argument;
        return 0;
    case ARGP_KEY_END:
        if (job->options[0] && job->tasks == 0)
            argp_error(state, "--sbatch has no use without --slurm");
        if (job->tasks > 0 && job->task > job->tasks)
            argp_error(state, "this is task %d, but --slurm is %d", job->task, job->tasks);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp slurm_options = {option_list, parse};
