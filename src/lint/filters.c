#include "lint/lint.h"

#include "format/glob_reduce.h"
#include "format/pattern_quote.h"
#include "select/written.h"

static const char *where(struct arena *arena, struct source_line other, struct source_line own)
{
    if (!str_equal(other.file, own.file))
        return str_format(arena, " (%s:%d)", other.file, other.line);
    return other.line == own.line ? "" : str_format(arena, " (line %d)", other.line);
}

/* Counts the list into `size`. A pattern from `shared_from` on belongs to a rule, which other runs
 * may need, so the command's own patterns do not make it a finding. */
static void check_redundancy(struct findings *findings, const struct pattern_list *list,
                             size_t shared_from, struct filter_size *size)
{
    struct arena *arena = findings->arena;
    const struct redundancy *found = glob_reduce(arena, &list->texts);
    struct map repeats = {0};
    for (size_t i = 0; i < list->texts.count; i++) {
        size->patterns++;
        size->distinct += !found[i].is_duplicate;
        size->minimal += found[i].by == GLOB_NONE;
        if (found[i].by == GLOB_NONE ||
            (i >= shared_from && found[i].by < shared_from && !found[i].is_duplicate))
            continue;
        const char *text = pattern_quote(arena, list->texts.items[i]);
        const struct source_line source = list->sources.items[i];
        const char *other = where(arena, list->sources.items[found[i].by], source);
        if (found[i].is_duplicate)
            findings_add(findings, SEVERITY_WARNING, "duplicate-pattern", source,
                         "%s is there already%s; this is copy %zu", text, other,
                         ++*map_counter(arena, &repeats, text) + 1);
        else
            findings_add(findings, SEVERITY_WARNING, "covered-pattern", source,
                         "%s is covered by %s%s", text,
                         pattern_quote(arena, list->texts.items[found[i].by]), other);
    }
}

static void check_spelling(struct findings *findings, const struct pattern_list *list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *text = list->texts.items[i];
        if (strchr(text, '-'))
            findings_add(findings, SEVERITY_ERROR, "second-dash", list->sources.items[i],
                         "only a filter's first '-' starts its exclusions, so %s needs a '-' in "
                         "the name; separate exclusions with ':'",
                         text);
        if (strpbrk(text, WHITE_SPACE))
            findings_add(findings, SEVERITY_ERROR, "space-in-pattern", list->sources.items[i],
                         "GoogleTest does not trim '%s', so it needs the white space in the name",
                         text);
    }
}

static void check_filters(struct linter *linter, const struct run_spec *run,
                          const struct written_selection *written)
{
    struct findings *findings = &linter->findings;
    const struct source_line source = lint_source(linter, run->element->line);
    if (written->filters.count == 0)
        return;
    const char *last = *VEC_LAST(&written->filters);
    for (size_t i = 0; i + 1 < written->filters.count; i++)
        findings_add(findings, SEVERITY_WARNING, "filter-overridden", source,
                     "the filter '%.100s' has no effect, because '%.100s' replaces it",
                     written->filters.items[i], last);
    if (!written->depends_on_shell && *last != '-' && written->positive.texts.count == 0)
        findings_add(findings, SEVERITY_ERROR, "empty-filter", source,
                     "the filter '%.100s' has no positive pattern, so it selects nothing", last);
    check_spelling(findings, &written->positive, written->positive.texts.count);
    check_spelling(findings, &written->negative, written->from_filter);
}

void lint_filters(struct linter *linter)
{
    struct findings *findings = &linter->findings;
    VEC_EACH (entry, &linter->runs) {
        const struct run_spec *run = &entry->spec;
        const struct written_selection written =
            written_selection_of(findings->arena, linter->testset, run, &entry->rules);
        struct filter_size size = {.set = run->sets.items[0],
                                   .run = run->name,
                                   .source = lint_source(linter, run->element->line)};
        check_filters(linter, run, &written);
        check_redundancy(findings, &written.positive, SIZE_MAX, &size);
        check_redundancy(findings, &written.negative, written.from_filter, &size);
        if (size.patterns > 0)
            VEC_PUSH(findings->arena, &findings->filters, size);
    }
    /* Entries with conditions are in no run's list, and can repeat only themselves. */
    VEC_EACH (entry, &linter->rules) {
        const struct rule *rule = *entry;
        struct pattern_list own = {
            .texts = rule->patterns,
            .sources = {rule->pattern_sources.items, rule->pattern_sources.count, 0}};
        if (rule->kind != RULE_EXCLUDE || rule->when.count > 0 || rule_has_scope(rule))
            check_redundancy(findings, &own, SIZE_MAX, &(struct filter_size){0});
    }
}
