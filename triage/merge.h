/* Joining the findings of several folders. */
#pragma once

#include <stdbool.h>

/* Gives `dir` one finding for each cause, with a member for each signature, that `from`, an
 * absolute path, has. Doing it again changes nothing. Says on stderr why it fails. */
bool findings_merge(const char *dir, const char *from);
