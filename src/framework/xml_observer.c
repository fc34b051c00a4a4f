#include "framework/xml_observer.h"

#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "framework/framework.h"
#include "os/fs.h"
#include "os/path.h"

void xml_observer_init(struct xml_observer *self, struct arena *arena,
                       const struct report_syntax *syntax)
{
    self->arena = arena;
    self->cases = (struct expected_cases){arena, .expected = &self->base.expected};
    self->console = (struct console_tally){arena, &self->cases, .message = buffer_new(arena)};
    struct buffer *buffers[] = {&self->line, &self->text, &self->captured, &self->remark};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        *buffers[i] = buffer_new(arena);
    report_tail_init(&self->tail, arena, syntax, self);
    arena_adopt(arena, &self->case_arena);
    recent_output_init(&self->recent, arena, &self->base);
}

void xml_observer_read_text(void *context, const char *text, size_t length)
{
    buffer_add_bytes(&((struct xml_observer *)context)->text, text, length);
}

/* A child that closed the document without a crash has returned into the framework and run the
 * remaining cases. Its parent now runs them again, and has the last word. */
void xml_observer_resume(void *context, bool was_closed)
{
    struct xml_observer *self = context;
    recent_output_flush(&self->recent);
    if (was_closed && !self->has_crashed) {
        self->has_forked = true;
        self->failed = 0;
    }
    self->has_crashed = false;
    self->sections.count = 0;
}

void xml_observer_catch_up(struct observer *observer)
{
    struct xml_observer *self = (struct xml_observer *)observer;
    if (!observer->expected.report)
        return;
    observer->is_live = true;
    recent_output_before_look(&self->recent);
    report_tail_read(&self->tail, observer->expected.report);
    recent_output_after_look(&self->recent);
}

const char *xml_observer_clean_line(struct xml_observer *self, const char *line, size_t length)
{
    buffer_truncate(&self->line, 0);
    text_add_clean(&self->line, line, length);
    buffer_truncate(&self->line, strcspn(self->line.data, "\n"));
    return self->line.data;
}

struct line_parts xml_observer_take_line(struct xml_observer *self, bool is_frameworks,
                                         const char *line, size_t length)
{
    if (is_frameworks)
        return (struct line_parts){0, 0};
    recent_output_add(&self->recent, line, length);
    return (struct line_parts){length, length};
}

const char *xml_observer_attribute(struct xml_observer *self, const struct xml_tag *tag,
                                   const char *name)
{
    return xml_tag_attribute(tag, &self->case_arena, name);
}

static int line_of(struct xml_observer *self, const struct xml_tag *tag)
{
    return number_leading(str_or(xml_observer_attribute(self, tag, "line"), ""));
}

static const char *name_of(struct xml_observer *self, const struct xml_tag *tag, const char *suite)
{
    return str_concat(&self->case_arena, suite, *suite ? "." : "",
                      str_or(xml_observer_attribute(self, tag, "name"), ""));
}

void xml_observer_skip_case(struct xml_observer *self, const struct xml_tag *tag, const char *suite,
                            const char *reason)
{
    self->base.sink.tell(self->base.sink.context,
                         &(struct outcome){name_of(self, tag, suite), .status = STATUS_SKIPPED,
                                           .message = reason, .is_disabled = true});
}

void xml_observer_open_case(struct xml_observer *self, const struct xml_tag *tag, const char *suite)
{
    struct arena *arena = &self->case_arena;
    arena_reset(arena);
    const char *name = name_of(self, tag, suite);
    self->file = xml_observer_attribute(self, tag, "filename");
    self->line_number = line_of(self, tag);
    size_t place = expected_cases_find(&self->cases, name, (uint32_t)self->line_number);
    if (place == CATALOG_NONE) {
        self->open = (struct outcome){.name = name,
                                      .tags = xml_observer_attribute(self, tag, "tags"),
                                      .suite = (uint16_t)(*suite ? strlen(suite) + 1 : 0)};
    } else {
        self->open = expected_cases_outcome(&self->cases, place);
        expected_cases_start(&self->cases, place);
    }
    self->open.order = ++self->base.started;
    self->skip = (struct outcome){0};
    self->sections = (str_list){0};
    self->remark_file = NULL;
    self->has_crashed = false;
    buffer_truncate(&self->captured, 0);
    self->base.open_case = self->open.name;
    self->base.activity++;
}

void xml_observer_open_remark(struct xml_observer *self, const struct xml_tag *tag)
{
    buffer_truncate(&self->remark, 0);
    self->remark_file = xml_observer_attribute(self, tag, "filename");
    self->remark_line = line_of(self, tag);
}

void xml_observer_add_text(struct xml_observer *self, struct buffer *to, const char *before,
                           const char *after)
{
    struct arena scratch = {0};
    const char *text = str_trim(&scratch, self->text.data);
    if (*text)
        buffer_printf(to, "%s%s%s", before, text, after);
    arena_free(&scratch);
}

/* A case that ran only because no selection can tell it from one that is expected. */
static bool has_come_along(const struct xml_observer *self)
{
    return self->open.position == 0 && self->base.expected.is_narrowed;
}

static void print(struct xml_observer *self, const char *lines, bool is_the_cases)
{
    if (self->has_no_console)
        self->base.sink.print(self->base.sink.context, lines,
                              is_the_cases && !has_come_along(self) ? self->open.name : NULL);
}

