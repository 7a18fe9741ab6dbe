/* The result of running one file, and the totals over all files so far. */
#pragma once

#include "cli/model/notes.h"
#include "oracle/check/declines.h"
#include "oracle/worker/panel.h"

#include <stdio.h>

typedef struct case_result {
    const char *path;
    ruling ruling;
    const char *known_as; /* the name of a known finding that excuses it, or NULL */
    double seconds;
    node_row *nodes; /* The rows of the nodes that were judged one by one, or NULL. */
    size_t node_count;
    model_notes notes;
} case_result;

typedef struct tally {
    size_t by_status[STATUS_TROUBLE + 1];
    size_t estimated; /* How many of the agreeing cases were judged by their spread. */
    size_t trusting;  /* How many of them have trusted nodes. */
    size_t known, declined, unjudged, ignored_files;
    int64_t judged_cells, unjudged_cells;
    double least_error; /* the resolution of the agreeing case that was judged least sharply */
    op_set judged_ops, declined_ops;
    decline_table declines;
    char gap[512]; /* why the run as a whole is no pass, though no case is in trouble; or empty */
} tally;

void tally_add(tally *counts, const case_result *result);
size_t tally_cases(const tally *counts);

void result_free(case_result *result);

int result_status(const case_result *result);
void result_print(const case_result *result, FILE *out);

/* Copies the node table from the worker that ruled. */
void result_take_nodes(case_result *result);

/* Lines that say how the case was judged and name each faulty or trusted node, for the caller to
 * free. They are empty if intervals through the whole graph were all that it took. */
char *result_account(const case_result *result);

/* The same without the trusted nodes. */
char *result_method(const case_result *result);
