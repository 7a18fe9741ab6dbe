#include "oracle/case/error.h"

#include <stdarg.h>
#include <stdio.h>

void case_error_set(case_error *error, case_trouble kind, const char *format, ...) {
    error->kind = kind;
    error->at = (position){0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

bool case_error_blame(case_error *error, const char *subject) {
    case_error old = *error;
    return case_fail(error, old.kind, "%.200s: %s", subject, old.message);
}
