/* Reading and writing cases that have types. */
#include "tests/support/support.h"

#include "oracle/case/read.h"
#include "oracle/case/write.h"
#include "oracle/support/files.h"

#include <stdlib.h>

static void mistakes_are_named(void **state) {
    static const char *const mistakes[][2] = {
        {"3\nx = input f16[] {1}", "`lockstep 4`"},
        {"3\nx = input [] {1}\ny = cast x type=f16", "`lockstep 4`"},
        {"4\nx = input f64[] {1}", "no type `f64`"},
        {"4\nx = input [] {1}\ny = cast x type=int8", "no type `int8`"},
        {"4\nx = input i8[] {128}", "-128 to 127"},
        {"4\nx = input u8[] {-1}", "0 to 255"},
        {"4\nx = input i32[] {1.5}", "is no i32"},
        {"4\nx = input i32[] {99999999999999999999}", "is no i32"},
        {"4\nx = input i64[] {2147483648}", "2^31 - 1"},
        {"4\nx = input bool[] {2}", "0 or 1"},
        {"4\nx = input f8e4m3[] {inf}", "no infinities"},
        {"4\nx = input f16[] {0x3f800000}", "exactly four"},
        {"4\nx = input i8[2] range=[-8,7] iota at {1: 8}", "outside the source's range"},
        {"4\nx = input [] range=[0,1] {nan}", "outside the source's range"},
        {"4\nx = input i8[] range=[7,-8] iota", "the least first"},
        {"4\nx = input f16[] range=[0,1e9] iota", "finite"},
        {"4\nx = input i8[] iota range=[-8,7]", "between the shape and the data"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        path text = path_of("lockstep %s", mistakes[i][0]);
        case_error error;
        assert_null(case_read(text.text, strlen(text.text), &error));
        assert_contains(error.message, mistakes[i][1]);
    }
}

static void assert_written_as(const char *text, const char *part) {
    test_case *c = parse(text);
    char *written = present(case_write(c, (write_style){0}, &(size_t){0}));
    assert_contains(written, part);
    free(written);
    case_free(c);
}

static void a_float_is_rounded_once(void **state) {
    // Through F32, this number would land on a tie, and go down to 1.
    assert_written_as("lockstep 4\nx = input BF16 [] {1.00390625000001}", "bf16[] {1.0078125}");
    assert_written_as("lockstep 4\nx = input f16[3] {65519, 65520, 0x7d01}",
                      "{65504, inf, 0x7d01}");
}

static void an_f32_case_keeps_its_format(void **state) {
    assert_written_as("lockstep 4\nx = input f32[] {1}", "lockstep 1\nx = input [] {1}");
    assert_written_as("lockstep 1\nx = input [] {1}\ny = floor x", "lockstep 4\n");
    assert_written_as("lockstep 4\nerror = input u8[] {1}\nexpect error u8[] {1}",
                      "expect error u8[] {1}");
}

static void a_recipe_fills_its_range_and_no_more(void **state) {
    static const char *const recipes[] = {"iota", "bits 1", "uniform 1"};
    FOR_EACH_TYPE (type) {
        for (size_t i = 0; i < COUNT_OF(recipes); i++) {
            const char *range = type == LS_BOOL ? "0,1" : type == LS_U8 ? "3,9" : "-8,7";
            test_case *c = parse(path_of("lockstep 4\nx = input %s[512] range=[%s] %s",
                                         ls_types[type].name, range, recipes[i])
                                     .text);
            domain values = c->nodes[0].values;
            float cells[512];
            source_fill(c->nodes, COUNT_OF(cells), 0, cells);
            double highest = -INFINITY;
            for (size_t k = 0; k < COUNT_OF(cells); k++) {
                assert_true(domain_holds(values, cells[k]));
                highest = fmax(highest, ls_number_of(type, cells[k]));
            }
            assert_true(highest > 0.9 * ls_number_of(type, values.most));
            case_free(c);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_float_is_rounded_once),
        cmocka_unit_test(an_f32_case_keeps_its_format),
        cmocka_unit_test(a_recipe_fills_its_range_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
