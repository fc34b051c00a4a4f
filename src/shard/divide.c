#include "shard/divide.h"

#define NO_PIECE SIZE_MAX

static const double MICROSECONDS = 1e6;
/* Frameworks count whole milliseconds, so a case of "0 ms" took something below that. */
static const double SHORTEST_CASE = 50e-6;
static const double UNKNOWN_PROGRAM = 1;

struct cutter {
    struct arena *arena;
    const struct history *history;
    piece_list pieces;
    size_t **piece_of; /* by program and case; a whole program has one entry */
    double known_seconds;
    size_t known_cases;
    index_list unknown; /* the piece of each case that the history lacks */
};

static size_t root_of(size_t *roots, size_t position)
{
    while (roots[position] != position)
        position = roots[position] = roots[roots[position]];
    return position;
}

/* A resource spec describes the machine, and all tests need it. */
static bool runs_on_every_shard(const struct program *program)
{
    return program->takes_shard || (program->test && program->test->generated_spec);
}

/* For each program, the first of those that it is tied to. */
static size_t *find_ties(struct arena *arena, const selection_list *programs)
{
    size_t *roots = ARENA_ARRAY(arena, size_t, programs->count);
    for (size_t i = 0; i < programs->count; i++)
        roots[i] = i;
    VEC_EACH (selection, programs) {
        const struct program *program = selection->program;
        const index_list *lists[] = {&program->after, &program->serves};
        for (size_t i = 0; i < COUNT_OF(lists); i++) {
            VEC_EACH (other, lists[i]) {
                if (runs_on_every_shard(program) ||
                    runs_on_every_shard(programs->items[*other].program))
                    continue;
                size_t a = root_of(roots, program->position);
                size_t b = root_of(roots, *other);
                roots[MAX(a, b)] = MIN(a, b);
            }
        }
    }
    for (size_t i = 0; i < programs->count; i++)
        roots[i] = root_of(roots, i);
    return roots;
}

bool *divide_find_divisible(struct arena *arena, const selection_list *programs)
{
    const size_t *roots = find_ties(arena, programs);
    bool *divisible = ARENA_ARRAY(arena, bool, programs->count);
    for (size_t i = 0; i < programs->count; i++) {
        const struct program *program = programs->items[i].program;
        bool can_start = !program->fault && !program_is_disabled(program);
        divisible[i] = roots[i] == i && can_start && !program_is_judged_whole(program) &&
                       !program->request.writes_other_report &&
                       (program->split != SPLIT_NONE || program->kind == PROGRAM_DISCOVERED);
        divisible[roots[i]] &= roots[i] == i;
    }
    return divisible;
}

static uint64_t microseconds(double seconds)
{
    return (uint64_t)(MAX(MIN(seconds, 1e6), 0) * MICROSECONDS);
}

static size_t add_piece(struct cutter *cutter, uint32_t program, double start)
{
    VEC_PUSH(cutter->arena, &cutter->pieces,
             (struct piece){.start = microseconds(start), .program = program});
    return cutter->pieces.count - 1;
}

static double start_cost_of(const struct cutter *cutter, const struct program *program)
{
    const struct start_cost *cost = history_start_cost(cutter->history, program->name);
    return cost ? cost->total : 0;
}

static void add_case(struct cutter *cutter, size_t piece, const struct program *program,
                     const char *name, double extra)
{
    const struct case_history *past = history_case(cutter->history, program->name, name);
    cutter->pieces.items[piece].cost +=
        microseconds(extra + (past ? MAX(past->seconds, SHORTEST_CASE) : 0));
    cutter->known_seconds += past ? past->seconds : 0;
    cutter->known_cases += past != NULL;
    if (!past)
        VEC_PUSH(cutter->arena, &cutter->unknown, piece);
}

static void cut_listed(struct cutter *cutter, struct selection *selection)
{
    const struct program *program = selection->program;
    enum split split = program->split;
    struct catalog *catalog = &selection->listing.catalog;
    size_t *piece_of = cutter->piece_of[program->position] =
        ARENA_ARRAY(cutter->arena, size_t, catalog->cases.count);
    double start = start_cost_of(cutter, program);
    /* 1 + the piece, by the position of the group's first case, which may not be selected. */
    size_t *piece_of_group = ARENA_ARRAY(cutter->arena, size_t, catalog->cases.count);
    size_t previous = CATALOG_NONE;
    for (size_t i = 0; i < catalog->cases.count; i++) {
        const char *name = catalog->cases.items[i].name;
        enum step step = selection->decisions[i].step;
        piece_of[i] = NO_PIECE;
        if (!step_is_selected(step))
            continue;
        size_t *group = &piece_of_group[catalog_first_of_group(catalog, i)];
        piece_of[i] = *group > 0 ? *group - 1 : NO_PIECE;
        bool joins = previous != CATALOG_NONE &&
                     (split == SPLIT_NONE ||
                      (split == SPLIT_SUITE &&
                       framework_same_suite(program->framework, &catalog->cases.items[previous],
                                            &catalog->cases.items[i])));
        if (piece_of[i] == NO_PIECE)
            piece_of[i] =
                joins ? piece_of[previous]
                      : add_piece(cutter, program->position, split == SPLIT_PROCESS ? 0 : start);
        *group = piece_of[i] + 1;
        if (step == STEP_NONE)
            add_case(cutter, piece_of[i], program, name, split == SPLIT_PROCESS ? start : 0);
        previous = i;
    }
}

