#include "plugins/onednn/builder.h"

#include <limits.h>
#include <oneapi/dnnl/dnnl_debug.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CACHE_LINE = 64,
};

typedef struct owned {
    resource kind;
    void *thing;
    struct owned *next;
} owned;

static _Noreturn void stop(builder *b, ls_plugin_status status, const char *reason) {
    b->status = status;
    b->call->reason = reason;
    longjmp(b->escape, 1);
}

void decline(builder *b, const char *reason) {
    stop(b, LS_PLUGIN_DECLINED, reason);
}

void check(builder *b, dnnl_status_t status, const char *what) {
    static char reason[128];
    if (status == dnnl_success)
        return;
    snprintf(reason, sizeof reason, "%s: %s", what, dnnl_status2str(status));
    bool is_limit = status == dnnl_unimplemented || status == dnnl_out_of_memory;
    stop(b, is_limit ? LS_PLUGIN_DECLINED : LS_PLUGIN_FAILED, reason);
}

static void destroy(resource kind, void *thing) {
    switch (kind) {
    case BYTES:
        free(thing);
        break;
    case LAYOUT:
        dnnl_memory_desc_destroy(thing);
        break;
    case TENSOR:
        dnnl_memory_destroy(thing);
        break;
    case ATTRIBUTES:
        dnnl_primitive_attr_destroy(thing);
        break;
    case POST_OPS:
        dnnl_post_ops_destroy(thing);
        break;
    case DESCRIPTOR:
        dnnl_primitive_desc_destroy(thing);
        break;
    case PRIMITIVE:
        dnnl_primitive_destroy(thing);
        break;
    }
}

void *own(builder *b, resource kind, void *thing) {
    owned *added = thing ? malloc(sizeof *added) : NULL;
    if (!added) {
        destroy(kind, thing);
        decline(b, "out of memory");
    }
    *added = (owned){kind, thing, b->owned};
    b->owned = added;
    return thing;
}

void destroy_owned(builder *b) {
    for (owned *next; b->owned; b->owned = next) {
        next = b->owned->next;
        destroy(b->owned->kind, b->owned->thing);
        free(b->owned);
    }
}

void *new_bytes(builder *b, size_t size) {
    size += CACHE_LINE - size % CACHE_LINE;
    return memset(own(b, BYTES, aligned_alloc(CACHE_LINE, size)), UCHAR_MAX, size);
}

extents extents_of(const DLTensor *shape) {
    extents e = {shape->ndim > 0 ? shape->ndim : 1, {1}};
    for (int axis = 0; axis < shape->ndim; axis++)
        e.of[axis] = shape->shape[axis];
    return e;
}

extents extents_in(layout l) {
    extents e = {0};
    const dnnl_dims_t *dims;
    dnnl_memory_desc_query(l, dnnl_query_ndims_s32, &e.rank);
    dnnl_memory_desc_query(l, dnnl_query_dims, &dims);
    memcpy(e.of, *dims, (size_t)e.rank * sizeof *e.of);
    return e;
}

bool are_equal(extents a, extents b) {
    return a.rank == b.rank && memcmp(a.of, b.of, (size_t)a.rank * sizeof *a.of) == 0;
}

extents raised(extents e, int rank) {
    extents longer = {rank};
    for (int axis = 0, from = e.rank - rank; axis < rank; axis++, from++)
        longer.of[axis] = from < 0 ? 1 : e.of[from];
    return longer;
}

dnnl_data_type_t type_of(const DLTensor *cells) {
    static const dnnl_data_type_t types[] = {
        [LS_F32] = dnnl_f32,        [LS_F16] = dnnl_f16,        [LS_BF16] = dnnl_bf16,
        [LS_F8E4M3] = dnnl_f8_e4m3, [LS_F8E5M2] = dnnl_f8_e5m2, [LS_I8] = dnnl_s8,
        [LS_U8] = dnnl_u8,          [LS_I32] = dnnl_s32,        [LS_BOOL] = dnnl_s8,
    };
    for (ls_type type = 0; type < sizeof types / sizeof *types; type++)
        if (ls_plugin_is(cells, type))
            return types[type];
    return dnnl_data_type_undef;
}

