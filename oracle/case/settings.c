#include "oracle/case/settings.h"

#include <stddef.h>

static const char *const layouts[] = {"contiguous", "transposed", "stepped"};
static const char *const fpmodes[] = {"nearest", "up", "down", "zero", "ftz"};
static const char *const dynamics[] = {"none", "batch", "all"};

const setting_info setting_table[SETTING_TOTAL] = {
    [SETTING_THREADS] = {"schedule", "threads", 1, 1024, 0, NULL},
    [SETTING_GRAIN] = {"schedule", "grain", 1, INT64_MAX, 0, NULL},
    [SETTING_OFFSET] = {"setup", "offset", 0, 15, 0, NULL},
    [SETTING_LAYOUT] = {"setup", "layout", 0, LAYOUT_STEPPED, LAYOUT_CONTIGUOUS, layouts},
    [SETTING_INPLACE] = {"setup", "inplace", 0, 1, 0, NULL},
    [SETTING_FPMODE] = {"setup", "fpmode", 0, FPMODE_FTZ, FPMODE_NEAREST, fpmodes},
    [SETTING_RUNS] = {"setup", "runs", 1, INT64_MAX, 1, NULL},
    [SETTING_DYNAMIC] = {"setup", "dynamic", 0, DYNAMIC_ALL, DYNAMIC_NONE, dynamics},
    [SETTING_OPSET] = {"setup", "opset", 11, 24, 0, NULL},
};
