/* oneDNN's CPU engine, as a plugin that runs whole graphs. */
#include "plugins/onednn/cpu.h"
#include "plugins/onednn/graph.h"

#include <stdio.h>

enum {
    TAKES = LS_TAKES_STRIDES | LS_TAKES_THREADS,
    BROADCASTS = TAKES | LS_TAKES_BROADCAST,
    UP_TO_5 = 0x3f,
    FROM_2_TO_5 = 0x3c,
    IMAGES = 0x38, /* The ranks with one to three spatial axes. */
};

enum {
    FLOATS = LS_TYPE(F32) | LS_TYPE(F16) | LS_TYPE(BF16),
    FLOAT8 = LS_TYPE(F8E4M3) | LS_TYPE(F8E5M2),
    BYTES = LS_TYPE(I8) | LS_TYPE(U8),
    /* Not i32, since these primitives are documented to compute in f32. */
    NUMBERS = FLOATS | BYTES,
    MOVED = NUMBERS | LS_TYPE(I32),
};

#define OF(set, ...)                                                                               \
    { .types = set, .takes = BROADCASTS, .op = LS_OP_##__VA_ARGS__ }

static ls_plugin_op_v2 ops[] = {
    OF(FLOATS, NEG),
    OF(NUMBERS, RELU),
    OF(FLOATS, ABS),
    OF(FLOATS, SQRT),
    OF(FLOATS, EXP),
    OF(FLOATS, LOG),
    OF(FLOATS, TANH),
    OF(FLOATS, SIGMOID),
    OF(LS_TYPE(F32), ROUND),
    OF(FLOATS, POW),
    OF(FLOATS, CLIP),
    OF(FLOATS, SILU),
    OF(FLOATS, GELU),
    OF(FLOATS, ELU),
    OF(FLOATS, SOFTPLUS),
    OF(FLOATS, HARD_SIGMOID),
    OF(FLOATS, HARD_SWISH),
    OF(FLOATS, PRELU, .ranks = UP_TO_5),

    OF(NUMBERS, ADD),
    OF(NUMBERS, SUB),
    OF(NUMBERS, MUL),
    OF(FLOATS, DIV),
    OF(NUMBERS, MAX),
    OF(NUMBERS, MIN),
    OF(NUMBERS, EQUAL),
    OF(NUMBERS, LESS),
    OF(NUMBERS, LESS_EQUAL),
    {LS_OP_WHERE, NULL, TAKES, .types = NUMBERS},

    OF(MOVED, DETACH),
    OF(MOVED, RESHAPE),
    OF(MOVED, FLATTEN),
    OF(MOVED, SWAP),
    OF(MOVED, PERMUTE),
    OF(MOVED, SLICE, .without = LS_ATTR(STEP)),
    OF(NUMBERS, CONCAT),
    // A reorder to integers rounds and saturates, which a cast does not.
    OF(MOVED | FLOAT8, CAST, .result_types = FLOATS),
    // Any other type is documented to be rounded to f16 on the way.
    OF(FLOAT8, CAST, .parent_types = {LS_TYPE(F16) | BYTES | FLOAT8}),
    OF(FLOATS, QUANTIZE, .parent_types = {[2] = BYTES}, .result_types = BYTES,
       .without = LS_ATTR(BLOCK)),
    OF(FLOATS, DEQUANTIZE, .parent_types = {BYTES, 0, BYTES}, .without = LS_ATTR(BLOCK)),

    OF(FLOATS, REDUCE_SUM),
    OF(FLOATS, REDUCE_MEAN),
    OF(NUMBERS, REDUCE_MAX),
    OF(NUMBERS, REDUCE_MIN),
    OF(FLOATS, SOFTMAX),
    OF(FLOATS, LOG_SOFTMAX),
    OF(FLOATS, MATMUL),
    OF(BYTES, MATMUL, .parent_types = {[1] = LS_TYPE(I8)}),
    OF(FLOATS, LINEAR, .without = LS_ATTR(ALPHA) | LS_ATTR(BETA)),
    OF(FLOATS, CONV, .ranks = IMAGES),
    OF(BYTES, CONV, .ranks = IMAGES, .parent_types = {[1] = LS_TYPE(I8)},
       .result_types = LS_TYPE(I32)),
    OF(NUMBERS, MAX_POOL),
    OF(FLOATS, AVG_POOL),
    OF(NUMBERS, RESIZE, .without = LS_ATTR(COORDINATES)),
    {LS_OP_LAYER_NORM, NULL, TAKES, UP_TO_5, .types = FLOATS},
    {LS_OP_RMS_NORM, NULL, TAKES, UP_TO_5, .types = FLOATS},
    OF(FLOATS, GROUP_NORM, .ranks = IMAGES),
    OF(FLOATS, BATCH_NORM, .ranks = FROM_2_TO_5),
};

/* A primitive that an earlier graph left in the cache could hide a bug, or bring one along. */
static ls_plugin_status empty_the_cache(ls_plugin_call *call) {
    (void)call;
    int capacity;
    dnnl_get_primitive_cache_capacity(&capacity);
    dnnl_set_primitive_cache_capacity(0);
    dnnl_set_primitive_cache_capacity(capacity);
    return LS_PLUGIN_DONE;
}

static ls_plugin_status run(ls_plugin_call *call) {
    if (!IS_BLOCKED)
        return run_graph(call, 0);
    return run_graph(call, cpu_has(dnnl_cpu_isa_avx512_core) ? 16 : 8);
}

/* A reorder takes every type on every CPU, but the other primitives do not. Without VNNI, a
 * product of two i8s is documented to halve its weights. */
static void drop_types_that_the_cpu_lacks(void) {
    unsigned lacked = 0;
    if (!cpu_has(dnnl_cpu_isa_avx512_core) && !cpu_has(dnnl_cpu_isa_avx2_vnni_2))
        lacked |= LS_TYPE(BF16);
    if (!cpu_has(dnnl_cpu_isa_avx512_core_fp16) && !cpu_has(dnnl_cpu_isa_avx2_vnni_2))
        lacked |= LS_TYPE(F16);
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++) {
        if (!(ops[i].types & LS_TYPE(I32)))
            ops[i].types &= ~lacked;
        if (ops[i].types == BYTES && !cpu_has_vnni())
            ops[i].parent_types[0] = LS_TYPE(U8);
    }
}

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static char version[32];
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES,
                                        "onednn",
                                        version,
                                        ops,
                                        sizeof ops / sizeof *ops,
                                        .prepare = empty_the_cache,
                                        .run = run};
    const dnnl_version_t *v = dnnl_version();
    snprintf(version, sizeof version, "%d.%d.%d", v->major, v->minor, v->patch);
    drop_types_that_the_cpu_lacks();
    return &plugin;
}

const ls_plugin_switch *lockstep_plugin_switches(void) {
    static const ls_plugin_switch switches[] = {
        {"post-ops and scales", "a primitive for each op", &is_fusion_off}, {0}};
    return switches;
}
