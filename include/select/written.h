/* The patterns of a run as its text and its rules give them, with no build at hand. */
#ifndef RTEST_SELECT_WRITTEN_H
#define RTEST_SELECT_WRITTEN_H

#include "format/filter.h"
#include "testset/rules.h"

struct pattern_list {
    str_list texts;
    VEC(struct source_line) sources;
};

struct written_selection {
    str_list filters;             /* in the command; the last one counts */
    bool depends_on_shell;        /* that one holds an expansion, so the lists leave it out */
    struct pattern_list positive; /* empty if the filter starts from all cases */
    struct pattern_list negative; /* the filter's, then those of plain <exclude> entries */
    size_t from_filter;           /* how many of `negative` are the filter's */
    size_t conditional_rules;     /* left out, since they have `when`, `program` or `type` */
};

/* `rules` are the run's own, with `when` untested. */
struct written_selection written_selection_of(struct arena *arena, const struct testset *testset,
                                              const struct run_spec *run, const rule_list *rules);

#endif
