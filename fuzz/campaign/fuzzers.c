#include "fuzz/campaign/fuzzers.h"

#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/large.h"
#include "fuzz/campaign/messages.h"
#include "fuzz/campaign/packs/fuzzer.h"
#include "fuzz/campaign/races.h"
#include "fuzz/campaign/spawn.h"
#include "fuzz/shared/sampler.h"
#include "oracle/case/file.h"
#include "oracle/support/process_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_DEATHS = 3,
    STUCK_SECONDS = 600, /* A fuzzer that runs no input for this long is stuck. */
    STOP_SECONDS = 5,
    LIBFUZZER_INTERRUPTED = 72,
    /*
     * Triage has priority over fuzzing, and generated cases over the TSan replay and the parser
     * targets.
     */
    NICENESS = 6,
    SIDE_NICENESS = 12,
    MOTIF_NICENESS = 1, /* Three times the share, for a backend that may have an optimiser. */
};

#define LARGE_SHARE (1 / 3.0) /* The share of CPU time that large cases get. */
/* For a compiler, the smaller of them are packed too. */
#define LARGE_SHARE_BESIDE_PACKS (1 / 5.0)
/* The kernel divides a process's weight by this at each step of niceness. */
#define NICENESS_STEP 1.25

fuzzer_title title_of_fuzzer(const fuzzer *f) {
    static const fuzzer_title titles[] = {[FUZZER_LARGE] = {"large cases"},
                                          [FUZZER_PACKS] = {"packs"},
                                          [FUZZER_RACES] = {"TSan replay"}};
    fuzzer_title title = titles[f->kind];
    if (f->target)
        snprintf(title.text, sizeof title.text, "%s %s", engine_names[f->engine], f->target->name);
    return title;
}

static bool makes_small_cases(const fuzzer *f) {
    return f->kind == FUZZER_PACKS || (f->target && f->target->cases);
}

/* libFuzzer starts alone, since it is the quickest to its first cases, and a shallow bug is best
 * met in a small one. */
static void add_fuzzer(campaign *c, fuzzer_kind kind, engine_kind engine,
                       const fuzz_target *target) {
    bool is_first = kind == FUZZER_PACKS ||
                    (target && target->cases &&
                     (engine == ENGINE_LIBFUZZER || c->plan.engines == 1U << ENGINE_AFL));
    double delay = kind == FUZZER_LARGE ? 1 : 5;
    double left = c->plan.seconds - c->earlier_seconds;
    size_t index = c->fuzzer_count++;
    c->fuzzers[index] = (fuzzer){kind,
                                 engine,
                                 target,
                                 &c->shared->fuzzers[index],
                                 path_of("%s/%zu-%s-%s", c->folder.work.text, index,
                                         engine_names[engine], target ? target->name : ""),
                                 .start_at = is_first ? 0 : seconds_now() + fmin(left / 4, delay)};
}

/* With cores to spare, the targets that make cases get further fuzzers. */
static bool add_engine_fuzzers(campaign *c, unsigned targets, size_t cores) {
    bool has_cases = false;
    for (int round = 0; round == 0 || (targets && c->fuzzer_count < cores); round++) {
        for (engine_kind engine = 0; engine < ENGINE_TOTAL; engine++) {
            for (size_t i = 0; fuzz_targets[i] && c->plan.engines >> engine & 1; i++) {
                const fuzz_target *target = fuzz_targets[i];
                if (!(targets >> i & 1) ||
                    (round > 0 && (c->fuzzer_count >= cores || (has_cases && !target->cases))))
                    continue;
                if (!target_is_built(engine, target))
                    return false;
                has_cases |= target->cases != NULL;
                add_fuzzer(c, FUZZER_ENGINE, engine, target);
            }
        }
    }
    return true;
}

static int niceness_of(const campaign *c, const fuzzer *f) {
    const backend_info *info = c->plan.order.info;
    if (f->kind == FUZZER_PACKS)
        return NICENESS;
    if (!f->target || !f->target->cases)
        return f->kind == FUZZER_LARGE ? c->large_niceness : SIDE_NICENESS;
    return f->target->cases->makes_motifs && info->is_foreign && !info->supports.has_kernels
               ? MOTIF_NICENESS
               : NICENESS;
}

bool fuzzers_plan(campaign *c, int cores) {
    c->fuzzers = required(calloc(MOST_FUZZERS, sizeof *c->fuzzers));
    unsigned packed = packed_targets(&c->plan);
    double large_share = packed ? LARGE_SHARE_BESIDE_PACKS : LARGE_SHARE;
    double large_cores = cores * (c->plan.targets ? large_share : 1);
    int large = c->plan.has_large_cases ? (int)fmax(floor(large_cores), 1) : 0;
    // A large fuzzer whose share is less than a core must have rivals on each.
    for (int i = large > 0 ? (int)large_cores : 0; packed && i < cores; i++)
        add_fuzzer(c, FUZZER_PACKS, ENGINE_LIBFUZZER, NULL);
    if (!add_engine_fuzzers(c, c->plan.targets & ~packed, (size_t)(cores - large)))
        return false;
    double rivals = 0;
    for (const fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++)
        rivals += makes_small_cases(f) ? pow(NICENESS_STEP, NICENESS - niceness_of(c, f)) : 0;
    // The kernel shares the cores out by niceness, so that is what fixes the large cases' share.
    double weight = fmax(rivals, 1) / fmax(large, 1) * large_share / (1 - large_share);
    c->large_niceness = (int)fmax(NICENESS - round(log(weight) / log(NICENESS_STEP)), 0);
    for (int i = 0; i < large; i++)
        add_fuzzer(c, FUZZER_LARGE, ENGINE_LIBFUZZER, NULL);
    if (rivals > 0 && c->plan.order.workers >> SANITIZER_THREAD & 1)
        add_fuzzer(c, FUZZER_RACES, ENGINE_LIBFUZZER, NULL);
    return true;
}

