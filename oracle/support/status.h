/* How a command ends. */
#pragma once

#include <stdbool.h>

enum {
    STATUS_CLEAN = 0,
    STATUS_FINDING = 1,
    STATUS_TROUBLE = 2,
};

/* Ends the command as out of memory or, inside run_recoverably, ends only that call. Workers and
 * fuzz targets do not use it when they allocate a case's cells, since they report that failure as a
 * verdict. */
_Noreturn void fail_for_lack_of_memory(void);

static inline void require(bool is_allocated) {
    if (!is_allocated)
        fail_for_lack_of_memory();
}

/* Returns `pointer`, which is required not to be NULL. */
void *required(void *pointer) __attribute__((returns_nonnull));

/* Calls `work`, and returns false if it ran out of memory. What it had allocated is then lost. */
bool run_recoverably(void (*work)(void *context), void *context);

/* Prints a line on stderr, with the meaning of `failure` unless that is 0. The arguments may hold
 * any bytes. */
void complain(int failure, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Calls complain and yields false, for use in a return statement. */
#define complain_false(...) (complain(__VA_ARGS__), false)
