/* oracle sweep */
#include "oracle/sweep/run/sweep.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/slurm_options.h"
#include "cli/sweep_words.h"
#include "fuzz/campaign/spawn.h"
#include "oracle/support/cores.h"
#include "oracle/sweep/run/spread.h"

#include <stdlib.h>
#include <string.h>

enum {
    OPTION_RANGE = 0x200,
    OPTION_SHARD,
    OPTION_PARTNERS,
    OPTION_TYPE,
    MOST_SHARDS = 1 << 20,
};

typedef struct sweep_state {
    run_options options;
    sweep_plan plan;
    uint64_t shard, shards;
    slurm_job job;
    /* The texts of these options wait until the type of their words is known. */
    char *range, *partner_lists[SWEEP_MOST_PARTNERS];
    size_t partner_list_count;
} sweep_state;

static const char help[] =
    "Run an elementwise op on a backend (default: fast) over all words of a type, under every "
    "instruction set, and report its errors against the reference. A two-parent op gets all pairs "
    "of an 8-bit or 16-bit type, and otherwise every word on each side of each partner.\v"
    "The worst inputs are saved as a case in DIR. So is the progress: the same command resumes a "
    "sweep that was stopped. The exit status is 0 if every word is within the contract, 1 if one "
    "is not, and 2 for trouble or a sweep that was stopped. The default partners "
    "are " USUAL_PARTNERS " for f32, and " USUAL_I32_PARTNERS " for i32.\n\n"
    "Examples:\n"
    "  oracle sweep exp\n"
    "  oracle sweep tanh --range -1:1 --shard 2/8\n"
    "  oracle sweep add --type bf16\n"
    "  oracle sweep cast type=f16\n"
    "  oracle sweep descend lr=0.01 --partners 0,inf";

static const struct argp_option option_list[] = {
    {"type", OPTION_TYPE, "TYPE", 0, "The type of the operands (default: f32)", 0},
    {"range", OPTION_RANGE, "FROM:TO", 0,
     "Only these words, both ends included: numbers such as -1:1, or bits such as "
     "0x7f800000:0x7fffffff",
     0},
    {"shard", OPTION_SHARD, "I/N", 0, "Only part I of N, counted from 1", 0},
    {"partners", OPTION_PARTNERS, "WORD,...", 0, "The other operands of a two-parent op", 0},
    {"out", 'o', "DIR", 0, "The folder for the progress and the case (default: sweeps)", 0},
    {"jobs", 'j', "N", 0, "How many cores to use (default: all)", 0},
    {0},
};

static void parse_shard(sweep_state *sweep, char *text, struct argp_state *state) {
    char *slash = strchr(text, '/');
    if (!slash) {
        argp_error(state, "--shard takes I/N, such as 1/4, not `%s`", text);
        return;
    }
    *slash = '\0';
    sweep->shards = parse_number("the N of --shard I/N", slash + 1, 1, MOST_SHARDS, state);
    sweep->shard = parse_number("the I of --shard I/N", text, 1, sweep->shards, state);
}

static void parse_op(sweep_plan *plan, const char *name, struct argp_state *state) {
    char all[512] = "";
    for (plan->op = 0; (int)plan->op < LS_OP_TOTAL; plan->op++) {
        const ls_op_info *info = &ls_ops[plan->op];
        if (!ls_op_is_elementwise(plan->op))
            continue;
        bool is_named = strcasecmp(name, info->name) == 0;
        if (is_named && info->arity > 2)
            argp_error(state, "%s has %d parents, and a sweep takes an op of one or two",
                       info->name, info->arity);
        if (is_named)
            return;
        if (info->arity <= 2)
            append_name(all, sizeof all, info->name);
    }
    argp_error(state, "`%s` is no elementwise op; choose from: %s", name, all);
}

static void parse_attribute(sweep_plan *plan, const char *text, struct argp_state *state) {
    size_t length = strcspn(text, "=");
    for (ls_key key = 0; text[length] && (int)key < LS_KEY_TOTAL; key++) {
        const char *name = ls_keys[key].name;
        if (!ls_op_takes(plan->op, key) || strlen(name) != length ||
            strncasecmp(text, name, length) != 0)
            continue;
        if (ls_keys[key].kind == LS_KIND_WORD)
            plan->attrs.of[key].word = parse_sweep_word(name, LS_F32, text + length + 1, state);
        else if (ls_keys[key].kind == LS_KIND_TYPE)
            plan->attrs.of[key].integer = parse_sweep_type(name, text + length + 1, state);
        else
            plan->attrs.of[key].integer =
                (int64_t)parse_number(name, text + length + 1, 0, 1, state);
        return;
    }
    argp_error(state, "`%s` is no KEY=VALUE that %s takes", text, ls_ops[plan->op].name);
}

