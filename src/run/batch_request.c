#include "run/batch_request.h"

/* The selection as patterns, with the names of listed cases that patterns cannot leave out. NULL if
 * the command's own filter says it all. */
static const char *filter_for_whole_run(struct arena *arena, const struct program_run *program)
{
    const struct selector *selector = &program->run->plan.selector;
    const struct filter *base = program->program->filter;
    if (program->program->kind == PROGRAM_DISCOVERED) {
        str_list patterns = {0};
        VEC_EACH (entry, &program->program->discovered)
            VEC_PUSH(arena, &patterns, entry->case_name);
        base = filter_compile(arena, str_join(arena, &patterns, ":"));
    } else if (!selector_narrows(selector) ||
               program->selection->listing.catalog.narrowing == NARROWING_NONE) {
        return NULL;
    }
    bool exact;
    const char *text = select_as_filter(arena, selector, base, program->program, &exact);
    struct filter *filter = filter_compile(arena, text);
    str_list negative = str_list_copy(arena, &filter->negative);
    for (size_t i = 0; i < program->records.count && !exact; i++) {
        const struct test_case *test_case = &program->catalog.cases.items[i];
        if (filter_accepts(filter, test_case->name, NULL) &&
            step_is_deliberate(select_case(selector, program->selection, test_case).step))
            VEC_PUSH(arena, &negative, test_case->name);
    }
    return filter_format(arena, &filter->positive, &negative);
}

struct ordering batch_request_ordering(const struct program_run *program, const struct batch *batch)
{
    const struct framework *framework = program->program->framework;
    uint32_t seed = framework && framework->can_shuffle ? program->run->plan.options->seed : 0;
    return batch->ordering ? *batch->ordering
                           : (struct ordering){seed > 0 ? ORDER_SHUFFLED : ORDER_LISTED, seed};
}

struct batch_request batch_request_for(struct arena *arena, struct program_run *program,
                                       const struct batch *batch)
{
    struct batch_request request = {
        .catalog = &program->catalog,
        .is_listed = program_run_is_listed(program),
        .ordering = batch_request_ordering(program, batch),
        .keep_other_report =
            program->program->request.writes_other_report && batch->kind != BATCH_CHECK &&
            (program->processes == 0 || batch->kind == BATCH_WHOLE || batch->own_failure),
        .keep_console = program_is_judged_whole(program->program),
        .shows_output = program->run->plan.mode == MODE_AS_WRITTEN && program->processes == 0,
        .is_bulk = !program->run->plan.options->wants_properties &&
                   timing_is_bulk(&program->timing, batch->cases.count),
    };
    if ((batch->kind == BATCH_WHOLE && batch->cases.count == 0) ||
        (batch->trial && batch->trial->runs_whole)) {
        request.filter = filter_for_whole_run(arena, program);
        return request;
    }
    bool *wanted = ARENA_ARRAY(arena, bool, program->records.count + 1);
    VEC_EACH (index, &batch->cases)
        wanted[*index] = true;
    request.wanted = wanted;
    return request;
}

struct expectation batch_request_expect(struct program_run *program, const struct batch *batch)
{
    return (struct expectation){.launch = &program->program->launch,
                                .catalog = &program->catalog,
                                .cases = batch->cases,
                                .shares_own_report = program->program->shares_own_report,
                                .is_listed = program_run_is_listed(program)};
}

bool batch_request_fits(struct program_run *program, const struct batch *batch)
{
    const struct framework *framework = program->program->framework;
    if (!framework || !framework->can_select || batch->cases.count < 2 ||
        program->catalog.narrowing == NARROWING_ANY)
        return true;
    struct arena scratch = {0};
    const struct batch_request request = batch_request_for(&scratch, program, batch);
    bool fits = framework->can_select(&scratch, &request);
    arena_free(&scratch);
    return fits;
}

void batch_request_cut_to_fit(struct program_run *program, struct batch *batch)
{
    while (!batch_request_fits(program, batch)) {
        size_t half = batch->cases.count / 2;
        struct batch rest = *batch;
        rest.cases = (index_list){batch->cases.items + half, batch->cases.count - half, 0};
        program_run_add_batch(program, rest);
        batch->cases.count = half;
    }
}