static path file_of(const fuzzer *f, const char *name) {
    return path_of("%s/%s%s", f->home.text, f->engine == ENGINE_AFL ? "main/" : "", name);
}

static _Noreturn void run_fuzzer(campaign *c, fuzzer *f, uint64_t seed) {
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness_of(c, f));
    if (f->kind == FUZZER_LARGE)
        check_large_cases(&c->plan, c->shared, f->status, seed);
    // What a runtime prints as it fails goes where an engine's output does.
    if (f->kind == FUZZER_PACKS && freopen(path_of("%s/log", f->home.text).text, "a", stderr) &&
        setvbuf(stderr, NULL, _IONBF, 0) == 0)
        check_packs(&c->folder, &c->plan, c->shared, f->status, seed);
    if (f->kind == FUZZER_RACES)
        replay_for_races(&c->folder, &c->plan, c->shared, f->status);
    if (f->kind != FUZZER_ENGINE)
        _exit(STATUS_TROUBLE);
    fcntl(c->folder.engines_lock, F_SETFD, 0);
    setenv(SHARED_STATE_VARIABLE, path_of("%d %td", c->shared_file, f - c->fuzzers).text, 1);
    become_fuzzer(f->engine, f->target, f->home.text, corpus_path(&c->folder, f->target).text,
                  (uint32_t)(seed >> 33) + 1);
}

static void start_fuzzer(campaign *c, fuzzer *f) {
    json_int_t starts = (json_int_t)number_at(c->record, "engine_starts") + 1;
    json_object_set_new(c->record, "engine_starts", json_integer(starts));
    f->next_export = 0;
    f->moved_at = seconds_now();
    f->status->progress.stage = STAGE_HOUSEKEEPING;
    f->status->pid = 0;
    bool has_home =
        tree_remove(f->home.text) && folder_make(path_of("%s/crashes", f->home.text).text);
    // afl-fuzz must get to remove its shared memory.
    f->pid = has_home ? fork_child(&c->folder, f->engine == ENGINE_AFL ? SIGTERM : SIGKILL) : -1;
    if (f->pid < 0) {
        report_trouble(c, "cannot start %s: %s", title_of_fuzzer(f).text, strerror(errno));
        c->must_stop = true;
        f->pid = 0;
    } else if (f->pid == 0) {
        run_fuzzer(c, f, splitmix64(c->plan.seed, (uint64_t)starts));
    }
}

void fuzzer_share_finds(campaign *c, fuzzer *f) {
    if (f->engine != ENGINE_AFL)
        return;
    corpus_take_from_afl(file_of(f, "queue").text, corpus_path(&c->folder, f->target).text,
                         &f->next_export, f->pid != 0);
    FILE *in = fopen(file_of(f, "fuzzer_stats").text, "re");
    for (char line[256]; in && fgets(line, sizeof line, in);)
        sscanf(line, "stability : %15s", f->stability);
    if (in)
        fclose(in);
}

static void ask_to_stop(const fuzzer *f) {
    if (f->pid)
        kill(f->pid, f->engine == ENGINE_AFL ? SIGTERM : SIGKILL);
}

static void await_stop(campaign *c, fuzzer *f) {
    for (double deadline = seconds_now() + STOP_SECONDS;
         f->pid && waitpid(f->pid, NULL, WNOHANG) == 0;) {
        if (seconds_now() > deadline)
            kill(f->pid, SIGKILL);
        usleep(2000);
    }
    f->pid = 0;
    fuzzer_share_finds(c, f);
}

/* The fuzzer is stopped before its children, or it would take their death for a finding. */
void fuzzer_stop(campaign *c, fuzzer *f) {
    process_tree before = process_tree_read();
    pid_t root = f->pid;
    ask_to_stop(f);
    await_stop(c, f);
    if (root)
        process_tree_kill(&before, root);
    process_tree_free(&before);
}

/*
 * Samples an input that crashed or stalled the fuzzer. From now on the fuzzer runs its inputs in a
 * helper process, and so survives such inputs.
 */
static void take_fatal_input(campaign *c, fuzzer *f, const char *text, size_t length, outcome how) {
    sample_failure(c->shared, text, length, NULL, &(verdict){.outcome = how});
    f->status->counts.failed++;
    f->status->is_guarded = true;
}

