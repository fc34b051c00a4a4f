#include "select/difference.h"

#include "base/number.h"

static const char *key_of(struct arena *arena, const struct listed_program *program, size_t index)
{
    return str_concat(arena, program->name, "\t", program->catalog.cases.items[index].name);
}

/* Adds the cases that `side` runs more often than `other` does. */
static size_t add_surplus(struct arena *arena, struct difference *difference,
                          const struct inventory *side, const struct inventory *other,
                          bool is_added)
{
    struct arena scratch = {0};
    struct map counts = {0};
    size_t before = difference->changes.count;
    VEC_EACH (program, &other->programs)
        for (size_t i = 0; i < program->catalog.cases.count; i++)
            *map_counter(&scratch, &counts, key_of(&scratch, program, i)) +=
                decision_runs(&program->decisions[i]);
    VEC_EACH (program, &side->programs) {
        for (size_t i = 0; i < program->catalog.cases.count; i++) {
            size_t *count = map_counter(&scratch, &counts, key_of(&scratch, program, i));
            if (decision_runs(&program->decisions[i]) && *count == 0)
                VEC_PUSH(arena, &difference->changes,
                         (struct case_change){program->name, program->catalog.cases.items[i].name,
                                              is_added});
            else
                *count -= decision_runs(&program->decisions[i]);
        }
    }
    arena_free(&scratch);
    return difference->changes.count - before;
}

struct difference difference_between(struct arena *arena, const struct inventory *old,
                                     const struct inventory *new, const struct history *history)
{
    struct difference difference = {0};
    difference.added = add_surplus(arena, &difference, new, old, true);
    difference.dropped = add_surplus(arena, &difference, old, new, false);
    VEC_EACH (change, &difference.changes) {
        const struct case_history *past = history_case(history, change->program, change->name);
        difference.untimed += !past;
        difference.seconds += !past ? 0 : change->is_added ? past->seconds : -past->seconds;
    }
    return difference;
}

char *difference_summary(struct arena *arena, const struct difference *difference)
{
    struct buffer text = buffer_new(arena);
    bool is_shorter = difference->seconds < 0;
    buffer_printf(&text, "%zu case%s added, %zu dropped", difference->added,
                  str_plural(difference->added), difference->dropped);
    if (difference->untimed == difference->changes.count)
        return text.data;
    buffer_printf(
        &text, "; expected time %s%s", is_shorter ? "-" : "+",
        number_format_duration(arena, is_shorter ? -difference->seconds : difference->seconds));
    if (difference->untimed > 0)
        buffer_printf(&text, ", not counting %zu without history", difference->untimed);
    return text.data;
}
