/* Joining campaigns: their findings, their corpora and their figures. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * Merges the campaigns in `sources` into `dir`. Doing it again changes nothing. Says on stderr why
 * it fails.
 */
bool campaigns_merge(const char *dir, const char *const *sources, size_t count);

/* Lists what a merged folder holds, and returns the exit status. `known` may be NULL. With
 * `lacks_a_part`, some campaign that should be among them is not, so the result cannot be clean. */
int pronounce_merged(const char *dir, json_t *known, bool lacks_a_part);
