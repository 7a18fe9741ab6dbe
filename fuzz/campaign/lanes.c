#include "fuzz/campaign/lanes.h"

#include "fuzz/board/sampler.h"
#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/large.h"
#include "fuzz/campaign/races.h"
#include "fuzz/campaign/spawn.h"
#include "fuzz/campaign/voice.h"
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
    STUCK_SECONDS = 600, /* with no input at all */
    STOP_SECONDS = 5,
    LIBFUZZER_INTERRUPTED = 72,
    /* Triage goes before fuzzing, and new cases before the replay and the reader's bytes. */
    NICENESS = 6,
    SIDE_NICENESS = 12,
};

#define LARGE_SHARE (1 / 3.0) /* of the cores' time */
#define NICENESS_STEP 1.25    /* by which the kernel's weight of a process falls */

lane_title title_of_lane(const lane *l) {
    lane_title title =
        l->kind == LANE_LARGE ? (lane_title){"large cases"} : (lane_title){"TSan replay"};
    if (l->target)
        snprintf(title.text, sizeof title.text, "%s %s", engine_names[l->engine], l->target->name);
    return title;
}

/* libFuzzer starts alone, since it is the quickest to its first cases, and a shallow bug is best
 * met in a small one. */
static void add_lane(campaign *c, lane_kind kind, engine_kind engine, const fuzz_target *target) {
    bool is_first = target && target->cases &&
                    (engine == ENGINE_LIBFUZZER || c->plan.engines == 1U << ENGINE_AFL);
    double delay = kind == LANE_LARGE ? 1 : 5;
    double left = c->plan.seconds - c->earlier_seconds;
    size_t index = c->lane_count++;
    c->lanes[index] = (lane){kind,
                             engine,
                             target,
                             &c->shared->lanes[index],
                             path_of("%s/%zu-%s-%s", c->folder.work.text, index,
                                     engine_names[engine], target ? target->name : ""),
                             .start_at = is_first ? 0 : seconds_now() + fmin(left / 4, delay)};
}

/* With cores to spare, the targets that make cases get further lanes. */
static bool add_engine_lanes(campaign *c, size_t cores) {
    bool has_cases = false;
    for (int round = 0; round == 0 || (c->plan.targets && c->lane_count < cores); round++) {
        for (engine_kind engine = 0; engine < ENGINE_TOTAL; engine++) {
            for (size_t i = 0; fuzz_targets[i] && c->plan.engines >> engine & 1; i++) {
                const fuzz_target *target = fuzz_targets[i];
                if (!(c->plan.targets >> i & 1) ||
                    (round > 0 && (c->lane_count >= cores || (has_cases && !target->cases))))
                    continue;
                if (!target_is_built(engine, target))
                    return false;
                has_cases |= target->cases != NULL;
                add_lane(c, LANE_ENGINE, engine, target);
            }
        }
    }
    return true;
}

bool lanes_plan(campaign *c, int cores) {
    c->lanes = required(calloc(MOST_LANES, sizeof *c->lanes));
    double share = c->plan.targets ? LARGE_SHARE : 1;
    int large = c->plan.has_large_cases ? (int)fmax(floor(cores * share), 1) : 0;
    if (!add_engine_lanes(c, (size_t)(cores - large)))
        return false;
    double rivals = 0;
    for (const lane *l = c->lanes; l < c->lanes + c->lane_count; l++)
        rivals += l->target->cases != NULL;
    // The kernel shares the cores out by niceness, so that is what fixes the large cases' share.
    double weight = fmax(rivals, 1) / fmax(large, 1) * LARGE_SHARE / (1 - LARGE_SHARE);
    c->large_niceness = (int)fmax(NICENESS - round(log(weight) / log(NICENESS_STEP)), 0);
    for (int i = 0; i < large; i++)
        add_lane(c, LANE_LARGE, ENGINE_LIBFUZZER, NULL);
    if (rivals > 0 && c->plan.order.workers >> SANITIZER_THREAD & 1)
        add_lane(c, LANE_RACES, ENGINE_LIBFUZZER, NULL);
    return true;
}

static path file_of(const lane *l, const char *name) {
    return path_of("%s/%s%s", l->home.text, l->engine == ENGINE_AFL ? "main/" : "", name);
}

