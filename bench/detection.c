/* After how many cases each planted fault first fails. The targets that make cases take turns, with
 * no engine: a case is fresh, or an edit of the target's last. So the counts do not depend on the
 * machine's load. Usage: bench-detection SEED MOST_CASES FAULT... */
#include "fuzz/generate/motif_plan.h"
#include "fuzz/generate/mutate.h"
#include "fuzz/targets/target.h"
#include "oracle/backends/faulty/faulty.h"
#include "oracle/check/check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LIST_TARGET(name) &name##_target,
static const fuzz_target *const targets[] = {EACH_TARGET(LIST_TARGET) NULL};
enum {
    TARGET_SLOTS = sizeof targets / sizeof(const fuzz_target *)
};

static bool fails(const test_case *c, const char *faults) {
    static const check_terms strict;
    verdict v;
    check_case(
        c,
        &(check_options){faulty_backend(faults), 0x1p30, .terms = &strict, .skips_locating = true},
        &v);
    return verdict_status(&v) == STATUS_FINDING;
}

/* Writes the name of the backend that has all the faults. Returns false if there is none. */
static bool join(char *const *faults, int count, char names[BACKEND_NAME_BYTES]) {
    size_t used = 0;
    for (int i = 0; i < count && used < BACKEND_NAME_BYTES; i++)
        used += (size_t)snprintf(names + used, BACKEND_NAME_BYTES - used, "%s%s", i > 0 ? "+" : "",
                                 faults[i]);
    return count > 0 && used < BACKEND_NAME_BYTES && faulty_backend(names);
}

int main(int argc, char **argv) {
    char **faults = argv + 3;
    int left = argc - 3;
    char names[BACKEND_NAME_BYTES];
    if (!join(faults, left, names)) {
        fputs("Usage: bench-detection SEED MOST_CASES FAULT...\n", stderr);
        return 2;
    }
    dice d = {strtoull(argv[1], NULL, 10)};
    uint64_t most = strtoull(argv[2], NULL, 10);
    static char texts[TARGET_SLOTS][MOST_INPUT_BYTES];
    size_t lengths[TARGET_SLOTS] = {0};
    static motif_turns turns;
    size_t at = 0;
    for (uint64_t cases = 0; left > 0 && cases < most; at = targets[at + 1] ? at + 1 : 0) {
        if (!targets[at]->cases)
            continue;
        profile wanted = *targets[at]->cases;
        wanted.turns = &turns;
        lengths[at] = mutate(&wanted, random_bits(&d), (bytes){texts[at], lengths[at]}, (bytes){0},
                             texts[at], MOST_INPUT_BYTES);
        test_case *c = read_bytes((bytes){texts[at], lengths[at]});
        cases++;
        for (int i = c && fails(c, names) ? left : 0; i-- > 0;) {
            if (!fails(c, faults[i]))
                continue;
            printf("%-22s %8" PRIu64 " in %s\n", faults[i], cases, targets[at]->name);
            faults[i] = faults[--left];
            join(faults, left, names);
        }
        case_free(c);
    }
    for (int i = 0; i < left; i++)
        printf("%-22s   missed\n", faults[i]);
    return 0;
}
