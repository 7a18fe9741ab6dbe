/* Both runtimes against MPFR on the narrow floats, which have few enough words to try them all. */
#include "tests/support/support.h"

#include "lib/ref/loop.h"
#include "oracle/case/packed.h"
#include "tests/support/exact.h"

#include <math.h>
#include <mpfr.h>

enum {
    MOST_CELLS = 1 << 18,
};

#define FOR_NARROW_FLOATS(type)                                                                    \
    FOR_EACH_TYPE (type)                                                                           \
        if (ls_is_narrow_float(type))

static float left[MOST_CELLS], right[MOST_CELLS], wanted[MOST_CELLS], got[MOST_CELLS];

static uint32_t words_of(ls_type type) {
    return 1U << 8 * ls_types[type].bytes;
}

static int64_t fill_with_every_word(ls_type type) {
    for (uint32_t bits = 0; bits < words_of(type); bits++)
        left[bits] = unpacked_cell(type, bits);
    return words_of(type);
}

static void assert_wanted(const char *who, ls_op op, const ls_tensor *x, const ls_tensor *result) {
    for (int64_t i = 0; i < x->count; i++)
        if (ls_word_of(result->cells[i]) != ls_word_of(wanted[i]))
            fail_msg("%s: %s from %s to %s of %08x (and %08x) gives %08x, not %08x", who,
                     ls_ops[op].name, ls_types[x->shape.type].name,
                     ls_types[result->shape.type].name, ls_word_of(left[i]), ls_word_of(right[i]),
                     ls_word_of(result->cells[i]), ls_word_of(wanted[i]));
}

/* The op on `left` and `right` must give `wanted`, in the reference and on each instruction set. */
static void assert_runtimes_agree(ls_op op, ls_type from, ls_type to, int64_t count) {
    static const char *const names[] = {
        [LS_ISA_PORTABLE] = "portable", [LS_ISA_AVX2] = "avx2", [LS_ISA_AVX512] = "avx512"};
    ls_attrs attrs = {.of[LS_KEY_TYPE].integer = to};
    ls_tensor x = ls_tensor_over(&(ls_shape){1, {count}, .type = from}, left);
    ls_tensor y = ls_tensor_over(&x.shape, right);
    ls_tensor by_ref = ls_tensor_over(&(ls_shape){1, {count}, .type = to}, got);
    assert_int_equal(ls_ref_loop(&(ls_ref_state){op, &attrs, {&x, &y}, &by_ref}, count, NULL),
                     LS_OK);
    assert_wanted("ref", op, &x, &by_ref);
    for (ls_isa isa = LS_ISA_BEST + 1; isa < COUNT_OF(names); isa++) {
        if (!ls_isa_supported(isa))
            continue;
        ls_tensor *by_fast = apply(op, &attrs, &x, ls_ops[op].arity == 2 ? &y : NULL,
                                   &(ls_schedule){.threads = 1, .isa = isa});
        assert_int_equal(by_fast->shape.type, to);
        assert_wanted(names[isa], op, &x, by_fast);
        ls_tensor_free(by_fast);
    }
}

static void every_word_unpacks_to_its_value_and_packs_again(void **state) {
    static uint16_t bytes[1 << 16];
    FOR_NARROW_FLOATS(type) {
        int64_t count = fill_with_every_word(type);
        pack_cells(type, left, count, bytes);
        unpack_cells(type, bytes, count, got);
        assert_memory_equal(got, left, (size_t)count * sizeof *got);
        for (uint32_t bits = 0; bits < count; bits++) {
            assert_int_equal(isnan(left[bits]) ? LS_WORD_NAN : ls_word_of(left[bits]),
                             ls_word_of(exact_value(type, bits)));
            assert_int_equal(packed_bits(type, left[bits]), bits);
            assert_int_equal(count > 256 ? bytes[bits] : ((uint8_t *)bytes)[bits], bits);
            assert_true(is_value_of(type, left[bits]));
            assert_false(is_value_of(type, ls_cell_of(ls_word_of(left[bits]) + 1)));
        }
    }
}

/* The ops without an exact form round nothing, and keep a NaN's payload. */
static float wanted_of_one_parent(ls_op op, ls_type type, float x) {
    if (has_exact_form(op))
        return exact_cell(op, type, x, 0);
    if (op == LS_OP_NEG)
        return -x;
    if (op == LS_OP_ABS)
        return fabsf(x);
    if (op == LS_OP_RELU)
        return x < 0 ? 0 : x;
    assert_int_equal(op, LS_OP_DETACH);
    return x;
}

static void every_one_parent_op_rounds_every_word_once(void **state) {
    int double_roundings = 0;
    for (ls_op op = 0; (int)op < LS_OP_TOTAL; op++) {
        if (!ls_op_is_elementwise(op) || ls_ops[op].arity != 1 || op == LS_OP_CAST)
            continue;
        FOR_NARROW_FLOATS(type) {
            int64_t count = fill_with_every_word(type);
            int differing = 0;
            for (int64_t i = 0; i < count; i++) {
                wanted[i] = wanted_of_one_parent(op, type, left[i]);
                if (ls_ops[op].is_approximated)
                    differing += ls_word_of(wanted[i]) !=
                                 ls_word_of(exact_rounding(type, exact_word(op, left[i], 0)));
            }
            assert_runtimes_agree(op, type, type, count);
            if (differing > 0)
                print_message("%s of %s: %d words would differ if rounded through F32\n",
                              ls_ops[op].name, ls_types[type].name, differing);
            double_roundings += differing;
        }
    }
    assert_int_not_equal(double_roundings, 0);
    mpfr_free_cache();
}

