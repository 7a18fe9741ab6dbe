/* --slurm and --sbatch. */
#pragma once

#include <argp.h>

/* For a command's argp `children`. Its input is a slurm_job from slurm_job_of. */
extern const struct argp slurm_options;
