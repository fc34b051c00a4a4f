#include "diagnose/explanation.h"

#include "base/buffer.h"
#include "base/text.h"
#include "report/report.h"
#include "report/trace.h"

enum {
    MOST_NAMED = 5,
    MOST_MESSAGE_LINES = 6,
    LINE_LIMIT = 300,
};

static const char *list_names(struct arena *arena, const str_list *names)
{
    struct buffer text = buffer_new(arena);
    size_t named = names->count > MOST_NAMED ? MOST_NAMED - 1 : names->count;
    for (size_t i = 0; i < named; i++)
        buffer_printf(&text, "%s%s",
                      i == 0                  ? ""
                      : i + 1 == names->count ? " and "
                                              : ", ",
                      names->items[i]);
    if (named < names->count)
        buffer_printf(&text, " and %zu more", names->count - named);
    return text.data;
}

static const char *describe_kind(struct arena *arena, const struct explanation *self)
{
    const char *with = list_names(arena, &self->with);
    const char *tries = str_format(arena, "%zu tr%s", self->diagnosis.runs,
                                   self->diagnosis.runs == 1 ? "y" : "ies");
    const char *fails = self->result->status == STATUS_UNEXPECTED_PASS
                            ? "passes against its <known-failure>"
                        : self->result->status == STATUS_SKIPPED && self->result->refused
                            ? "skips against --fail-on-skip"
                            : "fails";
    switch (self->diagnosis.kind) {
    case DIAGNOSIS_ALWAYS:
        if (self->with.count > 0)
            return str_format(arena, "fails outside its cases whenever it runs %s", with);
        return str_format(arena, "%s every time%s, in %s", fails,
                          self->result->is_case && !self->fixture ? ", also alone" : "", tries);
    case DIAGNOSIS_INTERMITTENT:
        return str_format(
            arena, "%s some of the time%s, in %zu of %s", fails,
            self->diagnosis.shown->asked.cases.count > 1 ? " after the cases before it" : "",
            self->diagnosis.failures, tries);
    case DIAGNOSIS_POLLUTED:
        return str_format(arena, "passes alone, and %s after %s in the same process", fails, with);
    case DIAGNOSIS_DEPENDENT:
        return str_format(arena, "%s alone, and passes after %s in the same process", fails, with);
    case DIAGNOSIS_CONTENTION:
        return str_format(arena, "passes by itself, and %s while another worker runs %s", fails,
                          with);
    default:
        if (self->skip)
            return str_format(arena, "skips here, so its failure cannot show: %s",
                              text_one_line(arena, self->skip, LINE_LIMIT));
        return str_format(arena, "did not fail in %s", tries);
    }
}

static const char *describe(struct arena *arena, const struct explanation *self)
{
    const char *title = result_title(arena, self->result);
    if (self->fixture)
        title = str_format(arena, "%s needs the fixture %s, which", title, self->fixture);
    return str_format(arena, "%s %s%s.", title, describe_kind(arena, self),
                      self->diagnosis.is_cut_short ? ", as far as there was time to see" : "");
}

/* Where no try failed, all that is known is what the job saw. */
static void print_cause(struct arena *arena, struct screen *screen, const struct explanation *self)
{
    struct detail seen;
    const struct result result =
        self->failure ? outcome_to_result(self->failure, NULL, &seen) : *self->result;
    const struct job build = {.header.directory = self->directory};
    const char *place = trace_place(arena, &build, &result);
    if (!status_is_failure(result.status) && result.status != STATUS_FLAKY && !self->failure)
        return;
    if (status_is_failure(result.status) || !self->failure) {
        screen_print(screen, COLOUR_RED, "%s", report_status_word(result.status));
        screen_print(screen, COLOUR_BOLD, "%s%s%s\n", self->failure ? "" : " in the run",
                     place ? " at " : "", text_one_line(arena, str_or(place, ""), LINE_LIMIT));
    }
    screen_print_indented(screen, "  | ", str_or(result_detail(&result)->message, ""),
                          MOST_MESSAGE_LINES);
    screen_print_indented(screen, "  ", trace_describe(arena, &build, &result), SIZE_MAX);
    if (self->sanitizer)
        screen_print(screen, COLOUR_NONE, "compute-sanitizer's first error:\n");
    screen_print_indented(screen, "  | ", str_or(self->sanitizer, ""), SIZE_MAX);
}

void explanation_print(struct arena *arena, struct screen *screen, const struct explanation *self)
{
    size_t others = self->others.count;
    screen_start_line(screen);
    screen_print(screen, COLOUR_NONE, "\n");
    print_cause(arena, screen, self);
    screen_print(screen, COLOUR_BOLD, "%s\n", describe(arena, self));
    if (others > 0)
        screen_print(screen, COLOUR_NONE, "%zu more test%s failed in this way%s %s.\n", others,
                     str_plural(others), others == 1 ? ":" : ", such as",
                     text_one_line(arena, self->others.items[0], LINE_LIMIT));
    if (self->reproduce)
        screen_print(screen, COLOUR_NONE, "To run it again, from the top of the checkout:\n  %s\n",
                     self->reproduce);
}

void explanation_to_json(struct arena *arena, cJSON *object, const struct explanation *self)
{
    static const char *const kinds[] = {"always",    "intermittent", "polluted",
                                        "dependent", "contention",   "unreproduced"};
    json_add_string(arena, object, "program", self->result->program);
    json_add_string(arena, object, "name", self->result->name);
    json_add_string(arena, object, "kind", kinds[self->diagnosis.kind]);
    json_add_strings(arena, object, "with", &self->with);
    json_add_count(arena, object, "runs", self->diagnosis.runs);
    json_add_count(arena, object, "failures", self->diagnosis.failures);
    json_add_string(arena, object, "reproduce", self->reproduce);
    if (self->others.count > 0)
        json_add_strings(arena, object, "same_cause", &self->others);
    if (self->failure) {
        json_add_string(arena, object, "status", status_name(self->failure->status));
        json_add_string(arena, object, "message", self->failure->message);
        json_add_string(arena, object, "file", self->failure->file);
        if (self->failure->file)
            json_add_count(arena, object, "line", (size_t)self->failure->line);
        stacks_to_json(arena, object, self->failure->stacks);
    }
    json_add_string(arena, object, "sanitizer", self->sanitizer);
    json_add_string(arena, object, "skip", self->skip);
    json_add_flag(arena, object, "cut_short", self->diagnosis.is_cut_short);
}
