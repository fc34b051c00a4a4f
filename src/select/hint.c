#include "select/hint.h"

#include "base/suggest.h"
#include "base/text.h"

enum {
    CITED_FILTER_LIMIT = 200,
    MOST_CANDIDATES = 20000,
    LONGEST_DIFFERENCE = 3,
};

/* Only names of about the pattern's length, and those that hold it, are worth comparing. */
static void add_candidate(struct arena *arena, str_list *candidates, const char *pattern,
                          const char *name)
{
    size_t longer = MAX(strlen(name), strlen(pattern));
    size_t shorter = MIN(strlen(name), strlen(pattern));
    if (candidates->count < MOST_CANDIDATES &&
        (longer - shorter <= LONGEST_DIFFERENCE || strstr(name, pattern)))
        VEC_PUSH(arena, candidates, name);
}

static str_list find_candidates(struct arena *arena, const selection_list *programs,
                                const char *pattern)
{
    str_list candidates = {0};
    struct map seen = {0};
    VEC_EACH (selection, programs) {
        VEC_EACH (test_case, &selection->listing.catalog.cases) {
            size_t suite = framework_split_name(selection->program->framework, test_case).suite;
            const char *name = test_case->name;
            if (suite > 0 && str_ends(pattern, "*") &&
                strlen(pattern) <= suite + LONGEST_DIFFERENCE)
                name = str_format(arena, "%.*s*", (int)suite, name);
            if (!map_get(&seen, name))
                add_candidate(arena, &candidates, pattern, map_intern(arena, &seen, name));
        }
    }
    return candidates;
}

/* The case that was meant may be inside a script, or inside an rtest that a test calls. */
static const char *name_closed_test(struct arena *arena, const selection_list *programs)
{
    VEC_EACH (selection, programs)
        if (selection->program->test && !selection->program->framework &&
            selection->program->serves.count == 0)
            return str_format(arena, ", and cannot reach into a test such as %s",
                              selection->program->name);
    return "";
}

static bool matches_dropped_case(const struct filter *filter, const selection_list *programs)
{
    VEC_EACH (selection, programs)
        for (size_t i = 0; selection->decisions && i < selection->listing.catalog.cases.count;
             i++) {
            const enum step step = selection->decisions[i].step;
            const char *negative;
            if (step != STEP_NONE && step < STEP_OPTION &&
                filter_accepts(filter, selection->listing.catalog.cases.items[i].name, &negative))
                return true;
        }
    return false;
}

const char *hint_for_filter(struct arena *arena, const struct selector *selector,
                            const selection_list *programs, enum step step)
{
    const struct filter *filter = NULL;
    const char *negative = NULL;
    const char *spec = NULL;
    VEC_EACH (selection, programs) {
        for (size_t i = 0; selection->decisions && i < selection->listing.catalog.cases.count;
             i++) {
            if (selection->decisions[i].step != step)
                continue;
            filter = step == STEP_OPTION ? selector->filter : selection->program->filter;
            spec = step == STEP_FILTER ? selection->program->request.spec : NULL;
            negative = str_or(negative, selection->decisions[i].pattern);
        }
    }
    if (!filter)
        return spec ? str_format(arena, "the selection '%s' matches no case",
                                 text_one_line(arena, spec, CITED_FILTER_LIMIT))
                    : NULL;
    const char *text = text_one_line(arena, filter->text, CITED_FILTER_LIMIT);
    if (negative)
        return str_format(arena, "the filter '%s' drops what it selects, as by '%s'", text,
                          negative);
    if (step == STEP_OPTION && matches_dropped_case(filter, programs))
        return str_format(arena,
                          "the filter '%s' matches only cases that are already left out; `rtest "
                          "explain` says why",
                          text);
    const char *pattern = filter->positive.count ? filter->positive.items[0] : "";
    const str_list candidates = find_candidates(arena, programs, pattern);
    const char *suggestion = *pattern ? suggest(arena, pattern, &candidates) : "";
    return str_format(arena, "the filter '%s' matches no case%s", text,
                      *suggestion || step != STEP_OPTION ? suggestion
                                                         : name_closed_test(arena, programs));
}
