#include "run/session.h"

#include "os/signals.h"

void session_wait(struct session *session, double deadline)
{
    event_emit(&session->sink, &(struct event){.kind = EVENT_IDLE});
    supervisor_wait(session->supervisor, deadline);
}

const char *session_scratch(struct session *session, struct arena *arena)
{
    return str_format(arena, "%s/%zu", session->scratch, ++session->files);
}

bool session_is_cancelled(const struct session *session)
{
    return session->failing_fast || signals_stop_requested();
}

const char *session_cancel_reason(struct arena *arena)
{
    int number = signals_stop_requested();
    return number ? str_format(arena, "interrupted by %s", signals_describe(arena, number))
                  : "stopped by --fail-fast";
}
