#include "fuzz/campaign/plan.h"

#include "fuzz/generate/large.h"
#include "fuzz/generate/types.h"
#include "oracle/case/template.h"

#include <unistd.h>

#define LIST_TARGET(name) &name##_target,
const fuzz_target *const fuzz_targets[] = {EACH_TARGET(LIST_TARGET) NULL};

const char *const engine_names[] = {"libfuzzer", "afl", NULL};

const data_exclusion data_exclusions[] = {
    {"empty", NO_EMPTY_TENSORS},    {"nan", LS_NO_NANS},
    {"inf", LS_NO_INFINITIES},      {"subnormal", LS_NO_SUBNORMALS},
    {"special", NO_SPECIAL_VALUES}, {NULL},
};

op_set planned_ops(const campaign_plan *plan) {
    const work_order *order = &plan->order;
    if (has_template(order->terms))
        return ops_without(case_ops(template_of(order->terms->template_text)),
                           ops_lacked_by(order->info));
    op_set ops = NO_OPS;
    for (size_t i = 0; fuzz_targets[i]; i++) {
        const profile *cases = plan->targets >> i & 1 ? fuzz_targets[i]->cases : NULL;
        if (cases)
            ops = ops_union(ops, ops_where(cases->allows));
    }
    return ops_without(ops, ops_union(plan->excluded, ops_where(ls_op_is_source)));
}

unsigned packed_targets(const campaign_plan *plan) {
    unsigned with_cases = 0;
    for (size_t i = 0; fuzz_targets[i]; i++)
        with_cases |= (unsigned)(fuzz_targets[i]->cases != NULL) << i;
    return plan->order.info->supports.is_slow ? plan->targets & with_cases : 0;
}

static profile type_limits(const backend_info *info, ls_type_set excluded_types) {
    return (profile){.excluded_types = excluded_types,
                     .supports = info->is_foreign ? &info->supports : NULL};
}

ls_type_set planned_types(const campaign_plan *plan, op_set ops) {
    profile limits = type_limits(plan->order.info, plan->excluded_types);
    ops = has_template(plan->order.terms) ? NO_OPS : ops_in_both(ops, planned_ops(plan));
    ls_type_set types = 0;
    FOR_OPS_IN (op, ops)
        types |= usable_types(&limits, op);
    return types;
}

op_set ops_without_types(const backend_info *info, ls_type_set excluded_types) {
    profile limits = type_limits(info, excluded_types);
    op_set ops = NO_OPS;
    FOR_EACH_OP (op)
        if (!ls_op_is_source(op) && !lead_types(&limits, op))
            ops_add(&ops, op);
    return ops;
}

profile large_profile(const campaign_plan *plan, double work) {
    const work_order *order = &plan->order;
    profile wanted =
        profile_within(&large_cases, order->info, order->terms,
                       has_template(order->terms) ? NO_OPS : ops_other_than(planned_ops(plan)));
    wanted.excluded_types = plan->excluded_types;
    wanted.large_work = work;
    return wanted;
}

path target_program(engine_kind engine, const fuzz_target *target) {
    return libexec_path(path_of("%s/%s", engine_names[engine], target->name).text);
}

bool target_is_built(engine_kind engine, const fuzz_target *target) {
    path program = target_program(engine, target);
    return access(program.text, X_OK) == 0 ||
           complain_false(0,
                          "%s is not built: this install lacks the fuzz targets that need "
                          "%s. " HOW_TO_GET_SANITIZED_BUILDS,
                          program.text,
                          engine == ENGINE_AFL ? "AFL++ (or pass --engine libfuzzer)"
                                               : "clang with its sanitizer runtimes");
}
