/* Telling whether a case fails only for causes that are known. */
#pragma once

#include "triage/triage.h"

/* The name of a finding in `known` if every failure of the case comes down to one there, or NULL.
 *
 * A failure can hide others, so the node of each known one is frozen and the case is run again. If
 * that brings a new one to light, or ends in trouble, the case is not excused. `*rest` is then the
 * frozen case, for the caller to free, and otherwise NULL. */
const char *recognise(const triager *t, json_t *known, const char *text, size_t length,
                      char **rest);
