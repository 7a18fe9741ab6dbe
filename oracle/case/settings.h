/* The keys of the `schedule` and `setup` statements. None changes a result. */
#pragma once

#include <stdint.h>

typedef enum setting {
    SETTING_THREADS,
    SETTING_GRAIN,
    SETTING_OFFSET,
    SETTING_LAYOUT,
    SETTING_INPLACE,
    SETTING_FPMODE,
    SETTING_RUNS,
    SETTING_DYNAMIC,
    SETTING_OPSET,
    SETTING_TOTAL,
    /* The keys from this one on spell the whole graph, and came with format 7. */
    FIRST_SPELLING_SETTING = SETTING_DYNAMIC,
} setting;

typedef enum layout {
    LAYOUT_CONTIGUOUS,
    LAYOUT_TRANSPOSED,
    LAYOUT_STEPPED,
} layout;

typedef enum fpmode {
    FPMODE_NEAREST,
    FPMODE_UP,
    FPMODE_DOWN,
    FPMODE_ZERO,
    FPMODE_FTZ,
} fpmode;

/* The extents of the inputs that a compiler is not told. */
typedef enum dynamic_axes {
    DYNAMIC_NONE,
    DYNAMIC_BATCH,
    DYNAMIC_ALL,
} dynamic_axes;

typedef struct setting_info {
    const char *statement;
    const char *name;
    int64_t least, most;
    int64_t unset;              /* the value when the key is left out */
    const char *const *choices; /* the values' names, or NULL for a number */
} setting_info;

extern const setting_info setting_table[SETTING_TOTAL];
