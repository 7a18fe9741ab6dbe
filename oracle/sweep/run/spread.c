/* Each task sweeps a shard, and saves its progress in the sweep's folder as any shard does. */
#include "oracle/sweep/run/spread.h"

#include "oracle/support/cores.h"
#include "oracle/support/printable.h"
#include "oracle/support/text_buffer.h"
#include "oracle/sweep/run/summary.h"
#include "oracle/sweep/run/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static sweep_plan shard_of(const sweep_plan *plan, const slurm_job *job, int task) {
    sweep_plan shard = *plan;
    shard.words = sweep_shard(plan->words, (uint64_t)task, (uint64_t)job->tasks);
    return shard;
}

/* Merges the shards' progress into `total`. Returns the unfinished tasks as a list for sbatch,
 * which the caller frees, or NULL if a shard's file cannot be read. */
static char *gather(const sweep_plan *plan, const slurm_job *job, sweep_progress *total) {
    text_buffer missing;
    require(text_open(&missing));
    bool is_read = true;
    int count = 0;
    *total = (sweep_progress){0};
    for (int task = 1; is_read && task <= job->tasks; task++) {
        sweep_plan shard = shard_of(plan, job, task);
        sweep_progress done;
        is_read = sweep_load(&shard, true, &done);
        sweep_merge(&total->tally, &done.tally);
        total->seconds = fmax(total->seconds, done.seconds);
        total->has_failed |= done.has_failed;
        if (done.chunks < sweep_chunks(&shard))
            fprintf(missing.out, count++ > 0 ? ",%d" : "%d", task);
    }
    char *list = required(text_close(&missing, &(size_t){0}));
    if (!is_read)
        free(list);
    return is_read ? list : NULL;
}

/* The shards' files go once the whole is on record, so that the same command starts afresh. */
static int conclude(const sweep_plan *plan, const backend_info *tested, const slurm_job *job,
                    sweep_progress *total) {
    total->chunks = sweep_chunks(plan);
    int status = sweep_conclude(plan, tested, total);
    for (int task = 1; status != STATUS_TROUBLE && job->tasks > 1 && task <= job->tasks; task++) {
        sweep_plan shard = shard_of(plan, job, task);
        unlink(sweep_file(&shard, ".json").text);
        unlink(sweep_file(&shard, ".case").text);
    }
    return status;
}

int spread_sweep(const sweep_plan *plan, const backend_info *tested, const slurm_job *job) {
    if (job->task > 0) {
        sweep_plan shard = shard_of(plan, job, job->task);
        shard.jobs = keep_to_cores(slurm_cores());
        return sweep_run(&shard, tested);
    }
    if (plan->words.count < (uint64_t)job->tasks) {
        complain(0, "the range has fewer words than there are tasks");
        return STATUS_TROUBLE;
    }
    sweep_progress total;
    char *missing = gather(plan, job, &total);
    bool has_run =
        missing &&
        ((!missing[0] && job->tasks > 1) ||
         slurm_run(job, (slurm_request){plan->dir, missing[0] ? missing : "1", plan->jobs}) >= 0);
    free(missing);
    if (!has_run || !(missing = gather(plan, job, &total)))
        return STATUS_TROUBLE;
    int status = total.has_failed ? STATUS_FINDING : STATUS_TROUBLE;
    if (missing[0]) {
        sweep_print_summary(plan, tested, &total);
        print_line("tasks %s did not finish%s; see the logs in %s/tasks. The same command submits "
                   "them again.",
                   missing, total.has_failed ? ", and the backend failed in some" : "", plan->dir);
    } else {
        status = conclude(plan, tested, job, &total);
    }
    free(missing);
    return status;
}
