/* What a ctest command line asks for. */
#ifndef RTEST_CTEST_COMMAND_H
#define RTEST_CTEST_COMMAND_H

#include "os/process.h"

struct ctest_command {
    const char *directory; /* absolute; where its tests are */
    str_list selection;    /* the arguments that choose tests */
    str_list rest;         /* the others but --output-junit, and those that affect fixtures */
    const char *preset;
    const char *presets_file;
    const char *resource_spec;
    const char *stride; /* the value of an -I that takes every Nth test, or NULL */
    const char *config;
    const char *junit; /* absolute, or NULL */
    size_t parallel;   /* at least 1 */
    double timeout;    /* the default for tests; 0 for none */
    bool verbose;
    bool stop_on_failure;
    bool repeats;
    bool writes_records;     /* a log or a dashboard, which a second call would replace */
    bool runs_no_tests;      /* it prints something, or runs a script or a build */
    bool lists_in_place;     /* its selection depends on more than the test files */
    const char *unsupported; /* the first argument that only real ctest can honour */
    str_list strays;         /* words that are neither options nor their values */
};

bool ctest_is_program(const char *path);
bool ctest_is_cmake(const char *path);
struct ctest_command ctest_command_read(struct arena *arena, const struct launch *launch);

/* For -R or -L: the regex that matches only this name. */
const char *ctest_exact_regex(struct arena *arena, const char *name);

/* Adds an option before any `--`, after which ctest would hand it to the tests. `value` may be
 * NULL. */
void ctest_add_option(struct arena *arena, str_list *argv, const char *name, const char *value);

#endif
