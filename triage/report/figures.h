/* The report's pictures. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Which cells differ, from a finding's "picture". */
void draw_cells(FILE *out, const json_t *picture);

/* One key of a campaign's "history" over time, or with `as_rate` its growth a second. */
void draw_history(FILE *out, const json_t *history, const char *title, const char *key,
                  bool as_rate);

/* A campaign's "reach", as a table. */
void draw_reach(FILE *out, const json_t *campaign);

/* A campaign's "judged", as tables. That of the types has its own heading, and is left out for a
 * journal that counts none. */
void draw_sizes(FILE *out, json_t *judged);
void draw_types(FILE *out, json_t *judged);
