/* The memory that a campaign shares with its fuzz targets. A *lane* is one engine on one target.
 *
 * Counts are updated without locks: a lane's own have one writer, and the rest only guide. */
#pragma once

#include "fuzz/board/tally.h"
#include "fuzz/generate/draft.h"
#include "oracle/backends/card.h"
#include "oracle/check/progress.h"
#include "oracle/check/terms.h"
#include "oracle/support/files.h"

#include <unistd.h>

/* "DESCRIPTOR LANE". A target that finds this unset runs alone, and dies at its first failure. */
#define BOARD_VARIABLE "LOCKSTEP_BOARD"

enum {
    MOST_INPUT_BYTES = 8192,
    FEATURE_SLOTS = 1 << 15,
    EDGE_SLOTS = 1 << 15,
    SAMPLE_KEYS = 1 << 17,
    MOST_LANES = 1040,
    FAILURES_TO_SHUN = 30,
    TRIES_TO_FAVOUR = 50, /* of an op that has not been judged, after which it is given up on */

    /* The columns of `reach`: three slots, nine pairs of them, and the classes of operand. */
    REACH_SLOTS = 0,
    REACH_PAIRS = 3,
    REACH_CLASSES = 12,
    REACH_COLUMNS = 22,
    REACH_OFTEN = 1000, /* where its counts stop */
};

typedef enum engine_kind {
    ENGINE_LIBFUZZER,
    ENGINE_AFL,
    ENGINE_TOTAL,
} engine_kind;

typedef struct lane_counts {
    uint64_t inputs;
    uint64_t checked; /* the inputs that were cases, and within the budget */
    uint64_t nodes;   /* of the checked cases */
    uint64_t cells;   /* in all nodes of the checked cases; none in a refused one */
    uint64_t failed;
    uint64_t declined;
    uint64_t agreed;       /* the checked cases that have cells, and in which nothing was wrong */
    double unjudged_share; /* of their outputs' cells, summed over those cases */
} lane_counts;

typedef struct lane_board {
    lane_counts counts;
    pid_t pid;         /* of the target */
    bool is_guarded;   /* read at its start: it must outlive a crash or a hang of the backend */
    progress progress; /* with the input below, which a crash leaves here */
    size_t length;
    char text[MOST_INPUT_BYTES];
} lane_board;

typedef struct campaign_board {
    char backend[BACKEND_NAME_BYTES];
    backend_card card;
    check_terms terms;
    uint64_t excluded;   /* a bit for each op */
    path inbox;          /* failing inputs, until they are triaged */
    _Atomic int waiting; /* about how many are in it */
    double timeout, max_memory;
    int engines_lock; /* a descriptor that the engines inherit */
    double seconds_left;
    _Atomic bool is_ending;         /* so the lanes finish their cases, and take no more */
    decline stopped_answering;      /* what the backend said of a case that it had taken before */
    bool knows_hang;                /* so that another is not worth a long wait */
    uint32_t failures[LS_OP_TOTAL]; /* that were traced to each op */
    uint32_t samples[SAMPLE_KEYS];

    uint8_t features[FEATURE_SLOTS];
    uint8_t edges[ENGINE_TOTAL][EDGE_SLOTS];
    uint16_t reach[LS_OP_TOTAL][REACH_COLUMNS];
    campaign_tally tally;
    lane_board lanes[MOST_LANES];
} campaign_board;

/* For a lane that is between two cases. */
static inline void wait_if_ending(const campaign_board *shared) {
    while (shared->is_ending)
        usleep(20000);
}

static inline bool lane_is_checking(const lane_board *lane) {
    return lane->progress.stage != STAGE_HOUSEKEEPING;
}

/* A target's profile, narrowed to what the backend takes and the user wants. It borrows from its
 * arguments. */
static inline profile profile_within(const profile *cases, const backend_card *card,
                                     const check_terms *terms, uint64_t excluded) {
    profile wanted = cases ? *cases : (profile){0};
    wanted.excluded = excluded;
    wanted.supports = card->is_foreign ? &card->supports : NULL;
    if (has_value_range(terms)) {
        wanted.least_value = terms->least_value;
        wanted.most_value = terms->most_value;
    }
    wanted.template_text = has_template(terms) ? terms->template_text : NULL;
    if (wanted.template_text || is_for_slow_backend(&wanted))
        wanted.most_ops = DRAFT_MOST_NODES;
    return wanted;
}
