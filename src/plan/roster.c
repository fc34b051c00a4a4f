#include "plan/roster.h"

#include "framework/spelling.h"
#include "os/instrumentation.h"

/* Of twins, a process has run those that its command takes. */
static size_t find_unmatched(struct catalog *listed, const bool *is_matched, const char *name)
{
    size_t found = CATALOG_NONE;
    for (size_t at = catalog_find(listed, name); at != CATALOG_NONE;
         at = catalog_next_twin(listed, at)) {
        if (!is_matched[at] && listed->cases.items[at].choice != CHOICE_LEFT_OUT)
            return at;
        found = found == CATALOG_NONE && !is_matched[at] ? at : found;
    }
    return found;
}

/* A report may trim a name, or spell bytes that are no text in another way than a listing. */
static size_t find_similar(const struct catalog *listed, const bool *is_matched, const char *name)
{
    struct arena scratch = {0};
    const char *key = spelling_squeeze(&scratch, name);
    size_t at = 0;
    while (at < listed->cases.count &&
           (is_matched[at] ||
            !str_equal(key, spelling_squeeze(&scratch, listed->cases.items[at].name))))
        at++;
    arena_free(&scratch);
    return at < listed->cases.count ? at : CATALOG_NONE;
}

void roster_match_listing(struct roster *self)
{
    struct catalog *listed = &self->selection->listing.catalog;
    bool *is_matched = ARENA_ARRAY(&self->arena, bool, listed->cases.count + 1);
    bool may_be_misspelt = self->program->framework->needs_listing;
    self->listed_at.count = 0;
    self->catalog.narrowing = MAX(listed->narrowing, NARROWING_NAMES);
    self->catalog.has_own_main = listed->has_own_main;
    self->catalog.dialect = listed->dialect;
    VEC_EACH (test_case, &self->catalog.cases) {
        size_t at = find_unmatched(listed, is_matched, test_case->name);
        if (at == CATALOG_NONE && may_be_misspelt)
            at = find_similar(listed, is_matched, test_case->name);
        VEC_PUSH(&self->arena, &self->listed_at, at);
        if (at == CATALOG_NONE) {
            may_be_misspelt = false; /* its cases differ, and each search is slow */
            continue;
        }
        const char *name = test_case->name;
        *test_case = listed->cases.items[at];
        test_case->name = name;
        is_matched[at] = true;
    }
}

bool roster_bears_tracing(struct roster *self)
{
    const struct program *program = self->program;
    if (!self->bears_tracing) {
        bool bears = !program->is_declared && !program->takes_options &&
                     !launchers_have(&program->launchers, LAUNCHER_CHECKER) &&
                     instrumentation_is_traceable(&program->launch);
        self->bears_tracing = arena_copy(&self->arena, &bears, sizeof bears);
    }
    return *self->bears_tracing;
}