static float wanted_of_cast(ls_type to, double number) {
    if (ls_is_float(to))
        return exact_rounding(to, number);
    if (to == LS_BOOL)
        return ls_integer_cell(number != 0);
    double held = fmin(fmax(number, ls_types[to].least), ls_types[to].most);
    return ls_integer_cell(isnan(number) ? 0 : (int64_t)held);
}

static void every_word_casts_to_every_type(void **state) {
    FOR_NARROW_FLOATS(from) {
        FOR_EACH_TYPE (to) {
            int64_t count = fill_with_every_word(from);
            for (int64_t i = 0; i < count; i++) {
                if (to == LS_I64 && fabsf(left[i]) >= 0x1p31F)
                    left[i] = 0; // One such word would have the whole call refused.
                wanted[i] = wanted_of_cast(to, left[i]);
            }
            assert_runtimes_agree(LS_OP_CAST, from, to, count);
        }
    }
}

static void assert_arithmetic_rounds_once(ls_type type, int64_t count) {
    static const ls_op ops[] = {LS_OP_ADD, LS_OP_SUB, LS_OP_MUL, LS_OP_DIV, LS_OP_POW};
    for (size_t which = 0; which < COUNT_OF(ops); which++) {
        for (int64_t i = 0; i < count; i++)
            wanted[i] = exact_cell(ops[which], type, left[i], right[i]);
        assert_runtimes_agree(ops[which], type, type, count);
    }
}

static void arithmetic_rounds_every_pair_of_8_bit_floats_once(void **state) {
    for (ls_type type = LS_F8E4M3; type <= LS_F8E5M2; type++) {
        for (uint32_t pair = 0; pair < 1 << 16; pair++) {
            left[pair] = unpacked_cell(type, pair >> 8);
            right[pair] = unpacked_cell(type, pair & 0xff);
        }
        assert_arithmetic_rounds_once(type, 1 << 16);
    }
}

/* Each word gets four partners: any word; one of like size, for a sum to round; one near 1, for a
 * product to stay at the edge of the range; and one with few bits, for ties. */
static void arithmetic_rounds_pairs_of_16_bit_floats_once(void **state) {
    dice d = {0};
    for (ls_type type = LS_F16; type <= LS_BF16; type++) {
        int64_t binade = 1 << (ls_types[type].precision - 1);
        for (int64_t i = 0; i < MOST_CELLS; i++) {
            int64_t any = random_between(&d, 0, UINT16_MAX);
            int64_t near = random_between(&d, -12 * binade, 12 * binade) + (any & 0x8000);
            int64_t partners[] = {any, i + near, (int64_t)packed_bits(type, 1) + near,
                                  any & -(binade / 4)};
            left[i] = unpacked_cell(type, (uint16_t)i);
            right[i] = unpacked_cell(type, (uint16_t)partners[i >> 16]);
        }
        assert_arithmetic_rounds_once(type, MOST_CELLS);
    }
}

/* The integers at and beside every tie of the type, or those of the top bits for an F32. */
static int64_t fill_with_near_ties(ls_type to) {
    static const int64_t offsets[] = {-129, -1, 0, 1, 128};
    int bits = to == LS_F32 ? 9 : ls_types[to].precision + 1;
    int64_t count = 0;
    for (int shift = 0; shift + bits < 32; shift++)
        for (int64_t top = 1 << (bits - 1); top < 1 << bits; top++)
            for (size_t i = 0; i < COUNT_OF(offsets); i++)
                left[count++] = ls_integer_cell(((top << shift) + offsets[i]) * (top & 2 ? -1 : 1));
    left[count++] = ls_integer_cell(INT32_MAX);
    left[count++] = ls_integer_cell(-INT32_MAX);
    return count;
}

static void an_integer_rounds_once(void **state) {
    int double_roundings = 0;
    for (ls_type to = 0; ls_is_float(to); to++) {
        int64_t count = fill_with_near_ties(to);
        for (int64_t i = 0; i < count; i++) {
            int32_t value = ls_integer_of(left[i]);
            wanted[i] = exact_rounding(to, value);
            double_roundings +=
                ls_word_of(wanted[i]) != ls_word_of(exact_rounding(to, (float)value));
        }
        assert_runtimes_agree(LS_OP_CAST, LS_I32, to, count);
        assert_runtimes_agree(LS_OP_CAST, LS_I64, to, count);
        FOR_EACH_TYPE (from) {
            if (ls_is_float(from) || from == LS_I64)
                continue;
            // All the values of a small type, and the lowest of an i32.
            count = (int64_t)fmin(ls_types[from].most - ls_types[from].least + 1, 1024);
            for (int64_t i = 0; i < count; i++) {
                left[i] = ls_integer_cell((int64_t)ls_types[from].least + i);
                wanted[i] = exact_rounding(to, ls_integer_of(left[i]));
            }
            assert_runtimes_agree(LS_OP_CAST, from, to, count);
        }
    }
    print_message("%d of these integers would differ if rounded through F32\n", double_roundings);
    assert_int_not_equal(double_roundings, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_word_unpacks_to_its_value_and_packs_again),
        cmocka_unit_test(every_one_parent_op_rounds_every_word_once),
        cmocka_unit_test(every_word_casts_to_every_type),
        cmocka_unit_test(arithmetic_rounds_every_pair_of_8_bit_floats_once),
        cmocka_unit_test(arithmetic_rounds_pairs_of_16_bit_floats_once),
        cmocka_unit_test(an_integer_rounds_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
