#include "journal/reader.h"

#include "journal/record.h"
#include "os/fs.h"

enum {
    HEADER_LIMIT = 256 * 1024
};

struct reader {
    const char *path;
    const struct event_sink *sink;
    struct arena *arena;
    struct arena scratch;
    struct buffer partial;
    size_t line;
    size_t records;
    size_t first_damaged; /* a line number, or 0 */
    const char *open_run;
    bool started;
    bool finished;
    const char *refusal;
};

bool journal_recognise(const char *start)
{
    static const char first[] = "{\"version\":1,\"type\":\"rtest-journal\"";
    start = str_or(str_after(start, "\xef\xbb\xbf"), start);
    const char *type = strstr(start, "\"rtest-journal\"");
    return (*start && str_starts(first, start)) ||
           (*start == '{' && type && type < start + strcspn(start, "\n"));
}

static bool accept_header(struct reader *reader, const cJSON *record)
{
    unsigned version = json_count(record, "version");
    if (!str_equal(json_string(record, "type"), "rtest-journal") || version == 0)
        reader->refusal = "not an rtest journal";
    else if (version > JOURNAL_VERSION)
        reader->refusal =
            str_format(reader->arena, "a journal of version %u needs a newer rtest", version);
    reader->started = true;
    return !reader->refusal;
}

static void read_line(struct reader *reader, const char *text, size_t length)
{
    reader->line++;
    if (reader->refusal || strspn(text, WHITE_SPACE) >= length)
        return;
    arena_reset(&reader->scratch);
    cJSON *record = json_parse(&reader->scratch, text, length, NULL);
    bool is_first = !reader->started;
    if (is_first && !accept_header(reader, record))
        return;

    struct event event;
    enum record_reading reading = record_decode(&reader->scratch, record, &event);
    if (reader->finished ||
        (reading == RECORD_EVENT && event.kind == EVENT_JOB_STARTED && !is_first))
        reading = RECORD_DAMAGED;
    bool lost_lines = reading == RECORD_EVENT && event.kind == EVENT_JOB_FINISHED &&
                      json_number(record, "records") != (double)reader->records;
    reader->records++;
    if ((reading == RECORD_DAMAGED || lost_lines) && !reader->first_damaged)
        reader->first_damaged = reader->line;
    if (reading != RECORD_EVENT)
        return;
    if (event.kind == EVENT_RUN_STARTED || event.kind == EVENT_RUN_FINISHED)
        reader->open_run =
            event.kind == EVENT_RUN_STARTED ? str_copy(reader->arena, event.run.name) : NULL;
    reader->finished = event.kind == EVENT_JOB_FINISHED;
    event_emit(reader->sink, &event);
}

/* A record may be of any length, so this does not use `struct lines`, which cuts long ones. */
static void feed(void *context, const char *bytes, size_t length)
{
    struct reader *reader = context;
    for (const char *newline; !reader->refusal && (newline = memchr(bytes, '\n', length));) {
        size_t size = (size_t)(newline - bytes) + 1;
        buffer_add_bytes(&reader->partial, bytes, size);
        read_line(reader, reader->partial.data, reader->partial.length);
        buffer_truncate(&reader->partial, 0);
        bytes += size;
        length -= size;
    }
    if (!reader->refusal)
        buffer_add_bytes(&reader->partial, bytes, length);
}

static void report_damage(const struct reader *reader)
{
    if (reader->first_damaged)
        event_emit(
            reader->sink,
            &(struct event){
                EVENT_NOTICE,
                .notice = {str_format(reader->arena,
                                      "%s:%zu: the journal is damaged; results may be missing",
                                      reader->path, reader->first_damaged),
                           VERDICT_INCOMPLETE, .is_damage = true}});
    if (!reader->finished)
        event_notice(reader->sink, VERDICT_INCOMPLETE, "%s:%zu: the journal is cut off%s%s%s",
                     reader->path, reader->line + 1, reader->open_run ? " in run '" : "",
                     str_or(reader->open_run, ""), reader->open_run ? "'" : "");
}

static bool read_start(const char *path, struct reader *reader, struct error *err)
{
    struct buffer start = buffer_new(reader->arena);
    /* A longer file fails the read, but leaves its start. */
    if (!fs_read(path, HEADER_LIMIT, &start, err) && start.length == 0)
        return false;
    feed(reader, start.data, MIN(strcspn(start.data, "\n") + 1, start.length));
    return true;
}

static bool read_journal(const char *path, const struct event_sink *sink, bool only_header,
                         struct error *err)
{
    struct arena arena = {0};
    struct reader reader = {
        .path = path, .sink = sink, .arena = &arena, .partial = buffer_new(&arena)};
    bool ok = only_header ? read_start(path, &reader, err) : fs_stream(path, feed, &reader, err);
    if (!reader.started && reader.partial.length > 0 && !journal_recognise(reader.partial.data))
        reader.refusal = "not an rtest journal";
    if (ok && reader.refusal)
        ok = FAIL(err, "%s:1: %s", path, reader.refusal);
    if (ok && !only_header)
        report_damage(&reader);
    arena_free(&reader.scratch);
    arena_free(&arena);
    return ok;
}

bool journal_read(const char *path, const struct event_sink *sink, struct error *err)
{
    return read_journal(path, sink, false, err);
}

bool journal_read_header(const char *path, const struct event_sink *sink, struct error *err)
{
    return read_journal(path, sink, true, err);
}
