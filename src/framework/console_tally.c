#include "framework/console_tally.h"

#include "base/source_place.h"
#include "framework/framework.h"

static const char *key_of_place(struct arena *arena, size_t place)
{
    return str_format(arena, "\n%zu", place);
}

void console_tally_enter(struct console_tally *self, const char *name, uint32_t line)
{
    struct arena *arena = self->arena;
    size_t place = expected_cases_find(self->cases, name, line);
    const char *key = place == CATALOG_NONE ? str_copy(arena, name) : key_of_place(arena, place);
    console_tally_end_message(self);
    self->has_begun = true;
    self->current = map_get(&self->shown, key);
    if (self->current)
        return;
    self->current = ARENA_NEW(arena, struct outcome);
    *self->current = place == CATALOG_NONE ? (struct outcome){.name = key}
                                           : expected_cases_outcome(self->cases, place);
    self->has_stranger |= place == CATALOG_NONE;
    self->current->position = 0;
    self->current->order = self->outcomes.count + 1;
    self->current->is_untimed = true;
    map_put(arena, &self->shown, key, self->current);
    VEC_PUSH(arena, &self->outcomes, self->current);
}

void console_tally_begin_message(struct console_tally *self, const char *line)
{
    console_tally_end_message(self);
    const struct source_place place = source_place_read_leading(line);
    bool is_needed = place.line > 0 && self->current && !self->current->message;
    self->file = is_needed ? str_slice(self->arena, line, place.file_length) : NULL;
    self->line = place.line;
}

void console_tally_end_message(struct console_tally *self)
{
    if (self->current && self->message.length > 0)
        outcome_add_message(self->arena, self->current, self->file, self->line, self->message.data);
    buffer_truncate(&self->message, 0);
}

void console_tally_read_document(struct console_tally *self, const char *line)
{
    self->has_case_in_document |=
        (strstr(line, "<testcase ") || strstr(line, "<TestCase ") || strstr(line, "<testCase ")) &&
        !strstr(line, " skipped=\"true\"");
}

void console_tally_crash(struct console_tally *self)
{
    self->crashed = self->current;
    self->has_counted_crash = false;
}

void console_tally_count(struct console_tally *self, size_t total, size_t failed)
{
    console_tally_end_message(self);
    /* A run that goes on after the counts of a crash has only lost a forked child. */
    if (self->crashed && self->has_counted_crash) {
        self->crashed->status = STATUS_PASSED;
        self->crashed = NULL;
    }
    self->has_counted_crash = self->has_begun = self->has_totals = true;
    self->current = NULL;
    self->total = total;
    self->failed = failed;
}

static size_t count_status(const struct console_tally *self, enum status status)
{
    size_t count = 0;
    VEC_EACH (outcome, &self->outcomes)
        count += (*outcome)->status == status;
    return count;
}

/* Without a listing, the totals alone must explain each case that the console names. That rules out
 * a real failure, whose exact name and tags matter. */
static bool explain_without_listing(struct console_tally *self)
{
    const struct expectation *expected = self->cases->expected;
    bool is_one_case = expected->cases.count == 1;
    if (self->failed > 0 || count_status(self, STATUS_FAILED) != self->tolerated ||
        (is_one_case
             ? self->total != 1 && self->outcomes.count > 0
             : self->has_wrapped_name && count_status(self, STATUS_PASSED) < self->outcomes.count))
        return false;
    VEC_EACH (entry, &self->outcomes) {
        struct outcome *outcome = *entry;
        outcome->name = is_one_case ? expected_cases_outcome(self->cases, 0).name : outcome->name;
        if (outcome->status == STATUS_FAILED) {
            outcome->status = STATUS_KNOWN_FAILURE;
            outcome->reason = self->tolerance;
        }
    }
    return true;
}

/* A case can print what looks like a heading, so the totals have to bear the headings out. */
static bool counts_agree(struct console_tally *self)
{
    if (self->outcomes.count > self->total || self->cases->expected->has_refused_listing)
        return false;
    return self->cases->expected->is_listed
               ? !self->has_stranger && count_status(self, STATUS_FAILED) == self->failed
               : explain_without_listing(self);
}

/* Returns how many it told. */
static size_t tell_all_but_passes(const struct console_tally *self, struct observer *observer)
{
    size_t count = 0;
    VEC_EACH (outcome, &self->outcomes) {
        if (*outcome == self->crashed ||
            ((*outcome)->status == STATUS_PASSED && !(*outcome)->counts_as_skip))
            continue;
        count++;
        observer->sink.tell(observer->sink.context, *outcome);
    }
    return count;
}

static struct conclusion conclude_unfinished(const struct console_tally *self,
                                             struct observer *observer)
{
    bool has_failed = self->crashed || count_status(self, STATUS_FAILED) > 0;
    tell_all_but_passes(self, observer);
    return (struct conclusion){.began = self->has_begun,
                               .failed = has_failed,
                               .is_in_doubt = true,
                               .open = self->crashed ? *self->crashed : (struct outcome){0},
                               .has_unseen_cases = true};
}

struct conclusion console_tally_conclude(struct console_tally *self, struct observer *observer,
                                         enum reporter_kind reporter)
{
    const struct expectation *expected = self->cases->expected;
    struct conclusion ended = {.began = true, .completed = true, .is_opaque = true};
    console_tally_end_message(self);
    bool is_application = observer->framework->is_embeddable && !expected->is_listed &&
                          !self->has_begun && !self->has_closed_document;
    if (is_application || reporter == REPORTER_OTHER ||
        (reporter == REPORTER_DOCUMENT && self->has_closed_document)) {
        /* A project's own reporter often ends as the framework's do. */
        ended.hides_end = !is_application && !self->has_totals && !self->has_closed_document;
        ended.failed = self->has_failed_document;
        ended.has_unseen_cases =
            expected_cases_count(self->cases) > 0 || expected->cases.count == 0;
        /* A discovered test may name a case that is gone. */
        ended.is_in_doubt =
            is_application || (expected->cases.count > 0 && !self->has_case_in_document);
        return ended;
    }
    if (reporter == REPORTER_DOCUMENT)
        return (struct conclusion){.is_in_doubt = true};
    if (self->crashed || !self->has_totals)
        return conclude_unfinished(self, observer);
    ended.failed = self->failed > 0;
    ended.itemised = counts_agree(self);
    ended.is_opaque = !ended.itemised;
    ended.is_in_doubt = ended.is_opaque || (observer->framework->is_embeddable && self->total == 0);
    ended.explains_status = ended.itemised && self->explains_status;
    ended.has_unseen_cases =
        self->total > (ended.itemised ? tell_all_but_passes(self, observer) : 0);
    return ended;
}
