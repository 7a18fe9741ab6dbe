/* --slurm and --sbatch. */
#pragma once

#include <argp.h>

/* These options go in a command's argp `children`. Their input is a slurm_job from slurm_job_of. */
extern const struct argp slurm_options;
