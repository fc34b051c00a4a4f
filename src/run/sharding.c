#include "run/sharding.h"

#include "run/scheduler.h"

struct gatherer {
    struct turn *turn;
    program_list *programs;
    struct event_sink sink;
};

static void keep_listing(void *context, size_t run, const struct program *program,
                         const struct catalog *catalog, const struct decision *decisions)
{
    (void)run;
    const struct gatherer *gatherer = context;
    struct listing *listing = gatherer->programs->items[program->position].listing;
    VEC_EACH (test_case, &catalog->cases)
        catalog_add(&listing->catalog, *test_case);
    listing->decisions =
        arena_copy(gatherer->turn->arena, decisions, catalog->cases.count * sizeof *decisions);
}

/* Exclusions are counted when the shard's own cases run. */
static void pass_on(void *context, const struct event *event)
{
    const struct gatherer *gatherer = context;
    if (event->kind != EVENT_EXCLUDED)
        event_emit(&gatherer->sink, event);
}

static void list_divisible(struct turn *turn, program_list *programs, enum split split)
{
    struct arena *arena = turn->arena;
    const bool *divisible = divide_find_divisible(arena, programs, split);
    program_list to_list = {0};
    VEC_EACH (program, programs) {
        VEC_PUSH(arena, &to_list, *program);
        VEC_LAST(&to_list)->is_elsewhere = !divisible[program->position];
        if (divisible[program->position])
            program->listing = arena_copy(arena, &(struct listing){.catalog.arena = arena},
                                          sizeof(struct listing));
    }
    struct gatherer gatherer = {turn, programs, turn->session->sink};
    const struct inspector inspector = {keep_listing, &gatherer, false};
    const struct run_options *options = turn->options;
    struct run_options listing_only = *options;
    size_t dropped = turn->dropped;
    listing_only.inspector = &inspector;
    turn->options = &listing_only;
    turn->session->sink = (struct event_sink){pass_on, &gatherer};
    scheduler_run(turn, &to_list, false);
    turn->session->sink = gatherer.sink;
    turn->options = options;
    turn->dropped = dropped;
}

void sharding_apply(struct turn *turn, program_list *programs, bool by_case)
{
    struct session *session = turn->session;
    if (!turn_is_sharded(turn))
        return;
    enum split split = turn_split(turn);
    if (by_case)
        list_divisible(turn, programs, split);
    turn->division =
        divide_programs(turn->arena, turn->options->divider, programs, &turn->selector, split);
    turn->division.run = turn->position;
    session->selected += turn->division.total - turn->division.own;
    VEC_EACH (program, programs)
        turn->elsewhere += program->is_elsewhere;
}

void sharding_conclude(struct turn *turn)
{
    const struct run_options *options = turn->options;
    struct division division = turn->division;
    if (!division.fingerprint)
        return;
    division.is_empty = !options->allow_empty && !turn->spec->allow_empty && turn->results == 0 &&
                        turn->dropped == turn->elsewhere;
    division.filter_left_none =
        !options->allow_empty && options->filter && turn->results == turn->fixture_results;
    event_emit(&turn->session->sink, &(struct event){EVENT_DIVISION, .division = division});
}

bool sharding_keeps_command(struct turn *turn)
{
    struct program program = {.name = turn->command.name};
    sharding_apply(turn, &(program_list){&program, 1, 1}, false);
    turn->dropped += program.is_elsewhere;
    return !program.is_elsewhere;
}
