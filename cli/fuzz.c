/* oracle fuzz */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/slurm_options.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/large.h"
#include "fuzz/cluster/spread.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/shared/state.h"
#include "oracle/case/template.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    OPTION_TIME = 0x200,
    OPTION_ENGINE,
    OPTION_TARGET,
    OPTION_OPS,
    OPTION_TYPES,
    OPTION_EXCLUDE,
    OPTION_SEEDS,
    OPTION_SEED,
    OPTION_KNOWN,
    TRIAL_SEEDS = 200,
    CALL_SECONDS = 5,
    CASE_SECONDS = 120, /* The limit includes the reference, which is slow on a large case. */
};

typedef struct fuzz_state {
    run_options options;
    campaign_plan plan;
    size_t seed_count;
    op_set ops;
    ls_type_set types;
    unsigned excluded_data;
    slurm_job job;
} fuzz_state;

static const char help[] =
    "Fuzz a backend (default: fast) with libFuzzer and AFL++, and keep one small case for each bug "
    "in DIR/findings. DIR/report.html shows them.\v"
    "The same command resumes a campaign that was stopped. After one that finished, it rechecks "
    "the findings and fuzzes for --time again. The exit status is 0 when clean, 1 with findings "
    "that are not fixed or known, and 2 for trouble or if something was not looked at.\n\n"
    "Examples:\n"
    "  oracle fuzz --time 8h --out nightly\n"
    "  oracle fuzz --time 10m --out halves --types f16,bf16\n"
    "  oracle fuzz --time 10s --out demo --backend faulty:max-nan-tail --ops max,min";

static const struct argp_option option_list[] = {
    {"time", OPTION_TIME, "TIME", 0, "How long to fuzz, such as 90, 30m or 1h30m", 0},
    {"out", 'o', "DIR", 0, "The campaign's folder", 0},
    {"jobs", 'j', "N", 0, "How many cores to use (default: all)", 0},
    {"engine", OPTION_ENGINE, "NAME", 0,
     "libfuzzer, afl or both (default: both, and libfuzzer for a Python adapter)", 0},
    {"target", OPTION_TARGET, "NAME,...", 0,
     "Only these of: bits, broadcast, folds, graph, motifs, shapes, windows; and for the parsers "
     "npy, "
     "onnx, reader",
     0},
    {"ops", OPTION_OPS, "OP,...", 0,
     "Only cases made of these ops. With gradient each case has one, and gradient alone keeps all "
     "ops",
     0},
    {"types", OPTION_TYPES, "TYPE,...", 0, "Only cases made of these element types", 0},
    {"exclude", OPTION_EXCLUDE, "WHAT,...", 0,
     "No case that reads or computes any of: empty (tensors), nan, inf, subnormal, or special for "
     "those three",
     0},
    {"seeds", OPTION_SEEDS, "DIR", 0,
     "Add these cases, or windows of this ONNX model, to the corpus; may be repeated", 0},
    {"seed", OPTION_SEED, "N", 0, "Seed the engines and the generator (default: at random)", 0},
    {"known", OPTION_KNOWN, "DIR", 0, "Do not fail for the findings that DIR has, unless fixed", 0},
    {0},
};

static const char *op_name(size_t i) {
    return i < LS_OP_TOTAL ? ls_ops[i].name : NULL;
}

static const char *type_name(size_t i) {
    return i < LS_TYPE_TOTAL ? ls_types[i].name : NULL;
}

static const char *target_name(size_t i) {
    return fuzz_targets[i] ? fuzz_targets[i]->name : NULL;
}

static const char *engine_name(size_t i) {
    return engine_names[i];
}

static const char *exclusion_name(size_t i) {
    return data_exclusions[i].name;
}

/* Sets `is_chosen[i]` for each name in the list. */
static void mark_names(char *list, const char *what, const char *(*name_of)(size_t),
                       bool *is_chosen, struct argp_state *state) {
    char all[4096] = "";
    for (size_t i = 0; name_of(i); i++)
        append_name(all, sizeof all, name_of(i));
    char *rest;
    char *name = strtok_r(list, ", \t", &rest);
    if (!name)
        argp_error(state, "name at least one %s of: %s", what, all);
    for (; name; name = strtok_r(NULL, ", \t", &rest)) {
        size_t i = 0;
        while (name_of(i) && strcasecmp(name_of(i), name) != 0)
            i++;
        if (!name_of(i))
            argp_error(state, "there is no %s `%s`; choose from: %s", what, name, all);
        is_chosen[i] = true;
    }
}

