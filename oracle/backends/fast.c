/* The fast runtime as a backend, called through the public API. */
#include "lib/fast/program.h"
#include "oracle/backends/backend.h"

typedef struct instruction_set {
    ls_isa isa;
    const char *name;
} instruction_set;

/* The variants are the instruction sets that this CPU has, widest first. */
static const instruction_set *find_variant(int variant) {
    static const instruction_set all[] = {
        {LS_ISA_AVX512, "avx512"},
        {LS_ISA_AVX2, "avx2"},
#ifdef __aarch64__
        {LS_ISA_PORTABLE, "neon"},
#else
        {LS_ISA_PORTABLE, "portable"},
#endif
    };
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (ls_isa_supported(all[i].isa) && variant-- == 0)
            return &all[i];
    return NULL;
}

static const char *variant_name(int variant) {
    const instruction_set *found = find_variant(variant);
    return found ? found->name : NULL;
}

/* A caller that leaves the allocation to the library is taken to leave it the choice of the
 * widest instruction set too. */
static ls_schedule schedule_for(const backend_request *request) {
    const instruction_set *found = find_variant(request->variant);
    return (ls_schedule){
        .threads = (int)request->c->settings[SETTING_THREADS],
        .isa = found && (request->variant > 0 || request->outputs[0]) ? found->isa : LS_ISA_BEST,
        .grain = request->c->settings[SETTING_GRAIN]};
}

static backend_status lower(const backend *self, const test_case *c, const ls_graph *graph,
                            void **lowered, ls_error *error) {
    (void)self;
    return backend_lowered(lowered, ls_lower(graph, c->outputs.items, c->outputs.length, error));
}

static const ls_shape *output_shape(const void *program, size_t output) {
    return &((const ls_program *)program)->outputs[output].shape;
}

static backend_status run(const void *program, const backend_request *request, ls_error *error) {
    ls_schedule schedule = schedule_for(request);
    return backend_status_of(ls_run(program, request->inputs, request->input_count,
                                    request->outputs, request->output_count, &schedule, error));
}

static void release(void *program) {
    ls_program_free(program);
}

static backend_status apply(const case_node *node, const backend_request *request,
                            ls_error *error) {
    ls_schedule schedule = schedule_for(request);
    ls_attr attrs[LS_KEY_TOTAL];
    size_t attr_count = ls_attrs_pack(&node->attrs, node->op, attrs);
    const ls_tensor *const *parents = request->inputs;
    ls_tensor *into = request->outputs[0];
    ls_tensor *result = request->input_count == 2 && attr_count == 0
                            ? ls_binary(node->op, parents[0], parents[1], into, &schedule, error)
                            : ls_apply(node->op, parents, request->input_count, attrs, attr_count,
                                       into, &schedule, error);
    if (!result)
        return BACKEND_ERROR;
    request->outputs[0] = result;
    return BACKEND_DONE;
}

const backend fast_backend = {
    .name = "fast",
    .settings = (1U << SETTING_TOTAL) - 1,
    .takes_composites = true,
    .variant_name = variant_name,
    .lower = lower,
    .output_shape = output_shape,
    .run = run,
    .release = release,
    .apply = apply,
};
