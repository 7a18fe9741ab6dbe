/* The element types, and how a word holds a value of each. */
#pragma once

#include "lib/tensor/word.h"

#include <lockstep/lockstep.h>

enum {
    LS_TYPE_TOTAL = LS_BOOL + 1,
};

/* An i64 is held in 32 bits. This word is no i64: it marks a result that did not fit. */
#define LS_I64_OVERFLOW INT32_MIN

typedef struct ls_type_info {
    const char *name;
    int bytes;     /* The size of a packed cell, as backends and files hold it. */
    int precision; /* A float's significant bits, with the hidden one; 0 for an integer or a bool.
                    */
    double least, most;  /* The finite values. */
    double least_normal; /* For a float. */
    bool has_infinities;
} ls_type_info;

extern const ls_type_info ls_types[LS_TYPE_TOTAL];

/* A set of types has bit t for type t. */
typedef unsigned ls_type_set;
#define LS_ONLY(type) (1U << (type))
#define LS_FLOATS (LS_ONLY(LS_I8) - 1)
#define LS_NUMBERS (LS_ONLY(LS_BOOL) - 1)
#define LS_INDEX_TYPES (LS_ONLY(LS_I32) | LS_ONLY(LS_I64))
#define LS_ALL_TYPES (LS_ONLY(LS_TYPE_TOTAL) - 1)

/* The loop declares its variable `type`. */
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FOR_EACH_TYPE(type) for (ls_type type = 0; (int)type < LS_TYPE_TOTAL; type++)

static inline bool ls_types_have(ls_type_set set, ls_type type) {
    return set >> type & 1U;
}

static inline bool ls_is_float(ls_type type) {
    return ls_types_have(LS_FLOATS, type);
}

static inline bool ls_is_narrow_float(ls_type type) {
    return type != LS_F32 && ls_is_float(type);
}

static inline int32_t ls_integer_of(float cell) {
    return (int32_t)ls_word_of(cell);
}

static inline float ls_integer_cell(int64_t value) {
    return ls_cell_of((uint32_t)value);
}

/* The value of a cell, which a double holds exactly. */
static inline double ls_number_of(ls_type type, float cell) {
    return ls_is_float(type) ? (double)cell : (double)ls_integer_of(cell);
}

/* The minimum of no cells of a float type: infinity, if the type has one. */
static inline float ls_top_of(ls_type type) {
    return ls_types[type].has_infinities ? __builtin_inff() : (float)ls_types[type].most;
}

/* The gap between a float type's subnormals, and so its least value above zero. */
static inline double ls_least_subnormal(ls_type type) {
    return ls_types[type].least_normal / (double)(1 << (ls_types[type].precision - 1));
}

/* Checks a number from a caller. */
ls_status ls_check_type(int64_t type, ls_error *error);

/* Sets LS_PAST_32_BITS, and returns it. */
ls_status ls_past_32_bits(ls_error *error);
