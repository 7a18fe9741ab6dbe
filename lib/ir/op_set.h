/* A set of ops, of any size. It holds no pointers, and a zeroed one is empty. */
#pragma once

#include "lib/ir/op.h"

enum {
    OP_SET_PART_BITS = 32,
    OP_SET_PARTS = (LS_OP_TOTAL + OP_SET_PART_BITS - 1) / OP_SET_PART_BITS,
};

typedef struct op_set {
    uint32_t parts[OP_SET_PARTS];
} op_set;

#define NO_OPS ((op_set){{0}})

/* Both loops declare their variable `op`. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_OP(op) for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++)
#define FOR_OPS_IN(op, set)                                                                        \
    for (ls_op op = next_op_in(set, 0); (int)op < LS_OP_TOTAL; op = next_op_in(set, op + 1))
// NOLINTEND(bugprone-macro-parentheses)

static inline bool ops_have(op_set set, ls_op op) {
    return set.parts[op / OP_SET_PART_BITS] >> op % OP_SET_PART_BITS & 1;
}

/* The first op of the set from `op` on, or LS_OP_TOTAL. */
static inline ls_op next_op_in(op_set set, ls_op op) {
    while ((int)op < LS_OP_TOTAL && !ops_have(set, op))
        op++;
    return op;
}

static inline void ops_add(op_set *set, ls_op op) {
    set->parts[op / OP_SET_PART_BITS] |= UINT32_C(1) << op % OP_SET_PART_BITS;
}

static inline op_set only_op(ls_op op) {
    op_set set = NO_OPS;
    ops_add(&set, op);
    return set;
}

static inline op_set ops_where(bool (*holds)(ls_op op)) {
    op_set set = NO_OPS;
    FOR_EACH_OP (op)
        if (holds(op))
            ops_add(&set, op);
    return set;
}

static inline op_set every_op(void) {
    return ops_where(ls_op_exists);
}

static inline op_set ops_union(op_set a, op_set b) {
    for (int i = 0; i < OP_SET_PARTS; i++)
        a.parts[i] |= b.parts[i];
    return a;
}

static inline op_set ops_without(op_set a, op_set b) {
    for (int i = 0; i < OP_SET_PARTS; i++)
        a.parts[i] &= ~b.parts[i];
    return a;
}

static inline op_set ops_in_both(op_set a, op_set b) {
    return ops_without(a, ops_without(a, b));
}

static inline op_set ops_other_than(op_set set) {
    return ops_without(every_op(), set);
}

static inline bool ops_any(op_set set) {
    uint32_t any = 0;
    for (int i = 0; i < OP_SET_PARTS; i++)
        any |= set.parts[i];
    return any != 0;
}
