/* DIR/report.html: one file that needs no other and runs no script. */
#pragma once

#include <stdbool.h>

enum {
    CAMPAIGN_FORMAT = 1,
};

/*
 * Writes the report from DIR's findings and, if it has one, its campaign.json. Says why on stderr
 * if it fails.
 */
bool report_write(const char *dir);
