/* The limits and defaults of an ls_schedule. */
#pragma once

enum {
    LS_MAX_THREADS = 1024,
    LS_DEFAULT_GRAIN = 1 << 15,
};
