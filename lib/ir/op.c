#include "lib/ir/op.h"

#define ROW(ID, op_name, parents, ...) [LS_OP_##ID] = {#op_name, parents, __VA_ARGS__},
#define ANY_TYPE_ROW(ID, op_name, parents, ...)                                                    \
    ROW(ID, op_name, parents, .types = LS_ALL_TYPES, __VA_ARGS__)
#define ELEMENTWISE_ROW(ID, op_name, parents, ...)                                                 \
    ROW(ID, op_name, parents, .rule = LS_RULE_ELEMENTWISE, __VA_ARGS__)
#define COMPOSITE_ROW(ID, op_name, parents, ...)                                                   \
    ROW(ID, op_name, parents, .rule = LS_RULE_COMPOSITE, .expand = expand_##op_name, __VA_ARGS__)

// clang-format off
const ls_op_info ls_ops[LS_OP_TOTAL] = {
    LS_EACH_SOURCE(ANY_TYPE_ROW)
    LS_EACH_ELEMENTWISE(ELEMENTWISE_ROW)
    LS_EACH_MOVE(ANY_TYPE_ROW)
    LS_EACH_INDEXING(ANY_TYPE_ROW)
    LS_EACH_FOLD(ROW)
    LS_EACH_COMPOSITE(COMPOSITE_ROW)
    LS_EACH_GRADIENT(ROW)
};
// clang-format on

#define CASE(ID, ...) case LS_OP_##ID:

/* The switch has no default, so an op of the public header that lacks a row stops the build. */
bool ls_op_exists(ls_op op) {
    switch (op) {
        LS_EACH_OP(CASE)
        return true;
    }
    return false;
}
