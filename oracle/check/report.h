/* A verdict as text for people: where, what, and what to do next. */
#pragma once

#include "oracle/check/verdict.h"

#include <stdio.h>

typedef struct shown_word {
    char text[56];
} shown_word;

/* Formats a word's value and its bits: "1 (0x3f800000)". */
shown_word report_word(ls_type type, float word);

/* Prints the verdict in one line, without its location or a newline. */
void report_headline(FILE *out, const verdict *v);

/* The whole report of a verdict other than OK, about the case at `path`. */
void report_verdict(FILE *out, const char *path, const verdict *v);
