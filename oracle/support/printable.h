/* Making file names and a worker's output safe to show. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* A copy for the caller to free, as valid UTF-8 in which U+FFFD stands for each bad byte and each
 * control character but tab and newline. */
char *printable(const char *text);

/* Prints the printable form of a line on stdout. */
void print_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Writes the printable form of the text, as text for XML or HTML. */
void write_markup_text(FILE *out, const char *text);

/* The text as one word of a shell command, for the caller to free. */
char *shell_word(const char *text);

typedef struct count_text {
    char text[32];
} count_text;

/* A count with commas between the thousands, as in "4,097", whatever the locale is. */
count_text format_count(int64_t count);
