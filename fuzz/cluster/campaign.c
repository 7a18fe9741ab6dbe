/* Each task is an ordinary campaign in DIR/tasks/N, and so resumes when it is requeued. Its corpus
 * is a link to DIR/corpus, which all engines read and add to. */
#include "fuzz/cluster/spread.h"

#include "fuzz/campaign/campaign.h"
#include "fuzz/cluster/merge.h"
#include "triage/findings.h"
#include "triage/report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SPARE_SECONDS = 900, /* Added to a task's time limit, for rechecking and for triage. */
    /* The memory that a task asks for, to hold its fuzzers, a large case and triage. */
    BASE_MIB = 4096,
    MIB_A_CORE = 1024,
};

static path task_folder(const char *dir, int task) {
    return path_of("%s/tasks/%d", dir, task);
}

static bool merge_task(const char *dir, int task) {
    path folder = task_folder(dir, task);
    return campaigns_merge(dir, (const char *[]){folder.text}, 1);
}

static int run_task(const campaign_plan *whole, int task) {
    path dir = task_folder(whole->dir, task);
    if (!folder_make(dir.text) || !folder_make(path_of("%s/corpus", whole->dir).text) ||
        (symlink("../../corpus", path_of("%s/corpus", dir.text).text) != 0 && errno != EEXIST)) {
        complain(errno, "cannot set up %s", dir.text);
        return STATUS_TROUBLE;
    }
    campaign_plan plan = *whole;
    plan.dir = dir.text;
    plan.seed += (uint64_t)task - 1;
    plan.jobs = slurm_cores();
    int status = campaign_run(&plan);
    return merge_task(whole->dir, task) ? status : STATUS_TROUBLE;
}

/* The number of rounds that the task's campaign has finished. */
static double finished_rounds(const char *dir, int task) {
    path where = path_of("%s/campaign.json", task_folder(dir, task).text);
    json_t *record =
        access(where.text, F_OK) == 0 ? json_load_versioned(where.text, CAMPAIGN_FORMAT) : NULL;
    double rounds = number_at(record, "round") - json_is_false(json_object_get(record, "finished"));
    json_decref(record);
    return rounds;
}

/* Merges every task that started, since one that was killed outright has not merged itself. */
static bool merge_tasks(const char *dir, int tasks) {
    path *folders = required(calloc((size_t)tasks, sizeof *folders));
    const char **started = required(calloc((size_t)tasks, sizeof *started));
    size_t count = 0;
    for (int i = 0; i < tasks; i++) {
        folders[i] = task_folder(dir, i + 1);
        if (access(folders[i].text, F_OK) == 0)
            started[count++] = folders[i].text;
    }
    bool is_merged = campaigns_merge(dir, started, count);
    free(started);
    free(folders);
    return is_merged;
}

/*
 * The tasks' folders decide the result, since sbatch gives a killed task the status of a finding,
 * and one that never started no status at all. A folder may be left from an earlier run, so its
 * count of finished rounds must grow.
 */
static int run_tasks(const campaign_plan *plan, const slurm_job *job, json_t *known) {
    double *before = required(calloc((size_t)job->tasks, sizeof *before));
    for (int i = 0; i < job->tasks; i++)
        before[i] = finished_rounds(plan->dir, i + 1);
    int worst = slurm_run(job, (slurm_request){plan->dir, path_of("1-%d", job->tasks).text,
                                               plan->jobs, plan->seconds + SPARE_SECONDS,
                                               BASE_MIB + MIB_A_CORE * plan->jobs});
    bool lacks_a_task = false;
    for (int i = 0; worst >= 0 && i < job->tasks; i++) {
        if (finished_rounds(plan->dir, i + 1) > before[i])
            continue;
        complain(0, "task %d %s", i + 1,
                 access(task_folder(plan->dir, i + 1).text, F_OK) == 0 ? "did not finish"
                                                                       : "never ran");
        lacks_a_task = true;
    }
    free(before);
    if (lacks_a_task)
        complain(0, "see the logs in %s/tasks", plan->dir);
    return worst >= 0 && merge_tasks(plan->dir, job->tasks)
               ? pronounce_merged(plan->dir, known, lacks_a_task)
               : STATUS_TROUBLE;
}

int spread_campaign(const campaign_plan *plan, const slurm_job *job) {
    if (job->task > 0)
        return run_task(plan, job->task);
    json_t *known = plan->known ? findings_load_known(plan->known) : NULL;
    int status = plan->known && !known ? STATUS_TROUBLE : run_tasks(plan, job, known);
    json_decref(known);
    return status;
}
