/* Running a graph for a plugin that takes it whole. */
#include "oracle/backends/plugin/packed_call.h"
#include "oracle/backends/plugin/program.h"

/* Whether the request's own buffers will do, which hold words and have no slack. */
static bool can_go_as_it_is(const backend_request *request, int slack) {
    bool is_f32 = true;
    for (size_t i = 0; i < request->input_count; i++)
        is_f32 &= request->inputs[i]->shape.type == LS_F32;
    for (size_t i = 0; i < request->output_count; i++)
        is_f32 &= request->outputs[i]->shape.type == LS_F32;
    return is_f32 && slack == 0;
}

static backend_status call_as_it_is(packed_call *planned, const backend_request *request,
                                    ls_arena *arena, ls_error *error) {
    ls_plugin_call *made = &planned->fields;
    made->inputs = view_tensors(arena, request->inputs, request->input_count);
    made->outputs =
        view_tensors(arena, (const ls_tensor *const *)request->outputs, request->output_count);
    return made->inputs && made->outputs ? view_status(planned->function(made), made, error)
                                         : backend_out_of_memory(error);
}

/* The packed buffers lie as the request's do, and an output shares an input's where it does there.
 */
static backend_status call_with_copies(packed_call *planned, const backend_request *request,
                                       ls_arena *arena, ls_error *error) {
    const test_case *c = request->c;
    argument *inputs =
        ls_arena_new(arena, request->input_count + request->output_count, sizeof *inputs);
    if (!inputs)
        return backend_out_of_memory(error);
    for (size_t id = 0, i = 0; id < c->node_count; id++) {
        if (ls_op_is_bound(c->nodes[id].op)) {
            inputs[i] = (argument){request->inputs[i], placing_of_source(request, (int64_t)id)};
            i++;
        }
    }
    argument *outputs = inputs + request->input_count;
    for (size_t i = 0; i < request->output_count; i++) {
        outputs[i] = (argument){request->outputs[i], request->where};
        outputs[i].where.arrangement = PLACED_ROW_MAJOR;
        for (const argument *input = inputs; input < outputs; input++)
            if (input->value->count > 0 && input->value->cells == outputs[i].value->cells)
                outputs[i].host = input;
    }
    planned->arguments = inputs;
    return call_packed(planned, arena, error);
}

backend_status run_graph(const plugin_program *program, const backend_request *request,
                         ls_error *error) {
    const plugin_backend *owner = program->owner;
    packed_call planned = {owner->plugin.run,
                           {.graph = program->view,
                            .input_count = request->input_count,
                            .output_count = request->output_count,
                            .threads = view_threads(program->c, owner->takes),
                            .program = program->prepared,
                            .size = sizeof(ls_plugin_call)},
                           .slack = owner->declared.slack,
                           .watch = request->watch};
    ls_arena arena = {0};
    backend_status status = can_go_as_it_is(request, planned.slack)
                                ? call_as_it_is(&planned, request, &arena, error)
                                : call_with_copies(&planned, request, &arena, error);
    ls_arena_free(&arena);
    return status;
}
