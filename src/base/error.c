#include "base/error.h"

#include <errno.h>
#include <stdio.h>

PRINTF_LIKE(3, 0)
static void compose(struct error *err, const char *cause, const char *format, va_list arguments)
{
    struct arena scratch = {0};
    const char *text = str_vformat(&scratch, format, arguments);
    if (cause)
        text = str_format(&scratch, "%s: %s", text, cause);
    snprintf(err->message, sizeof err->message, "%s", text);
    arena_free(&scratch);
}

void error_write(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(err, NULL, format, arguments);
    va_end(arguments);
}

void error_write_context(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(err, err->message, format, arguments);
    va_end(arguments);
}

void error_write_errno(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(err, strerror(errno), format, arguments);
    va_end(arguments);
}
