/* What is out of the ordinary about a case. In a reduced case, these are what the bug needs. */
#pragma once

#include "oracle/case/case.h"

enum {
    LONG_EXTENT = 5,
};

/* The names are part of every stored signature, so they and their bounds stay as they are. */
typedef enum trait {
    TRAIT_EMPTY,
    TRAIT_LONG,   /* an axis of at least LONG_EXTENT cells, in a case that is not large */
    TRAIT_LARGE,  /* a tensor of at least 1024 cells */
    TRAIT_RANK_3, /* Of the three rank traits, a case has only the highest. */
    TRAIT_RANK_4,
    TRAIT_RANK_6,
    TRAIT_BROADCAST,
    TRAIT_CONST,
    TRAIT_ORDER, /* a source with its own order of axes */
    TRAIT_PAD,
    TRAIT_FUSED,    /* A composite, which the reducer could not replace by its expansion. */
    TRAIT_SETTINGS, /* The first of the traits that stand for one setting each. */
    /* Type t has trait TRAIT_TYPES + t - 1, so F32 has none. */
    TRAIT_TYPES = TRAIT_SETTINGS + SETTING_TOTAL,
    TRAIT_TOTAL = TRAIT_TYPES + LS_TYPE_TOTAL - 1,
} trait;

_Static_assert(TRAIT_TOTAL <= 32, "a set of traits is one word");

#define TRAITS_OF_SIZE (1U << TRAIT_LONG | 1U << TRAIT_LARGE)
#define TRAITS_OF_RANK (1U << TRAIT_RANK_3 | 1U << TRAIT_RANK_4 | 1U << TRAIT_RANK_6)
#define TRAITS_OF_LAYOUT                                                                           \
    (1U << TRAIT_ORDER | 1U << TRAIT_PAD | 1U << (TRAIT_SETTINGS + (int)SETTING_LAYOUT))
#define TRAITS_OF_TYPE (LS_ALL_TYPES >> 1 << TRAIT_TYPES)

/* The traits that a template fixes, which a title leaves out. */
#define TRAITS_OF_A_GRAPH                                                                          \
    (TRAITS_OF_RANK | TRAITS_OF_TYPE | 1U << TRAIT_BROADCAST | 1U << TRAIT_CONST |                 \
     1U << TRAIT_FUSED)

const char *trait_name(trait t);

typedef struct trait_text {
    char text[48];
} trait_text;

/* One of a case's traits as a phrase that can follow "needs" in a title. A size or a rank is the
 * case's own. */
trait_text trait_phrase(trait t, const test_case *c);

/* The case's traits, as a bit for each. */
unsigned traits_of(const test_case *c);
