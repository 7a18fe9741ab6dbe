/* Words as text. Both directions need the C locale and the default floating-point environment. */
#pragma once

#include "lib/tensor/type.h"

#include <fenv.h>
#include <locale.h>
#include <stddef.h>

/* Saves the caller's locale and floating-point environment while this thread reads or writes
 * words. */
typedef struct word_scope {
    locale_t plain, callers_locale;
    fenv_t callers_environment;
} word_scope;

void word_scope_enter(word_scope *scope);
void word_scope_leave(const word_scope *scope);

/* Reads the `length` > 0 characters at `text`, which something other than a digit or a letter must
 * follow. Returns NULL, or why they are no cell of the type. */
const char *word_read(ls_type type, const char *text, size_t length, float *word);

typedef struct word_text {
    char text[24];
} word_text;

/* A short decimal that reads back, `inf`, `nan`, or the raw bits of another NaN. */
word_text word_format(float word);

/* Works like word_format for a cell of any type. */
word_text cell_format(ls_type type, float cell);

/* The cell's packed bits in hexadecimal. */
word_text cell_format_bits(ls_type type, float cell);
