/* Finds the entries that take a case in one pass over its name, however many there are. */
#ifndef RTEST_TESTSET_RULE_INDEX_H
#define RTEST_TESTSET_RULE_INDEX_H

#include "testset/rules.h"

/* Zeroed, it has no entries. */
struct rule_index {
    rule_list rules;
    struct glob_set *patterns; /* of all of them */
    index_list owners;         /* each pattern's place in `rules` */
};

/* Of those `rules` that are of this kind. */
struct rule_index rule_index_create(struct arena *arena, const rule_list *rules,
                                    enum rule_kind kind);

/* The next entry that takes the case, in the testset's order, or NULL. Start with *cursor at 0. */
const struct rule *rule_index_next(const struct rule_index *index, const struct case_names *names,
                                   size_t *cursor);

#endif
