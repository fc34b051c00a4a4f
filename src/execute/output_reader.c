#include "execute/output_reader.h"

#include "base/bytes.h"
#include "base/text.h"
#include "ctest/output.h"
#include "import/transcript.h"
#include "judge/judge.h"

#include <string.h>

#define CTEST_OPENING "Test project "
#define CTEST_CLOSING "Total Test time"

struct output_reader {
    struct arena *arena;
    struct lines lines;
    bool last_attempt_counts;
    bool has_sign; /* until then, lines are not worth reading one by one */
    struct transcript transcript;
    struct scanner scanner; /* for the lines outside test programs */
    struct sanitizer_reader in_ctest;
    size_t opened; /* runs of a framework, by its markers */
    size_t closed;
    bool is_in_ctest; /* whose verdicts stand, whatever its tests print */
    bool is_in_failed_list;
    outcome_list tests;
    struct map tests_by_number; /* of the present call of ctest; -> 1 + the position */
};

static void read_lines(void *context, const char *text, size_t length);

struct output_reader *output_reader_create(struct arena *arena, bool last_attempt_counts,
                                           struct failure_regex failure_regex)
{
    struct output_reader *self = ARENA_NEW(arena, struct output_reader);
    *self = (struct output_reader){arena, lines_new(arena, read_lines, self), last_attempt_counts,
                                   .transcript = transcript_new(arena)};
    self->lines.in_blocks = true;
    self->in_ctest.arena = arena;
    self->transcript.failure_regex = failure_regex;
    self->scanner = (struct scanner){.arena = arena, .failure_regex = failure_regex};
    return self;
}

static void scan(struct output_reader *self, const char *text, size_t length)
{
    scanner_read(&self->scanner, text, length, (struct line_parts){length, length}, NULL);
}

static void take_test(struct output_reader *self, struct arena *scratch, struct ctest_line line)
{
    size_t *position =
        map_counter(self->arena, &self->tests_by_number, str_format(scratch, "%zu", line.number));
    if (*position == 0) {
        VEC_PUSH(self->arena, &self->tests, (struct outcome){0});
        *position = self->tests.count;
    }
    self->tests.items[*position - 1] =
        outcome_copy(self->arena, &(struct outcome){.name = line.name,
                                                    .status = line.verdict.status,
                                                    .seconds = line.seconds,
                                                    .message = line.verdict.message});
}

/* Under --repeat, a test's last line is its verdict. Of what the tests print, all that counts is
 * a sanitizer's report, which that verdict misses. */
static void read_ctest_line(struct output_reader *self, struct arena *scratch, const char *text)
{
    const struct ctest_line line = ctest_read_line(scratch, text, strlen(text));
    sanitizer_read(&self->in_ctest, text, strlen(text), NULL);
    if (line.kind == CTEST_LINE_RESULT)
        take_test(self, scratch, line);
}

/* Standard error can cut a test's own line in two, so ctest's closing list counts too. */
static bool read_failed_test(struct output_reader *self, struct arena *scratch, const char *text)
{
    const struct ctest_line line = ctest_read_failed_line(scratch, text);
    const size_t *position =
        map_get(&self->tests_by_number, str_format(scratch, "%zu", line.number));
    if (line.kind == CTEST_LINE_RESULT &&
        (!position || !status_is_failure(self->tests.items[*position - 1].status)))
        take_test(self, scratch, line);
    return line.kind == CTEST_LINE_RESULT;
}

static void read_line(struct output_reader *self, struct arena *scratch, const char *line)
{
    if (sanitizer_has_inner_mark(line, strlen(line)))
        return;
    if (str_starts(line, CTEST_OPENING)) {
        self->tests_by_number = (struct map){0};
        self->is_in_failed_list = false;
    }
    self->is_in_ctest =
        str_starts(line, CTEST_OPENING) || (self->is_in_ctest && !str_starts(line, CTEST_CLOSING));
    if (self->is_in_ctest) {
        read_ctest_line(self, scratch, line);
        return;
    }
    self->is_in_failed_list |= str_starts(line, CTEST_FAILED_LIST);
    if (self->is_in_failed_list && read_failed_test(self, scratch, line))
        return;
    VEC_EACH (framework, &frameworks) {
        const struct marker marker = (*framework)->read_marker
                                         ? (*framework)->read_marker(scratch, line, strlen(line))
                                         : (struct marker){0};
        self->opened += marker.opens_run;
        self->closed += marker.closes_run;
    }
    transcript_read(&self->transcript, line);
    if (self->transcript.processes.count == 0)
        scan(self, line, strlen(line));
}

