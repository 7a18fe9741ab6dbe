/* The case reader and writer. */
#include "tests/support/support.h"

#include "fuzz/generate/words.h"
#include "oracle/case/difference.h"
#include "oracle/case/read.h"
#include "oracle/case/template.h"
#include "oracle/case/word_text.h"
#include "oracle/case/write.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

#define HEAD "lockstep 1\nx = input [2] iota\n"
#define HEAD_7 "lockstep 7\nx = input [2] iota\n"
#define HEAD_2 "lockstep 2\ndim n=8\n"

static void errors_give_place_and_cause(void **state) {
    static const struct {
        const char *text, *place, *cause;
    } samples[] = {
        {"", "1:1", "`lockstep 1`"},
        {"lockstep 8\n", "1:10", "newer"},
        {"lockstep 1\n", "2:1", "a node"},
        {"\xff\xfel", "1:1", "UTF-16"},
        {HEAD "y = frob x", "3:5", "unknown op `frob`"},
        {HEAD "x = neg x", "3:1", "already defined on line 2"},
        {HEAD "y = descend x x", "3:16", "needs `lr=`"},
        {HEAD "y = descend x x lr=1 lr=2", "3:22", "twice"},
        {HEAD "y = neg x lr=1", "3:11", "no key `lr`"},
        {HEAD "y = softmax_grad x x count=1 single=2", "3:37", "0 or 1"},
        {HEAD "y = param [-1] iota", "3:12", "negative"},
        {HEAD "y = param [1] {0x10}", "3:16", "ambiguous"},
        {HEAD "y = param [1] {1.5f}", "3:16", "not a word"},
        {HEAD "y = param [1] {\xe2\x88\x92"
              "1}",
         "3:16", "typographic"},
        {HEAD "y = param [2] {1,\n2", "3:15", "never closed"},
        {HEAD "y = param [1] bits 18446744073709551616", "3:20", "64 bits"},
        {HEAD "output y", "3:8", "no node is called `y`"},
        {HEAD "output x\r\noutput x", "4:1", "first is on line 3"},
        {HEAD "schedule threads=1025", "3:18", "at most 1024"},
        {HEAD "schedule offset=1", "3:10", "no key `offset`"},
        {HEAD "setup layout=diagonal", "3:14", "`transposed`"},
        {HEAD "expect error oops", "3:14", "unknown kind"},
        {HEAD "expect x [2] {1}", "3:14", "the list holds 1"},
        {HEAD "expect x [2] xxh3=12", "3:19", "16 hex digits"},
        {HEAD "y = param [2,2] iota pad=1", "3:22", "needs `lockstep 2`"},
        {HEAD "dim n=2", "3:1", "needs `lockstep 2`"},
        {HEAD "y = neg x as=out", "3:11", "needs `lockstep 7`"},
        {HEAD "setup opset=18", "3:7", "needs `lockstep 7`"},
        {HEAD_7 "y = neg x as=backwards", "3:14", "one of: float int"},
        {HEAD_7 "y = neg x as=out as=method", "3:18", "stands once"},
        {HEAD_7 "y = reduce_sum x as=out keep=1", "3:25", "after the other keys"},
        {HEAD_7 "setup opset=10", "3:13", "at least 11"},
        {HEAD_2 "x = input [n,m] iota", "3:14", "no earlier `dim` is called `m`"},
        {HEAD_2 "x = input [n,2] iota order=[1,1]", "3:28", "each of the 2 axes once"},
        {HEAD_2 "x = input [n,2] iota order=[0]", "3:28", "each of the 2 axes once"},
        {HEAD_2 "x = input [n,2] iota pad=-1", "3:26", "from 0 to"},
        {HEAD_2 "x = input [n,2] iota pad=1 pad=1", "3:28", "twice"},
        {HEAD_2 "dim n=4", "3:5", "already"},
        {HEAD_2 "dim m=12 multiple=8", "3:5", "rules out"},
        {HEAD_2 "dim m=12 multiple=0", "3:19", "from 1"},
        {HEAD_2 "dim m=12 step=2", "3:10", "`multiple=`"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        case_error error;
        assert_null(case_read(samples[i].text, strlen(samples[i].text), &error));
        assert_int_equal(error.kind, CASE_SYNTAX);
        assert_contains(error.message, samples[i].cause);
        char place[32];
        snprintf(place, sizeof place, "%d:%d", error.at.line, error.at.column);
        assert_string_equal(place, samples[i].place);
    }
}

static void how_a_file_was_saved_makes_no_difference(void **state) {
    test_case *clean = parse("lockstep 1\nsetup fpmode=up\nx = input [2] {inf, 0x7fc00abc}\n"
                             "y = descend x x lr=1e3\nexpect error bad-axis\n");
    test_case *typed =
        parse("\xef\xbb\xbf\r\n# caf\xc3\xa9\r\nLOCKSTEP\t1 \r\n\r\nSetup FpMode = Up\r"
              "x=INPUT[ 2 ]{ +INF, # why\r\n 0X7FC00ABC, }\r\n"
              "\ty = Descend  x x LR=1E3\nEXPECT Error BAD-AXIS");
    assert_null(case_compare(clean, typed).what);
    case_free(clean);
    case_free(typed);
}

static void a_case_is_written_in_the_oldest_format_that_holds_it(void **state) {
    static const char *const texts[] = {
        "lockstep 1\nx = input [2,3] iota\noutput x\n",
        "lockstep 2\nx = input [2,3] iota order=[1,0] pad=6\noutput x\n",
        ("lockstep 2\ndim n=8 least=0 most=64 multiple=4\nx = input [n,2] iota\n"
         "y = reshape x shape=[2,n]\noutput y\n"),
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        test_case *c = parse(texts[i]);
        char *written = present(case_write(c, (write_style){0}, &(size_t){0}));
        assert_string_equal(written, texts[i]);
        free(written);
        case_free(c);
    }
}

static bool fits_template(const char *pattern, const char *shape) {
    char text[96];
    snprintf(text, sizeof text, "lockstep 1\nx = input %s iota\n", shape);
    test_case *c = parse(text);
    bool fits = is_instance_of(c, template_of(pattern));
    case_free(c);
    return fits;
}

static void named_extents_vary_within_their_limits_and_numbers_do_not(void **state) {
    const char *named = "lockstep 2\nDIM a=8 Multiple=4 most=16\ndim b=8\ndim c=3 PINNED\n"
                        "x = input [a,b,b,c,5] iota\n";
    assert_true(fits_template(named, "[16,7,7,3,5]"));
    assert_false(fits_template(named, "[20,7,7,3,5]"));
    assert_false(fits_template(named, "[6,7,7,3,5]"));
    assert_false(fits_template(named, "[16,7,9,3,5]"));
    assert_false(fits_template(named, "[16,7,7,4,5]"));
    assert_false(fits_template(named, "[16,7,7,3,6]"));
    const char *unnamed = "lockstep 1\nx = input [8,8,1,5] iota\n";
    assert_true(fits_template(unnamed, "[2,2,1,0]"));
    assert_false(fits_template(unnamed, "[2,3,1,5]"));
    assert_false(fits_template(unnamed, "[8,8,2,5]"));
}

static void words_round_once_in_any_mode(void **state) {
    static const struct {
        const char *text;
        uint32_t word;
    } samples[] = {
        {"0.1", 0x3dcccccd},
        {"-0", 0x80000000},
        {"-nan", 0xffc00000},
        {"1e39", 0x7f800000},
        {"0x1p-150", 0},
        {"0x1.000001p-150", 1},                    // glibc's strtof gives 0
        {"1.00000005960464477539063", 0x3f800001}, // through a double it would be 1
        {"0x7fa00000", 0x7fa00000},
    };
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t i = 0; i < COUNT_OF(samples) * COUNT_OF(modes); i++) {
        char text[96];
        snprintf(text, sizeof text, "lockstep 1\nx = input [] {%s}", samples[i / 4].text);
        fesetround(modes[i % 4]);
        test_case *c = parse(text);
        assert_int_equal(fegetround(), modes[i % 4]);
        assert_int_equal(ls_word_of(c->nodes[0].data.words.items[0]), samples[i / 4].word);
        case_free(c);
    }
}

