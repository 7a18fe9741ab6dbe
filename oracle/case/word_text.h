/* Words as text. Both directions need the C locale and the default floating-point environment. */
#pragma once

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
 * follow. Returns NULL, or why they are no word. */
const char *word_read(const char *text, size_t length, float *word);

typedef struct word_text {
    char text[24];
} word_text;

/* A short decimal that reads back, `inf`, `nan`, or the raw bits of another NaN. */
word_text word_format(float word);
word_text word_format_bits(float word);
