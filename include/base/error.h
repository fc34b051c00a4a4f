/* Why a call failed. Fallible functions take one last, and fill it when they return false. */
#ifndef RTEST_BASE_ERROR_H
#define RTEST_BASE_ERROR_H

#include "base/str.h"

enum {
    ERROR_SIZE = 2048
};

struct error {
    char message[ERROR_SIZE];
};

void error_write(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts context in front of the message that is there. */
void error_write_context(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds ": " and the text of errno. */
void error_write_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same as expressions that are false, for `return FAIL(err, ...)`. */
#define FAIL(...) (error_write(__VA_ARGS__), false)
#define FAIL_CONTEXT(...) (error_write_context(__VA_ARGS__), false)
#define FAIL_ERRNO(...) (error_write_errno(__VA_ARGS__), false)

#endif
