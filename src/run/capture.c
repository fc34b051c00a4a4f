#include "run/capture.h"

#include "base/path.h"

static void scan(void *context, const char *text, size_t length)
{
    const struct capture *capture = context;
    struct turn *turn = capture->turn;
    if (turn->regex_fault)
        return;
    struct line_match match = line_regex_search(turn->failure_regex, text, length);
    if (match.answer == REGEX_NO_MATCH)
        return;
    turn->regex_fault = turn_describe_match(turn, turn->arena, match);
    turn->regex_log = str_copy(turn->arena, capture->log_path);
}

void capture_open(struct capture *capture, struct arena *arena, struct turn *turn, const char *name,
                  bool live)
{
    *capture = (struct capture){
        .arena = arena,
        .turn = turn,
        .name = name,
        .live = live,
        .scans = live && turn->failure_regex,
        .excerpt = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL),
        .lines = lines_new(arena, scan, capture),
    };
    capture->lines.in_blocks = true;
}

static void warn_once(struct session *session, const struct error *err)
{
    if (!session->log_failed)
        event_warning(&session->sink, "logs are incomplete: %s", err->message);
    session->log_failed = true;
}

static void open_log(struct capture *capture)
{
    struct session *session = capture->turn->session;
    const char *path =
        str_format(capture->arena, "%s/%03zu-%s.log", session->logs, ++session->logs_made,
                   path_safe_name(capture->arena, capture->name));
    struct error err;
    capture->log = logfile_create(path, &err);
    if (capture->log)
        capture->log_path = path;
    else
        warn_once(session, &err);
}

void capture_add(struct capture *capture, const char *bytes, size_t length)
{
    struct session *session = capture->turn->session;
    if (capture->excerpt.total == 0 && session->logs)
        open_log(capture);
    if (capture->log) {
        logfile_add(capture->log, bytes, length);
        logfile_flush(capture->log);
    }
    excerpt_add(&capture->excerpt, bytes, length);
    if (capture->live)
        event_emit(&session->sink, &(struct event){EVENT_OUTPUT, .output = {bytes, length}});
    if (capture->scans)
        lines_feed(&capture->lines, bytes, length);
}

void capture_close(struct capture *capture)
{
    struct error err;
    lines_finish(&capture->lines);
    if (capture->log && !logfile_close(capture->log, &err))
        warn_once(capture->turn->session, &err);
    capture->log = NULL;
}
