/* Usage: replay [--harass] CASE|DIR...
 *
 * Checks cases in this process. With --harass, each small one is checked again and again with the
 * first allocation failing, then the second, and so on, and every such verdict must be a limit; the
 * linker sends the allocations here. Its calls are then made with each argument spoiled. */
#include "oracle/case/file.h"
#include "oracle/case/find.h"
#include "oracle/case/read.h"
#include "oracle/check/check.h"
#include "oracle/check/report.h"
#include "tests/replay/misuse.h"

#include <stdlib.h>
#include <string.h>

#define SMALL_BYTES 2.5e4

typedef struct replay {
    bool harasses;
    long passed, failed, starved;
} replay;

static _Thread_local long allowance = -1; /* allocations before the one that fails */

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        return allowance-- == 0 ? NULL : __real_##name arguments;                                  \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(ls_arena_new, (ls_arena * arena, size_t count, size_t size), (arena, count, size))
WRAP(ls_arena_grow, (ls_arena * arena, void *old, size_t count, size_t size),
     (arena, old, count, size))
WRAP(ls_arena_copy, (ls_arena * arena, void *old, size_t count, size_t size),
     (arena, old, count, size))
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

static verdict check_text(const char *text, size_t length, double max_memory) {
    case_error error;
    verdict v;
    test_case *c = case_read(text, length, &error);
    if (c)
        check_case(c, &(check_options){.backend = &fast_backend, .max_memory = max_memory}, &v);
    else
        verdict_from_case_error(&v, &error);
    case_free(c);
    return v;
}

static bool survives_starving(replay *r, const char *where, const char *text, size_t length) {
    for (long successes = 0;; successes++, r->starved++) {
        allowance = successes;
        verdict v = check_text(text, length, SMALL_BYTES);
        bool has_failed = allowance < 0;
        allowance = -1;
        if (!has_failed || v.outcome != OUTCOME_LIMIT) {
            if (has_failed)
                printf("%s: allocation %ld fails, and the verdict is %s\n", where, successes + 1,
                       outcome_table[v.outcome].name);
            return !has_failed;
        }
    }
}

static bool refuses_misuse(const char *where, const char *text, size_t length) {
    verdict v = check_text(text, length, SMALL_BYTES);
    case_error error;
    test_case *c = v.outcome == OUTCOME_OK && !v.refusal ? case_read(text, length, &error) : NULL;
    const char *accepted = c ? first_accepted_misuse(c) : NULL;
    if (accepted)
        printf("%s: not refused as it should be: %s\n", where, accepted);
    case_free(c);
    return !accepted;
}

static void visit(void *context, const char *where, const char *trouble) {
    replay *r = context;
    case_error error;
    size_t length;
    char *text = trouble ? NULL : case_file_load(where, &length, &error);
    verdict v = {.outcome = OUTCOME_UNREADABLE, .message = "cannot read it"};
    if (text)
        v = check_text(text, length, 0x1p32);
    if (v.outcome != OUTCOME_OK)
        report_verdict(stdout, where, &v);
    bool passes = text && v.outcome == OUTCOME_OK &&
                  (!r->harasses || (survives_starving(r, where, text, length) &&
                                    refuses_misuse(where, text, length)));
    ++*(passes ? &r->passed : &r->failed);
    free(text);
}

int main(int argc, char **argv) {
    replay r = {.harasses = argc > 1 && strcmp(argv[1], "--harass") == 0};
    for (int i = 1 + r.harasses; i < argc; i++)
        find_cases(argv[i], visit, &r);
    printf("%ld passed, %ld failed, with %ld allocations refused\n", r.passed, r.failed, r.starved);
    return r.failed > 0 || r.passed == 0 || (r.harasses && r.starved == 0);
}
