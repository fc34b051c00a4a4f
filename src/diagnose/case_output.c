#include "diagnose/case_output.h"

#include "framework/framework.h"
#include "journal/captured.h"
#include "os/fs.h"

struct reader {
    struct observer *observer;
    const char *name;
    struct buffer *text;
};

static void ignore_outcome(void *context, const struct outcome *outcome)
{
    (void)context, (void)outcome;
}

static void read_line(void *context, const char *line, size_t length)
{
    struct reader *reader = context;
    const struct line_parts parts =
        reader->observer->framework->read_line(reader->observer, line, length);
    if (str_equal(reader->observer->printing_case, reader->name))
        buffer_add_bytes(reader->text, line, parts.own);
}

/* Returns whether the log shows where its cases start. */
static bool read_marked(struct arena *arena, const struct framework *framework,
                        const struct buffer *log, const char *name, struct buffer *text)
{
    if (!framework || !framework->log_signs)
        return false;
    struct reader reader = {framework_observe(arena, framework, OUTPUT_RECORDED,
                                              (struct observer_sink){.tell = ignore_outcome}),
                            name, text};
    struct lines lines = lines_new(arena, read_line, &reader);
    lines_feed(&lines, log->data, log->length);
    lines_finish(&lines);
    return reader.observer->shows_cases;
}

static bool read_process(struct arena *arena, const struct process_record *process,
                         const struct result *result, struct case_output *out, struct error *err)
{
    struct buffer log = buffer_new(arena);
    if (process->log && !fs_read(process->log, SIZE_MAX, &log, err))
        return false;
    bool has_others = result->is_case && (!process->cases || strpbrk(process->cases, ",-"));
    /* A leak, or a failed set-up, is outside the case that it fails. */
    bool may_be_outside =
        result->status == STATUS_NOT_RUN ||
        (!has_others && status_is_failure(result->status) && !result_detail(result)->file);
    if (result->is_case && !may_be_outside &&
        read_marked(arena, framework_named(process->framework), &log, result->name, &out->text))
        return true;
    has_others &= !may_be_outside;
    const char *own = has_others && process->captured
                          ? captured_find(arena, process->captured, result->place.index)
                          : NULL;
    own = str_or(own, has_others ? result_detail(result)->output : NULL);
    buffer_add_bytes(&out->text, str_or(own, log.data), own ? strlen(own) : log.length);
    if (has_others && log.length > 0)
        out->remark =
            own ? str_format(arena,
                             "this is what could be told to be the case's; its process printed %s",
                             process->log)
                : "its framework does not mark where a case's output starts, so this is all of its "
                  "process's; "
                  "a run with --split process keeps the cases apart";
    return true;
}

bool case_output_read(struct arena *arena, const struct job *job, const struct result *result,
                      struct case_output *out, struct error *err)
{
    const struct detail *detail = result_detail(result);
    const process_list processes = lookup_processes(arena, job, result);
    *out = (struct case_output){.text = buffer_new(arena)};
    VEC_EACH (process, &processes)
        if (!read_process(arena, *process, result, out, err))
            return false;
    if (processes.count > 0)
        return true;
    buffer_add(&out->text, str_or(detail->output, ""));
    return detail->output || (detail->log && fs_read(detail->log, SIZE_MAX, &out->text, err)) ||
           FAIL(err, "no output of %s was kept%s%s", result_title(arena, result),
                detail->message ? ": " : "", str_or(detail->message, ""));
}
