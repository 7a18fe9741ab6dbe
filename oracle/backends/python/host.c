#include "oracle/backends/python/host.h"

#include "lib/tensor/error.h"
#include "oracle/support/child.h"
#include "oracle/support/clock.h"
#include "oracle/support/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define STARTING_SECONDS 300.0
#define DYING_SECONDS 5.0

/* The package is this program's own, even where pip has installed another version. Its folder then
 * goes last on the path, and the current folder not at all, so that neither hides a module. */
static const char bootstrap[] =
    "import sys; sys.path[:] = [sys.argv.pop(1), *filter(None, sys.path)]; import lockstep; "
    "sys.path.append(sys.path.pop(0)); import lockstep.host; lockstep.host.main()";

#define NAME_OF_OP(ID, name, ...) " " #name
static const char elementwise_names[] = LS_EACH_ELEMENTWISE(NAME_OF_OP);

/* The statuses, indexed by the number that the host sends. */
static const backend_status statuses[] = {BACKEND_DONE, BACKEND_DECLINED, BACKEND_FAILED,
                                          BACKEND_WRONG_SHAPE, BACKEND_CHANGED_INPUT};

static const char *last_line(char *log) {
    size_t length = strlen(log);
    while (length > 0 && log[length - 1] == '\n')
        log[--length] = '\0';
    const char *start = strrchr(log, '\n');
    return start ? start + 1 : log;
}

static backend_status reap(python_host *host, double patience, ls_error *error) {
    bool has_hung = host->child.timed_out;
    int status = process_stop(&host->child, has_hung ? 0 : seconds_now() + DYING_SECONDS);
    host->program = NULL;
    if (has_hung)
        return backend_fail(error, BACKEND_HUNG, "no result after %g s (--timeout)", patience);
    if (!WIFSIGNALED(status))
        return backend_fail(error, BACKEND_CRASHED, "it exited with status %d",
                            WEXITSTATUS(status));
    int number = WTERMSIG(status);
    if (number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP)
        return backend_status_of(ls_fail(error, LS_OUT_OF_MEMORY,
                                         "Python was killed (%s), perhaps for lack of memory",
                                         strsignal(number)));
    return backend_fail(error, BACKEND_CRASHED, "%s", describe_signal(number).text);
}

static backend_status receive(python_host *host, double patience, message *reply, ls_error *error) {
    uint64_t header[2];
    if (!process_receive(&host->child, header, sizeof header) ||
        header[0] >= sizeof statuses / sizeof *statuses)
        return reap(host, patience, error);
    *reply = (message){required(calloc(header[1] + 1, 1)), header[1]};
    if (!process_receive(&host->child, reply->bytes, reply->length))
        return reap(host, patience, error);
    return header[0] == 0 ? BACKEND_DONE
                          : backend_fail(error, statuses[header[0]], "%s", reply->bytes);
}

backend_status host_start(python_host *host, message *reply, ls_error *error) {
    *reply = (message){0};
    const char *chosen = getenv(PYTHON_VARIABLE);
    const char *python = chosen && chosen[0] ? chosen : "python3";
    // New memory then holds FRESH_MEMORY_WORD, which shows a cell that the runtime never wrote.
    setenv("MALLOC_PERTURB_", "165", 0);
    int failure = process_start(
        &host->child,
        &(launch){(const char *[]){python, "-B", "-c", bootstrap, libexec_path("adapters").text,
                                   host->adapter.text, host->options.text, elementwise_names,
                                   host->environment.text, NULL},
                  -1});
    if (failure)
        return backend_fail(error, BACKEND_UNUSABLE, "cannot run %s: %s; --python names another",
                            python, strerror(failure));
    process_allow(&host->child, STARTING_SECONDS);
    backend_status status = receive(host, STARTING_SECONDS, reply, error);
    if (status == BACKEND_DONE)
        return BACKEND_DONE;
    if (host->child.pid)
        process_stop(&host->child, 0);
    ls_error why = *error;
    if (status != BACKEND_CRASHED && !strstr(why.message, "ModuleNotFoundError"))
        return backend_fail(error, BACKEND_UNUSABLE, "%s", why.message);
    return backend_fail(error, BACKEND_UNUSABLE, "%s (in %s; --python names another)",
                        status == BACKEND_CRASHED && host->child.log[0] ? last_line(host->child.log)
                                                                        : why.message,
                        python);
}

void host_switch_off(python_host *host, const switch_table *switches, const switch_set *off) {
    path environment = {""};
    for (int i = 0; i < switches->count; i++)
        if (off->has[i] && switches->items[i].environment[0])
            environment = path_of("%s%s\n", environment.text, switches->items[i].environment);
    if (host->child.pid && strcmp(environment.text, host->environment.text) != 0)
        process_stop(&host->child, 0);
    host->environment = environment;
    host->switched_off = *off;
    host->program = NULL;
}

backend_status host_ask(python_host *host, message request, message payload, double patience,
                        message *reply, ls_error *error) {
    *reply = (message){0};
    double asked_at = seconds_now();
    if (!host->child.pid) {
        backend_status status = host_start(host, reply, error);
        free(reply->bytes);
        *reply = (message){0};
        if (status != BACKEND_DONE)
            return status;
    }
    host->starting_seconds = seconds_now() - asked_at;
    process_clear_log(&host->child);
    process_allow(&host->child, patience);
    // The request is sent in one piece, so that the host is woken once.
    const uint64_t header[] = {request.length, payload.length};
    size_t length = sizeof header + request.length + payload.length;
    char *whole = required(malloc(length));
    memcpy(mempcpy(mempcpy(whole, header, sizeof header), request.bytes, request.length),
           payload.bytes, payload.length);
    bool is_sent = process_send(&host->child, whole, length);
    free(whole);
    backend_status status =
        is_sent ? receive(host, patience, reply, error) : reap(host, patience, error);
    if (status == BACKEND_DONE || status == BACKEND_DECLINED)
        return status;
    if (host->child.pid)
        process_catch_up(&host->child);
    fputs(host->child.log, stderr);
    return status;
}
