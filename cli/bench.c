/* oracle bench */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/result.h"
#include "cli/source.h"
#include "fuzz/campaign/spawn.h"
#include "oracle/support/cores.h"
#include "oracle/support/median.h"
#include "oracle/support/printable.h"

#include <jansson.h>
#include <stdlib.h>

enum {
    OPTION_BACKEND = 0x200,
    OPTION_PYTHON,
    OPTION_THREADS,
    OPTION_TIME,
    OPTION_JSON,
    MOST_BACKENDS = 16,
    ROUNDS = 9,
    PATIENCE = 600,
};

/* A machine is too busy to trust if some core has less than this share of its time free. */
#define LEAST_FREE_SHARE 0.8

typedef struct timed_backend {
    run_options options;
    worker runner;
    double medians[ROUNDS];
    bool is_out; /* The backend could not run the current case. */
} timed_backend;

typedef struct bench_state {
    timed_backend *backends;
    size_t count;
    bindings given;
    int threads;
    double seconds;
    double free_share; /* of the busiest core, in the current case's median round */
    bool json;
    char **paths;
    int path_count, status;
} bench_state;

static const char help[] =
    "Time cases or ONNX models on one or more backends (default: fast).\v"
    "Compiling and moving data are left out. The backends take turns for nine rounds, and each is "
    "stopped while another runs. The figure is the median of the rounds' medians. Results are not "
    "judged; `oracle diff` does that. If other programs are using the cores, it warns that the "
    "times cannot be trusted.\n\n"
    "Example:\n"
    "  oracle bench bench/cases --backend fast --backend torch";

