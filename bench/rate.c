/* How many cases of the `graph` target a backend gets through in a second, under its own contract:
 * generating, reading and checking them, but with no engine and no sanitizer. An adapter gets those
 * of four to six ops. Usage: bench-rate BACKEND [SECONDS [TYPE]], where the type "format-1" stands
 * for F32 and the ops of that case format, which is all that the first release had. */
#include "fuzz/generate/mutate.h"
#include "fuzz/shared/state.h"
#include "fuzz/targets/target.h"
#include "oracle/backends/openmp.h"
#include "oracle/backends/registry.h"
#include "oracle/case/file.h"
#include "oracle/check/check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAST_OPS = 4,
    MOST_OPS = 6,
};

static size_t count_ops(const test_case *c) {
    size_t ops = 0;
    for (size_t id = 0; id < c->node_count; id++)
        ops += !ls_op_is_source(c->nodes[id].op);
    return ops;
}

static bool is_wanted(const support *s, size_t ops) {
    return !s->is_remote || (ops >= LEAST_OPS && ops <= MOST_OPS);
}

static int run(const backend *b, const backend_info *info, const check_terms *terms, double seconds,
               const char *only_type) {
    op_set excluded = ops_lacked_by(info);
    if (only_type && strcmp(only_type, "format-1") == 0) {
        excluded = ops_union(excluded, ops_other_than(ops_where(op_is_of_format_1)));
        only_type = "f32";
    }
    profile wanted = profile_within(graph_target.cases, info, terms, excluded);
    FOR_EACH_TYPE (type)
        if (only_type && strcmp(only_type, ls_types[type].name) != 0)
            wanted.excluded_types |= LS_ONLY(type);
    if (wanted.excluded_types == LS_ALL_TYPES) {
        fprintf(stderr, "there is no type `%s`\n", only_type);
        return 2;
    }
    size_t counts[OUTCOME_TOTAL] = {0};
    size_t cases = 0;
    size_t ops = 0;
    double spent = 0;
    for (uint64_t seed = 0; spent < seconds; seed++) {
        char text[MOST_INPUT_BYTES];
        double started = seconds_now();
        test_case *c = read_bytes(
            (bytes){text, mutate(&wanted, seed, (bytes){0}, (bytes){0}, text, sizeof text)});
        if (c && is_wanted(&info->supports, count_ops(c))) {
            verdict v;
            check_case(c, &(check_options){b, 0x1p30, .terms = terms, .skips_locating = true}, &v);
            counts[v.outcome]++;
            cases += v.outcome != OUTCOME_DECLINED;
            ops += v.outcome != OUTCOME_DECLINED ? count_ops(c) : 0;
            spent += seconds_now() - started;
        }
        case_free(c);
    }
    printf("%s %s: %zu cases, %.1f a second, of %.1f ops; %zu of them failed, and %zu more were "
           "declined\n",
           info->name, info->version, cases, (double)cases / spent, (double)ops / (double)cases,
           cases - counts[OUTCOME_OK] - counts[OUTCOME_UNJUDGED], counts[OUTCOME_DECLINED]);
    return cases == 0;
}

int main(int argc, char **argv) {
    if (!getenv("OMP_WAIT_POLICY")) { // gcc's OpenMP has read its environment by now
        openmp_sleep_when_idle();
        execv("/proc/self/exe", argv);
    }
    case_error error = {.message = "Usage: bench-rate BACKEND [SECONDS [TYPE]]"};
    const backend *b = argc > 1 ? backend_named(argv[1], "none", &error) : NULL;
    static check_terms terms = {.patience = 600};
    backend_info info = b ? backend_info_of(b) : (backend_info){0};
    size_t length;
    char *text =
        b ? case_file_load(
                libexec_path(path_of("contracts/%s.contract", info.contract_name).text).text,
                &length, &error)
          : NULL;
    bool is_read = text && contract_read(&terms.liberties, text, length, &error);
    free(text);
    if (!is_read) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    return run(b, &info, &terms, argc > 2 ? strtod(argv[2], NULL) : 10, argc > 3 ? argv[3] : NULL);
}
