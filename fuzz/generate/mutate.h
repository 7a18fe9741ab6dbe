/* The structure-aware mutator: case text in, case text out. */
#pragma once

#include "fuzz/generate/draft.h"

/* Bytes of any kind, with no NUL needed after them. */
typedef struct bytes {
    const void *start;
    size_t length;
} bytes;

/* The case that the bytes spell, for the caller to free, or NULL. */
test_case *read_bytes(bytes text);

/* Writes a case of at most `room` bytes to `out`, which may be where `text` lies, and returns its
 * length, or 0 if none fits. The case is `text` edited, or joined to `donor` if that is not empty,
 * or else a fresh one. It states the shapes or the refusal that are intended. */
size_t mutate(const profile *wanted, uint64_t seed, bytes text, bytes donor, void *out,
              size_t room);

/* The text of a fresh case, for the caller to free, or NULL if the profile allows none. */
char *fresh_case(const profile *wanted, uint64_t seed);
