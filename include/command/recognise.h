/* Finds the program that some words start, behind any launchers, and its framework. It goes by
 * the words, by what files hold and by what the testset declares, and never starts a program to
 * find out. */
#ifndef RTEST_COMMAND_RECOGNISE_H
#define RTEST_COMMAND_RECOGNISE_H

#include "command/cmake_script.h"
#include "framework/framework.h"
#include "testset/rules.h"

/* For one run. */
struct recogniser {
    struct arena *arena;
    const struct run_spec *run;
    const rule_list *rules;      /* that hold for the run */
    str_list emulators;          /* CMake's, each as a CMake list */
    struct script_prober prober; /* without a supervisor, no script is a launcher */
    struct map siblings;         /* a cmake_replay_key -> a str_list of programs */
    struct map frameworks;       /* path -> a pointer to its framework */
};

struct recognition {
    struct launch launch; /* of the program; `path` is NULL if there is no such file */
    struct launchers launchers;
    const struct framework *framework; /* or NULL */
    bool is_declared;                  /* a wrapper, whose framework the user has named */
    const struct rule *no_framework;   /* the <program> that turns the framework off, or NULL */
    bool is_other_script;              /* a `cmake -P` script that is no launcher of its program */
};

/* `test` is the name of the ctest test, or NULL. */
struct recognition recognise(struct recogniser *self, const struct launch *launch,
                             const char *test);

/* Puts the run's own launcher directly in front of the program. */
void recognise_add_launcher(const struct recogniser *self, struct recognition *found);

/* Announces a test that will be recognised later, so that tests of one script can share a probe. */
void recognise_expect(struct recogniser *self, const struct launch *launch, const char *test);

#endif