static void cut_whole(struct cutter *cutter, const struct program *program, size_t root)
{
    size_t piece = root == program->position ? add_piece(cutter, program->position, 0)
                                             : cutter->piece_of[root][0];
    cutter->piece_of[program->position] = arena_copy(cutter->arena, &piece, sizeof piece);
    double seconds = history_program_seconds(cutter->history, program->name);
    VEC_EACH (entry, &program->discovered)
        add_case(cutter, piece, program, entry->case_name, 0);
    if (program->kind != PROGRAM_DISCOVERED && !program->takes_shard)
        cutter->pieces.items[piece].cost +=
            microseconds(seconds > 0 ? seconds + start_cost_of(cutter, program) : UNKNOWN_PROGRAM);
}

static void assign(struct divider *divider, struct cutter *cutter)
{
    double mean = cutter->known_seconds / (double)MAX(cutter->known_cases, 1);
    VEC_EACH (piece, &cutter->unknown)
        cutter->pieces.items[*piece].cost += microseconds(MAX(mean, SHORTEST_CASE));
    bool knows_nothing = cutter->known_cases == 0 && cutter->unknown.count > 0;
    if (history_is_empty(divider->history) || knows_nothing)
        partition_deal(&divider->partition, &cutter->pieces);
    else
        partition_balance(&divider->partition, &cutter->pieces);
}

/* What the shards compare, to prove that they divided the same cases in the same way. */
struct digest {
    struct division division;
    uint64_t fingerprint;
    uint64_t selection; /* the same, without which shard has what */
};

static void digest_text(struct digest *digest, const char *text)
{
    digest->fingerprint = hash_text(digest->fingerprint, text);
    digest->selection = hash_text(digest->selection, text);
}

/* Returns whether it is this shard's. */
static bool count_in(struct digest *digest, const struct divider *divider,
                     const struct piece *piece, const char *name)
{
    bool is_own = piece->shard == divider->shard.index;
    digest->fingerprint += piece->shard;
    digest_text(digest, name);
    digest->division.total++;
    digest->division.own += is_own;
    return is_own;
}

/* The cases of a program that goes whole to one shard are unknown to the others, so the shards
 * must agree on what chooses them. */
static uint64_t hash_selector(const struct selector *selector)
{
    uint64_t hash = hash_text(0, selector->filter ? selector->filter->text : "*");
    VEC_EACH (rule, &selector->rules) {
        if ((*rule)->kind != RULE_EXCLUDE)
            continue;
        hash =
            hash_text(hash_text(hash, str_or((*rule)->program, "*")), str_or((*rule)->type, "*"));
        hash = (*rule)->tag ? hash_text(hash, (*rule)->tag) : hash;
        VEC_EACH (pattern, &(*rule)->patterns)
            hash = hash_text(hash, *pattern);
    }
    return selector->rerun ? hash + rerun_fingerprint(selector->rerun) : hash;
}

static void keep_whole(struct digest *digest, const struct divider *divider,
                       const struct cutter *cutter, struct selection *selection)
{
    const struct program *program = selection->program;
    VEC_EACH (entry, &program->discovered)
        digest_text(digest, entry->case_name);
    digest_text(digest, str_or(program->request.filter, ""));
    const struct piece *piece = &cutter->pieces.items[cutter->piece_of[program->position][0]];
    selection->is_elsewhere =
        !count_in(digest, divider, piece, program->name) && !runs_on_every_shard(program);
}

static void keep_own_cases(struct digest *digest, const struct divider *divider,
                           const struct cutter *cutter, struct selection *selection)
{
    const size_t *piece_of = cutter->piece_of[selection->program->position];
    const struct catalog *catalog = &selection->listing.catalog;
    selection->is_divided = true;
    digest_text(digest, selection->program->name);
    for (size_t i = 0; i < catalog->cases.count; i++) {
        /* Excluded cases are dealt out too, so that the shards' counts of them add up. */
        bool is_own = piece_of[i] == NO_PIECE
                          ? selection->decisions[i].step != STEP_EXCLUDE ||
                                i % divider->shard.count == divider->shard.index
                          : count_in(digest, divider, &cutter->pieces.items[piece_of[i]],
                                     catalog->cases.items[i].name);
        if (!is_own)
            selection->decisions[i] = (struct decision){.step = STEP_SHARD};
    }
}

/* A program whose listing failed counts as divided, so that every shard reports the failure. */
static bool is_divided(const struct selection *selection, const bool *divisible)
{
    return divisible[selection->program->position] && selection->decisions &&
           selection->listing.state != LISTING_UNAVAILABLE &&
           catalog_is_divisible(&selection->listing.catalog);
}

struct division divide_programs(struct arena *arena, struct divider *divider,
                                selection_list *programs, const bool *divisible,
                                const struct selector *selector)
{
    struct arena scratch = {0};
    struct cutter cutter = {
        .arena = &scratch,
        .history = divider->history,
        .pieces = {ARENA_ARRAY(&scratch, struct piece, programs->count), 0, programs->count},
        .piece_of = ARENA_ARRAY(&scratch, size_t *, programs->count)};
    const size_t *roots = find_ties(&scratch, programs);
    VEC_EACH (selection, programs) {
        if (is_divided(selection, divisible))
            cut_listed(&cutter, selection);
        else
            cut_whole(&cutter, selection->program, roots[selection->program->position]);
    }
    assign(divider, &cutter);

    uint64_t seed = hash_selector(selector);
    struct digest digest = {.fingerprint = seed, .selection = seed};
    bool is_known = true;
    VEC_EACH (selection, programs) {
        (is_divided(selection, divisible) ? keep_own_cases : keep_whole)(&digest, divider, &cutter,
                                                                         selection);
        is_known &= !divisible[selection->program->position] || !selection->listing.fault.message;
    }
    digest.division.fingerprint = hash_format(arena, digest.fingerprint);
    digest.division.selection = is_known ? hash_format(arena, digest.selection) : NULL;
    arena_free(&scratch);
    return digest.division;
}
