#include "import/readers.h"

#include "base/text.h"
#include "import/ctest_log.h"
#include "import/last_test_log.h"
#include "import/text_file.h"
#include "import/timestamp.h"
#include "import/transcript.h"

enum {
    CITED_LINE_LIMIT = 200
};

struct log {
    struct arena *arena;
    struct lines lines;
    struct buffer clean;
    struct buffer held; /* the last line, which the next may continue */
    struct ctest_log ctest;
    struct last_test_log last_test;
    struct transcript transcript; /* of the programs outside ctest */
    const char *bad_ending;
};

/* A log does not hold a program's exit status, but a CI system's word on the step may. */
static bool tells_of_bad_ending(const char *line)
{
    static const char *const starts[] = {"##[error]Process completed with exit code",
                                         "##[error]The operation was canceled",
                                         "ERROR: Job failed",
                                         "Finished: FAILURE",
                                         "Finished: ABORTED",
                                         "rtest: failed",
                                         "rtest: incomplete"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (str_starts(line, starts[i]))
            return true;
    return strstr(line, "<failure ") != NULL; /* JUnit, with other text before it */
}

/* Undoes what copying from a web page or a terminal does: no-break spaces and padded lines. */
static void restore_spaces(struct buffer *line)
{
    size_t size = 0;
    for (size_t at = 0; at < line->length; at++) {
        bool is_no_break = line->data[at] == '\xc2' && line->data[at + 1] == '\xa0';
        at += is_no_break;
        line->data[size++] = is_no_break ? ' ' : line->data[at];
    }
    while (size > 0 && str_is_space(line->data[size - 1]))
        size--;
    buffer_truncate(line, size);
    buffer_add_char(line, '\n');
}

static void release_held(struct log *log)
{
    if (log->held.length == 0)
        return;
    restore_spaces(&log->held);
    const char *line = log->held.data;
    if (!log->bad_ending && tells_of_bad_ending(line))
        log->bad_ending = text_one_line(log->arena, str_trim(log->arena, line), CITED_LINE_LIMIT);
    if (!last_test_log_read(&log->last_test, line) && !ctest_log_read(&log->ctest, line))
        transcript_read(&log->transcript, line);
    buffer_truncate(&log->held, 0);
}

/* Cleaning turns a lone CR into a line break, so one line of the file may give several. */
static void read_line(void *context, const char *bytes, size_t length)
{
    struct log *log = context;
    buffer_truncate(&log->clean, 0);
    text_add_clean(&log->clean, bytes, length);
    if (!str_ends(log->clean.data, "\n"))
        buffer_add_char(&log->clean, '\n');
    bool continues;
    for (const char *line = timestamp_skip(log->clean.data, &continues); *line; continues = false) {
        size_t size = strcspn(line, "\n") + 1;
        if (continues && log->held.length > 0 && log->held.length < LINES_LIMIT)
            buffer_truncate(&log->held, log->held.length - 1);
        else
            release_held(log);
        buffer_add_bytes(&log->held, line, size);
        line += size;
    }
}

static void feed(void *context, const char *bytes, size_t length)
{
    struct log *log = context;
    lines_feed(&log->lines, bytes, length);
}

bool import_log(struct importer *importer, const char *path, struct error *err)
{
    struct arena *arena = importer->arena;
    struct log log = {.arena = arena,
                      .clean = buffer_new(arena),
                      .held = buffer_new(arena),
                      .ctest.importer = importer,
                      .transcript = transcript_new(arena)};
    log.last_test.ctest = &log.ctest;
    log.lines = lines_new(arena, read_line, &log);
    bool ok = text_file_stream(path, feed, &log, err);
    lines_finish(&log.lines);
    release_held(&log);
    last_test_log_finish(&log.last_test);
    ctest_log_finish(&log.ctest);
    importer_program(importer, NULL);
    transcript_report(&log.transcript, importer);
    if (ok && !log.ctest.was_seen && log.transcript.processes.count == 0)
        return FAIL(err,
                    "%s: not an rtest journal, JUnit, a GoogleTest report, or a log of GoogleTest, "
                    "ctest or OpenCL-CTS",
                    importer->path);
    if (ok && log.bad_ending && importer->failures == 0)
        importer_damage(importer, "no test failed, but the log says: %s", log.bad_ending);
    return ok;
}
