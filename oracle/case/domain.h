/* The values that a source may hold: those of its type, within its range if it has one. */
#pragma once

#include "lib/tensor/type.h"

/* A zeroed domain is every F32 word. */
typedef struct domain {
    ls_type type;
    bool has_range;
    float least, most; /* Both are finite cells of the type. */
} domain;

/* A range holds no NaN. */
bool domain_holds(domain values, float cell);

/* The cell nearest to a number, in the domain. A NaN stays one only where the domain has NaNs. */
float domain_nearest(domain values, double number);

/* The cells of the recipes `iota`, `bits` and `uniform`. `random` is 64 random bits. */
float domain_iota(domain values, uint64_t index);
float domain_bits(domain values, uint64_t random);
float domain_uniform(domain values, uint64_t random);

static inline bool domains_equal(domain a, domain b) {
    return a.type == b.type && a.has_range == b.has_range &&
           ls_word_of(a.least) == ls_word_of(b.least) && ls_word_of(a.most) == ls_word_of(b.most);
}
