#include "lib/fast/scan.h"

#include "lib/fast/build.h"
#include "lib/fast/walk.h"
#include "lib/fast/wrap.h"

static ls_scan scan_along(const ls_attrs *attrs, ls_view out, ls_view left, ls_view right) {
    int rank = left.shape.rank;
    int axis = (int)(attrs->of[LS_KEY_AXIS].integer + rank) % rank;
    ls_scan scan = {.along = {left.shape.extents[axis],
                              {out.strides[axis], left.strides[axis], right.strides[axis]}},
                    .targets = out.shape.extents[axis]};
    out.shape = left.shape;
    out.shape.extents[axis] = 1;
    scan.starts = ls_plan_for(&out, &left, &right);
    return scan;
}

ls_scan ls_scan_of_fold(ls_op op, const ls_attrs *attrs, const ls_view *from) {
    ls_shape result = from->shape;
    if (op != LS_OP_CUMSUM)
        result.extents[(attrs->of[LS_KEY_AXIS].integer + result.rank) % result.rank] = 1;
    return scan_along(attrs, ls_view_dense(&result), *from, (ls_view){{0}});
}

ls_scan ls_scan_of_scatter(const ls_attrs *attrs, const ls_shape *x, const ls_view *indices,
                           const ls_view *updates) {
    ls_scan scan = scan_along(attrs, ls_view_dense(x), *indices, *updates);
    scan.adds = attrs->of[LS_KEY_ADD].integer;
    return scan;
}

typedef struct job {
    ls_op op;
    ls_type type;
    const ls_scan *scan;
    float *out;
    const float *left, *right;
} job;

static float settled(float sum) {
    return __builtin_isnan(sum) ? ls_cell_of(LS_WORD_NAN) : sum;
}

static void add_up(const job *j, float *out, const float *terms) {
    const ls_plan_row *along = &j->scan->along;
    if (ls_is_float(j->type)) {
        float sum = 0;
        for (int64_t i = 0; i < along->extent; i++) {
            sum += terms[i * along->strides[LS_LEFT]];
            out[i * along->strides[LS_OUT]] = settled(sum);
        }
        return;
    }
    uint64_t sum = 0;
    for (int64_t i = 0; i < along->extent; i++) {
        sum += (uint64_t)ls_integer_of(terms[i * along->strides[LS_LEFT]]);
        out[i * along->strides[LS_OUT]] = ls_wrapped(j->type, sum);
    }
}

/* An integer that is the larger, the more a cell deserves to be picked. */
static int64_t merit_of(const job *j, float cell) {
    int64_t merit = ls_integer_of(cell);
    if (ls_is_float(j->type)) {
        int64_t magnitude = merit & INT32_MAX;
        if (magnitude > LS_WORD_INFINITY)
            return INT64_MAX;
        merit = merit < 0 ? -magnitude : magnitude;
    }
    return j->op == LS_OP_ARGMIN ? -merit : merit;
}

static float pick(const job *j, const float *terms) {
    const ls_plan_row *along = &j->scan->along;
    int64_t most = INT64_MIN;
    int64_t picked = 0;
    for (int64_t i = 0; i < along->extent; i++) {
        int64_t merit = merit_of(j, terms[i * along->strides[LS_LEFT]]);
        picked = merit > most ? i : picked;
        most = merit > most ? merit : most;
    }
    return ls_wrapped(LS_I64, (uint64_t)picked);
}

static void scatter(const job *j, float *out, const float *indices, const float *updates) {
    const ls_plan_row *along = &j->scan->along;
    for (int64_t i = 0; i < along->extent; i++) {
        int64_t index = ls_integer_of(indices[i * along->strides[LS_LEFT]]);
        float *target = out + (index + (index < 0) * j->scan->targets) * along->strides[LS_OUT];
        float update = updates[i * along->strides[LS_RIGHT]];
        if (!j->scan->adds)
            *target = update;
        else if (ls_is_float(j->type))
            *target = settled(*target + update);
        else if (j->type != LS_I64 || ls_integer_of(*target) != LS_I64_OVERFLOW)
            *target = ls_wrapped(j->type, (uint64_t)ls_integer_of(*target) +
                                              (uint64_t)ls_integer_of(update));
    }
}

static void run_lines(const void *context, int64_t first, int64_t length) {
    const job *j = context;
    ls_walk walk = ls_walk_from(&j->scan->starts, first);
    for (; length > 0; length--, ls_walk_advance(&walk, 1)) {
        float *out = j->out + walk.offsets[LS_OUT];
        const float *left = j->left + walk.offsets[LS_LEFT];
        if (j->op == LS_OP_SCATTER)
            scatter(j, out, left, j->right + walk.offsets[LS_RIGHT]);
        else if (j->op == LS_OP_CUMSUM)
            add_up(j, out, left);
        else
            *out = pick(j, left);
    }
}

void ls_scan_run(ls_op op, ls_type type, const ls_scan *scan, float *out, const float *left,
                 const float *right, const ls_machine *machine) {
    ls_machine for_lines = ls_machine_weighted(machine, scan->along.extent);
    ls_build(scan->starts.count, &for_lines, run_lines, &(job){op, type, scan, out, left, right});
}
