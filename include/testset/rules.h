/* The entries of a testset: <exclude>, <known-failure>, <limits>, <program> and <out-of-memory>. */
#ifndef RTEST_TESTSET_RULES_H
#define RTEST_TESTSET_RULES_H

#include "format/glob_set.h"
#include "model/result.h"
#include "model/tags.h"
#include "testset/runs.h"

enum rule_kind {
    RULE_EXCLUDE,
    RULE_KNOWN_FAILURE,
    RULE_LIMITS,
    RULE_PROGRAM,
    RULE_OUT_OF_MEMORY,
};

/* Where a pattern is written. */
struct source_line {
    const char *file;
    int line;
};

enum {
    MOST_RETRIES = 1000
};

enum limit_bit {
    LIMIT_CASE_TIMEOUT = 1,
    LIMIT_LIST_TIMEOUT = 2,
    LIMIT_RETRIES = 4,
};

struct limits {
    double case_timeout; /* seconds; 0 for none */
    double list_timeout; /* likewise */
    size_t retries;
    unsigned given; /* the enum limit_bit of each that a <limits> sets */
};

struct rule {
    enum rule_kind kind;
    const struct xml_element *element;
    struct source_line source;
    const char *reason;  /* never NULL */
    str_list sets;       /* empty for all */
    tag_list when;       /* the values are globs */
    const char *program; /* a glob; the `name` of a <program> */
    const char *type;
    const char *tag;
    const char *until; /* YYYY-MM-DD, or NULL */

    str_list patterns;
    VEC(struct source_line) pattern_sources;
    struct glob_set *matcher;

    unsigned statuses;           /* a known failure's excused statuses, one bit each */
    const struct regex *message; /* or NULL */
    bool is_intermittent;        /* a known failure whose cases may pass: they are in quarantine */
    struct limits limits;

    /* Of a <program>, which has no patterns. */
    bool has_reuse;                    /* the attribute, */
    bool forbids_reuse;                /* and it says "false" */
    bool has_framework;                /* the attribute */
    const struct framework *framework; /* NULL for "none" */
    const enum split *split;           /* or NULL */
    str_list results;
};

typedef VEC(const struct rule *) rule_list;

/* What `when` is tested against. */
struct conditions {
    tag_list tags;
    str_list labels;
};

bool rule_is_element(const struct xml_element *element);
/* Where the `file` of an entry is. */
const char *rule_file_path(struct arena *arena, const struct testset *testset, const char *name);

/* NULL on failure; the error has the form "file:line: cause". */
struct rule *rule_read(struct arena *arena, const struct testset *testset,
                       const struct xml_element *element, struct error *err);

/* Reads the rules of the chosen sets. Those of other sets are not even checked. */
bool rules_choose(struct arena *arena, const struct testset *testset, const str_list *sets,
                  rule_list *out, struct error *err);

/* Those that hold for a run. With NULL conditions, `when` is not tested. */
rule_list rules_for_run(struct arena *arena, const rule_list *rules, const struct run_spec *run,
                        const struct conditions *conditions);

rule_list rules_of_kind(struct arena *arena, const rule_list *rules, enum rule_kind kind);

/* Whether it is a <program> that matches the ctest test's name or the file's; either may be NULL.
 */
bool rule_names_program(const struct rule *rule, const char *test, const char *path);
/* The last such entry that has a `framework`, a `split` or `results`; or NULL. */
const struct rule *rules_find_framework(const rule_list *rules, const char *test, const char *path);
const struct rule *rules_find_split(const rule_list *rules, const char *test, const char *path);
const struct rule *rules_find_results(const rule_list *rules, const char *test, const char *path);
/* Whether the last such entry that has a `reuse` says "false". */
bool rules_forbid_reuse(const rule_list *rules, const char *test, const char *path);

bool rule_term_holds(const struct tag *term, const struct conditions *conditions);
/* Whether it is of a kind that takes cases by their names. */
bool rule_has_patterns(const struct rule *rule);
/* Whether it is a <limits> that sets more than the time for a listing. */
bool rule_limits_cases(const struct rule *rule);
/* Whether `program`, `type` or `tag` keeps it from some cases. */
bool rule_has_scope(const struct rule *rule);
bool rule_has_expired(const struct rule *rule);
const char *rule_element_name(const struct rule *rule);

/* What an entry or --filter can call a case by. */
struct case_names {
    const char *program;
    const char *name;       /* NULL for a result that belongs to no case */
    const char *type_param; /* or NULL */
    const char *tags;       /* likewise */

    /* The ctest test that runs it, or NULL. Its exact name stands for all its cases. */
    const char *test;
    bool is_whole_test; /* the test has no other case */
};

/* The position of the pattern that is the exact name of the case's test, or GLOB_NONE. */
size_t case_names_match_test(const struct case_names *names, const struct glob_set *patterns);

/* Whether `program`, `type` and `tag` let the rule look at a case. `program` is a glob on the name
 * of the case's program or of its ctest test. */
bool rule_reaches(const struct rule *rule, const struct case_names *names);

/* The position of the pattern that takes the case, or GLOB_NONE. The first goes by both names. */
size_t rule_match(const struct rule *rule, const struct case_names *names);
size_t rule_match_own_name(const struct rule *rule, const struct case_names *names);

/* The position of a glob that matches the name of the case's test, or GLOB_NONE. Such a glob takes
 * no case by that name, although its author may expect it to. */
size_t rule_find_test_glob(const struct rule *rule, const struct case_names *names);

#endif
