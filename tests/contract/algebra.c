/* `real-algebra` from both sides: a backend that really rewrites is never accused, and one that
 * goes too far is. */
#include "tests/support/support.h"

#include "fuzz/generate/mutate.h"
#include "fuzz/targets/target.h"
#include "oracle/backends/liberal/optimiser.h"
#include "oracle/case/file.h"

#include <stdlib.h>

enum {
    ROOM = 8192,
    CHAINS = 6000,
    GRAPHS = 1500,
};

static check_terms terms;

static int read_contract(void **state) {
    case_error error;
    size_t length;
    char *text =
        present(case_file_load(LOCKSTEP_SOURCE "/contracts/optimiser.contract", &length, &error));
    assert_true(contract_read(&terms.liberties, text, length, &error));
    free(text);
    return 0;
}

/* Words near one value cancel, words of every scale overflow, and the special ones obey no law. */
static void write_source(dice *d, FILE *out, int id, int spread) {
    static const char *const specials[] = {"inf", "-inf", "0", "-0", "nan", "3e38", "1e-45"};
    float scale = ldexpf(1, (int)random_between(d, -spread, spread));
    bool is_near_one = chance(d, 40);
    fprintf(out, "n%d = %s [3,3] cycle {", id, id == 0 ? "input" : "param");
    for (int64_t left = chance(d, 35) ? 1 : 9; left > 0; left--) {
        float word = (float)random_between(d, -(1 << 24), 1 << 24) * 0x1p-23F;
        if (spread > 20 && chance(d, 4))
            fputs(RANDOM_ITEM(d, specials), out);
        else
            fprintf(out, "%a", is_near_one ? 1 + word / 4096 : word * scale);
        fputs(left > 1 ? ", " : "}\n", out);
    }
}

/* Each op takes the one before it, so that there is much to rewrite. Every node is 3 by 3. */
static char *chain_of(dice d) {
    static const char *const binaries[] = {"add", "sub", "sub", "mul", "mul", "div", "matmul"};
    static const char *const unaries[] = {"neg", "exp", "log", "sqrt", "relu"};
    static const int spreads[] = {0, 0, 12, 50, 110};
    char *text;
    size_t length;
    FILE *out = present(open_memstream(&text, &length));
    int spread = RANDOM_ITEM(&d, spreads);
    fputs("lockstep 1\n", out);
    int id = 0;
    for (; id < 4; id++)
        write_source(&d, out, id, spread);
    for (int end = id + (int)random_between(&d, 2, 8); id < end; id++) {
        int other = (int)random_between(&d, 0, id - 1);
        bool turns = chance(&d, 30);
        if (chance(&d, 75))
            fprintf(out, "n%d = %s n%d n%d\n", id, RANDOM_ITEM(&d, binaries),
                    turns ? other : id - 1, turns ? id - 1 : other);
        else if (chance(&d, 50))
            fprintf(out, "n%d = %s n%d\n", id, RANDOM_ITEM(&d, unaries), id - 1);
        else if (chance(&d, 30))
            fprintf(out, "n%d = softmax n%d axis=1\n", id, id - 1);
        else
            fprintf(out,
                    "s%d = reduce_%s n%d axes=[%d] keep=1\nn%d = broadcast_to s%d shape=[3,3]\n",
                    id, chance(&d, 50) ? "sum" : "mean", id - 1, turns, id, id);
    }
    fclose(out);
    return text;
}

static bool raises_an_alarm(const char *text, const backend *b, const check_terms *under) {
    verdict v = verdict_escalated(text, b, under, ESCALATE_AS_NEEDED);
    assert_true(verdict_status(&v) == STATUS_FINDING || v.judged_cells + v.unjudged_cells > 0);
    return verdict_status(&v) == STATUS_FINDING;
}

static int count_alarms(const char *name, const check_terms *under, uint64_t chains) {
    int alarms = 0;
    FOR_SEEDS(d, chains) {
        char *text = chain_of(d);
        alarms += raises_an_alarm(text, optimiser_backend(name), under);
        free(text);
    }
    return alarms;
}

static void rewriting_raises_no_alarm(void **state) {
    FOR_SEEDS(d, CHAINS) {
        char *text = chain_of(d);
        if (raises_an_alarm(text, optimiser_backend(""), &terms))
            fail_msg("an alarm on\n%s", text);
        free(text);
    }
    FOR_SEEDS(d, GRAPHS) {
        char text[ROOM + 1];
        text[mutate(graph_target.cases, d.seed, (bytes){0}, (bytes){0}, text, ROOM)] = '\0';
        verdict v = verdict_escalated(text, optimiser_backend(""), &terms, ESCALATE_AS_NEEDED);
        if (verdict_status(&v) == STATUS_FINDING)
            fail_msg("an alarm on\n%s", text);
    }
}

static void the_backend_needs_real_algebra(void **state) {
    check_terms less = terms;
    less.liberties.ops[LIBERTY_ALGEBRA] = NO_OPS;
    less.liberties.ops[LIBERTY_ZERO_SIGN] = every_op();
    assert_true(count_alarms("", &less, 300) > 60);
}

static void going_too_far_is_caught(void **state) {
    for (const excess_info *each = overreaches; each->name; each++)
        if (count_alarms(each->name, &terms, 1500) == 0)
            fail_msg("optimiser:%s is not caught", each->name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rewriting_raises_no_alarm),
        cmocka_unit_test(the_backend_needs_real_algebra),
        cmocka_unit_test(going_too_far_is_caught),
    };
    return cmocka_run_group_tests(tests, read_contract, NULL);
}
