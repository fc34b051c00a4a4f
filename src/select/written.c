#include "select/written.h"

#include "command/call.h"
#include "framework/framework.h"
#include "os/env.h"

static str_list filters_in(struct arena *arena, const char *command)
{
    const struct launch launch = call_guess(arena, command);
    str_list filters = {0};
    VEC_EACH (entry, &frameworks) {
        const struct framework *framework = *entry;
        if (framework->filter_variable && env_get(&launch.env, framework->filter_variable))
            VEC_PUSH(arena, &filters, env_get(&launch.env, framework->filter_variable));
        VEC_EACH (word, &launch.argv)
            if (framework->filter_flag && str_starts(*word, framework->filter_flag))
                VEC_PUSH(arena, &filters, *word + strlen(framework->filter_flag));
    }
    return filters;
}

static void add(struct arena *arena, struct pattern_list *list, const char *text,
                struct source_line source)
{
    VEC_PUSH(arena, &list->texts, text);
    VEC_PUSH(arena, &list->sources, source);
}

/* A long filter is wrapped by putting the line break between two ':', where it matches nothing. */
static void add_written(struct arena *arena, const struct testset *testset,
                        const struct run_spec *run, const str_list *patterns,
                        struct pattern_list *list)
{
    VEC_EACH (pattern, patterns)
        if ((*pattern)[strspn(*pattern, WHITE_SPACE)])
            add(arena, list, *pattern,
                (struct source_line){testset->path, run_spec_line_of(run, *pattern)});
}

struct written_selection written_selection_of(struct arena *arena, const struct testset *testset,
                                              const struct run_spec *run, const rule_list *rules)
{
    struct written_selection written = {.filters = filters_in(arena, run->command)};
    const char *text = written.filters.count ? *VEC_LAST(&written.filters) : NULL;
    written.depends_on_shell = text && strpbrk(text, "$`");
    if (text && !written.depends_on_shell) {
        const struct filter filter = filter_split(arena, text);
        if (*text != '-')
            add_written(arena, testset, run, &filter.positive, &written.positive);
        add_written(arena, testset, run, &filter.negative, &written.negative);
    }
    written.from_filter = written.negative.texts.count;
    VEC_EACH (entry, rules) {
        const struct rule *rule = *entry;
        bool is_conditional = rule->when.count > 0 || rule_has_scope(rule);
        written.conditional_rules += rule->kind == RULE_EXCLUDE && is_conditional;
        for (size_t i = 0;
             rule->kind == RULE_EXCLUDE && !is_conditional && i < rule->patterns.count; i++)
            add(arena, &written.negative, rule->patterns.items[i], rule->pattern_sources.items[i]);
    }
    return written;
}
