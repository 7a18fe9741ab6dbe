/* What a campaign says: plain lines on stdout and in its log, and a live line on a terminal. */
#pragma once

#include "fuzz/campaign/state.h"

void say(campaign *c, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints trouble on stderr. The campaign can no longer end clean. */
void report_trouble(campaign *c, const char *format, ...) __attribute__((format(printf, 2, 3)));

/*
 * Prints on stderr something that was not tested. The campaign can no longer end clean, but its
 * findings still decide the exit status.
 */
void report_gap(campaign *c, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints the last lines of an engine's log on stderr. */
void quote_log(campaign *c, const char *where);

/*
 * Rewrites the terminal's status line. With `for_the_record` the line also goes in the log, and on
 * a stdout that is no terminal.
 */
void show_status(campaign *c, const char *line, bool for_the_record);
