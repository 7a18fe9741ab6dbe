#include "lib/fast/build.h"

#include "lib/fast/backoff.h"
#include "lib/fast/control.h"
#include "lib/fast/team.h"

#include <assert.h>
#include <omp.h>

void ls_fork(ls_subtree tree, ls_subtree *left, ls_subtree *right) {
    assert(tree.threads > 1);
    int threads = tree.threads / 2;
    int64_t leaves = tree.leaves * threads / tree.threads;
    *left = (ls_subtree){tree.first_leaf, leaves, tree.first_thread, threads};
    *right = (ls_subtree){tree.first_leaf + leaves, tree.leaves - leaves,
                          tree.first_thread + threads, tree.threads - threads};
}

static ls_subtree subtree_of(int thread, ls_subtree tree) {
    while (tree.threads > 1) {
        ls_subtree left;
        ls_subtree right;
        ls_fork(tree, &left, &right);
        tree = thread < right.first_thread ? left : right;
    }
    return tree;
}

typedef struct task {
    int64_t count, grain;
    ls_leaf *leaf;
    const void *job;
} task;

static void run_leaves(const task *t, int64_t first_leaf, int64_t leaves) {
    ls_control callers = ls_control_enter();
    for (int64_t i = 0; i < leaves; i++) {
        int64_t first = (first_leaf + i) * t->grain;
        t->leaf(t->job, first, t->count - first < t->grain ? t->count - first : t->grain);
    }
    ls_control_leave(callers);
}

/* Runs a thread's leaves. Returns how long `cells` cells would take at its pace, in seconds. */
static float run_and_extrapolate(const task *t, ls_subtree own, int64_t cells) {
    double start = omp_get_wtime();
    run_leaves(t, own.first_leaf, own.leaves);
    int64_t left = t->count - own.first_leaf * t->grain;
    int64_t done = left / own.leaves < t->grain ? left : own.leaves * t->grain;
    return (float)((omp_get_wtime() - start) * (double)cells / (double)done);
}

static void run_in_parallel(const task *t, ls_subtree root, int most_threads) {
    double start = omp_get_wtime();
    int team = ls_team_size(root.threads, most_threads);
    if (team == 1) {
        ls_backoff_after_region(omp_get_wtime() - start, &(float){0}, 1);
        run_leaves(t, root.first_leaf, root.leaves);
        return;
    }
    int64_t cells = t->count - root.first_leaf * t->grain;
    float alone[LS_MAX_THREADS];
    int workers = 0;
#pragma omp parallel num_threads(team) firstprivate(root)
    {
        int thread = omp_get_thread_num();
        if (omp_get_num_threads() < root.threads) // OpenMP may grant fewer than were asked for
            root.threads = omp_get_num_threads();
        if (thread == 0)
            workers = root.threads;
        if (thread < root.threads)
            alone[thread] = run_and_extrapolate(t, subtree_of(thread, root), cells);
    }
    ls_backoff_after_region(omp_get_wtime() - start, alone, workers);
}

void ls_build(int64_t count, const ls_machine *machine, ls_leaf *leaf, const void *job) {
    assert(count > 0);
    task t = {count, machine->grain, leaf, job};
    int64_t first = 0;
    int64_t leaves = (count - 1) / t.grain + 1;
    // The balance is looked at after each leaf, so that a long job does not stay on one thread.
    for (; leaves > 1 && machine->threads > 1 && ls_backoff_is_on(); first++, leaves--) {
        double start = omp_get_wtime();
        run_leaves(&t, first, 1);
        ls_backoff_after_working_alone(omp_get_wtime() - start);
    }
    int threads = leaves < machine->threads ? (int)leaves : machine->threads;
    if (threads == 1)
        run_leaves(&t, first, leaves);
    else
        run_in_parallel(&t, (ls_subtree){first, leaves, 0, threads}, machine->threads);
}