static const struct argp_option option_list[] = {
    {"backend", OPTION_BACKEND, "NAME", 0, "A runtime to time; may be repeated", 0},
    {"python", OPTION_PYTHON, "PROGRAM", 0, PYTHON_HELP, 0},
    {"threads", OPTION_THREADS, "N", 0, "The threads, and cores, for each (default: all cores)", 0},
    {"time", OPTION_TIME, "TIME", 0, "For each case on each backend (default: 1s)", 0},
    {"json", OPTION_JSON, NULL, 0, "Print a JSON object a line", 0},
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state) {
    bench_state *bench = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &bench->given;
        return 0;
    case OPTION_BACKEND:
        if (bench->count == MOST_BACKENDS)
            argp_error(state, "name at most %d backends", MOST_BACKENDS);
        bench->backends[bench->count++].options = default_run_options(argument);
        return 0;
    case OPTION_PYTHON:
        choose_python(argument);
        return 0;
    case OPTION_THREADS:
        bench->threads = (int)parse_number("--threads", argument, 1, MOST_JOBS, state);
        return 0;
    case OPTION_TIME:
        bench->seconds = parse_time("--time", argument, state);
        return 0;
    case OPTION_JSON:
        bench->json = true;
        return 0;
    case ARGP_KEY_ARGS:
        bench->paths = state->argv + state->next;
        bench->path_count = state->argc - state->next;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a case or a folder");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* Each runtime gets its best conditions: threads that stay awake, huge pages, and freed memory that
 * stays mapped. A user's own settings are kept. */
static void set_environment(int threads) {
    setenv("OMP_NUM_THREADS", path_of("%d", threads).text, 0);
    setenv("OMP_WAIT_POLICY", "active", 0);
    setenv("KMP_BLOCKTIME", "infinite", 0);
    setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", 0);
    setenv("MALLOC_PERTURB_", "0", 0);
    setenv("MALLOC_MMAP_MAX_", "0", 0);
    setenv("MALLOC_ARENA_MAX", "1", 0);
    setenv("MALLOC_TRIM_THRESHOLD_", "4000000000", 0);
}

static void report_trouble(bench_state *bench, const case_result *result) {
    result_print(result, stderr);
    int status = result_status(result) == STATUS_CLEAN ? STATUS_TROUBLE : result_status(result);
    bench->status = status > bench->status ? status : bench->status;
}

static void take_turn(bench_state *bench, timed_backend *who, const source *s, int round) {
    case_result result = {.path = s->path, .ruling.judge = &who->runner};
    work_order order = source_order(s, &who->options, COMMAND_TIME);
    order.timing = (timing_order){bench->seconds / ROUNDS, bench->threads};
    order.timeout = PATIENCE + bench->seconds;
    worker_run(&who->runner, &order, NULL, &result.ruling.verdict);
    process_pause(&who->runner.child);
    who->is_out = result.ruling.verdict.outcome != OUTCOME_OK;
    if (result.ruling.verdict.outcome == OUTCOME_DECLINED)
        complain(0, "%s is not timed on this case:", who->options.chosen.info.name);
    if (who->is_out)
        report_trouble(bench, &result);
    else
        who->medians[round] = who->runner.shared->median_seconds * 1e6;
}

/* `first` is the median of the first backend that ran the case. */
static void print_figures(const bench_state *bench, timed_backend *who, const char *where,
                          double *first) {
    double median = median_of(who->medians, ROUNDS);
    const char *name = who->options.chosen.info.name;
    if (bench->json) {
        char *shown[] = {printable(where), printable(name)};
        json_t *line =
            json_pack("{ss ss sf sf sf si sb}", "case", shown[0], "backend", shown[1], "median_us",
                      median, "least_us", who->medians[0], "most_us", who->medians[ROUNDS - 1],
                      "threads", bench->threads, "busy", bench->free_share < LEAST_FREE_SHARE);
        json_dumpf(required(line), stdout, JSON_REAL_PRECISION(5));
        putchar('\n');
        json_decref(line);
        free(shown[0]);
        free(shown[1]);
    } else {
        if (*first == 0)
            print_line("%s", where);
        *first = *first > 0 ? *first : median;
        print_line("  %-20s %11.1f us %7.2fx%s", name, median, median / *first,
                   who->options.chosen.info.supports.has_kernels
                       ? "  (only the nodes that it has kernels for)"
                       : "");
    }
    fflush(stdout);
}

static void time_rounds(bench_state *bench, const source *s, const char *where) {
    double free_shares[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (timed_backend *who = bench->backends; who < bench->backends + bench->count; who++)
            if (round == 0 || !who->is_out)
                take_turn(bench, who, s, round);
        free_shares[round] = free_share_of_cores(); // while every backend is stopped
    }
    bench->free_share = median_of(free_shares, ROUNDS);
    if (bench->free_share < LEAST_FREE_SHARE && !bench->json)
        complain(0,
                 "the machine is too busy to trust the times of %s: other programs took %.0f%% of "
                 "a core",
                 where, 100 * (1 - bench->free_share));
}

static void time_source(void *context, const char *where, const char *trouble) {
    bench_state *bench = context;
    timed_backend *end = bench->backends + bench->count;
    case_result opening = {.path = where};
    source s = {0};
    if (trouble)
        verdict_set(&opening.ruling.verdict, OUTCOME_UNREADABLE, "%s", trouble);
    if (trouble || !source_open(&s, where, &bench->given, &opening.ruling.verdict)) {
        report_trouble(bench, &opening);
        end = bench->backends;
    }
    if (end > bench->backends)
        time_rounds(bench, &s, where);
    double first = 0;
    for (timed_backend *who = bench->backends; who < end; who++)
        if (!who->is_out)
            print_figures(bench, who, where, &first);
    source_close(&s);
}

int bench_main(int argc, char **argv) {
    static const struct argp_child children[] = {{.argp = &binding_options}, {0}};
    static const struct argp parser = {option_list, parse, "CASE|MODEL.onnx|DIR...", help,
                                       children};
    bench_state bench = {required(calloc(MOST_BACKENDS, sizeof(timed_backend))), .seconds = 1};
    argp_parse(&parser, argc, argv, 0, NULL, &bench);
    if (bench.count == 0)
        bench.backends[bench.count++].options = default_run_options("fast");
    int cores = keep_to_cores(bench.threads);
    if (cores < bench.threads)
        complain(0, "there are only %d cores for --threads %d", cores, bench.threads);
    bool is_ready = cores >= bench.threads;
    bench.threads = cores;
    set_environment(cores);
    for (size_t i = 0; is_ready && i < bench.count; i++)
        is_ready = choice_resolve(&bench.backends[i].options.chosen, PATIENCE);
    for (int i = 0; is_ready && i < bench.path_count; i++)
        find_sources(bench.paths[i], time_source, &bench);
    for (size_t i = 0; i < bench.count; i++)
        worker_stop(&bench.backends[i].runner);
    free(bench.backends);
    bindings_free(&bench.given);
    return is_ready ? bench.status : STATUS_TROUBLE;
}
