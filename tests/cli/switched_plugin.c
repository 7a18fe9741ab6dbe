/* A `neg` that is wrong unless its second switch is off. */
#include <lockstep/plugin.h>

static int has_no_tiling;
static int has_no_folding;

static ls_plugin_status neg(ls_plugin_call *call) {
    const float *x = call->inputs[0].data;
    float *y = call->outputs[0].data;
    for (int64_t i = 0; i < ls_plugin_count(&call->inputs[0]); i++)
        y[i] = has_no_folding ? -x[i] : x[i];
    return LS_PLUGIN_DONE;
}

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_op_v2 ops[] = {{LS_OP_NEG, neg}};
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "switched", .version = "1.2",
                                        .ops = ops, .op_count = 1};
    return &plugin;
}

const ls_plugin_switch *lockstep_plugin_switches(void) {
    static const ls_plugin_switch switches[] = {
        {"tiling", NULL, &has_no_tiling}, {"folding", "FOLD=0", &has_no_folding}, {0}};
    return switches;
}
