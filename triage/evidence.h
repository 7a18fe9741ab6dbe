/* What a finding records about its cause, and whether two findings have the same one. The records
 * alone decide that, so that folders can be merged without their backend. */
#pragma once

#include "triage/signature.h"

/* The key of finding.json for an array of fingerprints. The first is that of the reproducer, and
 * the others are those of the neighbours that fail for its cause. */
#define EVIDENCE "evidence"

/* The fingerprint of the failure that `w` saw. `long_axes` names a template's long axes, with
 * spaces between them, or is NULL if they are not known. */
json_t *fingerprint_of(const witness *w, const signature *cause, const char *long_axes);

bool have_same_cause(const json_t *first, const json_t *second);
