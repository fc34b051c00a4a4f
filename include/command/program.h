/* The programs behind a recognised command: its one program, or ctest's tests. */
#ifndef RTEST_COMMAND_PROGRAM_H
#define RTEST_COMMAND_PROGRAM_H

#include "command/command.h"
#include "ctest/listing.h"
#include "format/filter.h"

enum program_kind {
    PROGRAM_COMMAND,    /* the run's own command */
    PROGRAM_TEST,       /* a ctest test */
    PROGRAM_DISCOVERED, /* ctest tests of one case each, which a CMake function made */
};

struct discovered {
    const char *case_name; /* or a glob, for a test of all the values of one parameterised case */
    const char *test_name;
    bool is_glob;
};

/* A case's name -> its struct discovered. It grows when a listing shows how the cases are spelled.
 */
struct tests_by_case {
    struct arena *arena;
    struct map map;
};

struct program {
    enum program_kind kind;
    uint32_t position;
    const char *name;
    const struct framework *framework; /* NULL for a test that has no cases */
    const struct rule *no_framework;   /* the <program> that says so, or NULL */
    struct launch launch;              /* of the program itself */
    struct launchers launchers;
    bool is_declared;     /* as in struct recognition */
    bool is_other_script; /* the same */
    struct request request;
    const struct filter *filter; /* the request's, compiled; or NULL */
    enum split split;            /* as the options and the testset ask */
    bool forbids_reuse;          /* its <program> does */

    /* The rest is for ctest's tests. */
    const struct ctest_test *test;
    bool is_deselected; /* the command leaves it out, and it is only being looked at */
    VEC(struct discovered) discovered;   /* of its cases, only these are ctest's */
    struct tests_by_case *tests_by_case; /* NULL unless it is discovered */
    index_list globs;                    /* the entries that are globs */
    bool has_own_limit;                  /* its own command starts it through `timeout` */
    bool shares_own_report;    /* another test writes the same file, and one of them needs it */
    bool is_made_from_sources; /* as in struct discovered_test */
    bool fails_by_skipping;    /* if all its cases skip, it exits with a status that ctest fails */
    bool skips_with_its_case;  /* by a property that discovery set, and that `test` lacks */
    bool takes_options;        /* it is an rtest, and has been given the job's */
    bool takes_shard;          /* it divides its own cases, so every shard starts it */
    const char *fault;         /* why it cannot start, or NULL */
    double timeout;            /* for a process, or for a case if discovered; 0 for none */
    str_list results;          /* patterns for the files that give its cases; mostly none */
    bool shares_results;       /* another test could write one of those */
    index_list after;          /* programs that must be over first */
    index_list set_ups;        /* of those, the ones that must not fail */
    index_list serves;         /* programs that it sets up for or cleans up after */
};

typedef VEC(struct program) program_list;

/* What the testset and the options say of a run's programs. */
struct program_settings {
    struct recogniser *recogniser;
    const enum split *split; /* overrides the testset's, if not NULL */
    double default_timeout;
    /* Discovered tests of one executable with the same properties become one program. Otherwise
     * program N is test N. */
    bool joins;
    bool joins_globs; /* also the tests of several cases */
};

/* For a command of any kind but COMMAND_CTEST. */
program_list programs_from_command(struct arena *arena, const struct command *command,
                                   const struct program_settings *settings);
program_list programs_from_ctest(struct arena *arena, const struct command *command,
                                 const ctest_test_list *tests,
                                 const struct program_settings *settings);

/* The entry of the discovered test that runs the case, or NULL. */
const struct discovered *program_find_discovered(const struct program *program, const char *name);

/* The name of the ctest test that runs the case, or NULL. `name` is NULL for the program itself. */
const char *program_test_of(const struct program *program, const char *name);

/* `test_case` is NULL, or has no name, for the program itself. */
struct case_names program_names_of(const struct program *program,
                                   const struct test_case *test_case);

/* What reads its output: its framework, or that for each of its ranks. NULL if it has none. */
const struct framework *program_observer(struct arena *arena, const struct program *program);

/* What its command line has left for a selection of cases. */
struct room program_room(const struct program *program);

/* Whether a process of it gives one verdict that its cases cannot be separated from. */
bool program_is_judged_whole(const struct program *program);
/* Whether several processes can stand for one of its own. */
bool program_can_split(const struct program *program);
/* Whether a filter in the environment of `ctest` reaches the program of one of its tests. */
bool program_follows_environment(const struct program *program, const struct command *ctest);

/* Whether, behind real ctest, its framework's collector can tell which report is its own. */
bool program_leaves_a_report(const struct program *program);

/* Whether valgrind or its kind reports on it, and the testset has not said to ignore that. */
bool program_is_checked(const struct program *program);

bool program_is_disabled(const struct program *program);
/* With no launcher and no wrapper. */
bool program_is_started_directly(const struct program *program);
/* Whether ctest did not find its executable. */
bool program_is_missing(const struct program *program);

#endif
