/* Drawing F32 words. */
#pragma once

#include "fuzz/generate/random.h"

/* A finite number of middling size, whose products and sums have to be rounded. */
float ordinary_word(dice *d);

/* A zero, a subnormal, an infinity, a NaN, the neighbour of a threshold, or raw bits. */
float special_word(dice *d);

/* Returns `word` itself, its negation, or a close neighbour. */
float related_word(dice *d, float word);

/* A constant that an optimiser would fold, such as 0, 1 or -1. */
float identity_word(dice *d);

/* One word of each class. Their number is prime, so a cycle of them visits every vector lane. */
word_list class_words(void);
