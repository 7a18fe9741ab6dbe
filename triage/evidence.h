/* What a finding records about its cause. docs/findings.md, "Variants", says how that is used. */
#pragma once

#include "triage/signature.h"

/* The key of finding.json for an array of fingerprints. The first is that of the reproducer, and
 * the others are those of the neighbours that fail for its cause. */
#define EVIDENCE "evidence"

/* The fingerprint of the failure that `w` saw. `long_axes` names a template's long axes, with
 * spaces between them, or is NULL if they are not known. */
json_t *fingerprint_of(const witness *w, const signature *cause, const char *long_axes);