static _Noreturn void run_lane(campaign *c, lane *l, uint64_t seed) {
    int niceness = l->target && l->target->cases ? NICENESS : SIDE_NICENESS;
    setpriority(PRIO_PROCESS, 0,
                getpriority(PRIO_PROCESS, 0) +
                    (l->kind == LANE_LARGE ? c->large_niceness : niceness));
    if (l->kind == LANE_LARGE)
        check_large_cases(&c->plan, c->shared, l->board, seed);
    if (l->kind == LANE_RACES)
        replay_for_races(&c->folder, &c->plan, c->shared, l->board);
    if (l->kind != LANE_ENGINE)
        _exit(STATUS_TROUBLE);
    fcntl(c->folder.engines_lock, F_SETFD, 0);
    setenv(BOARD_VARIABLE, path_of("%d %td", c->board_file, l - c->lanes).text, 1);
    become_lane(l->engine, l->target, l->home.text, corpus_path(&c->folder, l->target).text,
                (uint32_t)(seed >> 33) + 1);
}

static void start_lane(campaign *c, lane *l) {
    json_int_t starts = (json_int_t)number_at(c->record, "engine_starts") + 1;
    json_object_set_new(c->record, "engine_starts", json_integer(starts));
    l->next_export = 0;
    l->moved_at = seconds_now();
    l->board->progress.stage = STAGE_HOUSEKEEPING;
    l->board->pid = 0;
    bool has_home =
        tree_remove(l->home.text) && folder_make(path_of("%s/crashes", l->home.text).text);
    // afl-fuzz must get to remove its shared memory.
    l->pid = has_home ? fork_child(&c->folder, l->engine == ENGINE_AFL ? SIGTERM : SIGKILL) : -1;
    if (l->pid < 0) {
        report_trouble(c, "cannot start %s: %s", title_of_lane(l).text, strerror(errno));
        c->must_stop = true;
        l->pid = 0;
    } else if (l->pid == 0) {
        run_lane(c, l, splitmix64(c->plan.seed, (uint64_t)starts));
    }
}

void lane_share_finds(campaign *c, lane *l) {
    if (l->engine != ENGINE_AFL)
        return;
    corpus_take_from_afl(file_of(l, "queue").text, corpus_path(&c->folder, l->target).text,
                         &l->next_export, l->pid != 0);
    FILE *in = fopen(file_of(l, "fuzzer_stats").text, "re");
    for (char line[256]; in && fgets(line, sizeof line, in);)
        sscanf(line, "stability : %15s", l->stability);
    if (in)
        fclose(in);
}

static void ask_to_stop(const lane *l) {
    if (l->pid)
        kill(l->pid, l->engine == ENGINE_AFL ? SIGTERM : SIGKILL);
}

static void await_stop(campaign *c, lane *l) {
    for (double deadline = seconds_now() + STOP_SECONDS;
         l->pid && waitpid(l->pid, NULL, WNOHANG) == 0;) {
        if (seconds_now() > deadline)
            kill(l->pid, SIGKILL);
        usleep(2000);
    }
    l->pid = 0;
    lane_share_finds(c, l);
}

/* The lane itself goes first, or it would take the death of its children for a finding. */
void lane_stop(campaign *c, lane *l) {
    process_tree before = process_tree_read();
    pid_t root = l->pid;
    ask_to_stop(l);
    await_stop(c, l);
    if (root)
        process_tree_kill(&before, root);
    process_tree_free(&before);
}

/* From now on the lane outlives such inputs by itself. */
static void take_fatal_input(campaign *c, lane *l, const char *text, size_t length, outcome how) {
    sample_failure(c->shared, text, length, NULL, &(verdict){.outcome = how});
    l->board->counts.failed++;
    l->board->is_guarded = true;
}

/* The files that the engine saved for a leak or a crash. One that was killed has not crashed. */
static bool take_crash_files(campaign *c, lane *l) {
    path crashes = file_of(l, "crashes");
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
            take_fatal_input(c, l, text, length, OUTCOME_CRASH);
        found |= text != NULL;
        free(text);
    }
    listing_free(&list);
    return found;
}

