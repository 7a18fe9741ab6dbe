#include "oracle/backends/plugin/plugin.h"

#include "lib/tensor/error.h"
#include "oracle/backends/plugin/program.h"
#include "oracle/case/template.h"
#include "oracle/support/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NAME = 48,
    MOST_ALIGNMENT = 64,
};

static void release(void *lowered) {
    plugin_program *program = lowered;
    if (program->is_prepared && program->owner->plugin->release)
        program->owner->plugin->release(program->prepared);
    ls_arena_free(&program->arena);
    free(program);
}

static backend_status lower(const backend *self, const test_case *c, const ls_graph *graph,
                            void **lowered, ls_error *error) {
    const plugin_backend *owner = (const plugin_backend *)self;
    plugin_program *program = required(malloc(sizeof *program));
    *program = (plugin_program){owner, c, graph};
    program->view = view_graph(&program->arena, c, graph);
    backend_status status = program->view ? BACKEND_DONE : backend_out_of_memory(error);
    if (status == BACKEND_DONE && owner->plugin->prepare) {
        ls_plugin_call made = {.graph = program->view, .threads = view_threads(c, owner->takes)};
        status = view_status(owner->plugin->prepare(&made), &made, error);
        program->prepared = made.program;
        program->is_prepared = status == BACKEND_DONE;
    }
    if (status == BACKEND_DONE)
        return backend_lowered(lowered, program);
    release(program);
    return status;
}

static backend_status run(const void *lowered, const backend_request *request, ls_error *error) {
    const plugin_program *program = lowered;
    if (program->owner->declared.has_kernels)
        return run_kernels(program, request, error);
    ls_arena arena = {0};
    ls_plugin_call made = {
        NULL,
        program->view,
        view_tensors(&arena, request->inputs, request->input_count),
        request->input_count,
        view_tensors(&arena, (const ls_tensor *const *)request->outputs, request->output_count),
        request->output_count,
        view_threads(program->c, program->owner->takes),
        program->prepared};
    backend_status status = made.inputs && made.outputs
                                ? view_status(program->owner->plugin->run(&made), &made, error)
                                : backend_out_of_memory(error);
    ls_arena_free(&arena);
    return status;
}

static unsigned settings_for(unsigned takes) {
    return 1U << SETTING_OFFSET | 1U << SETTING_RUNS |
           (takes & LS_TAKES_STRIDES ? 1U << SETTING_LAYOUT : 0) |
           (takes & LS_TAKES_IN_PLACE ? 1U << SETTING_INPLACE : 0) |
           (takes & LS_TAKES_THREADS ? 1U << SETTING_THREADS : 0) |
           (takes & LS_TAKES_FP_MODES ? 1U << SETTING_FPMODE : 0);
}

static bool declare_ops(plugin_backend *made, case_error *error) {
    const ls_plugin *plugin = made->plugin;
    support *declared = &made->declared;
    unsigned any_takes = 0;
    made->takes = ~0U;
    if (!plugin->ops || plugin->op_count == 0)
        return case_fail(error, CASE_SYNTAX, "it declares no op");
    for (const ls_plugin_op *each = plugin->ops; each < plugin->ops + plugin->op_count; each++) {
        if (!ls_op_exists(each->op) || ls_op_is_source(each->op))
            return case_fail(error, CASE_SYNTAX, "entry %td of its ops is no op that has parents",
                             each - plugin->ops);
        const char *name = ls_ops[each->op].name;
        if (ops_have(declared->ops, each->op))
            return case_fail(error, CASE_SYNTAX, "it declares %s twice", name);
        if (!each->kernel == !plugin->run)
            return case_fail(error, CASE_SYNTAX,
                             "%s must have either a kernel or the plugin's `run`", name);
        ops_add(&declared->ops, each->op);
        declared->of[each->op] = (op_support){each->takes, each->ranks, each->axes};
        made->kernels[each->op] = each->kernel;
        any_takes |= each->takes;
        made->takes &= each->takes;
    }
    declared->has_kernels = !plugin->run;
    // Each kernel gets its own layout and its own aliasing, but the caller's mode is one for all.
    unsigned per_kernel = declared->has_kernels ? any_takes & ~(unsigned)LS_TAKES_FP_MODES : 0;
    declared->settings = settings_for(made->takes | per_kernel);
    return true;
}

static bool declare_graph(support *declared, const char *text, case_error *error) {
    if (strlen(text) >= sizeof declared->template_text)
        return case_fail(error, CASE_LIMIT, "its only_graph is over %d bytes", TEMPLATE_BYTES - 1);
    test_case *pattern = template_read(text, strlen(text), error);
    case_free(pattern);
    memcpy(declared->template_text, text, strlen(text));
    return pattern || case_error_blame(error, "its only_graph");
}

static bool declare(plugin_backend *made, case_error *error) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    const ls_plugin *plugin = made->plugin;
    support *declared = &made->declared;
    size_t length = plugin->name ? strspn(plugin->name, letters) : 0;
    if (length == 0 || length > LONGEST_NAME || plugin->name[length])
        return case_fail(error, CASE_SYNTAX, "its name must be 1 to %d letters, digits, `_` or `-`",
                         LONGEST_NAME);
    if (plugin->alignment > MOST_ALIGNMENT || (plugin->alignment & (plugin->alignment - 1)))
        return case_fail(error, CASE_SYNTAX, "its alignment must be a power of two up to %d",
                         MOST_ALIGNMENT);
    if (!islessequal(plugin->least, plugin->most))
        return case_fail(error, CASE_SYNTAX, "its `least` is above its `most`");
    if (plugin->alignment > sizeof(float))
        declared->alignment = (int)(plugin->alignment / sizeof(float));
    if (plugin->least != 0 || plugin->most != 0) {
        declared->least = plugin->least;
        declared->most = plugin->most;
    }
    declared->excludes = plugin->excludes;
    return declare_ops(made, error) &&
           (!plugin->only_graph || declare_graph(declared, plugin->only_graph, error));
}

backend *plugin_backend_for(const ls_plugin *plugin, case_error *error) {
    plugin_backend *made = required(malloc(sizeof *made));
    *made = (plugin_backend){.declared = support_start(), .plugin = plugin};
    if (!declare(made, error)) {
        free(made);
        return NULL;
    }
    made->base = (backend){
        .name = plugin->name,
        .settings =
            made->declared.settings & ~((unsigned)made->declared.has_kernels << SETTING_INPLACE),
        .contract_name = "ieee",
        .version = plugin->version ? plugin->version : "",
        .supports = &made->declared,
        .is_fenced = true,
        .variant_name = sole_variant,
        .lower = lower,
        .run = run,
        .release = release,
    };
    return &made->base;
}
