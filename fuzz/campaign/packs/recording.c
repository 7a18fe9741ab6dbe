#include "fuzz/campaign/packs/recording.h"

#include <string.h>

static backend_status lower(const backend *self, const test_case *c, const ls_graph *graph,
                            void **program, ls_error *error) {
    (void)c;
    (void)graph;
    (void)error;
    return backend_lowered(program, (void *)self);
}

static backend_status play(const void *program, const backend_request *request, ls_error *error) {
    const recording *r = program;
    *error = r->error;
    for (size_t i = 0; r->status == BACKEND_DONE && i < request->output_count; i++) {
        const ls_tensor *given = r->made.request.outputs[r->first_output + i];
        if (given->count > 0)
            memcpy(request->outputs[i]->cells, given->cells, (size_t)given->count * sizeof(float));
    }
    return r->status;
}

static void release(void *program) {
    (void)program;
}

static bool is_recorded(const recording *r) {
    return r->real && r->real->supports && r->real->supports->is_remote;
}

void recording_start(recording *r, const backend *real) {
    *r = (recording){.real = real};
    if (is_recorded(r))
        r->stand_in = (backend){real->name,
                                real->settings,
                                .supports = real->supports,
                                .variant_name = sole_variant,
                                .lower = lower,
                                .run = play,
                                .release = release};
}

const backend *recorded_backend(const recording *r) {
    return is_recorded(r) ? &r->stand_in : r->real;
}

void record(recording *r, const test_case *pack, int stepping, backend_request asked) {
    if (!is_recorded(r))
        return;
    static check_options options;
    options.backend = r->real;
    trial *t = &r->pack;
    bool is_stepped = backend_setting(r->real, pack, SETTING_LAYOUT) == LAYOUT_STEPPED;
    verdict v;
    require(trial_open(t, pack, &options, &v) && trial_load(t, 0, &v) &&
            call_open(&r->made, r->real, &t->built, (call_mode){.stepping = is_stepped * stepping},
                      t->built.c->outputs));
    r->made.request.patience = asked.patience;
    r->made.request.is_pack = asked.is_pack;
    r->made.request.may_reuse = asked.may_reuse;
    r->status = r->real->lower(r->real, t->built.c, t->built.graph, &t->program, &r->error);
    if (r->status == BACKEND_DONE)
        r->status = r->real->run(t->program, &r->made.request, &r->error);
}

void recording_clear(recording *r) {
    if (!is_recorded(r))
        return;
    call_close(&r->made);
    trial_close(&r->pack);
}

char *recorded_features(const recording *r) {
    return is_recorded(r) && r->real->features
               ? r->real->features(r->pack.program, r->made.request.patience)
               : NULL;
}
