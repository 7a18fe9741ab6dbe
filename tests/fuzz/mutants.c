#include "tests/fuzz/mutants.h"

#include "fuzz/generate/mutate.h"

void each_mutant(const profile *wanted, uint64_t count,
                 void (*look)(const instance *built, void *context), void *context) {
    char text[MOST_INPUT_BYTES + 1] = "";
    for (uint64_t seed = 0; seed < count; seed++) {
        size_t length = mutate(wanted, seed, (bytes){text, seed % 3 ? strlen(text) : 0}, (bytes){0},
                               text, MOST_INPUT_BYTES);
        assert_true(length > 0);
        text[length] = '\0';
        test_case *c = parse(text);
        instance built;
        assert_true(instance_open(&built, c));
        assert_true(c->expectation_count > 0 || instance_load(&built, 0));
        look(&built, context);
        instance_close(&built);
        case_free(c);
    }
}
