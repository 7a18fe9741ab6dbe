/* A call uses no more stack than the manual promises. */
#include "tests/support/support.h"

#include "oracle/case/instance.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    PROMISED_BYTES = 128 << 10,
    STACK_BYTES = 4 << 20,
    PAINT = 0xa7,
};

typedef struct run {
    const ls_program *program;
    const instance *built;
    ls_tensor *output;
    ls_status status;
    uintptr_t start; /* Where the stack stood before the call. */
} run;

static void *call_library(void *argument) {
    run *r = argument;
    r->start = (uintptr_t)__builtin_frame_address(0);
    r->status = ls_run(r->program, r->built->inputs, r->built->input_count, &r->output, 1,
                       &(ls_schedule){.threads = 1}, NULL);
    return NULL;
}

static size_t stack_used_by(const char *text) {
    test_case *c = parse(text);
    instance built;
    assert_true(instance_open(&built, c) && instance_load(&built, 0));
    ls_program *program = present(ls_lower(built.graph, c->outputs.items, 1, NULL));
    run r = {program, &built};
    unsigned char *stack = memset(present(aligned_alloc(4096, STACK_BYTES)), PAINT, STACK_BYTES);
    pthread_attr_t attributes;
    pthread_t thread;
    assert_true(pthread_attr_init(&attributes) == 0 &&
                pthread_attr_setstack(&attributes, stack, STACK_BYTES) == 0 &&
                pthread_create(&thread, &attributes, call_library, &r) == 0 &&
                pthread_join(thread, NULL) == 0);
    assert_int_equal(r.status, LS_OK);
    size_t untouched = 0;
    while (stack[untouched] == PAINT)
        untouched++;
    size_t used = r.start - (uintptr_t)(stack + untouched);
    pthread_attr_destroy(&attributes);
    free(stack);
    ls_tensor_free(r.output);
    ls_program_free(program);
    instance_close(&built);
    case_free(c);
    return used;
}

static void the_passes_with_the_largest_tiles_fit(void **state) {
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
    skip(); // A sanitizer's frames are larger.
#endif
#endif
    static const char *const cases[] = {
        "lockstep 5\nx = input [3000,3] iota\nw = param [3] iota\ns = sub w x\ny = exp s",
        "lockstep 5\nx = input [300,70] uniform 1\ny = swap x depth=0",
        "lockstep 5\nx = input [9,999] uniform 1\ny = softmax x axis=1",
        "lockstep 5\nx = input [999,5,2] uniform 1\ny = log_softmax x axis=1",
        "lockstep 5\nx = input [1,9,20,20] uniform 1\nw = param [9,9,3,3] uniform 2\ny = conv x w",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_in_range(stack_used_by(cases[i]), 1024, PROMISED_BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_passes_with_the_largest_tiles_fit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
