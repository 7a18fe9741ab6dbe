#include "oracle/support/status.h"

#include "oracle/support/printable.h"

#include <error.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local jmp_buf *recovery;

void fail_for_lack_of_memory(void) {
    if (recovery)
        longjmp(*recovery, 1);
    error(0, 0, "out of memory");
    exit(STATUS_TROUBLE);
}

void *required(void *pointer) {
    require(pointer);
    return pointer;
}

bool run_recoverably(void (*work)(void *context), void *context) {
    jmp_buf here;
    jmp_buf *outer = recovery;
    if (setjmp(here) != 0) {
        recovery = outer;
        return false;
    }
    recovery = &here;
    work(context);
    recovery = outer;
    return true;
}

void complain(int failure, const char *format, ...) {
    char raw[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    char *text = printable(raw);
    error(0, failure, "%s", text);
    free(text);
}
