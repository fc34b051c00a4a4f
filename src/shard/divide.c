#include "shard/divide.h"

#define NO_PIECE SIZE_MAX

static const double MICROSECONDS = 1e6;
/* GoogleTest counts whole milliseconds, so a case of "0 ms" took something below that. */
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

/* For each program, the first of those that it is tied to. */
static size_t *find_ties(struct arena *arena, const program_list *programs)
{
    size_t *roots = ARENA_ARRAY(arena, size_t, programs->count);
    for (size_t i = 0; i < programs->count; i++)
        roots[i] = i;
    VEC_EACH (program, programs) {
        const index_list *lists[] = {&program->after, &program->serves};
        for (size_t i = 0; i < COUNT_OF(lists); i++) {
            VEC_EACH (other, lists[i]) {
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

bool *divide_find_divisible(struct arena *arena, const program_list *programs, enum split split)
{
    const size_t *roots = find_ties(arena, programs);
    bool *divisible = ARENA_ARRAY(arena, bool, programs->count);
    for (size_t i = 0; i < programs->count; i++) {
        const struct program *program = &programs->items[i];
        bool can_start = !program->fault && !(program->test && program->test->disabled);
        divisible[i] = roots[i] == i && can_start && !program_is_judged_whole(program) &&
                       !program->request.writes_other_report &&
                       (split != SPLIT_NONE || program->discovered.count > 0);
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

static void cut_listed(struct cutter *cutter, const struct program *program, enum split split)
{
    struct catalog *catalog = &program->listing->catalog;
    size_t *piece_of = cutter->piece_of[program->position] =
        ARENA_ARRAY(cutter->arena, size_t, catalog->cases.count);
    double start = start_cost_of(cutter, program);
    size_t previous = CATALOG_NONE;
    for (size_t i = 0; i < catalog->cases.count; i++) {
        const char *name = catalog->cases.items[i].name;
        enum step step = program->listing->decisions[i].step;
        piece_of[i] = NO_PIECE;
        if (step != STEP_NONE && step != STEP_DISABLED)
            continue;
        piece_of[i] = piece_of[catalog_find(catalog, name)]; /* twins run together */
        bool joins =
            previous != CATALOG_NONE &&
            (split == SPLIT_NONE ||
             (split == SPLIT_SUITE && case_same_suite(catalog->cases.items[previous].name, name)));
        if (piece_of[i] == NO_PIECE)
            piece_of[i] =
                joins ? piece_of[previous]
                      : add_piece(cutter, program->position, split == SPLIT_PROCESS ? 0 : start);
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
    if (program->discovered.count == 0)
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

/* Returns whether it is this shard's. */
static bool count_in(struct division *division, uint64_t *hash, const struct divider *divider,
                     const struct piece *piece, const char *name)
{
    bool is_own = piece->shard == divider->shard.index;
    *hash = hash_text(*hash + piece->shard, name);
    division->total++;
    division->own += is_own;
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
        VEC_EACH (pattern, &(*rule)->patterns)
            hash = hash_text(hash, *pattern);
    }
    return selector->rerun ? hash + rerun_fingerprint(selector->rerun) : hash;
}

static uint64_t hash_whole(uint64_t hash, const struct program *program)
{
    VEC_EACH (entry, &program->discovered)
        hash = hash_text(hash, entry->case_name);
    return hash_text(hash, str_or(program->request.filter, ""));
}

struct division divide_programs(struct arena *arena, struct divider *divider,
                                program_list *programs, const struct selector *selector,
                                enum split split)
{
    struct arena scratch = {0};
    struct cutter cutter = {
        .arena = &scratch,
        .history = divider->history,
        .pieces = {ARENA_ARRAY(&scratch, struct piece, programs->count), 0, programs->count},
        .piece_of = ARENA_ARRAY(&scratch, size_t *, programs->count)};
    const size_t *roots = find_ties(&scratch, programs);
    VEC_EACH (program, programs) {
        if (program->listing)
            cut_listed(&cutter, program, split);
        else
            cut_whole(&cutter, program, roots[program->position]);
    }
    assign(divider, &cutter);

    struct division division = {0};
    uint64_t hash = hash_selector(selector);
    VEC_EACH (program, programs) {
        const size_t *piece_of = cutter.piece_of[program->position];
        struct listing *listing = program->listing;
        hash = listing ? hash_text(hash, program->name) : hash_whole(hash, program);
        if (!listing)
            program->is_elsewhere = !count_in(&division, &hash, divider,
                                              &cutter.pieces.items[piece_of[0]], program->name);
        for (size_t i = 0; listing && i < listing->catalog.cases.count; i++) {
            /* Excluded cases are dealt out too, so that the shards' counts of them add up. */
            bool is_own =
                piece_of[i] == NO_PIECE
                    ? listing->decisions[i].step != STEP_EXCLUDE ||
                          i % divider->shard.count == divider->shard.index
                    : count_in(&division, &hash, divider, &cutter.pieces.items[piece_of[i]],
                               listing->catalog.cases.items[i].name);
            if (!is_own)
                listing->decisions[i] = (struct decision){.step = STEP_SHARD};
        }
    }
    division.fingerprint = str_format(arena, "%016llx", (unsigned long long)hash);
    arena_free(&scratch);
    return division;
}
