/* The stages, passes and settings of a runtime that can be switched off, to name the one that a
 * failure needs. Nothing here holds a pointer, so that it can cross between processes. */
#pragma once

#include <stdbool.h>

enum {
    MOST_SWITCHES = 128,
    NO_SWITCH = -1,
};

typedef struct runtime_switch {
    char name[64];
    char how[128];        /* How a user of the runtime switches it off, or empty. */
    char environment[64]; /* NAME=VALUE, if the runtime's process must start with that; or empty. */
    int stage;            /* The earlier switch that this one is a part of, or NO_SWITCH. */
} runtime_switch;

typedef struct switch_table {
    int count;
    runtime_switch items[MOST_SWITCHES];
} switch_table;

/* Some switches, by their places in a table. */
typedef struct switch_set {
    bool has[MOST_SWITCHES];
} switch_set;
