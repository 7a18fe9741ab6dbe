/* How much a finding matters, which decides its place in every list. */
#pragma once

#include "oracle/case/case.h"

#include <jansson.h>

/* The gravest comes first. */
typedef enum harm {
    HARM_WRONG_VALUE,
    HARM_CRASH,
    HARM_UNWRITTEN,
    HARM_SPECIAL_VALUES,
    HARM_EMPTY,
    HARM_EXCEPTION,
    HARM_ROUNDING,
    HARM_UNREPRODUCED,
    HARM_TOTAL,
} harm;

typedef struct harm_info {
    const char *name;    /* for programs */
    const char *heading; /* for people */
} harm_info;

extern const harm_info harm_table[HARM_TOTAL];

/* The keys of finding.json that say what its reproducer needs. */
#define NEEDS_EMPTY "needs_empty"
#define NEEDS_SPECIAL_VALUES "needs_special_values"

/* These are about a record's own reproducer, and not about its variants. */
harm harm_of(const json_t *record);
bool needs_empty(const json_t *record);
bool needs_special_values(const json_t *record);
bool needs_ordinary_data_only(const json_t *record);

/* From 1, for the gravest. Within one harm, a finding that needs only ordinary data comes first. */
int harm_rank_of(const json_t *record);

/* What is special about a cell, such as "a NaN", or NULL if it is an ordinary number. */
const char *special_value_phrase(ls_type type, float cell);

/* The phrase for the first special value in a well-formed case, or NULL. Consts and attributes
 * count only `with_graph`. */
const char *special_values_in(const test_case *c, bool with_graph);

/* Whether a signature's kind is about special values, whatever the inputs are. */
bool is_kind_of_special_values(const char *kind);
