#include "result/exclusions.h"

#include "base/text.h"
#include "model/packed_names.h"

enum {
    RECORD_BYTES = 64 * 1024 /* of names; far below the longest line that a journal may have */
};

static void emit_cases(struct arena *arena, const struct event_sink *sink,
                       const struct selection *selection, const char *reason,
                       const index_list *cases)
{
    const struct listing *listing = &selection->listing;
    for (size_t next = 0; next < cases->count;) {
        struct exclusion excluded = {reason, .program = selection->program->name,
                                     .is_whole = listing->is_stand_in};
        const char *previous = "";
        for (size_t bytes = 0; next < cases->count && bytes < RECORD_BYTES; next++) {
            excluded.cases++;
            if (excluded.is_whole)
                continue;
            const char *name =
                text_clean(arena, listing->catalog.cases.items[cases->items[next]].name);
            const char *packed = packed_names_pack(arena, previous, name);
            VEC_PUSH(arena, &excluded.names, packed);
            bytes += strlen(packed);
            previous = name;
        }
        event_emit(sink, &(struct event){EVENT_EXCLUDED, .excluded = excluded});
    }
}

bool exclusions_emit(const struct event_sink *sink, const struct selector *selector,
                     const struct selection *selection)
{
    struct arena scratch = {0};
    struct map by_reason = {0};
    for (size_t i = 0; i < selection->listing.catalog.cases.count; i++) {
        const struct rule *rule = selection->decisions[i].rule;
        if (!rule)
            continue;
        index_list *cases = map_get(&by_reason, rule->reason);
        if (!cases)
            map_put(&scratch, &by_reason, rule->reason, cases = ARENA_NEW(&scratch, index_list));
        VEC_PUSH(&scratch, cases, i);
    }
    bool has_any = by_reason.count > 0;
    const rule_list *rules = &selector->exclusions.rules;
    for (size_t i = 0; has_any && i < rules->count; i++) {
        index_list *cases = map_get(&by_reason, rules->items[i]->reason);
        if (!cases)
            continue;
        emit_cases(&scratch, sink, selection, rules->items[i]->reason, cases);
        cases->count = 0;
    }
    arena_free(&scratch);
    return has_any;
}