dnnl_data_type_t type_in(layout l) {
    dnnl_data_type_t type;
    dnnl_memory_desc_query(l, dnnl_query_data_type, &type);
    return type;
}

layout strided(builder *b, extents e, dnnl_data_type_t type, const int64_t *strides) {
    dnnl_memory_desc_t l;
    check(b, dnnl_memory_desc_create_with_strides(&l, e.rank, e.of, type, strides), "strides");
    return own(b, LAYOUT, l);
}

layout tagged(builder *b, extents e, dnnl_data_type_t type, dnnl_format_tag_t tag) {
    dnnl_memory_desc_t l;
    check(b, dnnl_memory_desc_create_with_tag(&l, e.rank, e.of, type, tag), "a format");
    return own(b, LAYOUT, l);
}

layout layout_of(tensor t) {
    layout l;
    dnnl_memory_get_memory_desc(t, &l);
    return l;
}

void *cells_of(tensor t) {
    void *cells;
    dnnl_memory_get_data_handle(t, &cells);
    return cells;
}

tensor over(builder *b, layout l, void *cells) {
    tensor t;
    check(b, dnnl_memory_create(&t, l, b->engine, cells), "memory");
    return own(b, TENSOR, t);
}

tensor new_tensor(builder *b, layout l) {
    return over(b, l, new_bytes(b, dnnl_memory_desc_get_size(l)));
}

void execute(builder *b, const_dnnl_primitive_desc_t descriptor, int count,
             const dnnl_exec_arg_t *arguments) {
    dnnl_primitive_t made;
    check(b, dnnl_primitive_create(&made, descriptor), "creating a primitive");
    check(b, dnnl_primitive_execute(own(b, PRIMITIVE, made), b->stream, count, arguments),
          "executing a primitive");
    check(b, dnnl_stream_wait(b->stream), "waiting for a primitive");
}

void reorder(builder *b, tensor from, tensor to) {
    dnnl_primitive_desc_t descriptor;
    check(b,
          dnnl_reorder_primitive_desc_create(&descriptor, layout_of(from), b->engine, layout_of(to),
                                             b->engine, NULL),
          "reorder");
    execute(b, own(b, DESCRIPTOR, descriptor), 2,
            (dnnl_exec_arg_t[]){{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
}

tensor laid_out(builder *b, tensor t, layout l) {
    if (dnnl_memory_desc_equal(layout_of(t), l))
        return t;
    tensor copy = new_tensor(b, l);
    reorder(b, t, copy);
    return copy;
}

tensor converted(builder *b, tensor t, dnnl_data_type_t type) {
    layout l = strided(b, extents_in(layout_of(t)), type, NULL);
    // Equal layouts may still differ in the stride of an axis of extent 1.
    return over(b, l, cells_of(laid_out(b, t, l)));
}

tensor row_major(builder *b, tensor t) {
    return converted(b, t, type_in(layout_of(t)));
}

tensor reshaped(builder *b, tensor t, extents e) {
    if (are_equal(extents_in(layout_of(t)), e))
        return t;
    dnnl_memory_desc_t l;
    if (dnnl_memory_desc_reshape(&l, layout_of(t), e.rank, e.of) == dnnl_success)
        return over(b, own(b, LAYOUT, l), cells_of(t));
    return over(b, strided(b, e, type_in(layout_of(t)), NULL), cells_of(row_major(b, t)));
}

tensor permuted(builder *b, tensor t, const int64_t *order) {
    int places[DNNL_MAX_NDIMS];
    for (int axis = extents_in(layout_of(t)).rank; axis-- > 0;)
        places[order[axis]] = axis;
    dnnl_memory_desc_t l;
    check(b, dnnl_memory_desc_permute_axes(&l, layout_of(t), places), "permuting axes");
    return over(b, own(b, LAYOUT, l), cells_of(t));
}
