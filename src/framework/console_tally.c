#include "framework/console_tally.h"

#include "base/number.h"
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
    *self->current = place == CATALOG_NONE ? (struct outcome){.name = key, .order = SIZE_MAX}
                                           : expected_cases_outcome(self->cases, place);
    map_put(arena, &self->shown, key, self->current);
    VEC_PUSH(arena, &self->outcomes, self->current);
}

void console_tally_begin_message(struct console_tally *self, const char *place)
{
    console_tally_end_message(self);
    const char *colon = strchr(place, ':');
    while (colon && !str_is_digit(colon[1]))
        colon = strchr(colon + 1, ':');
    bool is_needed = colon && self->current && !self->current->message;
    self->file = is_needed ? str_slice(self->arena, place, (size_t)(colon - place)) : NULL;
    self->line = colon ? number_leading(colon + 1) : 0;
}

void console_tally_end_message(struct console_tally *self)
{
    if (self->current && self->message.length > 0)
        outcome_add_message(self->arena, self->current, self->file, self->line, self->message.data);
    buffer_truncate(&self->message, 0);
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

/* Whether the counts are those of the first `count` expected cases. */
static bool counts_agree(const struct console_tally *self, size_t count)
{
    size_t failed = 0;
    VEC_EACH (outcome, &self->outcomes) {
        if ((*outcome)->order > count)
            return false;
        failed += *outcome == self->crashed || status_is_failure((*outcome)->status);
    }
    return self->cases->expected->is_listed && self->has_totals && self->total == count &&
           self->failed == failed;
}

static void tell_first(const struct console_tally *self, struct observer *observer, size_t count)
{
    struct arena scratch = {0};
    for (size_t place = 0; place < count; place++) {
        arena_reset(&scratch);
        const struct outcome *shown = map_get(&self->shown, key_of_place(&scratch, place));
        const struct outcome pass = expected_cases_outcome(self->cases, place);
        observer->sink.tell(observer->sink.context, shown ? shown : &pass);
    }
    arena_free(&scratch);
}

static struct conclusion conclude_unfinished(const struct console_tally *self,
                                             struct observer *observer)
{
    const struct outcome *crashed = self->crashed;
    struct conclusion conclusion = {.began = self->has_begun, .failed = crashed != NULL};
    if (crashed)
        conclusion.open = *crashed;
    if (crashed && crashed->position > 0 && counts_agree(self, crashed->order)) {
        tell_first(self, observer, crashed->order - 1);
        return conclusion;
    }
    VEC_EACH (outcome, &self->outcomes) {
        if (*outcome == crashed || !status_is_failure((*outcome)->status))
            continue;
        conclusion.failed = true;
        observer->sink.tell(observer->sink.context, *outcome);
    }
    return conclusion;
}

struct conclusion console_tally_conclude(struct console_tally *self, struct observer *observer,
                                         enum reporter_kind reporter)
{
    const struct expectation *expected = self->cases->expected;
    size_t count = expected_cases_count(self->cases);
    struct conclusion ended = {.began = true, .completed = true, .is_opaque = true};
    console_tally_end_message(self);
    bool is_application =
        observer->framework->is_embeddable && !expected->is_listed && !self->has_begun;
    if (is_application || reporter == REPORTER_OTHER ||
        (reporter == REPORTER_DOCUMENT && self->has_closed_document)) {
        ended.hides_end = !is_application && reporter == REPORTER_OTHER;
        ended.failed = self->has_failed_document;
        ended.has_unseen_cases = count > 0 || expected->cases.count == 0;
        return ended;
    }
    if (reporter == REPORTER_DOCUMENT)
        return (struct conclusion){0};
    if (self->crashed || !self->has_totals)
        return conclude_unfinished(self, observer);
    ended.failed = self->failed > 0;
    ended.itemised = counts_agree(self, count);
    ended.is_opaque = !ended.itemised;
    ended.has_unseen_cases = ended.is_opaque && self->total > 0;
    ended.explains_status = ended.itemised && self->explains_status;
    if (ended.itemised)
        tell_first(self, observer, count);
    return ended;
}
