/* Runs a graph a node at a time through the direct calls, and shows each node to the faults. */
#include "oracle/backends/faulty/faulty.h"

#include "lib/ir/verify.h"
#include "lib/tensor/error.h"
#include "oracle/backends/fpmode.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_ACTIVE = 64,
};

static const planted_fault *active[MOST_ACTIVE + 1];

typedef struct faulty_program {
    ls_arena arena;
    const ls_graph *graph;
    ls_list outputs;
    ls_shape *shapes;    /* by output */
    int *readers;        /* How many readers each node has, or -1 if the node is not needed. */
    ls_tensor **earlier; /* Each node's value in the previous run, by node index. */
} faulty_program;

/* The state of one run. The arrays go by node index. */
typedef struct run_state {
    const faulty_program *program;
    ls_arena arena;
    ls_schedule schedule;
    scene *scenes;
    ls_tensor **values;
    const ls_tensor **given;
    ls_error refusal; /* Of the last direct call. */
} run_state;

static void release(void *lowered) {
    faulty_program *program = lowered;
    for (size_t index = 0; program->earlier && index < program->graph->node_count; index++)
        ls_tensor_free(program->earlier[index]);
    ls_arena_free(&program->arena);
    free(program);
}

static void count_readers(faulty_program *program) {
    const ls_graph *graph = program->graph;
    // A bad index is refused even if no output depends on it.
    for (size_t index = 0; index < graph->node_count; index++) {
        const ls_node *node = &graph->nodes[index];
        program->readers[index] = ls_ops[node->op].index_parent && !ls_node_is_step(node) ? 0 : -1;
    }
    for (size_t i = 0; i < program->outputs.length; i++)
        program->readers[graph->index_of[program->outputs.items[i]]] = 0;
    for (size_t index = graph->node_count; index-- > 0;) {
        const ls_node *node = &graph->nodes[index];
        ls_list reads = node->op == LS_OP_GRADIENT ? ls_node_reads(node) : node->parents;
        for (size_t i = 0; program->readers[index] >= 0 && i < reads.length; i++) {
            int *readers = &program->readers[reads.items[i]];
            *readers = *readers < 0 ? 1 : *readers + 1;
        }
    }
}

static void infer_outputs(faulty_program *program) {
    const ls_graph *graph = program->graph;
    for (size_t i = 0; i < program->outputs.length; i++) {
        const ls_node *node = ls_graph_node(graph, program->outputs.items[i]);
        program->shapes[i] = node->shape;
        for (const planted_fault **each = active; *each && node->parents.length > 0; each++)
            if ((*each)->on_output_shape)
                (*each)->on_output_shape(node,
                                         &graph->nodes[ls_graph_operand(graph, node, 0)].shape,
                                         &program->shapes[i]);
    }
}

static backend_status lower(const backend *self, const test_case *c, const ls_graph *graph,
                            void **lowered, ls_error *error) {
    (void)self;
    ls_list outputs = c->outputs;
    if (ls_verify_graph(graph, error) != LS_OK) {
        for (const planted_fault **each = active; *each; each++)
            if ((*each)->on_refusal)
                (*each)->on_refusal(ls_graph_node(graph, error->node), error);
        return BACKEND_ERROR;
    }
    faulty_program *program = malloc(sizeof *program);
    if (program) {
        *program = (faulty_program){.graph = graph, .outputs = outputs};
        program->shapes = ls_arena_new(&program->arena, outputs.length, sizeof(ls_shape));
        program->readers = ls_arena_new(&program->arena, graph->node_count, sizeof(int));
        program->earlier = ls_arena_new(&program->arena, graph->node_count, sizeof(ls_tensor *));
        if (program->shapes && program->readers && program->earlier) {
            count_readers(program);
            infer_outputs(program);
            return backend_lowered(lowered, program);
        }
        release(program);
    }
    ls_out_of_memory(error);
    return BACKEND_ERROR;
}

static const ls_shape *output_shape(const void *program, size_t output) {
    return &((const faulty_program *)program)->shapes[output];
}

static ls_tensor *compute(run_state *p, const ls_node *node, size_t index) {
    if (ls_op_is_source(node->op)) {
        ls_tensor payload = ls_tensor_over(&node->shape, (float *)node->cells);
        const ls_tensor *source = p->given[index] ? p->given[index] : &payload;
        return ls_apply(LS_OP_DETACH, &source, 1, NULL, 0, NULL, &p->schedule, NULL);
    }
    if (node->op == LS_OP_GRADIENT)
        return ls_apply(LS_OP_DETACH, (const ls_tensor *[]){p->values[node->result]}, 1, NULL, 0,
                        NULL, &p->schedule, NULL);
    const ls_tensor **parents = ls_arena_new(&p->arena, node->parents.length, sizeof(ls_tensor *));
    for (size_t i = 0; parents && i < node->parents.length; i++)
        parents[i] = p->values[node->parents.items[i]];
    ls_attr attrs[LS_KEY_TOTAL];
    size_t attr_count = ls_attrs_pack(&node->attrs, node->op, attrs);
    return ls_apply(node->op, parents, node->parents.length, attrs, attr_count, NULL, &p->schedule,
                    &p->refusal);
}