static void handle_death(campaign *c, lane *l, int status) {
    l->pid = 0;
    lane_share_finds(c, l);
    if (l->target && !l->board->is_guarded && take_crash_files(c, l))
        return;
    if (l->target && l->engine == ENGINE_LIBFUZZER && !l->board->is_guarded &&
        lane_is_checking(l->board) && WIFEXITED(status) &&
        WEXITSTATUS(status) != LIBFUZZER_INTERRUPTED) {
        take_fatal_input(c, l, l->board->text, l->board->length, OUTCOME_CRASH);
        return;
    }
    if (is_being_stopped(c->interrupted))
        return;
    report_trouble(c, "%s died with %s %d", title_of_lane(l).text,
                   WIFEXITED(status) ? "status" : "signal",
                   WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    if (l->board->counts.inputs > 0)
        json_object_set_new(c->record, "engine_died", json_true());
    quote_log(c, path_of("%s/log", l->home.text).text);
    l->start_at =
        ++l->deaths < MOST_DEATHS && l->board->counts.inputs > 0 ? seconds_now() + 1 : INFINITY;
}

static void handle_stall(campaign *c, lane *l) {
    double now = seconds_now();
    if (l->board->counts.inputs != l->inputs || !l->target)
        l->moved_at = now;
    l->inputs = l->board->counts.inputs;
    // A guarded lane watches its own helper, and the other kinds their workers.
    outcome stall = l->target && !l->board->is_guarded
                        ? stall_of(c->shared, l->board, l->board->pid, &l->watch)
                        : OUTCOME_OK;
    if (stall != OUTCOME_OK)
        take_fatal_input(c, l, l->board->text, l->board->length, stall);
    else if (now - l->moved_at > STUCK_SECONDS + time_for_a_case(&c->plan.order))
        report_trouble(c, "%s is stuck", title_of_lane(l).text);
    else
        return;
    lane_stop(c, l);
}

void lanes_watch(campaign *c) {
    bool any_left = false;
    for (lane *l = c->lanes; l < c->lanes + c->lane_count && !c->must_stop; l++) {
        if (*c->interrupted)
            return;
        int status;
        if (l->pid && waitpid(l->pid, &status, WNOHANG) > 0)
            handle_death(c, l, status);
        if (l->pid)
            handle_stall(c, l);
        else if (seconds_now() >= l->start_at && !c->shared->is_ending)
            start_lane(c, l);
        any_left |= (l->target || !c->plan.targets) && isfinite(l->start_at);
    }
    c->must_stop |= !any_left;
}

/* Most of the reader's inputs are no cases, and that is its point. */
uint64_t lane_work(const lane *l) {
    const lane_counts *counts = &l->board->counts;
    return l->target && !l->target->cases ? counts->inputs : counts->checked;
}

bool lane_has_run(const lane *l) {
    return lane_work(l) + l->board->counts.failed > 0 || l->board->counts.declined > 0;
}

bool lanes_have_run(const campaign *c) {
    for (const lane *l = c->lanes; l < c->lanes + c->lane_count; l++)
        if (isfinite(l->start_at) && !lane_has_run(l))
            return false;
    return true;
}

const lane *lanes_find_busy(const campaign *c) {
    for (const lane *l = c->lanes; l < c->lanes + c->lane_count; l++)
        if (l->pid && lane_is_checking(l->board))
            return l;
    return NULL;
}

void lanes_stop(campaign *c) {
    for (lane *l = c->lanes; l < c->lanes + c->lane_count; l++)
        ask_to_stop(l);
    for (lane *l = c->lanes; l < c->lanes + c->lane_count; l++)
        await_stop(c, l);
}

lane_counts lanes_total(const campaign *c) {
    lane_counts total = {0};
    for (const lane *l = c->lanes; l < c->lanes + c->lane_count; l++) {
        total.failed += l->board->counts.failed;
        if (l->kind == LANE_RACES)
            continue;
        total.checked += l->board->counts.checked;
        total.declined += l->board->counts.declined;
        total.agreed += l->board->counts.agreed;
        total.unjudged_share += l->board->counts.unjudged_share;
    }
    return total;
}
