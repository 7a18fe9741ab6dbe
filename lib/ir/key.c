#include "lib/ir/key.h"

_Static_assert(LS_KEY_TOTAL <= 64, "a key set has 64 bits");

const ls_key_info ls_keys[LS_KEY_TOTAL] = {
    [LS_KEY_SHAPE] = {"shape", LS_TYPE_SHAPE},    [LS_KEY_AXES] = {"axes", LS_TYPE_AXES},
    [LS_KEY_AXIS] = {"axis", LS_TYPE_AXIS},       [LS_KEY_DEPTH] = {"depth", LS_TYPE_AXIS},
    [LS_KEY_SCALE] = {"scale", LS_TYPE_WORD},     [LS_KEY_COUNT] = {"count", LS_TYPE_WORD},
    [LS_KEY_LR] = {"lr", LS_TYPE_WORD},           [LS_KEY_SINGLE] = {"single", LS_TYPE_FLAG},
    [LS_KEY_KEEP] = {"keep", LS_TYPE_FLAG},       [LS_KEY_START] = {"start", LS_TYPE_INDEX},
    [LS_KEY_STOP] = {"stop", LS_TYPE_INDEX},      [LS_KEY_STEP] = {"step", LS_TYPE_INDEX},
    [LS_KEY_ALPHA] = {"alpha", LS_TYPE_WORD},     [LS_KEY_BETA] = {"beta", LS_TYPE_WORD},
    [LS_KEY_TRANS_X] = {"trans_x", LS_TYPE_FLAG}, [LS_KEY_TRANS_W] = {"trans_w", LS_TYPE_FLAG},
};