/* Returns a bit for each name in the list. */
static unsigned parse_names(char *list, const char *what, const char *(*name_of)(size_t),
                            struct argp_state *state) {
    bool is_chosen[32] = {false};
    mark_names(list, what, name_of, is_chosen, state);
    unsigned chosen = 0;
    for (size_t i = 0; name_of(i); i++)
        chosen |= (unsigned)is_chosen[i] << i;
    return chosen;
}

static void parse_ops(char *list, op_set *ops, struct argp_state *state) {
    bool is_chosen[LS_OP_TOTAL + 1] = {false};
    mark_names(list, "op", op_name, is_chosen, state);
    FOR_EACH_OP (op)
        if (is_chosen[op])
            ops_add(ops, op);
}

static unsigned parse_exclusions(char *list, struct argp_state *state) {
    unsigned chosen = parse_names(list, "exclusion", exclusion_name, state);
    unsigned flags = 0;
    for (size_t i = 0; data_exclusions[i].name; i++)
        flags |= chosen >> i & 1 ? data_exclusions[i].flags : 0;
    return flags;
}

/* A fuzzer whose generator finds nothing within a backend's limits would only spin. */
static bool can_make_cases(const fuzz_target *target, const choice *chosen,
                           const campaign_plan *plan) {
    if (!target_suits(target, plan->excluded))
        return false;
    if (!target->cases)
        return !plan->excluded_types;
    profile wanted = profile_within(target->cases, &chosen->info, &chosen->terms, plan->excluded);
    wanted.excluded_types = plan->excluded_types;
    char text[MOST_INPUT_BYTES];
    for (uint64_t seed = 0; seed < TRIAL_SEEDS; seed++)
        if (mutate(&wanted, seed, (bytes){0}, (bytes){0}, text, sizeof text) > 0)
            return true;
    return false;
}

static void refuse_template(const choice *chosen, struct argp_state *state) {
    const test_case *pattern = template_of(chosen->terms.template_text);
    for (size_t id = 0; id < pattern->node_count; id++) {
        ls_op op = pattern->nodes[id].op;
        if (ops_have(ops_lacked_by(&chosen->info), op))
            argp_error(state, "%s does not take the template's %s", chosen->info.name,
                       ls_ops[op].name);
    }
    argp_error(
        state,
        "the template is too large to fuzz, or %s does not take its types, shapes or axes; `oracle "
        "diff` on it says which it declines",
        chosen->info.name);
}

/* A type that the user names must not be passed over in silence. */
static void refuse_unused_types(const fuzz_state *fuzz, struct argp_state *state) {
    ls_type_set unused = fuzz->types & ~planned_types(&fuzz->plan, every_op());
    if (unused)
        argp_error(state,
                   "%s has no op for %s, among the chosen --ops and targets and with only these "
                   "--types",
                   fuzz->options.chosen.info.name, ls_types[__builtin_ctz(unused)].name);
}

