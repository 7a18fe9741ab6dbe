/* The order in which motifs come. Each kind has a list that starts with its likeliest members, and
 * starts again at its end. The fuzzers of a campaign take turns from the same lists, so a slow
 * backend meets the likely motifs first, and none twice before the others of its kind. */
#pragma once

#include "fuzz/generate/chains.h"
#include "fuzz/generate/models.h"

typedef enum motif_kind {
    MOTIF_BLOCK,       /* Each block of the built-in models. */
    MOTIF_WINDOW,      /* Any few neighbouring ops of theirs. */
    MOTIF_EXPANSION,   /* Each composite, as its steps. */
    MOTIF_LIKELY_PAIR, /* Each producer and consumer among the ops that optimisers rewrite most. */
    MOTIF_OTHER_PAIR,  /* Each of all the other pairs. */
    MOTIF_TRIPLE,      /* Each three of the likeliest ops. */
    MOTIF_UNDONE,      /* Each op between another and its inverse, such as two permutes. */
    MOTIF_FUSED,       /* What a compiler fuses into one loop, at each rank. */
    MOTIF_KINDS,
} motif_kind;

/* How many turns have been taken of each list. Large cases go through the lists by themselves. */
typedef struct motif_turns {
    _Atomic uint32_t small[MOTIF_KINDS], large[MOTIF_KINDS];
} motif_turns;

typedef struct planned_motif {
    motif_kind kind;
    chain ops;         /* It is empty for a block or a window, and if the profile allows none. */
    const model *from; /* Of a block or a window. */
    int64_t sink;      /* Of a block. */
} planned_motif;

/* The member of a list at this turn. Its chain has only ops that the profile allows. */
planned_motif motif_at(const profile *wanted, motif_kind kind, uint32_t turn);

/* Draws a kind, and takes its next turn; or any turn, if the profile has no `turns`. */
planned_motif next_motif(draft *d);

/* Draws one of the ops that optimisers rewrite most. The profile may not allow it. */
ls_op random_likely_op(draft *d);
