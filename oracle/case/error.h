/* Why a case could not be read. */
#pragma once

#include "oracle/case/case.h"

typedef enum case_trouble {
    CASE_SYNTAX,
    CASE_LIMIT, /* a documented limit was exceeded, or memory ran out */
    CASE_UNREADABLE,
    CASE_UNSUPPORTED, /* a model that uses what no case can express */
} case_trouble;

enum {
    MESSAGE_BYTES = 2048, /* enough to name every op of ONNX */
};

typedef struct case_error {
    case_trouble kind;
    position at;
    char message[MESSAGE_BYTES];
} case_error;

/* Records an error that has no position. */
void case_error_set(case_error *error, case_trouble kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Calls case_error_set and yields false, for use in a return statement. */
#define case_fail(...) (case_error_set(__VA_ARGS__), false)

/* Puts "`subject`: " in front of the message. Yields false. */
bool case_error_blame(case_error *error, const char *subject);
