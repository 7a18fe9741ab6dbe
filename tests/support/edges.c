#include "tests/support/edges.h"

#include "oracle/support/files.h"

check_terms terms_of(const char *statements) {
    check_terms terms = {0};
    case_error error;
    path text = path_of("contract %d\n%s", CONTRACT_FORMAT, statements);
    if (!contract_read(&terms.liberties, text.text, strlen(text.text), &error))
        fail_msg("%s", error.message);
    return terms;
}

verdict verdict_on(const char *statements, const char *graph, const char *word) {
    check_terms terms = terms_of(statements);
    return verdict_under(path_of("lockstep 6\n%s\nexpect y [] {%s}", graph, word).text,
                         &ref_backend, &terms);
}

void check_edges(const edge *samples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        verdict inside = verdict_on(samples[i].contract, samples[i].graph, samples[i].inside);
        if (verdict_status(&inside) == STATUS_FINDING ||
            inside.judged_cells + inside.unjudged_cells == 0)
            fail_msg("%s refuses %s", samples[i].contract, samples[i].inside);
        if (verdict_on(samples[i].contract, samples[i].graph, samples[i].outside).outcome !=
            OUTCOME_FAILED_EXPECT)
            fail_msg("%s allows %s", samples[i].contract, samples[i].outside);
    }
}
