#include "oracle/worker/worker.h"

#include "oracle/backends/openmp.h"
#include "oracle/support/bar.h"
#include "oracle/support/files.h"
#include "oracle/worker/post_mortem.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    START_SECONDS = 30,
    LOADING_SECONDS = 300,
    CALLS_FOR_A_CASE = 50,
};

const char *const sanitizer_names[SANITIZER_TOTAL] = {"none", "address", "thread"};

static path program_for(sanitizer kind) {
    return libexec_path(path_of("worker-%s", sanitizer_names[kind]).text);
}

bool worker_is_built(sanitizer kind) {
    return access(program_for(kind).text, X_OK) == 0;
}

static long long changed_at(const char *file) {
    struct stat status;
    return stat(file, &status) == 0 ? status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec
                                    : 0;
}

build_stamp worker_build(sanitizer kind, const char *backend_name) {
    build_stamp stamp;
    snprintf(stamp.text, sizeof stamp.text, "%llx-%llx", changed_at(program_for(kind).text),
             changed_at(backend_name));
    return stamp;
}

static int map_shared_memory(worker *w) {
    int file = memfd_create("lockstep-worker", MFD_CLOEXEC);
    void *mapped = MAP_FAILED;
    if (file >= 0 && ftruncate(file, sizeof(worker_memory)) == 0)
        mapped = mmap(NULL, sizeof(worker_memory), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED) {
        int failure = errno;
        close(file);
        return failure;
    }
    w->shared = mapped;
    w->shared_file = file;
    return 0;
}

/* A worker that has closed its socket may still be writing a sanitizer's report. */
static int stop_broken(process *child) {
    return process_stop(child, child->timed_out ? 0 : seconds_now() + START_SECONDS);
}

bool worker_start(worker *w, verdict *v) {
    openmp_sleep_when_idle();
    path program = program_for(w->sanitizer);
    int failure = w->shared ? 0 : map_shared_memory(w);
    if (!failure)
        failure = process_start(&w->child,
                                &(launch){(const char *[]){program.text, WORKER_ARGUMENT, NULL},
                                          w->shared_file, w->sanitizer != SANITIZER_NONE});
    if (failure)
        return verdict_fail(v, OUTCOME_NO_WORKER, "cannot start %s: %s", program.text,
                            strerror(failure));
    char reply;
    process_allow(&w->child, START_SECONDS);
    if (process_receive(&w->child, &reply, 1)) {
        snprintf(w->compiler, sizeof w->compiler, "%.63s", w->shared->verdict.message);
        return true;
    }
    stop_broken(&w->child);
    return verdict_fail(v, OUTCOME_NO_WORKER, "%s does not start: %.*s", program.text,
                        (int)strcspn(w->child.log, "\n"), w->child.log);
}

void worker_stop(worker *w) {
    if (w->child.pid)
        process_stop(&w->child, 0);
    if (w->shared) {
        munmap(w->shared, sizeof(worker_memory));
        close(w->shared_file);
    }
    w->shared = NULL;
}

typedef enum exchange {
    EXCHANGE_DONE,
    EXCHANGE_BROKEN,
    EXCHANGE_NO_MEMORY,
} exchange;

static exchange receive_output(process *child, output_list *outputs) {
    ls_shape shape;
    if (!process_receive(child, &shape, sizeof shape))
        return EXCHANGE_BROKEN;
    ls_tensor **items = reallocarray(outputs->items, outputs->count + 1, sizeof(ls_tensor *));
    if (!items)
        return EXCHANGE_NO_MEMORY;
    outputs->items = items;
    ls_tensor *output = ls_tensor_new((size_t)shape.rank, shape.extents, NULL);
    if (!output)
        return EXCHANGE_NO_MEMORY;
    ls_tensor_set_type(output, shape.type, NULL);
    items[outputs->count++] = output;
    return process_receive(child, output->cells, (size_t)output->count * sizeof(float))
               ? EXCHANGE_DONE
               : EXCHANGE_BROKEN;
}

static bool is_remote(const work_order *order) {
    return order->info && order->info->supports.is_remote;
}

double time_for_a_case(const work_order *order) {
    if (order->case_timeout > 0)
        return order->case_timeout;
    return is_remote(order) ? order->timeout * CALLS_FOR_A_CASE + LOADING_SECONDS : order->timeout;
}

