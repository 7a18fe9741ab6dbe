/* Each task is an ordinary campaign in DIR/tasks/N, and so resumes when it is requeued. Its corpus
 * is a link to DIR/corpus, which all engines read and add to. */
#include "fuzz/cluster/spread.h"

#include "fuzz/campaign/campaign.h"
#include "fuzz/cluster/merge.h"
#include "triage/findings.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SPARE_SECONDS = 900, /* in a task's time limit, for rechecking and for triage */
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

/* A task that was killed outright has not merged itself. */
static bool merge_tasks(const char *dir, int tasks) {
    path *folders = required(calloc((size_t)tasks, sizeof *folders));
    const char **started = required(calloc((size_t)tasks, sizeof *started));
    size_t count = 0;
    for (int i = 0; i < tasks; i++) {
        folders[i] = task_folder(dir, i + 1);
        if (access(folders[i].text, F_OK) == 0)
            started[count++] = folders[i].text;
        else
            complain(0, "task %d never ran", i + 1);
    }
    bool is_merged = campaigns_merge(dir, started, count);
    free(started);
    free(folders);
    return is_merged;
}

int spread_campaign(const campaign_plan *plan, const slurm_job *job) {
    if (job->task > 0)
        return run_task(plan, job->task);
    json_t *known = plan->known ? findings_load_known(plan->known) : NULL;
    if (plan->known && !known)
        return STATUS_TROUBLE;
    int worst = slurm_run(job, (slurm_request){plan->dir, path_of("1-%d", job->tasks).text,
                                               plan->jobs, plan->seconds + SPARE_SECONDS});
    if (worst == STATUS_TROUBLE)
        complain(0, "a task had trouble; see the logs in %s/tasks", plan->dir);
    int status = worst >= 0 && merge_tasks(plan->dir, job->tasks)
                     ? pronounce_merged(plan->dir, known)
                     : STATUS_TROUBLE;
    json_decref(known);
    return worst == STATUS_TROUBLE ? worst : status;
}
