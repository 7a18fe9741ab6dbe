/* Any text as Markdown that shows just that text. */
#pragma once

#include <stdio.h>

/* Within one line of prose. */
void markdown_text(FILE *out, const char *text);

/* As inline code, in one line. */
void markdown_code(FILE *out, const char *text);

/* As a block of code, with a blank line before it. */
void markdown_block(FILE *out, const char *language, const char *text);
