/* Kernels for typed-sweep.sh. They are sound, but for the fault that -DFAULT=NAME plants. */
#include <lockstep/plugin.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NONE,
    TRUNCATES, /* A cast to bf16 does not round. */
    SKIPS,     /* neg leaves the result for 1 unwritten. */
    ONE_PAIR,  /* add is 3 ulp off for 1 + 3, but not for 3 + 1. */
    ONE_LANE,  /* add is wrong for 1 + 3 only far into a call. It crashes on 2 while `crash` exists.
                */
    SATURATES, /* add of i8 does not wrap. */
    CUTS_FACTOR, /* mul of f32 cuts its left factor to bf16. */
};

#ifndef FAULT
#define FAULT NONE
#endif

#define EACH_CELL(i) for (int64_t i = 0; (i) < ls_plugin_count(call->outputs); (i)++)
#define IN(type, parent) ((const type *)call->inputs[parent].data)
#define OUT(type) ((type *)call->outputs[0].data)

static float widened(uint16_t half) {
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint16_t narrowed(float value, bool truncates) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (isnan(value))
        return 0x7fc0;
    return (uint16_t)((truncates ? bits : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static ls_plugin_status cast_to_bf16(ls_plugin_call *call) {
    EACH_CELL(i) {
        OUT(uint16_t)[i] = narrowed(IN(float, 0)[i], FAULT == TRUNCATES);
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status cast_from_bf16(ls_plugin_call *call) {
    EACH_CELL(i) {
        OUT(float)[i] = widened(IN(uint16_t, 0)[i]);
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status neg_bf16(ls_plugin_call *call) {
    EACH_CELL(i) {
        if (FAULT != SKIPS || widened(IN(uint16_t, 0)[i]) != 1)
            OUT(uint16_t)[i] = IN(uint16_t, 0)[i] ^ 0x8000;
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status add_bf16(ls_plugin_call *call) {
    if (FAULT == ONE_LANE && widened(IN(uint16_t, 0)[0]) == 2 && access("crash", F_OK) == 0)
        abort();
    EACH_CELL(i) {
        float x = widened(IN(uint16_t, 0)[i]);
        float y = widened(IN(uint16_t, 1)[i]);
        OUT(uint16_t)[i] = narrowed(x + y, false);
        if (x == 1 && y == 3 && (FAULT == ONE_PAIR || (FAULT == ONE_LANE && i >= 32)))
            OUT(uint16_t)[i] += 3;
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status add_i8(ls_plugin_call *call) {
    EACH_CELL(i) {
        int sum = IN(int8_t, 0)[i] + IN(int8_t, 1)[i];
        OUT(int8_t)[i] = (int8_t)(FAULT == SATURATES ? (int)fmin(fmax(sum, -128), 127) : sum);
    }
    return LS_PLUGIN_DONE;
}

static ls_plugin_status mul_f32(ls_plugin_call *call) {
    EACH_CELL(i) {
        float x = IN(float, 0)[i];
        OUT(float)[i] = (FAULT == CUTS_FACTOR ? widened(narrowed(x, true)) : x) * IN(float, 1)[i];
    }
    return LS_PLUGIN_DONE;
}

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_op_v2 ops[] = {
        {LS_OP_CAST, cast_to_bf16, .result_types = LS_TYPE(BF16)},
        {LS_OP_CAST, cast_from_bf16, .types = LS_TYPE(BF16), .result_types = LS_TYPE(F32)},
        {LS_OP_NEG, neg_bf16, .types = LS_TYPE(BF16)},
        {LS_OP_ADD, add_bf16, .types = LS_TYPE(BF16)},
        {LS_OP_ADD, add_i8, .types = LS_TYPE(I8)},
        {LS_OP_MUL, mul_f32},
    };
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "swept", .ops = ops,
                                        .op_count = sizeof ops / sizeof *ops};
    return &plugin;
}