static bool has_sign(const char *text, size_t length)
{
    VEC_EACH (framework, &frameworks)
        for (const char *const *sign = (*framework)->log_signs; sign && *sign; sign++)
            if (bytes_find(text, length, *sign))
                return true;
    return bytes_find(text, length, CTEST_OPENING) || sanitizer_may_report(text, length);
}

static void read_lines(void *context, const char *text, size_t length)
{
    struct output_reader *self = context;
    struct arena scratch = {0};
    self->has_sign = self->has_sign || has_sign(text, length);
    if (!self->has_sign)
        scan(self, text, length);
    for (const char *end = text + length, *next; self->has_sign && text < end; text = next) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        next = newline ? newline + 1 : end;
        arena_reset(&scratch);
        struct buffer line = buffer_new(&scratch);
        text_add_clean(&line, text, (size_t)(next - text));
        buffer_add(&line, str_ends(line.data, "\n") ? "" : "\n");
        read_line(self, &scratch, line.data);
    }
    arena_free(&scratch);
}

void output_reader_read(struct output_reader *reader, const char *bytes, size_t length)
{
    lines_feed(&reader->lines, bytes, length);
}

/* No exit status belongs to a process that only the output shows. Only the last one can have been
 * running when rtest stopped the command. */
static struct evidence evidence_of(const struct output_reader *self, size_t position,
                                   const struct process_end *command_end)
{
    struct evidence evidence =
        observation_conclude(self->transcript.processes.items[position], NULL);
    bool was_stopped = position + 1 == self->transcript.processes.count &&
                       (command_end->kind == END_TIMEOUT || command_end->kind == END_CANCELLED);
    if (position == 0)
        transcript_add_early_report(&self->transcript, &evidence.sanitizer_reports);
    evidence.is_garbled = self->opened <= self->closed && evidence.framework->read_marker;
    if (!evidence.conclusion->completed && !evidence.is_garbled)
        evidence.end = was_stopped ? *command_end : (struct process_end){END_CRASH, 0, "ended"};
    return evidence;
}

struct output_findings output_reader_finish(struct output_reader *reader,
                                            const struct process_end *command_end)
{
    struct arena *arena = reader->arena;
    lines_finish(&reader->lines);
    sanitizer_reports reports = reader->in_ctest.reports;
    if (reader->transcript.processes.count == 0)
        transcript_add_early_report(&reader->transcript, &reports);
    outcome_list all = reader->tests;
    size_t last_process = 0; /* where its outcomes start */
    for (size_t i = 0; i < reader->transcript.processes.count; i++) {
        const struct evidence evidence = evidence_of(reader, i, command_end);
        const struct judgement judgement = judge(arena, &evidence);
        last_process = all.count;
        VEC_EACH (outcome, &judgement.outcomes)
            VEC_PUSH(arena, &all, *outcome);
        if (judgement.regex_failure)
            VEC_PUSH(arena, &reader->scanner.matches,
                     (struct regex_match){.description = judgement.regex_failure});
    }
    struct map last = {0};
    VEC_EACH (outcome, &all)
        if (outcome->name && reader->last_attempt_counts)
            map_put(arena, &last, outcome->name, outcome);
    outcome_list failures = {0};
    VEC_EACH (outcome, &all) {
        bool is_last_attempt = outcome->name ? map_get(&last, outcome->name) == outcome
                                             : outcome >= all.items + last_process;
        bool is_excused =
            reader->last_attempt_counts && !is_last_attempt && !outcome->sanitizer_report;
        if (status_is_failure(outcome->status) && !is_excused)
            VEC_PUSH(arena, &failures, *outcome);
    }
    return (struct output_findings){failures, reader->scanner.matches, reports};
}
