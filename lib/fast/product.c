#include "lib/fast/product.h"

#include "lib/fast/walk.h"

/* Takes the last axis off a view. */
static void pop_axis(ls_view *view, int64_t *extent, int64_t *stride) {
    view->shape.rank--;
    *extent = view->shape.extents[view->shape.rank];
    *stride = view->strides[view->shape.rank];
}

ls_product ls_product_of(const ls_view *left, const ls_view *right, const ls_shape *result) {
    ls_product p = {.rows = 1, .columns = 1};
    ls_view a = *left;
    ls_view b = *right;
    pop_axis(&a, &p.terms, &p.left_term_stride);
    if (left->shape.rank > 1)
        pop_axis(&a, &p.rows, &p.left_row_stride);
    if (right->shape.rank > 1)
        pop_axis(&b, &p.columns, &p.right_column_stride);
    pop_axis(&b, &p.terms, &p.right_term_stride);

    ls_view out = ls_view_dense(result);
    out.shape.rank = a.shape.rank > b.shape.rank ? a.shape.rank : b.shape.rank;
    a = ls_view_broadcast(&a, &out.shape);
    b = ls_view_broadcast(&b, &out.shape);
    p.matrices = ls_plan_for(&out, &a, &b);
    return p;
}

/* Plans a row-major visit of the axes from `first` up to `end`. */
static ls_plan plan_of_axes(const ls_view *view, int first, int end) {
    ls_view part = *view;
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (axis < first || axis >= end)
            part.shape.extents[axis] = 1;
    ls_view order = ls_view_dense(&part.shape);
    return ls_plan_for(&order, &part, NULL);
}

ls_product ls_product_of_windows(const ls_view *weights, const ls_view *windows,
                                 const ls_shape *result, ls_unfolding *unfolding) {
    int64_t groups = weights->shape.extents[0];
    int first_place = 1 + windows->shape.rank / 2;
    ls_view group = *windows;
    group.shape.extents[1] /= groups;
    *unfolding = (ls_unfolding){plan_of_axes(&group, 1, first_place),
                                plan_of_axes(&group, first_place, group.shape.rank)};
    ls_view matrices = {
        {4, {group.shape.extents[0], groups, unfolding->terms.count, unfolding->columns.count}},
        {group.strides[0], group.strides[1] * group.shape.extents[1]}};
    ls_product product = ls_product_of(weights, &matrices, result);
    product.unfolding = unfolding;
    return product;
}

void ls_offsets_of_terms(const ls_product *product, int64_t first, int count, int64_t *offsets) {
    if (!product->unfolding) {
        for (int i = 0; i < count; i++)
            offsets[i] = (first + i) * product->right_term_stride;
        return;
    }
    ls_walk walk = ls_walk_from(&product->unfolding->terms, first);
    for (int i = 0; i < count; i++, ls_walk_advance(&walk, 1))
        offsets[i] = walk.offsets[LS_LEFT];
}
