/* For any graph and any contract, a backend that answers with zeros, noise or NaN never passes. */
#include "tests/support/support.h"

#include "fuzz/generate/mutate.h"
#include "fuzz/targets/target.h"
#include "oracle/case/file.h"
#include "oracle/contract/allowed.h"
#include "oracle/support/files.h"

#include <stdlib.h>

enum {
    ROOM = 8192,
    SEEDS = 1500,
    LEAST_NOISY_CELLS = 8, /* fewer cells of noise may be right by chance */
};

typedef enum answer {
    ZEROS,
    NOISE,
    NANS,
    ANSWERS,
} answer;

static answer given;
static bool has_spoiled; /* an output, in the last call on the whole case */
static const test_case *whole;

/* An ordinary output has a number that is not tiny in its type. */
static bool is_ordinary(const ls_tensor *output) {
    for (int64_t i = 0; i < output->count; i++)
        if (isnormal(output->cells[i]) &&
            fabsf(output->cells[i]) >= ls_types[output->shape.type].least_normal)
            return given != NOISE || output->count >= LEAST_NOISY_CELLS;
    return false;
}

/* The reference's outputs, but for the first ordinary one of the whole case. Its parts are right,
 * so that judging them finds nothing. */
static backend_status spoil_an_output(const void *program, const backend_request *request,
                                      ls_error *error) {
    backend_status status = ref_backend.run(program, request, error);
    if (request->c != whole)
        return status;
    dice d = {.seed = 1};
    has_spoiled = false;
    for (size_t i = 0; status == BACKEND_DONE && !has_spoiled && i < request->output_count; i++) {
        ls_tensor *output = request->outputs[i];
        has_spoiled = is_ordinary(output);
        for (int64_t cell = 0; has_spoiled && cell < output->count; cell++) {
            float noise = (float)random_between(&d, -1000000, 1000000) * 1e-6F;
            output->cells[cell] = (const float[]){0, noise, NAN}[given];
        }
    }
    return status;
}

static contract random_contract(dice *d) {
    static const char *const names[] = {"ieee", "loose", "onnxruntime", "jax", "torch-compile"};
    case_error error;
    size_t length;
    contract terms;
    char *text = present(case_file_load(
        path_of(LOCKSTEP_SOURCE "/contracts/%s.contract", RANDOM_ITEM(d, names)).text, &length,
        &error));
    assert_true(contract_read(&terms, text, length, &error));
    free(text);
    for (liberty which = 0; which < LIBERTY_TOTAL; which++)
        terms.ops[which] = chance(d, 30) ? every_op() : terms.ops[which];
    for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++)
        if ((ls_op_is_elementwise(op) || ls_op_folds(op)) && chance(d, 10))
            terms.bounds[op] = (error_bound){INT64_C(1) << random_index(d, 25),
                                             ldexp(chance(d, 50), (int)random_between(d, -30, 8))};
    return terms;
}

/* Layers that each magnify the last one's uncertainty, as a deep model's do. */
static void write_model(dice *d, char *text) {
    int width = (int)random_between(d, 2, 24);
    int used = sprintf(text, "lockstep 1\nh0 = input [2,%d] uniform %d\n", width, (int)d->seed);
    for (int i = 1, layers = (int)random_between(d, 1, 12); i <= layers; i++)
        used += sprintf(text + used,
                        "w%d = param [%d,%d] uniform %d\np%d = matmul h%d w%d\nh%d = %s p%d\n", i,
                        width, width, i, i, i - 1, i, i,
                        RANDOM_ITEM(d, ((const char *[]){"relu", "tanh", "neg", "abs"})), i);
}

static void no_empty_answer_passes(void **state) {
    backend spoiler = ref_backend;
    spoiler.run = spoil_an_output;
    int counts[OUTCOME_TOTAL] = {0};
    FOR_SEEDS(d, SEEDS) {
        char text[ROOM + 1];
        profile wanted = *(d.seed % 2 ? &graph_target : &folds_target)->cases;
        wanted.spoiled_percent = 0;
        if (d.seed % 5 == 0)
            write_model(&d, text);
        else
            text[mutate(&wanted, d.seed, (bytes){0}, (bytes){0}, text, ROOM)] = '\0';
        check_terms terms = {random_contract(&d)};
        test_case *c = parse(text);
        whole = c;
        for (given = 0; given < ANSWERS; given++) {
            verdict v;
            has_spoiled = false;
            check_case(
                c,
                &(check_options){&spoiler, 0x1p30, .terms = &terms, .skips_locating = true,
                                 .escalates = (escalation)(d.seed / 2 % (ESCALATE_ALWAYS + 1))},
                &v);
            if (has_spoiled && verdict_status(&v) == STATUS_CLEAN)
                fail_msg("answer %d passes on seed %d:\n%s", given, (int)d.seed, text);
            counts[v.outcome] += has_spoiled;
        }
        case_free(c);
    }
    // Both ways of not passing are met, so the property does not hold for want of wide sets.
    assert_true(counts[OUTCOME_DIVERGENCE] > SEEDS);
    assert_true(counts[OUTCOME_UNJUDGED] > SEEDS / 50);
}

static resolution resolution_with(const float *cells, const double *radii, int64_t count) {
    allowed sets[8];
    for (int64_t i = 0; i < count; i++)
        sets[i] = (allowed){cells[i] - radii[i], cells[i] + radii[i]};
    ls_tensor reference = ls_tensor_over(&(ls_shape){1, {count}}, (float *)cells);
    return resolution_of(&reference, sets);
}

static void a_cell_is_judged_until_its_set_is_as_wide_as_it_and_its_tensor(void **state) {
    const float cells[] = {2, -2, 2, -2};
    resolution sharp = resolution_with(cells, (double[]){0x1p-10, 0x1p-10, 0x1p-10, 9}, 4);
    assert_int_equal(sharp.unjudged_cells, 1);
    assert_true(sharp.least_error == 0x1p-10 && !sharp.blind);
    assert_int_equal(resolution_with(cells, (double[]){0.99, 0.99, 1, 1}, 4).blind,
                     BLIND_NOT_AT_ALL);
    assert_int_equal(resolution_with(cells, (double[]){0.99, 1, 1, 1}, 4).blind,
                     BLIND_IN_MOST_CELLS);
    // A small cell is judged on its tensor's scale.
    assert_int_equal(resolution_with((float[]){4, 1e-9F}, (double[]){0, 1}, 2).unjudged_cells, 0);
}

static void exact_zeros_do_not_make_up_for_blind_numbers(void **state) {
    const float cells[] = {0, 0, 0, 5};
    assert_int_equal(resolution_with(cells, (double[]){0, 0, 0, 5}, 4).blind, BLIND_TO_ZEROS);
    assert_true(resolution_with(cells, (double[]){0, 0, 0, 0.25}, 4).least_error == 0.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_empty_answer_passes),
        cmocka_unit_test(a_cell_is_judged_until_its_set_is_as_wide_as_it_and_its_tensor),
        cmocka_unit_test(exact_zeros_do_not_make_up_for_blind_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