static void complete_plan(fuzz_state *fuzz, struct argp_state *state) {
    campaign_plan *plan = &fuzz->plan;
    if (!plan->dir || plan->seconds == 0)
        argp_error(state, "give --time and --out, as in: --time 8h --out nightly");
    fuzz->options.chosen.terms.needs_gradients = ops_have(fuzz->ops, LS_OP_GRADIENT);
    fuzz->options.chosen.terms.excluded_data = fuzz->excluded_data;
    if (ops_any(ops_without(fuzz->ops, only_op(LS_OP_GRADIENT))))
        plan->excluded = ops_other_than(ops_union(fuzz->ops, ops_where(ls_op_is_source)));
    const choice *chosen = &fuzz->options.chosen;
    bool is_templated = has_template(&chosen->terms);
    if (is_templated && ops_any(fuzz->ops))
        argp_error(state, "a template fixes the ops, so --ops has no use");
    if (is_templated && fuzz->types)
        argp_error(state, "a template fixes the types, so --types has no use");
    plan->excluded_types = fuzz->types ? LS_ALL_TYPES & ~fuzz->types : 0;
    if (!is_templated)
        plan->excluded = ops_union(ops_union(plan->excluded, ops_lacked_by(&chosen->info)),
                                   ops_without_types(&chosen->info, plan->excluded_types));
    unsigned suitable = 0;
    for (size_t i = 0; fuzz_targets[i]; i++) {
        // The parser targets test Lockstep itself, so by default they run only with the `fast`
        // backend.
        bool is_wanted = plan->targets || fuzz_targets[i]->cases ||
                         strcmp(chosen->full_name.text, fast_backend.name) == 0;
        is_wanted &= !is_templated || fuzz_targets[i] == &graph_target;
        suitable |= (unsigned)(is_wanted && can_make_cases(fuzz_targets[i], chosen, plan)) << i;
    }
    plan->targets = plan->targets ? plan->targets & suitable : suitable;
    if (!fuzz->options.has_timeout && !chosen->info.supports.is_slow)
        fuzz->options.timeout = CALL_SECONDS;
    plan->order = order_for(&fuzz->options, COMMAND_CHECK, NULL, 0);
    plan->order.case_timeout = fmax(time_for_a_case(&plan->order), CASE_SECONDS);
    plan->has_large_cases = can_make_large_cases(plan);
    if (is_templated && !suitable && !plan->has_large_cases)
        refuse_template(chosen, state);
    refuse_unused_types(fuzz, state);
    if (!plan->targets && (!is_templated || suitable))
        argp_error(state,
                   "no target that is chosen can make cases of only these --ops, for this backend");
    // With no coverage from the runtime, a second engine would add only its processes.
    if (!plan->engines)
        plan->engines =
            chosen->info.supports.is_remote ? 1U << ENGINE_LIBFUZZER : (1U << ENGINE_TOTAL) - 1;
    if (!plan->has_seed)
        plan->seed = splitmix64((uint64_t)time(NULL), (uint64_t)getpid()) >> 33;
}

static error_t parse(int key, char *argument, struct argp_state *state) {
    fuzz_state *fuzz = state->input;
    campaign_plan *plan = &fuzz->plan;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &fuzz->options;
        state->child_inputs[1] = &fuzz->job;
        return 0;
    case OPTION_TIME:
        plan->seconds = parse_time("--time", argument, state);
        return 0;
    case 'o':
        plan->dir = argument;
        return 0;
    case 'j':
        plan->jobs = (int)parse_number("--jobs", argument, 1, MOST_JOBS, state);
        return 0;
    case OPTION_ENGINE:
        plan->engines = strcasecmp(argument, "both") == 0
                            ? (1U << ENGINE_TOTAL) - 1
                            : parse_names(argument, "engine", engine_name, state);
        return 0;
    case OPTION_TARGET:
        plan->targets |= parse_names(argument, "target", target_name, state);
        return 0;
    case OPTION_OPS:
        parse_ops(argument, &fuzz->ops, state);
        return 0;
    case OPTION_TYPES:
        fuzz->types |= parse_names(argument, "type", type_name, state);
        return 0;
    case OPTION_EXCLUDE:
        fuzz->excluded_data |= parse_exclusions(argument, state);
        return 0;
    case OPTION_SEEDS:
        plan->seeds[fuzz->seed_count++] = argument;
        return 0;
    case OPTION_SEED:
        plan->has_seed = true;
        plan->seed = parse_number("--seed", argument, 0, UINT64_MAX, state);
        return 0;
    case OPTION_KNOWN:
        plan->known = argument;
        return 0;
    case ARGP_KEY_END:
        complete_plan(fuzz, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

int fuzz_main(int argc, char **argv) {
    const struct argp_child children[] = {run_option_children[0], {.argp = &slurm_options}, {0}};
    const struct argp parser = {option_list, parse, "--time TIME --out DIR", help, children};
    fuzz_state fuzz = {.options = default_run_options("fast"),
                       .plan = {.seeds = required(calloc((size_t)argc, sizeof(char *)))},
                       .job = slurm_job_of("fuzz", argc, argv)};
    argp_parse(&parser, argc, argv, 0, NULL, &fuzz);
    int status =
        fuzz.job.tasks > 0 ? spread_campaign(&fuzz.plan, &fuzz.job) : campaign_run(&fuzz.plan);
    free(fuzz.plan.seeds);
    slurm_job_free(&fuzz.job);
    return status;
}
