/* Keeping only as many cases as give the same coverage of `fast`, by libFuzzer's merge. Both return
 * the exit status. */
#pragma once

/* Deletes the cases that add no coverage from a campaign's corpus. */
int minimize_campaign(const char *dir);

/* Copies the cases to keep to `out`, under their own names. `paths` ends with NULL. */
int minimize_cases(char *const *paths, const char *out);
