/* The findings of a campaign or of a triage: a folder each under DIR/findings. docs/findings.md
 * gives the format. Each function that fails says why on stderr. */
#pragma once

#include "oracle/check/record.h"
#include "oracle/support/files.h"

enum {
    FINDING_FORMAT = 1,
};

#define FINDING_NEW "new"
#define FINDING_FAILING "still failing"
#define FINDING_FIXED "fixed"

/* An object from each finding's name to its finding.json, in order of name, or NULL. */
json_t *findings_load(const char *dir);

/*
 * As findings_load, for an argument of --known, which may also be the findings folder itself or one
 * finding, and must exist.
 */
json_t *findings_load_known(const char *where);

/* Loads the finding.json in one finding's folder, or returns NULL. */
json_t *finding_load(const char *folder);

/* The name of the finding with this signature that is not fixed, or NULL. */
const char *findings_match(json_t *findings, const char *signature_text);

/* Whether `known`, which may be NULL, has a finding with the record's signature that is not fixed.
 */
bool finding_is_known(json_t *known, const json_t *record);

path finding_path(const char *dir, const char *name, const char *file);

/* Makes DIR/findings and waits for the sole right to change it, which lasts until the descriptor
 * is closed. Returns -1 on failure. */
int findings_lock(const char *dir);

/* The functions below need the lock from findings_lock. */

/* Creates a finding's folder atomically. `*name` gets a number if it is taken. */
bool finding_add(const char *dir, path *name, const json_t *record, const char *reduced,
                 const char *original, size_t original_length);
bool finding_update(const char *dir, const char *name, const json_t *record);
bool finding_remove(const char *dir, const char *name);
