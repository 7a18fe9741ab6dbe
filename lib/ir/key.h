/* The attributes that ops can take: their keys, their kinds, and a node's values by key. */
#pragma once

#include "lib/tensor/shape.h"

enum {
    LS_KEY_TOTAL = LS_KEY_ADD + 1,
};

/* A set of keys has bit k for key k. */
typedef uint64_t ls_key_set;
#define LS_KEY(name) (UINT64_C(1) << LS_KEY_##name)

typedef enum ls_key_kind {
    LS_KIND_WORD,
    LS_KIND_AXIS,  /* An integer that names an axis. */
    LS_KIND_INDEX, /* An integer that counts cells along an axis. */
    LS_KIND_FLAG,
    LS_KIND_SHAPE,   /* A list of extents. */
    LS_KIND_AXES,    /* A list of axes. */
    LS_KIND_TYPE,    /* An integer that is an ls_type. */
    LS_KIND_LENGTH,  /* A number of cells, from 1 up. */
    LS_KIND_LENGTHS, /* A list of numbers of cells, with one or two for each of some axes. */
    LS_KIND_CHOICE,  /* An integer that picks one of the key's `choices`. */
} ls_key_kind;

typedef struct ls_key_info {
    const char *name;
    ls_key_kind kind;
    int choice_count;
    const char *const *choices; /* Their names. */
} ls_key_info;

extern const ls_key_info ls_keys[LS_KEY_TOTAL];

static inline bool ls_key_is_list(ls_key key) {
    return ls_keys[key].kind == LS_KIND_SHAPE || ls_keys[key].kind == LS_KIND_AXES ||
           ls_keys[key].kind == LS_KIND_LENGTHS;
}

/* The key's kind says which member holds the value. A list is borrowed. */
typedef union ls_value {
    ls_list list;
    int64_t integer;
    float word;
} ls_value;

/* Only the keys that the node's op takes mean anything. */
typedef struct ls_attrs {
    ls_value of[LS_KEY_TOTAL];
    ls_key_set omitted; /* The optional keys that are left out. Their values are all zeros. */
} ls_attrs;

static inline bool ls_attrs_omit(const ls_attrs *attrs, ls_key key) {
    return attrs->omitted >> key & 1U;
}

/* Leaves out a key. */
static inline void ls_attrs_drop(ls_attrs *attrs, ls_key key) {
    attrs->of[key] = (ls_value){{0}};
    attrs->omitted |= UINT64_C(1) << key;
}

/* An item of a list that may be left out, and then holds `usual` throughout. */
static inline int64_t ls_attrs_item(const ls_attrs *attrs, ls_key key, int index, int64_t usual) {
    return ls_attrs_omit(attrs, key) ? usual : attrs->of[key].list.items[index];
}

/* The type that a cast or a quantize gives. A source keeps its own type under the same key. */
static inline ls_type ls_attrs_type(const ls_attrs *attrs) {
    return (ls_type)attrs->of[LS_KEY_TYPE].integer;
}