static void written_words_are_short_and_read_back(void **state) {
    assert_string_equal(word_format(0.1F).text, "0.1");
    assert_string_equal(word_format(0x1p-149F).text, "1e-45");
    assert_string_equal(word_format(ls_cell_of(0xffc00000)).text, "0xffc00000");
    FOR_SEEDS(d, 50000) {
        float word = special_word(&d);
        word_text written = word_format(word);
        float read = 0;
        assert_null(word_read(LS_F32, written.text, strlen(written.text), &read));
        assert_int_equal(ls_word_of(read), ls_word_of(word));
    }
}

static void later_runs_see_turned_data(void **state) {
    test_case *c = parse("lockstep 1\nx = input [4] iota at {0: 9}");
    float cells[4];
    source_fill(&c->nodes[0], 4, 5, cells);
    assert_true(words_equal((word_list){4, cells}, (word_list){4, (float[]){1, 2, 3, 9}}));
    assert_int_equal(splitmix64(0, 0), 0xe220a8397b1dcdaf);
    case_free(c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_give_place_and_cause),
        cmocka_unit_test(how_a_file_was_saved_makes_no_difference),
        cmocka_unit_test(a_case_is_written_in_the_oldest_format_that_holds_it),
        cmocka_unit_test(named_extents_vary_within_their_limits_and_numbers_do_not),
        cmocka_unit_test(words_round_once_in_any_mode),
        cmocka_unit_test(written_words_are_short_and_read_back),
        cmocka_unit_test(later_runs_see_turned_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
