#include "model/event.h"

PRINTF_LIKE(3, 0)
static void emit_notice(const struct event_sink *sink, struct notice notice, const char *format,
                        va_list arguments)
{
    struct arena scratch = {0};
    notice.message = str_vformat(&scratch, format, arguments);
    event_emit(sink, &(struct event){EVENT_NOTICE, .notice = notice});
    arena_free(&scratch);
}

void event_notice(const struct event_sink *sink, enum verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_notice(sink, (struct notice){.verdict = verdict}, format, arguments);
    va_end(arguments);
}

void event_warning(const struct event_sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_notice(sink, (struct notice){.warning = true}, format, arguments);
    va_end(arguments);
}
