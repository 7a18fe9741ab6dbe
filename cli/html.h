/* `oracle diff --html FILE`: each case's verdict, with a picture of its nodes. */
#pragma once

#include "cli/result.h"

typedef struct html {
    const char *path;
    FILE *file;
} html;

/* Both say on stderr why they fail. Opening refuses to overwrite a case or a model. */
bool html_open(html *page, const char *where);
bool html_close(html *page, const work_order *order, const tally *counts);

void html_add(html *page, const case_result *result);
