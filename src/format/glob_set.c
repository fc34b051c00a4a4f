#include "format/glob_set.h"

#include "format/glob.h"

/* Symbols are bytes, and two more that stand before and after a text to anchor a run. */
enum {
    ROOT = 0,
    SYMBOL_START = 256,
    SYMBOL_END = 257,
    SYMBOL_BITS = 9,
};

struct state {
    uint32_t parent;
    uint32_t symbol;
    uint32_t fallback; /* the longest proper suffix that is a state too */
    uint32_t output;   /* the longest suffix, itself included, where a run ends; or ROOT */
    uint32_t pattern;  /* 1 + a pattern whose run ends here, or 0 */
};

struct glob_set {
    str_list patterns;
    uint32_t *same_run; /* per pattern: 1 + the next one that has the same run, or 0 */
    VEC(struct state) states;
    uint32_t *edges; /* a hash table of states by parent and symbol; ROOT marks a free slot */
    size_t edge_mask;
};

struct run {
    const char *text;
    size_t length;
    bool at_start;
    bool at_end;
    uint32_t state; /* how far it has been added */
};

static size_t symbol_count(const struct run *run)
{
    return run->at_start + run->length + run->at_end;
}

static uint32_t symbol_at(const struct run *run, size_t depth)
{
    if (run->at_start && depth-- == 0)
        return SYMBOL_START;
    return depth < run->length ? (unsigned char)run->text[depth] : SYMBOL_END;
}

static struct run longest_run(const char *pattern)
{
    struct run best = {0};
    for (const char *at = pattern;; at++) {
        size_t length = strcspn(at, "*?" GLOB_PLAIN_WILDCARDS);
        struct run run = {at, length, at == pattern, !at[length], ROOT};
        if (length > 0 && symbol_count(&run) > symbol_count(&best))
            best = run;
        at += length;
        if (!*at)
            return best;
    }
}

static uint32_t *find_edge(const struct glob_set *set, uint32_t parent, uint32_t symbol)
{
    uint64_t hash = ((uint64_t)parent << SYMBOL_BITS | symbol) * 0x9e3779b97f4a7c15U;
    for (size_t at = (size_t)(hash >> 32);; at++) {
        uint32_t *edge = &set->edges[at & set->edge_mask];
        const struct state *child = &set->states.items[*edge];
        if (*edge == ROOT || (child->parent == parent && child->symbol == symbol))
            return edge;
    }
}

static uint32_t step(const struct glob_set *set, uint32_t state, uint32_t symbol)
{
    for (;; state = set->states.items[state].fallback) {
        uint32_t next = *find_edge(set, state, symbol);
        if (next != ROOT || state == ROOT)
            return next;
    }
}

static uint32_t add_state(struct arena *arena, struct glob_set *set, uint32_t parent,
                          uint32_t symbol)
{
    uint32_t *edge = find_edge(set, parent, symbol);
    if (*edge == ROOT) {
        uint32_t fallback =
            parent == ROOT ? ROOT : step(set, set->states.items[parent].fallback, symbol);
        struct state state = {parent, symbol, fallback, set->states.items[fallback].output, 0};
        *edge = (uint32_t)set->states.count;
        VEC_PUSH(arena, &set->states, state);
    }
    return *edge;
}

/* All runs grow one symbol at a time, so that a new state's suffixes are complete already. */
static void add_runs(struct arena *arena, struct glob_set *set, struct run *runs, index_list *open)
{
    for (size_t depth = 0; open->count > 0; depth++) {
        size_t kept = 0;
        VEC_EACH (position, open) {
            struct run *run = &runs[*position];
            if (depth < symbol_count(run))
                run->state = add_state(arena, set, run->state, symbol_at(run, depth));
            if (depth + 1 < symbol_count(run)) {
                open->items[kept++] = *position;
                continue;
            }
            struct state *last = &set->states.items[run->state];
            set->same_run[*position] = last->pattern;
            last->pattern = (uint32_t)*position + 1;
            last->output = run->state;
        }
        open->count = kept;
    }
}

struct glob_set *glob_set_compile(struct arena *arena, const str_list *patterns)
{
    struct arena scratch = {0};
    struct run *runs = ARENA_ARRAY(&scratch, struct run, patterns->count);
    index_list open = {0};
    size_t symbols = 0;
    for (size_t i = 0; i < patterns->count; i++) {
        runs[i] = longest_run(patterns->items[i]);
        symbols += symbol_count(&runs[i]);
        VEC_PUSH(&scratch, &open, i);
    }
    size_t slots = 2;
    while (slots < symbols * 2)
        slots *= 2;

    struct glob_set *set = ARENA_NEW(arena, struct glob_set);
    set->patterns = *patterns;
    set->same_run = ARENA_ARRAY(arena, uint32_t, patterns->count);
    set->edges = ARENA_ARRAY(arena, uint32_t, slots);
    set->edge_mask = slots - 1;
    VEC_PUSH(arena, &set->states, (struct state){0});
    add_runs(arena, set, runs, &open);
    arena_free(&scratch);
    return set;
}

struct search {
    const struct glob_set *set;
    const char *text;
    void (*visit)(void *, size_t);
    void *context;
};

static void try_patterns(const struct search *search, const struct state *state)
{
    const struct glob_set *set = search->set;
    for (uint32_t next = state->pattern; next; next = set->same_run[next - 1])
        if (glob_match(set->patterns.items[next - 1], search->text))
            search->visit(search->context, next - 1);
}

void glob_set_each(const struct glob_set *set, const char *text, void (*visit)(void *, size_t),
                   void *context)
{
    const struct search search = {set, text, visit, context};
    const struct state *states = set->states.items;
    try_patterns(&search, &states[ROOT]); /* those without any plain text */
    if (set->states.count == 1)
        return;
    const struct run whole = {text, strlen(text), true, true, ROOT};
    uint32_t state = ROOT;
    for (size_t depth = 0; depth < symbol_count(&whole); depth++) {
        state = step(set, state, symbol_at(&whole, depth));
        for (uint32_t end = states[state].output; end != ROOT;
             end = states[states[end].fallback].output)
            try_patterns(&search, &states[end]);
    }
}

static void keep_first(void *first, size_t position)
{
    *(size_t *)first = MIN(*(size_t *)first, position);
}

size_t glob_set_first(const struct glob_set *set, const char *text)
{
    size_t first = GLOB_NONE;
    glob_set_each(set, text, keep_first, &first);
    return first;
}

struct exact_search {
    const struct glob_set *set;
    const char *text;
    size_t found;
};

static void keep_if_equal(void *context, size_t position)
{
    struct exact_search *search = context;
    if (str_equal(search->set->patterns.items[position], search->text))
        search->found = position;
}

size_t glob_set_find(const struct glob_set *set, const char *text)
{
    struct exact_search search = {set, text, GLOB_NONE};
    glob_set_each(set, text, keep_if_equal, &search);
    return search.found;
}
