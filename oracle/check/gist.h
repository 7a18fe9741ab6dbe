/* What stays the same in a runtime's message from one case to the next. */
#pragma once

typedef struct gist {
    char text[128];
} gist;

/* The message's words, an exception's type first, without its numbers, paths, punctuation and
 * whatever stands in quotes or brackets. */
gist gist_of(const char *message);
