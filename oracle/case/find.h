/* Finding the cases that an argument names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether `path` is a regular file that is named *.case or that starts like a case, as a fuzzer's
 * files do. */
bool is_case_file(const char *path);

/* `trouble` is NULL for a file to run, and otherwise says what is wrong with `path`. */
typedef void case_visitor(void *context, const char *path, const char *trouble);

/* Visits `path` or, if it is a folder, each case below it, in order of name. Hidden files and
 * folders are left out, with a note on stderr. Returns the number of other files that were no case.
 */
size_t find_cases(const char *path, case_visitor *visit, void *context);

/* Visits, in order of name, the files and folders below `folder` that `wants` accepts. Finding none
 * is not an error. Returns how many it visited, and adds the number of files that it skipped to
 * `*ignored`. */
size_t find_below(const char *folder, bool (*wants)(const char *path), case_visitor *visit,
                  void *context, size_t *ignored);

bool is_folder(const char *path);

/* Compares without regard to letter case. `extension` starts with its dot. */
bool has_extension(const char *path, const char *extension);
