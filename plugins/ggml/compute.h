/* What the ggml plugins share. ggml counts axes from the last, and has four. */
#pragma once

#include <ggml-cpu.h>
#include <lockstep/plugin.h>

typedef struct ggml_tensor *tensor;

enum {
    AXES = GGML_MAX_DIMS,
};

typedef struct extents {
    int64_t ne[AXES];
} extents;

extents extents_of(const DLTensor *shape);

/* The tensor is f32, f16, bf16, bool or indices, which in ggml have 32 bits. */
enum ggml_type type_of(const DLTensor *cells);

/* A ggml tensor in Lockstep's own buffer, so that a stray access faults. */
tensor over(struct ggml_context *context, const DLTensor *cells);

/* Runs a graph on the call's threads. */
ls_plugin_status compute(struct ggml_cgraph *work, ls_plugin_call *call);

/* Returns ggml's version. */
const char *start_ggml(void);
