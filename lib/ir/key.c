#include "lib/ir/key.h"

_Static_assert(LS_KEY_TOTAL <= 64, "a key set has 64 bits");

const ls_key_info ls_keys[LS_KEY_TOTAL] = {
    [LS_KEY_SHAPE] = {"shape", LS_KIND_SHAPE},    [LS_KEY_AXES] = {"axes", LS_KIND_AXES},
    [LS_KEY_AXIS] = {"axis", LS_KIND_AXIS},       [LS_KEY_DEPTH] = {"depth", LS_KIND_AXIS},
    [LS_KEY_SCALE] = {"scale", LS_KIND_WORD},     [LS_KEY_COUNT] = {"count", LS_KIND_WORD},
    [LS_KEY_LR] = {"lr", LS_KIND_WORD},           [LS_KEY_SINGLE] = {"single", LS_KIND_FLAG},
    [LS_KEY_KEEP] = {"keep", LS_KIND_FLAG},       [LS_KEY_START] = {"start", LS_KIND_INDEX},
    [LS_KEY_STOP] = {"stop", LS_KIND_INDEX},      [LS_KEY_STEP] = {"step", LS_KIND_INDEX},
    [LS_KEY_ALPHA] = {"alpha", LS_KIND_WORD},     [LS_KEY_BETA] = {"beta", LS_KIND_WORD},
    [LS_KEY_TRANS_X] = {"trans_x", LS_KIND_FLAG}, [LS_KEY_TRANS_W] = {"trans_w", LS_KIND_FLAG},
    [LS_KEY_TYPE] = {"type", LS_KIND_TYPE},       [LS_KEY_BLOCK] = {"block", LS_KIND_LENGTH},
};
