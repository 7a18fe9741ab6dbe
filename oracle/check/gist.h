/* What stays the same in a runtime's message from one case to the next. */
#pragma once

#include <stddef.h>

typedef struct gist {
    char text[128];
} gist;

/* The message's words, an exception's type first, without its numbers, paths, punctuation and
 * whatever stands in quotes or brackets. */
gist gist_of(const char *message);

/* The same, with as many words as fit in `size` bytes. */
void write_gist(char *text, size_t size, const char *message);
