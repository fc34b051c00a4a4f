#include "model/event.h"

void project_changes_to_json(struct arena *arena, cJSON *object,
                             const project_change_list *projects)
{
    cJSON *changed = json_add_array(arena, object, "changed");
    cJSON *affected = json_add_array(arena, object, "affected");
    VEC_EACH (project, projects) {
        json_add_string(arena, changed, NULL, project->is_changed ? project->name : NULL);
        json_add_string(arena, affected, NULL, project->is_affected ? project->name : NULL);
    }
}

PRINTF_LIKE(4, 0)
static void emit_notice(const struct event_sink *sink, enum event_kind kind, struct notice notice,
                        const char *format, va_list arguments)
{
    struct arena scratch = {0};
    notice.message = str_vformat(&scratch, format, arguments);
    event_emit(sink, &(struct event){kind, .notice = notice});
    arena_free(&scratch);
}

void event_notice(const struct event_sink *sink, enum verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_notice(sink, EVENT_NOTICE, (struct notice){.verdict = verdict}, format, arguments);
    va_end(arguments);
}

void event_note(const struct event_sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_notice(sink, EVENT_NOTICE, (struct notice){.in_summary = true}, format, arguments);
    va_end(arguments);
}

void event_rerun(const struct event_sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_notice(sink, EVENT_NOTICE, (struct notice){.is_rerun = true}, format, arguments);
    va_end(arguments);
}

void event_status(const struct event_sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_notice(sink, EVENT_STATUS, (struct notice){0}, format, arguments);
    va_end(arguments);
}

void event_warning(const struct event_sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_notice(sink, EVENT_NOTICE, (struct notice){.warning = true}, format, arguments);
    va_end(arguments);
}

const char *notice_kind(const struct notice *notice)
{
    return notice->verdict != VERDICT_PASSED ? verdict_name(notice->verdict)
           : notice->warning                 ? "warning"
                                             : "note";
}
