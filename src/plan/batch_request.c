#include "plan/batch_request.h"

/* The selection as patterns, with the names of listed cases that patterns cannot leave out. NULL if
 * the command's own filter says it all. */
static const char *filter_for_whole_run(struct arena *arena, const struct roster *roster)
{
    const struct selector *selector = &roster->plan->selector;
    const struct filter *base = roster->program->filter;
    if (roster->program->kind == PROGRAM_DISCOVERED) {
        str_list patterns = {0};
        VEC_EACH (entry, &roster->program->discovered)
            VEC_PUSH(arena, &patterns, entry->case_name);
        base = filter_compile(arena, str_join(arena, &patterns, ":"));
    } else if (!selector_narrows(selector) ||
               roster->selection->listing.catalog.narrowing == NARROWING_NONE) {
        return NULL;
    }
    bool exact;
    const char *text = select_as_filter(arena, selector, base, roster->program, &exact);
    struct filter *filter = filter_compile(arena, text);
    str_list negative = str_list_copy(arena, &filter->negative);
    for (size_t i = 0; i < roster->catalog.cases.count && !exact; i++) {
        const struct test_case *test_case = &roster->catalog.cases.items[i];
        if (filter_accepts(filter, test_case->name, NULL) &&
            step_is_deliberate(select_case(selector, roster->selection, test_case).step))
            VEC_PUSH(arena, &negative, test_case->name);
    }
    return filter_format(arena, &filter->positive, &negative);
}

struct ordering batch_request_ordering(const struct roster *roster)
{
    const struct framework *framework = roster->program->framework;
    uint32_t seed = framework && framework->can_shuffle ? roster->plan->options->seed : 0;
    return (struct ordering){seed > 0 ? ORDER_SHUFFLED : ORDER_LISTED, seed};
}

struct batch_request batch_request_for(struct arena *arena, struct roster *roster,
                                       const struct experiment *asked)
{
    struct batch_request request = {
        .catalog = &roster->catalog,
        .room = program_room(roster->program),
        .is_listed = roster_is_listed(roster),
        .has_refused_listing = roster_has_refused_listing(roster),
        .keeps_status = roster->program->test && asked->is_whole && asked->cases.count == 0,
        .ordering = asked->ordering,
        .common_seed = roster->seed,
        .keep_other_report =
            (roster->program->request.writes_other_report || roster->catalog.writes_other_report) &&
            asked->role != ROLE_PROBE &&
            (roster->processes == 0 || asked->is_whole || asked->cases.count == roster->selected),
        .keep_console = program_is_judged_whole(roster->program),
        .shows_output = roster->plan->mode == MODE_AS_WRITTEN && roster->processes == 0,
    };
    if (asked->is_whole && asked->cases.count == 0) {
        request.filter = filter_for_whole_run(arena, roster);
        return request;
    }
    /* A selection may go by the positions of cases, and by those that it leaves out. */
    const index_list *listed_at = &roster->listed_at;
    bool uses_listing = listed_at->count > 0;
    VEC_EACH (index, &asked->cases)
        uses_listing &= *index < listed_at->count && listed_at->items[*index] != CATALOG_NONE;
    request.catalog = uses_listing ? &roster->selection->listing.catalog : request.catalog;
    bool *wanted = ARENA_ARRAY(arena, bool, request.catalog->cases.count + 1);
    VEC_EACH (index, &asked->cases)
        wanted[uses_listing ? listed_at->items[*index] : *index] = true;
    request.wanted = wanted;
    return request;
}

struct expectation batch_request_expect(struct roster *roster, const struct experiment *asked)
{
    return (struct expectation){.launch = &roster->program->launch,
                                .catalog = &roster->catalog,
                                .cases = asked->cases,
                                .shares_own_report = roster->program->shares_own_report &&
                                                     plan_is_behind_ctest(roster->plan),
                                .is_listed = roster_is_listed(roster),
                                .has_refused_listing = roster_has_refused_listing(roster)};
}

bool batch_request_fits(struct roster *roster, const struct experiment *asked)
{
    const struct framework *framework = roster->program->framework;
    if (!framework || !framework->can_select || asked->cases.count < 2 ||
        (roster->listed_at.count > 0 ? &roster->selection->listing.catalog : &roster->catalog)
                ->narrowing == NARROWING_ANY)
        return true;
    struct arena scratch = {0};
    const struct batch_request request = batch_request_for(&scratch, roster, asked);
    bool fits = framework->can_select(&scratch, &request);
    arena_free(&scratch);
    return fits;
}
