#include "judge/observation.h"

static bool has_sanitizer_report(const struct observation *self, const char *name)
{
    VEC_EACH (report, &self->sanitizer.reports)
        if (str_equal(report->printing_case, name))
            return true;
    return false;
}

static void seek_reports_in(struct observation *self, const struct outcome *outcome)
{
    const char *text = str_or(outcome->output, "");
    if (!sanitizer_may_report(text, strlen(text)))
        return;
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n");
        length += text[length] != '\0';
        sanitizer_read(&self->sanitizer, text, length, outcome->name);
    }
}

/* Of a case that runs in several rounds, one outcome is kept: its first failure, if it has one. */
static void collect(void *context, const struct outcome *outcome)
{
    struct observation *self = context;
    struct outcome *earlier = map_get(&self->by_name, outcome->name);
    bool failed = status_is_failure(outcome->status);
    self->has_skipped_case |= outcome->status == STATUS_SKIPPED && !outcome->is_disabled;
    if (outcome->is_unprinted)
        seek_reports_in(self, outcome);
    if (outcome->only_annotates) {
        if (earlier) {
            earlier->properties = tags_copy(self->arena, &outcome->properties);
            earlier->value_param = str_copy(self->arena, outcome->value_param);
        } else if (self->report_early) {
            self->report_early(self->context, outcome);
        }
        return;
    }
    if (!outcome->provisional && earlier &&
        (earlier->round != outcome->round || outcome->supersedes)) {
        if (outcome->supersedes || (failed && !status_is_failure(earlier->status)))
            *earlier = outcome_copy(self->arena, outcome);
        return;
    }
    bool is_reported = (!failed || outcome->provisional) && self->report_early &&
                       !has_sanitizer_report(self, outcome->name) &&
                       self->report_early(self->context, outcome);
    self->reported_cases += is_reported && !outcome->provisional;
    if (is_reported || outcome->provisional)
        return;
    struct outcome *copy = ARENA_NEW(self->arena, struct outcome);
    *copy = outcome_copy(self->arena, outcome);
    map_put(self->arena, &self->by_name, copy->name, copy);
    VEC_PUSH(self->arena, &self->cases, copy);
}

static void seek_memory_sign(struct observation *self, const char *text, size_t length,
                             const char *printing_case)
{
    if (self->memory_signs && memory_signs_are_in(self->memory_signs, text, length))
        map_intern(self->arena, &self->printed_memory_sign, str_or(printing_case, ""));
}

static void print(void *context, const char *lines, const char *printing_case)
{
    struct observation *self = context;
    size_t length = strlen(lines);
    excerpt_add(&self->output, lines, length);
    if (printing_case) {
        scanner_read(&self->scanner, lines, length, (struct line_parts){length, length},
                     printing_case);
        seek_memory_sign(self, lines, length, printing_case);
    }
    if (self->diverted.write)
        self->diverted.write(self->diverted.context, lines, length);
}

static void reclaim(void *context, const char *line, size_t length)
{
    struct observation *self = context;
    excerpt_add(&self->output_outside_cases, line, length);
    seek_memory_sign(self, line, length, NULL);
    scanner_read(&self->scanner, line, length, (struct line_parts){length, length}, NULL);
    sanitizer_read(&self->sanitizer, line, length, NULL);
}

static void read_lines(void *context, const char *text, size_t length)
{
    struct observation *self = context;
    struct observer *observer = self->observer;
    bool may_match = observer && scanner_finds_any(&self->scanner, text, length);
    bool may_report = (observer || self->seeks_reports) &&
                      (self->sanitizer.reports.count > 0 || sanitizer_may_report(text, length));
    if (!observer)
        scanner_read(&self->scanner, text, length, (struct line_parts){length, length}, NULL);
    for (const char *end = text + length, *next; (observer || may_report) && text < end;
         text = next) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        next = newline ? newline + 1 : end;
        size_t size = (size_t)(next - text);
        const struct line_parts parts = observer
                                            ? observer->framework->read_line(observer, text, size)
                                            : (struct line_parts){size, size};
        const char *printing_case = observer ? observer->printing_case : NULL;
        if (observer && !printing_case)
            excerpt_add(&self->output_outside_cases, text, parts.own);
        if (observer)
            seek_memory_sign(self, text, parts.own, printing_case);
        if (may_match)
            scanner_read(&self->scanner, text, size, parts, printing_case);
        if (may_report)
            sanitizer_read(&self->sanitizer, text, parts.own, printing_case);
    }
}

struct observation *observation_create(struct arena *arena, const struct framework *framework,
                                       enum output_source source,
                                       struct failure_regex failure_regex)
{
    struct observation *self = ARENA_NEW(arena, struct observation);
    *self = (struct observation){
        .arena = arena,
        .observer = framework
                        ? framework_observe(arena, framework, source,
                                            (struct observer_sink){collect, print, reclaim, self})
                        : NULL,
        .lines = lines_new(arena, read_lines, self),
        .sanitizer.arena = arena,
        .scanner = {.arena = arena, .failure_regex = failure_regex},
        .output = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL),
        .output_outside_cases = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL),
    };
    self->lines.in_blocks = true;
    return self;
}

void observation_set_inner_reports_apart(struct observation *observation)
{
    observation->sanitizer.inner = ARENA_NEW(observation->arena, struct sanitizer_reader);
    observation->sanitizer.inner->arena = observation->arena;
}

void observation_read(struct observation *observation, const char *bytes, size_t length)
{
    excerpt_add(&observation->output, bytes, length);
    if (observation->observer || observation->seeks_reports ||
        observation->scanner.failure_regex.regex)
        lines_feed(&observation->lines, bytes, length);
}

void observation_end_output(struct observation *observation)
{
    lines_finish(&observation->lines);
}

struct evidence observation_conclude(struct observation *observation, const char *report)
{
    struct observer *observer = observation->observer;
    observation_end_output(observation);
    if (!observer)
        return observation_evidence(observation, NULL);
    const struct conclusion conclusion = observer->framework->conclude(observer, report);
    return observation_evidence(observation, &conclusion);
}

struct evidence observation_evidence(struct observation *observation,
                                     const struct conclusion *conclusion)
{
    struct arena *arena = observation->arena;
    const struct observer *observer = observation->observer;
    struct evidence evidence = {
        .output = excerpt_text(&observation->output, arena),
        .output_outside_cases = excerpt_text(
            observer ? &observation->output_outside_cases : &observation->output, arena),
        .matches = observation->scanner.matches,
        .sanitizer_reports = observation->sanitizer.reports,
        .printed_memory_sign = observation->printed_memory_sign,
        .conclusion = conclusion ? arena_copy(arena, conclusion, sizeof *conclusion) : NULL,
        .framework = observer ? observer->framework : NULL,
        .reported_cases = observation->reported_cases,
        .has_skipped_case = observation->has_skipped_case,
        .seed = observer ? observer->seed : 0,
        .shows_cases = observer && observer->shows_cases,
        .hides_cases = observer && !observer->is_live,
    };
    if (observation->sanitizer.inner)
        evidence.inner_reports = observation->sanitizer.inner->reports;
    VEC_EACH (outcome, &observation->cases)
        VEC_PUSH(arena, &evidence.cases, **outcome);
    return evidence;
}
