#include "fuzz/generate/words.h"

#include "lib/tensor/word.h"

#include <math.h>

#define FRACTION_MASK 0x007fffffU

/* Values at which some op, or some usual way to compute it, changes its behaviour. */
static const float thresholds[] = {
    1.0F,        0.5F,        2.0F, // identities, and where log changes sign
    FLT_MIN,     FLT_MAX,     0x1p127F,
    0x1p-127F,                          // the ends of the range
    0x1p64F,     0x1p-63F,    0x1p-75F, // squares overflow, turn subnormal, vanish
    0x1p23F,     0x1p24F,     0x1p31F,
    0x1p32F,                            // integers end
    0x1p-23F,    0x1p-24F,    0x1p-25F, // adding to one starts to do nothing
    88.722839F,  87.336548F,  103.278931F,
    103.972084F, // exp overflows, turns subnormal, vanishes
    0.34657359F, 0.69314718F, 88.376266F,
    88.029694F, // seams of exp's range reduction
    1.41421356F, 0.70710678F, 1.33333333F,
    0.66666667F, // seams of log's
    9.0109134F,  17.328680F,  0x1p-12F,
    0.625F, // tanh and sigmoid reach one; tanh leaves x, and its series
};

/* The words whose exp (the first five) or log lies within 2^-27 ulp of the middle of two floats.
 * tests/exhaustive/functions.c finds them. */
static const uint32_t hard_to_round[] = {
    0x377eff81, 0xbae0e25c, 0xbbf0edf1, 0xc16912cd, 0xc2b2e798, 0x064cb44b, 0x07c060fa, 0x0dc8bba4,
    0x0f61ff63, 0x111c87f8, 0x145cb6d4, 0x16c5ee7a, 0x1a8446cb, 0x1f116ab8, 0x2423c085, 0x28e3fa26,
    0x29e6126b, 0x29fd22f8, 0x2c4c24b7, 0x2e492984, 0x38dcbe38, 0x3bf86ef0, 0x3c413d3a, 0x41178feb,
    0x464d5b2b, 0x4665a9a6, 0x4c5d65a5, 0x4d604ebe, 0x4e85f412, 0x54af989d, 0x5d800341, 0x5ee8984e,
    0x5f64c24a, 0x62b467ba, 0x65d890d3, 0x66a8c860, 0x66abbd63, 0x6d1f23eb, 0x6f31a8ec, 0x79e7ec37,
};

static uint32_t random_sign(dice *d) {
    return chance(d, 50) ? LS_WORD_SIGN : 0;
}

/*
 * Draws a NaN's payload or a subnormal's fraction: one bit, a run of low bits or random bits, and
 * never 0.
 */
static uint32_t random_fraction(dice *d) {
    switch (random_index(d, 4)) {
    case 0:
        return 1U << random_index(d, 23);
    case 1:
        return FRACTION_MASK >> random_index(d, 23);
    default:
        return (uint32_t)random_between(d, 1, FRACTION_MASK);
    }
}

float ordinary_word(dice *d) {
    if (chance(d, 35))
        return (float)random_between(d, -16, 16) / (chance(d, 70) ? 1.0F : 4.0F);
    float fraction = ls_cell_of(random_sign(d) | LS_WORD_ONE | random_fraction(d));
    return ldexpf(fraction,
                  (int)(chance(d, 80) ? random_between(d, -4, 6) : random_between(d, -30, 30)));
}

float identity_word(dice *d) {
    static const float identities[] = {0.0F, 0.0F, 1.0F, 1.0F, -1.0F, -0.0F, 2.0F, -INFINITY};
    return RANDOM_ITEM(d, identities);
}

word_list class_words(void) {
    static const float classes[] = {-0.0F, NAN, INFINITY, 0.0F, -INFINITY, 0x1p-140F, 1.0F};
    return (word_list){COUNT_OF(classes), classes};
}

float related_word(dice *d, float word) {
    uint32_t bits = ls_word_of(word);
    if (chance(d, 40))
        bits += (uint32_t)random_between(d, -2, 2);
    return ls_cell_of(chance(d, 30) ? bits ^ LS_WORD_SIGN : bits);
}

/*
 * Draws a word from one ulp to an eighth of a binade away, at every scale alike, since a threshold
 * can be misplaced by any amount.
 */
static float near_word(dice *d, float word) {
    int64_t reach = INT64_C(1) << random_index(d, 21);
    return ls_cell_of(ls_word_of(word) + (uint32_t)random_between(d, -reach, reach));
}

float special_word(dice *d) {
    uint32_t sign = random_sign(d);
    switch (random_index(d, 13)) {
    case 0:
    case 1:
        return ls_cell_of(sign);
    case 2:
        return ls_cell_of(sign | random_fraction(d));
    case 3:
        return ls_cell_of(sign | LS_WORD_INFINITY);
    case 4:
        return ls_cell_of(sign | LS_WORD_NAN);
    case 5:
        return ls_cell_of(sign | LS_WORD_INFINITY | random_fraction(d));
    case 6:
        return chance(d, 75) ? 1.0F : -1.0F;
    case 7:
        return related_word(d, ls_cell_of(sign | ls_word_of(RANDOM_ITEM(d, thresholds))));
    case 8:
    case 11:
        return near_word(d, ls_cell_of(sign | ls_word_of(RANDOM_ITEM(d, thresholds))));
    case 9:
        return related_word(d, ls_cell_of((uint32_t)random_between(d, 1, 254) << 23));
    case 10:
        return ls_cell_of(RANDOM_ITEM(d, hard_to_round));
    default:
        return ls_cell_of((uint32_t)random_bits(d));
    }
}