/*
 * Samples the files that the engine saved for a leak or a crash, and returns whether there were
 * any. A target that was killed by SIGKILL or SIGTERM has not crashed.
 */
static bool take_crash_files(campaign *c, fuzzer *f) {
    path crashes = file_of(f, "crashes");
    listing list = folder_list(crashes.text);
    bool found = false;
    for (int i = 0; i < list.count; i++) {
        const char *name = list.entries[i]->d_name;
        bool is_crash =
            strstr(name, "leak-") ||
            (strstr(name, ",sig:") && !strstr(name, ",sig:09") && !strstr(name, ",sig:15"));
        case_error error;
        size_t length;
        char *text =
            is_crash ? case_file_load(path_of("%s/%s", crashes.text, name).text, &length, &error)
                     : NULL;
        if (text)
            take_fatal_input(c, f, text, length, OUTCOME_CRASH);
        found |= text != NULL;
        free(text);
    }
    listing_free(&list);
    return found;
}

static void handle_death(campaign *c, fuzzer *f, int status) {
    f->pid = 0;
    fuzzer_share_finds(c, f);
    if (f->target && !f->status->is_guarded && take_crash_files(c, f))
        return;
    if (f->target && f->engine == ENGINE_LIBFUZZER && !f->status->is_guarded &&
        fuzzer_is_checking(f->status) && WIFEXITED(status) &&
        WEXITSTATUS(status) != LIBFUZZER_INTERRUPTED) {
        take_fatal_input(c, f, f->status->text, f->status->length, OUTCOME_CRASH);
        return;
    }
    if (is_being_stopped(c->interrupted))
        return;
    report_trouble(c, "%s died with %s %d", title_of_fuzzer(f).text,
                   WIFEXITED(status) ? "status" : "signal",
                   WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    if (f->status->counts.inputs > 0)
        json_object_set_new(c->record, "engine_died", json_true());
    quote_log(c, path_of("%s/log", f->home.text).text);
    f->start_at =
        ++f->deaths < MOST_DEATHS && f->status->counts.inputs > 0 ? seconds_now() + 1 : INFINITY;
}

static void handle_stall(campaign *c, fuzzer *f) {
    double now = seconds_now();
    if (f->status->counts.inputs != f->inputs || !f->target)
        f->moved_at = now;
    f->inputs = f->status->counts.inputs;
    // A guarded fuzzer watches its own helper, and a fuzzer with no engine watches its workers.
    outcome stall = f->target && !f->status->is_guarded
                        ? stall_of(c->shared, f->status, f->status->pid, &f->watch)
                        : OUTCOME_OK;
    if (stall != OUTCOME_OK)
        take_fatal_input(c, f, f->status->text, f->status->length, stall);
    else if (now - f->moved_at > STUCK_SECONDS + time_for_a_case(&c->plan.order))
        report_trouble(c, "%s is stuck", title_of_fuzzer(f).text);
    else
        return;
    fuzzer_stop(c, f);
}

void fuzzers_watch(campaign *c) {
    bool any_left = false;
    for (fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count && !c->must_stop; f++) {
        if (*c->interrupted)
            return;
        int status;
        if (f->pid && waitpid(f->pid, &status, WNOHANG) > 0)
            handle_death(c, f, status);
        if (f->pid)
            handle_stall(c, f);
        else if (seconds_now() >= f->start_at && !c->shared->is_ending)
            start_fuzzer(c, f);
        any_left |=
            (f->target || f->kind == FUZZER_PACKS || !c->plan.targets) && isfinite(f->start_at);
    }
    c->must_stop |= !any_left;
}

/* A parser's target counts all its inputs, since most of them are meant not to be cases. */
uint64_t fuzzer_work(const fuzzer *f) {
    const fuzzer_counts *counts = &f->status->counts;
    return f->target && !f->target->cases ? counts->inputs : counts->checked;
}

bool fuzzer_has_run(const fuzzer *f) {
    return fuzzer_work(f) + f->status->counts.failed > 0 || f->status->counts.declined > 0;
}

bool fuzzers_have_run(const campaign *c) {
    for (const fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++)
        if (isfinite(f->start_at) && !fuzzer_has_run(f))
            return false;
    return true;
}

const fuzzer *fuzzers_find_busy(const campaign *c) {
    for (const fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++)
        if (f->pid && fuzzer_is_checking(f->status))
            return f;
    return NULL;
}

void fuzzers_stop(campaign *c) {
    for (fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++)
        ask_to_stop(f);
    for (fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++)
        await_stop(c, f);
}

fuzzer_counts fuzzers_total(const campaign *c) {
    fuzzer_counts total = {0};
    for (const fuzzer *f = c->fuzzers; f < c->fuzzers + c->fuzzer_count; f++) {
        total.failed += f->status->counts.failed;
        if (f->kind == FUZZER_RACES)
            continue;
        total.checked += f->status->counts.checked;
        total.declined += f->status->counts.declined;
        total.packs += f->status->counts.packs;
        total.halved_packs += f->status->counts.halved_packs;
        total.agreed += f->status->counts.agreed;
        total.unjudged_share += f->status->counts.unjudged_share;
    }
    return total;
}
