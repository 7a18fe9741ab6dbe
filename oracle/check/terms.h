/* What a backend is held to. It holds no pointers, so that it can cross between processes. */
#pragma once

#include "oracle/backends/backend.h"
#include "oracle/contract/contract.h"

/* When the check goes beyond intervals through the whole graph. */
typedef enum escalation {
    ESCALATE_WHERE_IT_PAYS, /* For campaigns: only what is cheap, and only on a blunt verdict. */
    ESCALATE_NEVER,
    ESCALATE_AS_NEEDED,
    ESCALATE_ALWAYS,
} escalation;

/* Zeroed terms are the strict contract. */
typedef struct check_terms {
    contract liberties;
    char template_text[TEMPLATE_BYTES]; /* If there is a template, only its instances are run. */
    double patience; /* The timeout in seconds for one call of a backend in a process of its own. */
    bool is_patience_growing;      /* A large case gets more time than the timeouts say. */
    float least_value, most_value; /* The range of inputs that are run, unless both ends are 0. */
    unsigned excluded_data; /* NO_ flags: a case is left out if any node holds such a thing. */
    bool needs_gradients;   /* Every case that is generated has some. */

    /* With --against: a second backend, and its own contract. */
    /* `rival` is the name to load it by, and `rival_name` the one to show. */
    char rival[BACKEND_NAME_BYTES], rival_name[BACKEND_NAME_BYTES];
    contract rival_liberties;
} check_terms;

/* `terms` may be NULL. */
static inline bool has_template(const check_terms *terms) {
    return terms && terms->template_text[0];
}

static inline bool has_value_range(const check_terms *terms) {
    return terms->least_value != 0 || terms->most_value != 0;
}

typedef struct timing_order {
    double budget; /* seconds */
    int threads;
    bool has_files; /* As in case_decode_mapped. */
} timing_order;