static void choose_words(sweep_state *sweep, struct argp_state *state) {
    sweep_plan *plan = &sweep->plan;
    const ls_op_info *op = &ls_ops[plan->op];
    ls_type type = plan->words.type;
    if (!ls_op_takes_type(plan->op, type))
        argp_error(state, "%s takes no %s", op->name, ls_types[type].name);
    if (type == LS_I64)
        argp_error(state, "i64 has too many words to sweep");
    plan->words = sweep->range ? parse_range(type, sweep->range, state) : every_word_of(type);
    for (size_t i = 0; i < sweep->partner_list_count; i++)
        parse_partners(plan, sweep->partner_lists[i], state);
    if (op->arity == 1 && plan->partner_count > 0)
        argp_error(state, "%s has one parent, and so no --partners", op->name);
    if (sweeps_all_pairs(plan) && ls_types[type].bytes > 2)
        parse_partners(
            plan, type == LS_F32 ? (char[]){USUAL_PARTNERS} : (char[]){USUAL_I32_PARTNERS}, state);
    plan->words = sweep_shard(plan->words, sweep->shard, sweep->shards);
    if (plan->words.count == 0)
        argp_error(state, "the range has fewer words than there are shards, and none for this one");
}

static void check_backend(const sweep_plan *plan, const backend_info *info,
                          struct argp_state *state) {
    const op_support *of = &info->supports.of[plan->op];
    if (ops_have(ops_lacked_by(info), plan->op))
        argp_failure(state, STATUS_TROUBLE, 0, "%s does not take %s", info->name,
                     ls_ops[plan->op].name);
    if (!info->is_foreign)
        return;
    for (size_t i = 0; i < (size_t)ls_ops[plan->op].arity; i++)
        if (!ls_types_have(parent_types_of(of, plan->op, i), plan->words.type))
            argp_failure(state, STATUS_TROUBLE, 0, "%s does not take %s of %s", info->name,
                         ls_ops[plan->op].name, ls_types[plan->words.type].name);
    if (!ls_types_have(result_types_of(of, plan->op), sweep_result_type(plan)))
        argp_failure(state, STATUS_TROUBLE, 0, "%s does not take %s to %s", info->name,
                     ls_ops[plan->op].name, ls_types[sweep_result_type(plan)].name);
}

static void complete_plan(sweep_state *sweep, struct argp_state *state) {
    sweep_plan *plan = &sweep->plan;
    const backend_info *info = &sweep->options.chosen.info;
    choose_words(sweep, state);
    check_backend(plan, info, state);
    unsigned ranks = info->supports.of[plan->op].ranks & ((2U << LS_MAX_RANK) - 2);
    plan->rank = ranks ? __builtin_ctz(ranks) : 1;
    plan->sanitizer = sweep->options.sanitizer;
    plan->order = order_for(&sweep->options, COMMAND_CHECK, NULL, 0);
}

static error_t parse(int key, char *argument, struct argp_state *state) {
    sweep_state *sweep = state->input;
    sweep_plan *plan = &sweep->plan;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = &sweep->options;
        state->child_inputs[2] = &sweep->job;
        return 0;
    case OPTION_RANGE:
        sweep->range = argument;
        return 0;
    case OPTION_SHARD:
        parse_shard(sweep, argument, state);
        return 0;
    case OPTION_PARTNERS:
        if (sweep->partner_list_count == SWEEP_MOST_PARTNERS)
            argp_error(state, "--partners takes at most %d words", SWEEP_MOST_PARTNERS);
        sweep->partner_lists[sweep->partner_list_count++] = argument;
        return 0;
    case OPTION_TYPE:
        plan->words.type = parse_sweep_type("--type", argument, state);
        return 0;
    case 'o':
        plan->dir = argument;
        return 0;
    case 'j':
        plan->jobs = (int)parse_number("--jobs", argument, 1, MOST_JOBS, state);
        return 0;
    case ARGP_KEY_ARG:
        (state->arg_num == 0 ? parse_op : parse_attribute)(plan, argument, state);
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name an op, such as exp");
        return 0;
    case ARGP_KEY_END:
        complete_plan(sweep, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

int sweep_main(int argc, char **argv) {
    const struct argp_child children[] = {
        worker_option_children[0], worker_option_children[1], {.argp = &slurm_options}, {0}};
    const struct argp parser = {option_list, parse, "OP [KEY=VALUE...]", help, children};
    sweep_state sweep = {
        default_run_options("fast"),
        {.dir = "sweeps",
         .attrs
             .of = {[LS_KEY_SCALE].word = 0.1F, [LS_KEY_COUNT].word = 3, [LS_KEY_LR].word = 0.1F}},
        1,
        1,
        slurm_job_of("sweep", argc, argv)};
    argp_parse(&parser, argc, argv, 0, NULL, &sweep);
    const backend_info *info = &sweep.options.chosen.info;
    if (sweep.job.tasks == 0)
        sweep.plan.jobs = keep_to_cores(sweep.plan.jobs);
    int status = sweep.job.tasks > 0 ? spread_sweep(&sweep.plan, info, &sweep.job)
                                     : sweep_run(&sweep.plan, info);
    slurm_job_free(&sweep.job);
    return status;
}