void xml_observer_close_remark(struct xml_observer *self, enum remark_kind kind)
{
    static const char *const labels[] = {
        [REMARK_WARNING] = "warning", [REMARK_FAILURE] = "failure", [REMARK_SKIP] = "skip"};
    if (kind == REMARK_NONE || !self->base.open_case)
        return;
    struct arena scratch = {0};
    if (kind == REMARK_FAILURE && self->sections.count > 0)
        buffer_printf(&self->remark, "\nin the section %s",
                      str_join(&scratch, &self->sections, " / "));
    const char *message = str_trim(&scratch, self->remark.data);
    if (kind != REMARK_WARNING)
        outcome_add_message(&self->case_arena, kind == REMARK_SKIP ? &self->skip : &self->open,
                            self->remark_file, self->remark_line, message);
    print(self,
          str_format(&scratch, "%s:%d: %s in %s:\n",
                     str_or(self->remark_file, str_or(self->file, "")),
                     self->remark_file ? self->remark_line : self->line_number, labels[kind],
                     self->open.name),
          false);
    print(self, str_concat(&scratch, message, "\n\n", ""), kind == REMARK_WARNING);
    arena_free(&scratch);
}

void xml_observer_add_output(struct xml_observer *self)
{
    size_t start = self->captured.length;
    xml_observer_add_text(self, &self->captured, "", "\n");
    if (self->base.open_case)
        print(self, self->captured.data + start, true);
}

static struct outcome with_place(const struct xml_observer *self, struct outcome outcome)
{
    outcome.line = outcome.file ? outcome.line : self->line_number;
    outcome.file = str_or(outcome.file, self->file);
    return outcome;
}

void xml_observer_close_case(struct xml_observer *self)
{
    struct observer *base = &self->base;
    struct outcome outcome = self->open;
    bool has_failed = status_is_failure(outcome.status);
    if (!base->open_case || self->has_crashed)
        return;
    base->open_case = NULL;
    base->ended++;
    base->activity++;
    if (has_come_along(self)) {
        self->has_ignored_failure |= has_failed;
        return;
    }
    if (outcome.status == STATUS_SKIPPED) {
        outcome.message = self->skip.message;
        outcome.file = self->skip.file;
        outcome.line = self->skip.line;
    }
    if (outcome.status != STATUS_PASSED)
        outcome = with_place(self, outcome);
    else
        outcome.file = NULL;
    outcome.output = self->captured.data;
    outcome.supersedes = self->has_forked;
    self->failed += has_failed;
    self->has_tolerated_failure |= outcome.status == STATUS_KNOWN_FAILURE;
    recent_output_tell(&self->recent, outcome);
}

static void read_own_line(void *context, const char *line, size_t length)
{
    struct observer *observer = context;
    observer->framework->read_line(observer, line, length);
}

const char *xml_observer_own_path(struct arena *arena, const struct launch *launch,
                                  const char *name)
{
    static const char *const streams[] = {"/dev/stdout", "/dev/stderr",     "/dev/fd/1",
                                          "/dev/fd/2",   "/proc/self/fd/1", "/proc/self/fd/2"};
    const char *path = name ? path_join(arena, launch->directory, name) : NULL;
    return path && str_find(streams, COUNT_OF(streams), path) == COUNT_OF(streams) ? path : NULL;
}

/* Returns whether what the reporter wrote has been read now, here or as the process's output. */
static bool read_own_file(struct xml_observer *self, const char *name)
{
    const char *path = xml_observer_own_path(self->arena, self->base.expected.launch, name);
    if (!path)
        return true;
    /* doctest runs without its file, if it cannot make that. */
    if (self->base.expected.shares_own_report ||
        (fs_exists(path) ? !fs_is_file(path) : !fs_is_directory(path_parent(self->arena, path))))
        return false;
    struct lines lines = lines_new(self->arena, read_own_line, self);
    fs_feed_lines(path, &(size_t){0}, &lines);
    lines_finish(&lines);
    return true;
}

struct conclusion xml_observer_conclude(struct xml_observer *self, const char *report,
                                        enum reporter_kind reporter, const char *own_file)
{
    struct observer *base = &self->base;
    if (report)
        report_tail_read(&self->tail, report);
    else if (own_file && reporter != REPORTER_OTHER && !read_own_file(self, own_file))
        reporter = REPORTER_OTHER;
    recent_output_flush(&self->recent);
    if (!self->tail.has_begun)
        return console_tally_conclude(&self->console, base, report ? REPORTER_CONSOLE : reporter);
    struct conclusion conclusion = {.began = true,
                                    .completed = self->tail.is_closed && !base->open_case,
                                    .itemised = true,
                                    .failed = self->failed > 0 || self->has_crashed,
                                    .explains_status = self->has_ignored_failure};
    conclusion.gave_up =
        conclusion.completed &&
        (self->failed > 0 || self->has_ignored_failure || self->has_tolerated_failure) &&
        self->cases.started < base->expected.cases.count;
    if (base->open_case) {
        conclusion.open = with_place(self, self->open);
        /* The signal that ends it is told as one more failure. A tag with ! may allow any. */
        conclusion.open_has_failed = self->open.failures.count > self->has_crashed &&
                                     !self->open.reason &&
                                     !strchr(str_or(self->open.tags, ""), '!');
        conclusion.open.output =
            recent_output_text(&self->recent, self->arena, self->captured.data);
    }
    return conclusion;
}
