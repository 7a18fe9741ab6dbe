#include "cli/result.h"

#include <stdlib.h>

size_t tally_cases(const tally *counts) {
    const size_t *each = counts->by_status;
    return each[STATUS_CLEAN] + each[STATUS_FINDING] + each[STATUS_TROUBLE] + counts->known +
           counts->declined;
}

int result_status(const case_result *result) {
    return result->known_as ? STATUS_CLEAN : verdict_status(&result->ruling.verdict);
}

void result_print(const case_result *result, FILE *out) {
    char *report = ruling_report(&result->ruling, result->path);
    fputs(report, out);
    free(report);
}