static time_limits limits_for(const worker *w, const work_order *order) {
    double extra = order->timeout_grows ? w->shared->progress.extra_seconds : 0;
    return (time_limits){is_remote(order) ? INFINITY : order->timeout + extra,
                         time_for_a_case(order) + (order->case_timeout > 0 ? 0 : extra)};
}

/* Waits until the case has had its time, or one call of the backend has had its own. The worker
 * says how large the case is only once it has read it, so the limits may grow meanwhile. */
static bool await_reply(worker *w, const work_order *order, char *reply) {
    static const char *const steps[] = {"the whole graph", "node by node", "the spread"};
    progress_bar bar = bar_start(order->shows_progress);
    bool has_reply = false;
    for (double waited = 0, in_call = 0; !has_reply;) {
        time_limits limits = limits_for(w, order);
        double wait = fmin(limits.whole_case - waited, limits.call - in_call);
        if (wait <= 0)
            break;
        wait = bar.is_wanted ? fmin(wait, BAR_SECONDS) : wait;
        process_allow(&w->child, wait);
        has_reply = process_receive(&w->child, reply, 1);
        if (!w->child.timed_out)
            break;
        waited += wait;
        progress now = w->shared->progress;
        in_call = now.stage == STAGE_BACKEND ? seconds_now() - now.since : 0;
        bar_draw(&bar, steps[now.step % (sizeof steps / sizeof *steps)], now.done);
    }
    bar_erase(&bar);
    return has_reply;
}

static exchange converse(worker *w, const work_order *order, output_list *outputs) {
    process *child = &w->child;
    request asked;
    memset(&asked, 0, sizeof asked); // the padding is sent too
    asked.command = order->command;
    asked.sweep = order->sweep;
    asked.timing = order->timing;
    asked.timing.has_files = order->has_files;
    if (order->terms)
        asked.terms = *order->terms;
    asked.terms.patience = order->timeout;
    asked.seeks_excuses = !order->keeps_worker || order->always_excuses;
    asked.skips_locating = !asked.seeks_excuses && is_remote(order);
    asked.terms.is_patience_growing = order->timeout_grows;
    asked.escalates = order->escalates;
    asked.switched_off = order->switched_off;
    asked.lists_nodes = order->lists_nodes;
    asked.has_files = order->has_files;
    asked.max_memory = order->max_memory;
    asked.text_length = order->text_length;
    asked.origin_length = order->origin.text == order->text ? order->origin.length : 0;
    snprintf(asked.backend, sizeof asked.backend, "%s", order->backend);
    process_allow(child, fmax(time_for_a_case(order), START_SECONDS));
    if (!process_send(child, &asked, sizeof asked) ||
        !process_send(child, order->text, order->text_length) ||
        !process_send(child, order->origin.bytes, asked.origin_length))
        return EXCHANGE_BROKEN;

    for (char reply; await_reply(w, order, &reply);) {
        if (reply == REPLY_DONE)
            return EXCHANGE_DONE;
        exchange result = outputs ? receive_output(child, outputs) : EXCHANGE_BROKEN;
        if (result != EXCHANGE_DONE)
            return result;
    }
    return EXCHANGE_BROKEN;
}

void worker_run(worker *w, const work_order *order, output_list *outputs, verdict *v) {
    if (!w->child.pid && !worker_start(w, v))
        return;
    process_clear_log(&w->child);
    w->shared->progress = (progress){STAGE_HOUSEKEEPING};
    w->shared->verdict = (verdict){OUTCOME_OK};
    if (order->command == COMMAND_REPRODUCE)
        w->shared->failure = *order->failure;
    if (order->folder)
        w->shared->folder = path_of("%s", order->folder);
    switch (converse(w, order, outputs)) {
    case EXCHANGE_DONE:
        *v = w->shared->verdict;
        // A backend that misbehaved may have damaged the process, and so the next case.
        if (v->outcome == OUTCOME_DIVERGENCE && !order->keeps_worker && !is_remote(order))
            process_stop(&w->child, 0);
        break;
    case EXCHANGE_NO_MEMORY:
        process_stop(&w->child, 0);
        verdict_out_of_memory(v);
        break;
    case EXCHANGE_BROKEN:
        post_mortem(&w->child, stop_broken(&w->child), w->shared, limits_for(w, order), v);
        break;
    }
}

void output_list_free(output_list *outputs) {
    for (size_t i = 0; i < outputs->count; i++)
        ls_tensor_free(outputs->items[i]);
    free(outputs->items);
    *outputs = (output_list){0};
}
