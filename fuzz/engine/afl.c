/* AFL++'s glue. It reads no extra counters, so features are announced to its runtime as edges,
 * through the same interface that the compiler's instrumentation uses. */
#include "fuzz/engine/engine.h"

#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *stop);
extern uint8_t *__afl_area_ptr;
extern uint32_t __start___sancov_guards[], __stop___sancov_guards[];
// NOLINTEND(bugprone-reserved-identifier)

const engine_kind this_engine = ENGINE_AFL;

/* The runtime numbers the guards of each announcement in a row. */
static uint32_t guards[FEATURE_COUNTERS];

/*
 * This runs as early as the compiler's own constructor, so that AFL++'s map has room for the
 * features.
 */
static __attribute__((constructor(2))) void announce_features(void) {
    __sanitizer_cov_trace_pc_guard_init(guards, guards + FEATURE_COUNTERS);
}

static const uint32_t *plugin_guards;
static size_t plugin_guard_count;

void engine_add_plugin(void *start, void *end) {
    plugin_guards = start;
    plugin_guard_count = (size_t)((uint32_t *)end - plugin_guards);
}

counters engine_counters(counter_kind kind) {
    if (kind == COUNTERS_FEATURES)
        return (counters){__afl_area_ptr + guards[0], FEATURE_COUNTERS};
    if (kind == COUNTERS_PLUGIN)
        return (counters){__afl_area_ptr + (plugin_guards ? plugin_guards[0] : 0),
                          plugin_guard_count};
    return (counters){__afl_area_ptr + __start___sancov_guards[0],
                      (size_t)(__stop___sancov_guards - __start___sancov_guards)};
}

/* Unless afl-fuzz is told otherwise, it also changes bytes at random. */
bool engine_mutates_structure(void) {
    return !getenv("__AFL_SHM_ID") || getenv("AFL_CUSTOM_MUTATOR_ONLY");
}
