/* Reducing a case with a shell command as the test. */
#pragma once

#include "oracle/case/case.h"

/*
 * Reduces `c` while the command keeps the exit status that it gives on `c`, whatever that is. The
 * command gets a case's path in place of each `{}`, or else as its last argument. Returns the
 * reduced text for the caller to free, or NULL after saying why on stderr.
 */
char *reduce_by_command(const test_case *c, const char *command_line, double timeout,
                        double max_memory, double seconds);
