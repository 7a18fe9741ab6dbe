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

/*
 * A finding may hold variants: whole findings of the same cause, in folders under its own. Its
 * *members* are its own reproducer and those variants. A variant's name is "FINDING/variants/NAME".
 */
#define FINDING_VARIANTS "variants"

/* The signature of the failure beside which a member was found, if no input has reduced to it. */
#define FINDING_FOUND_BESIDE "found_beside"

/* An object from each finding's name to its record, as finding_load gives it, or NULL. The gravest
 * come first, new before old within a rank, and the fixed ones last. */
json_t *findings_load(const char *dir);

/*
 * As findings_load, for an argument of --known, which may also be the findings folder itself or one
 * finding, and must exist.
 */
json_t *findings_load_known(const char *where);

/* Loads the finding.json in one finding's folder, with the whole record of each variant, or returns
 * NULL. */
json_t *finding_load(const char *folder);

/* A new object from the name of each member to a record of that member alone, with its own status.
 * They are in the order of findings_load. */
json_t *finding_members(const char *name, json_t *record);

/* Loads the members of all the findings, or returns NULL. */
json_t *members_load(const char *dir);

/* The name of the finding that a member belongs to. */
path finding_of_member(const char *name);

bool finding_is_fixed(const json_t *record);

/* The name of the finding that has this signature in a member that is not fixed, or NULL. Given
 * members in place of findings, it returns the member's name. */
const char *findings_match(json_t *findings, const char *signature_text);

/* The name of a member that is not fixed and has the same cause as the record, or NULL. */
const char *members_match_cause(json_t *members, const json_t *record);

/* Whether `known`, which may be NULL, has each member of the record that is not fixed. */
bool finding_is_known(json_t *known, json_t *record);

path finding_path(const char *dir, const char *name, const char *file);

/* Makes DIR/findings and waits for the sole right to change it, which lasts until the descriptor
 * is closed. Returns -1 on failure. */
int findings_lock(const char *dir);

/* The functions below need the lock from findings_lock. */

/* The name for a new variant of the finding that `member` belongs to. `name` may be a variant's. */
path variant_name(const char *member, const char *name);

/* Both create a member's folder atomically. `*name` gets a number if it is taken. */
bool finding_add(const char *dir, path *name, const json_t *record, const char *reduced,
                 const char *original, size_t original_length);
bool finding_copy(const char *dir, path *name, const json_t *record, const char *folder);

/* Saves the record of one member, and brings what its finding says of them all up to date. */
bool finding_update(const char *dir, const char *name, const json_t *record);
bool finding_remove(const char *dir, const char *name);
