#include "lib/fast/softmax.h"

#include "lib/fast/build.h"
#include "lib/fast/reduce.h"
#include "lib/fast/walk.h"

static const ls_attrs no_attrs;

/* What to do to each term: start from `in - peak` unless `peaks` is NULL, then apply `op`. */
typedef struct step {
    const ls_bundle *bundle;
    const float *peaks;
    ls_op op;
    const float *operands; /* the op's right side, by line */
} step;

/* `row` has the operands of the subtraction, and `stride` is between the cells of its left side. */
static void run_row(const step *s, ls_row row, int64_t stride, int line) {
    ls_kernel *const *kernels = s->bundle->machine->kernels->of;
    if (s->peaks) {
        if (stride != 1) {
            ls_copy_stretch(row.out, 1, row.left, stride, row.length);
            row.left = row.out;
        }
        row.right = s->peaks + line;
        kernels[LS_OP_SUB](&row);
    }
    row.left = row.out;
    row.right = s->operands + line;
    kernels[s->op](&row);
}

/* In a dense output, either a line's terms are neighbours or the lines are. */
static void step_leaf(const void *context, int64_t first, int64_t length) {
    const step *s = context;
    const ls_bundle *b = s->bundle;
    const int64_t *strides = b->terms->rows[0].strides;
    float *out = b->out + first * strides[LS_OUT];
    const float *in = b->in + first * strides[LS_LEFT];
    bool is_along = strides[LS_OUT] == 1;
    const int64_t *between_rows = is_along ? b->spacing : strides;
    for (int64_t i = 0; i < (is_along ? b->count : length); i++)
        run_row(s,
                (ls_row){out + i * between_rows[LS_OUT], in + i * between_rows[LS_LEFT],
                         .length = is_along ? length : b->count, .right_repeats = is_along,
                         .attrs = &no_attrs},
                (is_along ? strides : b->spacing)[LS_LEFT], is_along ? (int)i : 0);
}

static void run_step(step s) {
    ls_machine machine = ls_machine_weighted(s.bundle->machine, s.bundle->count);
    ls_build(s.bundle->terms->count, &machine, step_leaf, &s);
}

static void sum_output(const ls_bundle *bundle, float *totals) {
    ls_plan terms = *bundle->terms;
    terms.rows[0].strides[LS_LEFT] = terms.rows[0].strides[LS_OUT];
    ls_bundle written = *bundle;
    written.terms = &terms;
    written.spacing = (int64_t[LS_SIDES]){[LS_LEFT] = bundle->spacing[LS_OUT]};
    written.in = bundle->out;
    ls_reduce_bundle(LS_OP_REDUCE_SUM, &written, totals);
}

/* Whether the lines are rows of at least a vector, which follow each other in the output. */
static bool has_plain_rows(const ls_bundle *bundle) {
    const ls_plan_row *row = &bundle->terms->rows[0];
    return row->strides[LS_OUT] == 1 && row->strides[LS_LEFT] == 1 &&
           row->extent >= bundle->machine->kernels->lanes &&
           (bundle->count == 1 || bundle->spacing[LS_OUT] == row->extent) &&
           bundle->machine->threads == 1;
}

/* No term is negative, so each addition is off by at most 2^-53 of the total. A line whose rounding
 * stays in doubt is summed again. */
static void total_rows(const ls_bundle *bundle, float *totals) {
    int64_t length = bundle->terms->count;
    double estimates[LS_BUNDLE_LINES];
    bundle->machine->kernels->estimate_totals(
        &(ls_rows){NULL, bundle->out, 0, length, bundle->count, length}, estimates);
    double doubt = (double)(length + LS_MOST_LANES) * 0x1p-53;
    for (int line = 0; line < bundle->count; line++) {
        totals[line] = (float)(estimates[line] * (1 - doubt));
        if (totals[line] != (float)(estimates[line] * (1 + doubt))) {
            ls_bundle one = *bundle;
            one.count = 1;
            one.out += line * length;
            sum_output(&one, &totals[line]);
        }
    }
}

/* The rows go to exp as one, since it is fastest on long rows. */
static void exponentiate_rows(const ls_bundle *bundle, float *peaks) {
    const ls_kernels *kernels = bundle->machine->kernels;
    int64_t length = bundle->terms->count;
    kernels->subtract_peaks(&(ls_rows){bundle->out, bundle->in, length, bundle->spacing[LS_LEFT],
                                       bundle->count, length},
                            peaks);
    int64_t cells = bundle->count * length;
    bool is_dense = bundle->spacing[LS_LEFT] == length; // The next bundle then follows this one.
    kernels->of[LS_OP_EXP](&(ls_row){
        bundle->out, bundle->out, bundle->out, cells, .attrs = &no_attrs,
        .next_read = is_dense ? bundle->in + cells : NULL, .next_written = bundle->out + cells});
}

static void finish_softmax(const ls_bundle *bundle, float *peaks, float *totals) {
    (void)peaks;
    int64_t length = bundle->terms->count;
    if (has_plain_rows(bundle))
        bundle->machine->kernels->divide_rows(
            &(ls_rows){bundle->out, bundle->out, length, length, bundle->count, length}, totals);
    else
        run_step((step){bundle, NULL, LS_OP_DIV, totals});
}

static void finish_log_softmax(const ls_bundle *bundle, float *peaks, float *totals) {
    bundle->machine->kernels->of[LS_OP_LOG](
        &(ls_row){totals, totals, totals, bundle->count, .attrs = &no_attrs});
    run_step((step){bundle, peaks, LS_OP_SUB, totals});
}

#define ENTRY(ID, name, ...) [LS_OP_##ID] = finish_##name,
static void (*const finishers[LS_OP_TOTAL])(const ls_bundle *, float *,
                                            float *) = {LS_EACH_NORMALISATION(ENTRY)};

static void normalise(ls_op op, const ls_bundle *bundle) {
    float peaks[LS_BUNDLE_LINES];
    float totals[LS_BUNDLE_LINES];
    if (has_plain_rows(bundle)) {
        exponentiate_rows(bundle, peaks);
        total_rows(bundle, totals);
    } else {
        ls_reduce_bundle(LS_OP_REDUCE_MAX, bundle, peaks);
        run_step((step){bundle, peaks, LS_OP_EXP, peaks});
        sum_output(bundle, totals);
    }
    finishers[op](bundle, peaks, totals);
}

void ls_softmax_run(ls_op op, const ls_lines *lines, float *out, const float *in,
                    const ls_machine *machine) {
    ls_lines_run(lines, op, normalise, out, in, machine);
}
