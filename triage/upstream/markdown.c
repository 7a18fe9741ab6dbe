#include "triage/upstream/markdown.h"

#include "oracle/support/printable.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static char *one_line(const char *text) {
    char *line = printable(text);
    for (char *end = line; (end = strchr(end, '\n'));)
        *end = ' ';
    return line;
}

void markdown_text(FILE *out, const char *text) {
    char *line = one_line(text);
    for (const char *at = line; *at; at++) {
        bool is_in_word =
            at > line && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("\\`*[]<>|&~#$@", *at) || (*at == '_' && !is_in_word))
            fputc('\\', out);
        fputc(*at, out);
    }
    free(line);
}

/* Writes at least `least` backticks, and more than the text has in a row. */
static void write_fence(FILE *out, const char *text, size_t least) {
    for (size_t run; (text = strchr(text, '`')); text += run) {
        run = strspn(text, "`");
        least = run < least ? least : run + 1;
    }
    while (least-- > 0)
        fputc('`', out);
}

void markdown_code(FILE *out, const char *text) {
    char *line = one_line(text);
    const char *gap = strchr(line, '`') || !line[0] ? " " : "";
    write_fence(out, line, 1);
    fprintf(out, "%s%s%s", gap, line, gap);
    write_fence(out, line, 1);
    free(line);
}

void markdown_block(FILE *out, const char *language, const char *text) {
    char *shown = printable(text);
    size_t length = strlen(shown);
    fputc('\n', out);
    write_fence(out, shown, 3);
    fprintf(out, "%s\n%s%s", language, shown, length > 0 && shown[length - 1] == '\n' ? "" : "\n");
    write_fence(out, shown, 3);
    fputc('\n', out);
    free(shown);
}
