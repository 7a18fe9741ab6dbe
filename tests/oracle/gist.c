/* What is kept of a runtime's message. */
#include "tests/support/support.h"

#include "oracle/check/gist.h"

static void the_type_and_the_words_stay_and_the_particulars_go(void **state) {
    static const char *const samples[][2] = {
        {"ValueError: a model needs an op", "ValueError a model needs an op"},
        {"Http404: can't open /opt/x.so: 'n5' has shape [3, 4] at 0x7f00.",
         "Http404 can t open has shape at"},
        {"Fail: [ONNXRuntimeError] : 1 : FAIL : Non-zero status for \"y\"\nmore",
         "Fail FAIL Non-zero status for"},
        {"it's 'never closed", "it s never closed"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_string_equal(gist_of(samples[i][0]).text, samples[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_type_and_the_words_stay_and_the_particulars_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
