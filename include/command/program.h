/* The programs behind a recognised command: its one program, or ctest's tests. */
#ifndef RTEST_COMMAND_PROGRAM_H
#define RTEST_COMMAND_PROGRAM_H

#include "command/command.h"
#include "ctest/listing.h"
#include "format/filter.h"

/* A one-case test that gtest_discover_tests made. */
struct discovered {
    const char *case_name;
    const char *test_name;
};

struct program {
    uint32_t position;
    const char *name;
    const struct framework *framework; /* NULL for a test that has no cases */
    struct launch launch;
    struct request request;
    const struct filter *filter; /* the request's, compiled; or NULL */
    struct listing *listing;     /* if sharding has listed it already */
    bool is_elsewhere;           /* another shard has all of it */

    /* The rest is for ctest's tests. */
    const struct ctest_test *test;
    bool is_deselected; /* the command leaves it out, and it is only being looked at */
    VEC(struct discovered) discovered; /* then only these cases are ctest's */
    const char *fault;                 /* why it cannot start, or NULL */
    double timeout;                    /* for a process, or for a case if discovered; 0 for none */
    index_list after;                  /* programs that must be over first */
    index_list set_ups;                /* of those, the ones that must not fail */
    index_list serves;                 /* programs that it sets up for or cleans up after */
};

typedef VEC(struct program) program_list;

program_list programs_from_command(struct arena *arena, const struct command *command);

/* With `join`, one-case tests of one executable with the same properties become one program;
 * without, program N is test N. */
program_list programs_from_ctest(struct arena *arena, const struct command *command,
                                 const ctest_test_list *tests, double default_timeout, bool join);

/* Whether a process of it gives one verdict that its cases cannot be separated from. */
bool program_is_judged_whole(const struct program *program);

/* Its cases as far as they are known without listing: the discovered ones, or else the test. */
void program_add_known_cases(const struct program *program, struct catalog *catalog);

#endif
