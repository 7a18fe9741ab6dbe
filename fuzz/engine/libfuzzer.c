/* libFuzzer's glue. */
#include "fuzz/engine/engine.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's names
extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];

const engine_kind this_engine = ENGINE_LIBFUZZER;

/* libFuzzer clears and reads this section along with its own counters. */
static uint8_t features[FEATURE_COUNTERS]
    __attribute__((used, retain, aligned(64), section("__libfuzzer_extra_counters")));

static counters of_plugin = {features, 0};

void engine_add_plugin(void *start, void *end) {
    of_plugin = (counters){start, (size_t)((uint8_t *)end - (uint8_t *)start)};
}

counters engine_counters(counter_kind kind) {
    if (kind == COUNTERS_LIBRARY)
        return (counters){__start___sancov_cntrs,
                          (size_t)(__stop___sancov_cntrs - __start___sancov_cntrs)};
    return kind == COUNTERS_PLUGIN ? of_plugin : (counters){features, FEATURE_COUNTERS};
}

/* A linked-in custom mutator replaces all of libFuzzer's own. */
bool engine_mutates_structure(void) {
    return true;
}
