/* Printing into a string that grows. Unlike open_memstream's, its stream reports a failed
 * allocation as an error, so that no text is silently lost. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* A text_buffer must not be moved or copied while it is open. */
typedef struct text_buffer {
    FILE *out;
    char *text;
    size_t length, capacity;
} text_buffer;

bool text_open(text_buffer *buffer);

/* The text with a NUL after it, for the caller to free, or NULL if memory ran out. */
char *text_close(text_buffer *buffer, size_t *length);
