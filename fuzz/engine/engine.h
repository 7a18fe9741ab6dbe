/* What each engine's glue provides. */
#pragma once

#include "fuzz/shared/state.h"

#include <string.h>

extern const engine_kind this_engine;

typedef struct counters {
    uint8_t *start;
    size_t count;
} counters;

typedef enum counter_kind {
    COUNTERS_FEATURES, /* FEATURE_COUNTERS counters, which the engine treats as edges. */
    COUNTERS_LIBRARY,
    COUNTERS_PLUGIN, /* Empty unless the plugin was built for this engine. */
    COUNTER_KINDS,
} counter_kind;

/* What the engine reads after an input: a byte for each edge or feature. */
counters engine_counters(counter_kind kind);

/* Registers a loaded plugin's coverage. `start` and `end` bound its instrumentation's section. */
void engine_add_plugin(void *start, void *end);

/* Whether the inputs are seeds and the mutator's own cases, whose `expect` lines can be believed.
 */
bool engine_mutates_structure(void);

static inline void engine_forget_input(void) {
    for (counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
        memset(engine_counters(kind).start, 0, engine_counters(kind).count);
}
