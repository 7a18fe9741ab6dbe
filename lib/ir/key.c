#include "lib/ir/key.h"

_Static_assert(LS_KEY_TOTAL <= 64, "a key set has 64 bits");

static const char *const pad_modes[] = {"constant", "reflect", "edge", "wrap"};
static const char *const coordinates[] = {"half_pixel", "asymmetric", "align_corners"};

#define CHOICE_OF(names) LS_KIND_CHOICE, sizeof(names) / sizeof *(names), names

const ls_key_info ls_keys[LS_KEY_TOTAL] = {
    [LS_KEY_SHAPE] = {"shape", LS_KIND_SHAPE},
    [LS_KEY_AXES] = {"axes", LS_KIND_AXES},
    [LS_KEY_AXIS] = {"axis", LS_KIND_AXIS},
    [LS_KEY_DEPTH] = {"depth", LS_KIND_AXIS},
    [LS_KEY_SCALE] = {"scale", LS_KIND_WORD},
    [LS_KEY_COUNT] = {"count", LS_KIND_WORD},
    [LS_KEY_LR] = {"lr", LS_KIND_WORD},
    [LS_KEY_SINGLE] = {"single", LS_KIND_FLAG},
    [LS_KEY_KEEP] = {"keep", LS_KIND_FLAG},
    [LS_KEY_START] = {"start", LS_KIND_INDEX},
    [LS_KEY_STOP] = {"stop", LS_KIND_INDEX},
    [LS_KEY_STEP] = {"step", LS_KIND_INDEX},
    [LS_KEY_ALPHA] = {"alpha", LS_KIND_WORD},
    [LS_KEY_BETA] = {"beta", LS_KIND_WORD},
    [LS_KEY_TRANS_X] = {"trans_x", LS_KIND_FLAG},
    [LS_KEY_TRANS_W] = {"trans_w", LS_KIND_FLAG},
    [LS_KEY_TYPE] = {"type", LS_KIND_TYPE},
    [LS_KEY_BLOCK] = {"block", LS_KIND_LENGTH},
    [LS_KEY_WINDOW] = {"window", LS_KIND_LENGTHS},
    [LS_KEY_STRIDE] = {"stride", LS_KIND_LENGTHS},
    [LS_KEY_DILATION] = {"dilation", LS_KIND_LENGTHS},
    [LS_KEY_PADS] = {"pads", LS_KIND_LENGTHS},
    [LS_KEY_OUTPUT_PADS] = {"output_pads", LS_KIND_LENGTHS},
    [LS_KEY_SIZES] = {"sizes", LS_KIND_LENGTHS},
    [LS_KEY_GROUPS] = {"groups", LS_KIND_LENGTH},
    [LS_KEY_TRANSPOSED] = {"transposed", LS_KIND_FLAG},
    [LS_KEY_CEIL] = {"ceil", LS_KIND_FLAG},
    [LS_KEY_COUNT_PADS] = {"count_pads", LS_KIND_FLAG},
    [LS_KEY_MODE] = {"mode", CHOICE_OF(pad_modes)},
    [LS_KEY_LINEAR] = {"linear", LS_KIND_FLAG},
    [LS_KEY_COORDINATES] = {"coordinates", CHOICE_OF(coordinates)},
    [LS_KEY_EPS] = {"eps", LS_KIND_WORD},
    [LS_KEY_APPROXIMATE] = {"approximate", LS_KIND_FLAG},
    [LS_KEY_CAUSAL] = {"causal", LS_KIND_FLAG},
    [LS_KEY_SAFE] = {"safe", LS_KIND_FLAG},
    [LS_KEY_INTERLEAVED] = {"interleaved", LS_KIND_FLAG},
    [LS_KEY_IGNORE] = {"ignore", LS_KIND_INDEX},
    [LS_KEY_ELEMENTS] = {"elements", LS_KIND_FLAG},
    [LS_KEY_ADD] = {"add", LS_KIND_FLAG},
};