static bool set_scene(run_state *p, size_t index) {
    const ls_graph *graph = p->program->graph;
    const ls_node *node = &graph->nodes[index];
    scene *s = &p->scenes[index];
    p->values[index] = compute(p, node, index);
    p->refusal.node = node->id;
    s->parents = ls_arena_new(&p->arena, node->parents.length, sizeof(parent));
    if (!p->values[index] || !s->parents)
        return false;
    s->node = node;
    s->op = node->op;
    s->parent_count = node->op == LS_OP_GRADIENT ? 0 : node->parents.length;
    s->rank = node->shape.rank;
    s->count = p->values[index]->count;
    s->out = p->values[index]->cells;
    s->earlier = p->program->earlier[index] ? p->program->earlier[index]->cells : NULL;
    s->readers = p->program->readers[index];
    for (size_t i = 0; i < s->parent_count; i++) {
        size_t written = ls_graph_operand(graph, node, i);
        s->parents[i] = (parent){&graph->nodes[written], &p->scenes[written], p->given[written],
                                 p->values[node->parents.items[i]]->cells};
    }
    if (ls_op_is_elementwise(node->op)) {
        s->left = s->parents[0].cells;
        s->right = s->parents[s->parent_count - 1].cells;
    }
    return true;
}

static bool is_all_f32(const scene *s) {
    bool is_f32 = s->node->shape.type == LS_F32 || ls_ops[s->op].typing == LS_TYPING_LOCATED;
    for (size_t i = 0; i < s->parent_count; i++)
        is_f32 &= s->parents[i].node->shape.type == LS_F32 || ls_op_has_indices_in(s->op, i) ||
                  ls_op_has_mask_in(s->op, i);
    return is_f32;
}

static bool run_nodes(run_state *p, const backend_request *request, bool *leaks_ftz) {
    const ls_graph *graph = p->program->graph;
    ls_list outputs = p->program->outputs;
    for (size_t i = 0; i < outputs.length; i++)
        p->scenes[graph->index_of[outputs.items[i]]].destination = request->outputs[i]->cells;
    for (size_t index = 0, input = 0; index < graph->node_count; index++) {
        scene *s = &p->scenes[index];
        if (ls_op_is_bound(graph->nodes[index].op))
            p->given[index] = request->inputs[input++];
        if (p->program->readers[index] < 0)
            continue;
        if (!set_scene(p, index))
            return false;
        s->settings = request->c->settings;
        for (const planted_fault **each = active; *each; each++)
            if ((*each)->after_node && !s->node->implicit && !ls_op_is_source(s->op) &&
                ((*each)->sees_any_type || is_all_f32(s)))
                (*each)->after_node(s);
        *leaks_ftz |= s->leaks_ftz;
    }
    for (size_t i = 0; i < outputs.length; i++) {
        const ls_tensor *value = p->values[graph->index_of[outputs.items[i]]];
        if (value->count > 0)
            memcpy(request->outputs[i]->cells, value->cells, (size_t)value->count * sizeof(float));
    }
    return true;
}

static backend_status run(const void *lowered, const backend_request *request, ls_error *error) {
    const int64_t *settings = request->c->settings;
    run_state p = {lowered, .schedule = {.threads = 1, .grain = settings[SETTING_GRAIN]}};
    size_t count = p.program->graph->node_count;
    p.scenes = ls_arena_new(&p.arena, count, sizeof(scene));
    p.values = ls_arena_new(&p.arena, count, sizeof(ls_tensor *));
    p.given = ls_arena_new(&p.arena, count, sizeof(ls_tensor *));

    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    bool leaks_ftz = false;
    bool done = p.scenes && p.values && p.given && run_nodes(&p, request, &leaks_ftz);
    fesetenv(&callers);
    if (leaks_ftz)
        fpmode_enter(FPMODE_FTZ, 1);

    for (size_t index = 0; p.values && index < count; index++) {
        ls_tensor_free(p.program->earlier[index]);
        p.program->earlier[index] = p.values[index];
    }
    ls_arena_free(&p.arena);
    if (p.refusal.kind == LS_BAD_INDEX) {
        *error = p.refusal;
        return BACKEND_ERROR;
    }
    return backend_status_of(done ? LS_OK : ls_out_of_memory(error));
}

const planted_fault *planted_fault_at(size_t index) {
    static const planted_fault *const lists[] = {
        value_faults,    graph_faults,       layout_faults,  fold_faults,
        process_faults,  held_out_faults,    type_faults,    window_faults,
        indexing_faults, transformer_faults, rewrite_faults, NULL};
    for (const planted_fault *const *list = lists; *list; list++)
        for (const planted_fault *each = *list; each->name; each++)
            if (index-- == 0)
                return each;
    return NULL;
}

static const planted_fault *find_fault(const char *name, size_t length) {
    const planted_fault *each;
    for (size_t i = 0; (each = planted_fault_at(i)); i++)
        if (strlen(each->name) == length && strncasecmp(each->name, name, length) == 0)
            break;
    return each;
}

const backend *faulty_backend(const char *names) {
    static char full_name[BACKEND_NAME_BYTES];
    static backend faulty = {
        .name = full_name,
        .settings = (1U << SETTING_TOTAL) - 1,
        .variant_name = sole_variant,
        .lower = lower,
        .output_shape = output_shape,
        .run = run,
        .release = release,
    };
    if (snprintf(full_name, sizeof full_name, "faulty:%s", names) >= (int)sizeof full_name)
        return NULL;
    faulty.takes_composites = false;
    for (size_t count = 0; count < MOST_ACTIVE; names++) {
        size_t length = strcspn(names, "+,");
        active[count] = find_fault(names, length);
        if (!active[count])
            break;
        faulty.takes_composites |= active[count]->is_fused;
        active[++count] = NULL;
        names += length;
        if (!*names)
            return &faulty;
    }
    return NULL;
}
