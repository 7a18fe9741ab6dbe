/* The worker: it runs cases for the `oracle` command, which outlives its crashes. */
#include "lib/tensor/poison.h"
#include "oracle/backends/registry.h"
#include "oracle/check/reproducer.h"
#include "oracle/check/timing.h"
#include "oracle/formats/data_files.h"
#include "oracle/formats/onnx/origin/origin.h"
#include "oracle/support/process.h"
#include "oracle/sweep/block/check.h"
#include "oracle/worker/protocol.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

LS_API const char *__asan_default_options(void) { // NOLINT(bugprone-reserved-identifier)
    return "allocator_may_return_null=1:handle_abort=1:handle_sigill=1:leak_check_at_exit=0";
}

#ifdef LS_ADDRESS_SANITIZER
#include <sanitizer/allocator_interface.h>
#include <sanitizer/lsan_interface.h>

/* A leak check stops the world, so it is made only when the heap is larger than ever before. */
static bool has_leaked(void) {
    static size_t most_in_use;
    size_t in_use = __sanitizer_get_current_allocated_bytes();
    if (in_use <= most_in_use)
        return false;
    most_in_use = in_use;
    return __lsan_do_recoverable_leak_check() != 0;
}
#else
static bool has_leaked(void) {
    return false;
}
#endif

static FILE *replies;

static void send_output(const ls_tensor *output) {
    fputc(REPLY_OUTPUT, replies);
    fwrite(&output->shape, sizeof output->shape, 1, replies);
    if (output->count > 0)
        fwrite(output->cells, sizeof(float), (size_t)output->count, replies);
}

/* Any origin follows the NUL that ends the text. */
static void run_case(const request *asked, const check_options *options, const char *text,
                     worker_memory *shared) {
    verdict *v = &shared->verdict;
    if (asked->command == COMMAND_TIME) {
        shared->median_seconds = time_case(text, asked->text_length, options, asked->timing, v);
        return;
    }
    case_error error;
    test_case *c = case_decode_mapped(text, asked->text_length, asked->has_files, &error);
    onnx_origin *origin = NULL;
    if (c && asked->origin_length > 0) {
        c->origin = origin =
            origin_decode(text + asked->text_length + 1, asked->origin_length, &error);
        c->is_whole_origin = true;
    }
    if (!c || (asked->origin_length > 0 && !origin))
        verdict_from_case_error(v, &error);
    else if (asked->command == COMMAND_CHECK)
        check_case(c, options, v);
    else if (asked->command == COMMAND_REPRODUCE)
        write_reproducer(c, options, &shared->failure, shared->folder.text, v);
    else if (asked->command == COMMAND_SAVE_RESULTS)
        save_results(c, options, shared->folder.text, v);
    else if (asked->command == COMMAND_SWEEP)
        sweep_case(c, options, &asked->sweep, &shared->tally, v);
    else
        evaluate_case(c, options, send_output, v);
    case_free(c);
    origin_free(origin);
}

static bool serve(FILE *requests, worker_memory *shared) {
    request asked;
    if (fread(&asked, sizeof asked, 1, requests) != 1)
        return false;
    char *text = malloc(asked.text_length + 1 + asked.origin_length);
    if (!text || fread(text, 1, asked.text_length, requests) != asked.text_length ||
        fread(text + asked.text_length + 1, 1, asked.origin_length, requests) !=
            asked.origin_length) {
        fputs("out of memory for the case's text\n", stderr);
        free(text);
        return false;
    }
    text[asked.text_length] = '\0';

    case_error error;
    const backend *b = backend_named(asked.backend, LOCKSTEP_SANITIZER, &error);
    const backend *rival = b && asked.terms.rival[0]
                               ? backend_named(asked.terms.rival, LOCKSTEP_SANITIZER, &error)
                               : NULL;
    b = rival || !asked.terms.rival[0] ? b : NULL;
    if (b && b->switch_off)
        b->switch_off(b, &asked.switched_off);
    progress_enter(&shared->progress, STAGE_ORACLE, NULL);
    check_options options = {b,
                             asked.max_memory,
                             &shared->progress,
                             NULL,
                             &asked.terms,
                             asked.seeks_excuses,
                             asked.skips_locating,
                             rival,
                             asked.escalates,
                             asked.lists_nodes ? &shared->nodes : NULL,
                             .may_reuse = asked.skips_locating};
    if (!b)
        verdict_set(&shared->verdict, OUTCOME_NO_WORKER, "%s", error.message);
    else if (asked.command == COMMAND_DESCRIBE)
        shared->info = backend_info_of(b);
    else
        run_case(&asked, &options, text, shared);
    free(text);

    progress_enter(&shared->progress, STAGE_HOUSEKEEPING, NULL);
    if (!has_leaked())
        return true;
    progress_enter(&shared->progress, STAGE_ORACLE, NULL);
    return false;
}

int main(int argc, char **argv) {
    if (argc != 2 || strcmp(argv[1], WORKER_ARGUMENT) != 0) {
        fputs("This is the worker that `oracle` starts. Run `oracle --help`.\n", stderr);
        return STATUS_TROUBLE;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL); // a hung backend must not outlive the command
    int channel = PROCESS_CHANNEL;
    int shared_file = PROCESS_SHARED;
    struct stat status;
    if (fstat(shared_file, &status) != 0 || status.st_size != sizeof(worker_memory)) {
        fputs("this worker and `oracle` come from different builds\n", stderr);
        return STATUS_TROUBLE;
    }
    worker_memory *shared =
        mmap(NULL, sizeof(worker_memory), PROT_READ | PROT_WRITE, MAP_SHARED, shared_file, 0);
    // No child of a backend's may hold the channel open after this process has died.
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    FILE *requests = fdopen(channel, "r");
    replies = fdopen(fcntl(channel, F_DUPFD_CLOEXEC, 0), "w");
    if (shared == MAP_FAILED || !requests || !replies) {
        perror("worker");
        return STATUS_TROUBLE;
    }
    verdict_set(&shared->verdict, OUTCOME_OK, "%s", LOCKSTEP_COMPILER);
    has_leaked(); // where LeakSanitizer cannot work, as under a debugger, fail now
    while (fputc(REPLY_DONE, replies) != EOF && fflush(replies) == 0 && serve(requests, shared)) {
    }
    return STATUS_TROUBLE;
}
