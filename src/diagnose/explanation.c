#include "diagnose/explanation.h"

#include "base/buffer.h"

enum {
    MOST_NAMED = 5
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
        return str_format(arena, "did not fail in %s", tries);
    }
}

const char *explanation_describe(struct arena *arena, const struct explanation *self)
{
    const char *title = result_title(arena, self->result);
    if (self->fixture)
        title = str_format(arena, "%s needs the fixture %s, which", title, self->fixture);
    return str_format(arena, "%s %s%s.", title, describe_kind(arena, self),
                      self->diagnosis.is_cut_short ? ", as far as there was time to see" : "");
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
    json_add_string(arena, object, "message", self->message);
    json_add_string(arena, object, "sanitizer", self->sanitizer);
    json_add_flag(arena, object, "cut_short", self->diagnosis.is_cut_short);
}
