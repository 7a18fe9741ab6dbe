#include "lib/ref/integers.h"

#include "lib/ref/convert.h"

typedef struct integers {
    int64_t l, r;
    ls_type type;
    const ls_attrs *attrs;
} integers;

/* ---- NAME_integer for each op ---- */

static float neg_integer(integers in) {
    return ls_ref_wrap(in.type, -in.l);
}

static float relu_integer(integers in) {
    return ls_ref_wrap(in.type, in.l < 0 ? 0 : in.l);
}

static float abs_integer(integers in) {
    return ls_ref_wrap(in.type, in.l < 0 ? -in.l : in.l);
}

static float add_integer(integers in) {
    return ls_ref_wrap(in.type, in.l + in.r);
}

static float sub_integer(integers in) {
    return ls_ref_wrap(in.type, in.l - in.r);
}

static float mul_integer(integers in) {
    return ls_ref_wrap(in.type, in.l * in.r);
}

static float max_integer(integers in) {
    return ls_ref_wrap(in.type, in.l > in.r ? in.l : in.r);
}

static float min_integer(integers in) {
    return ls_ref_wrap(in.type, in.l < in.r ? in.l : in.r);
}

static float equal_integer(integers in) {
    return ls_integer_cell(in.l == in.r);
}

static float less_integer(integers in) {
    return ls_integer_cell(in.l < in.r);
}

static float less_equal_integer(integers in) {
    return ls_integer_cell(in.l <= in.r);
}

static float cast_integer(integers in) {
    return ls_ref_cast(in.type, ls_attrs_type(in.attrs), ls_integer_cell(in.l));
}

#define ENTRY(ID, name, ...) [LS_OP_##ID] = name##_integer,
static float (*const functions[LS_OP_TOTAL])(integers) = {LS_EACH_INTEGER_ELEMENTWISE(ENTRY)};

float ls_ref_integer_cell(ls_op op, ls_ref_operands in) {
    float right = in.cells[ls_ops[op].arity - 1];
    return functions[op](
        (integers){ls_integer_of(in.cells[0]), ls_integer_of(right), in.type, in.attrs});
}
