/* The memory that a campaign shares with its fuzz targets. A *fuzzer* is one engine on one target.
 *
 * Counts are updated without locks: a fuzzer's own have one writer, and the rest only guide. */
#pragma once

#include "fuzz/generate/motif_plan.h"
#include "fuzz/generate/triggers.h"
#include "fuzz/shared/tally.h"
#include "oracle/backends/info.h"
#include "oracle/check/progress.h"
#include "oracle/check/terms.h"
#include "oracle/support/files.h"

#include <unistd.h>

/*
 * This environment variable holds the shared state's file descriptor and the fuzzer's index, with a
 * space between. A target that finds it unset runs alone, and dies at its first failure.
 */
#define SHARED_STATE_VARIABLE "LOCKSTEP_SHARED_STATE"

enum {
    FEATURE_SLOTS = 1 << 15,
    EDGE_SLOTS = 1 << 15,
    SAMPLE_KEYS = 1 << 17,
    MOST_FUZZERS = 1040,
    FAILURE_KINDS = 1 << 15,
    MOST_BACKEND_FEATURES = 4096,
    /* An engine's counters for features: Lockstep's own, then one for each of the backend's. */
    FEATURE_COUNTERS = FEATURE_SLOTS + MOST_BACKEND_FEATURES,
    FEATURE_NAME_BYTES = 96,
    TRIES_TO_FAVOUR =
        50, /* An op or a type that is still unjudged after this many cases is given up on. */

    /* The columns of `reach`: three slots, nine pairs of them, and the classes of operand. */
    REACH_SLOTS = 0,
    REACH_PAIRS = 3,
    REACH_CLASSES = 12,
    REACH_COLUMNS = 22,
};

typedef enum engine_kind {
    ENGINE_LIBFUZZER,
    ENGINE_AFL,
    ENGINE_TOTAL,
} engine_kind;

typedef struct fuzzer_counts {
    uint64_t inputs;
    uint64_t checked; /* the inputs that were cases, and within the budget */
    uint64_t nodes;   /* The nodes of the checked cases. */
    uint64_t cells;   /* The cells in all nodes of the checked cases; a refused case has none. */
    uint64_t failed;
    uint64_t declined;
    uint64_t packs, halved_packs; /* All that were compiled, and those that failed as a whole. */
    uint64_t agreed;       /* the checked cases that have cells, and in which nothing was wrong */
    double unjudged_share; /* The share of output cells not judged, summed over the agreed cases. */
} fuzzer_counts;

typedef struct fuzzer_status {
    fuzzer_counts counts;
    pid_t pid; /* The target's process. */
    /* Read as the target starts: it must survive a crash or a hang of the backend. */
    bool is_guarded;
    progress progress; /* The current stage. It and the input below stay here after a crash. */
    size_t length;
    char text[MOST_INPUT_BYTES];
} fuzzer_status;

/* What became of a failing input. */
typedef enum sample_fate {
    SAMPLE_SAVED,       /* in the inbox */
    SAMPLE_REPEATED,    /* It failed as earlier ones did. */
    SAMPLE_CROWDED_OUT, /* It differs from those in some trait, but too many were waiting. */
    SAMPLE_LOST,        /* It was of a new kind, and could not be saved. */
    SAMPLE_FATES,
} sample_fate;

typedef struct feature_table {
    _Atomic uint64_t keys[MOST_BACKEND_FEATURES];
    _Atomic uint32_t counts[MOST_BACKEND_FEATURES];
    char names[MOST_BACKEND_FEATURES][FEATURE_NAME_BYTES];
    uint64_t unlisted; /* How often one was reached that the table had no room for. */
} feature_table;

typedef struct shared_state {
    char backend[BACKEND_NAME_BYTES];
    backend_info info;
    check_terms terms;
    op_set excluded;
    ls_type_set excluded_types, planned_types;
    path inbox;          /* failing inputs, until they are triaged */
    _Atomic int waiting; /* About how many inputs are in the inbox. */
    double timeout, max_memory;
    int engines_lock; /* a descriptor that the engines inherit */
    double seconds_left;
    _Atomic bool is_ending;    /* The fuzzers are to finish their cases, and take no more. */
    decline stopped_answering; /* Why the backend declined a case that it had taken before. */
    /* A hang is already filed, so another is not worth a long wait. */
    bool knows_hang;
    trigger_counts triggers;
    /* Counts of what failing inputs were like. Those in `samples` may share a slot. */
    uint32_t samples[SAMPLE_KEYS];
    _Atomic uint64_t kind_keys[FAILURE_KINDS];
    uint32_t kinds[FAILURE_KINDS];
    _Atomic uint64_t fates[SAMPLE_FATES];
    motif_turns turns;

    uint8_t features[FEATURE_SLOTS];
    feature_table backend_features;
    uint8_t edges[ENGINE_TOTAL][EDGE_SLOTS];
    uint16_t reach[LS_OP_TOTAL][REACH_COLUMNS];
    campaign_tally tally;
    fuzzer_status fuzzers[MOST_FUZZERS];
} shared_state;

/* Blocks once the campaign is ending. A fuzzer calls this between two cases. */
static inline void wait_if_ending(const shared_state *shared) {
    while (shared->is_ending)
        usleep(20000);
}

static inline bool fuzzer_is_checking(const fuzzer_status *fuzzer) {
    return fuzzer->progress.stage != STAGE_HOUSEKEEPING;
}

/* The types that are still to be judged, and have had too few cases to give up on them. */
static inline ls_type_set untried_types(const shared_state *shared) {
    ls_type_set types = shared->planned_types & ~shared->tally.judged_types;
    FOR_EACH_TYPE (type)
        if (shared->tally.tried_types[type] >= TRIES_TO_FAVOUR)
            types &= ~LS_ONLY(type);
    return types;
}

/* A target's profile, narrowed to what the backend takes and the user wants. It borrows from its
 * arguments. */
static inline profile profile_within(const profile *cases, const backend_info *info,
                                     const check_terms *terms, op_set excluded) {
    profile wanted = cases ? *cases : (profile){0};
    wanted.excluded = excluded;
    wanted.supports = info->is_foreign ? &info->supports : NULL;
    if (has_value_range(terms)) {
        wanted.least_value = terms->least_value;
        wanted.most_value = terms->most_value;
    }
    wanted.excluded_data = terms->excluded_data;
    wanted.needs_gradients = terms->needs_gradients;
    wanted.template_text = has_template(terms) ? terms->template_text : NULL;
    if (wanted.template_text)
        wanted.most_ops = DRAFT_MOST_NODES;
    return wanted;
}
