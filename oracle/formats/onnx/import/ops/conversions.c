/* The ops that change a tensor's type. */
#include "lib/ref/convert.h"
#include "oracle/formats/onnx/import/ops/table.h"

/* `round_mode` is only for a type that Lockstep lacks. */
#define CASTING "round_mode saturate"

/* No case can hold an int64 past 32 bits, but it can hold what is left of one in an int32. */
static int64_t wrapped(importer *im, const int64_t *wide) {
    ls_shape shape = input_shape(im, 0);
    size_t count = (size_t)ls_shape_count(&shape);
    float *cells = import_scratch(im, count, sizeof *cells);
    for (size_t i = 0; i < count; i++)
        cells[i] = ls_ref_wrap(LS_I32, wide[i]);
    shape.type = LS_I32;
    return emit_const(im, &shape, cells);
}

/* Unlike `cast`, ONNX by default stops at the largest value of an 8-bit float. */
static int64_t converted(importer *im, ls_type type) {
    int64_t x = input_node(im, 0);
    const draft *source = &im->drafts[x];
    if (source->wide && !source->varies && type == LS_I32)
        return wrapped(im, source->wide);
    const ls_type_info *from = &ls_types[import_shape(im, x).type];
    const ls_type_info *to = &ls_types[type];
    if (ls_types_have(ONNX_FLOAT8, type) && integer_attribute(im, "saturate", 1) &&
        (from->has_infinities || from->most > to->most)) {
        x = emit_with_number(im, LS_OP_MAX, emit_as_type(im, x, LS_F32), to->least);
        x = emit_with_number(im, LS_OP_MIN, x, to->most);
    }
    return import_op(im, LS_OP_CAST, &x, 1, &(ls_attrs){.of[LS_KEY_TYPE].integer = type});
}

static int64_t cast(importer *im) {
    ls_type type;
    if (!needs_attribute(im, "to") || !import_type(im, integer_attribute(im, "to", 0), &type))
        return -1;
    return converted(im, type);
}

static int64_t cast_like(importer *im) {
    return converted(im, input_shape(im, 1).type);
}

const op_import conversion_imports[] = {
    {"Cast", cast, 1, 1, CASTING " to"},
    {"CastLike", cast_like, 2, 2, CASTING},
    {0},
};
