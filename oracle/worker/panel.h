/* The workers that judge a case together. */
#pragma once

#include "oracle/worker/worker.h"

/* Each worker starts when it is first needed. */
typedef struct panel {
    worker workers[SANITIZER_TOTAL];
    unsigned members; /* bit k: sanitizer k takes part */
} panel;

/* What a worker said. */
typedef struct ruling {
    verdict verdict;
    const worker *judge; /* NULL if no worker was needed; its log lasts until its next case */
} ruling;

enum {
    PANEL_USUAL = 1 << SANITIZER_NONE | 1 << SANITIZER_ADDRESS,
    PANEL_ALL = (1 << SANITIZER_TOTAL) - 1,
};

/* Of the wanted sanitized workers, those that are built take part. */
void panel_open(panel *p, unsigned wanted);
void panel_close(panel *p);

/* Runs the case on the members whose bits are in `among`. The first with something to report
 * decides, except that a sanitizer's account of a crash beats a bare signal. */
void panel_judge(panel *p, unsigned among, const work_order *order, ruling *result);

/* These return printable text for the caller to free. */
char *ruling_headline(const ruling *r);
char *ruling_log(const ruling *r);
char *ruling_report(const ruling *r, const char *case_path); /* The report includes the log. */
