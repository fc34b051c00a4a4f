/* What the files of a CTest tree say that ctest's listing leaves out. */
#ifndef RTEST_CTEST_TREE_H
#define RTEST_CTEST_TREE_H

#include "base/error.h"
#include "base/map.h"
#include "base/str.h"

struct ctest_tree {
    size_t declarations;       /* calls of add_test, and included files of tests */
    bool needs_config;         /* some test exists only for certain configurations */
    bool may_ignore_tests;     /* CTestCustom.cmake can drop tests that the listing has */
    const char *resource_spec; /* the file that it names, or NULL */
    const char *unsupported;   /* a setting that only real ctest can honour, or NULL */
};

struct ctest_tree ctest_tree_read(struct arena *arena, const char *directory);
/* The limit for a test without a TIMEOUT, from DartConfiguration.tcl; 0 for none. */
double ctest_tree_default_timeout(struct arena *arena, const char *directory);

struct ctest_declaration {
    const char *file;
    int line;
};

/* A test's name -> the struct ctest_declaration of its add_test. Included files are not read. */
struct map ctest_tree_declarations(struct arena *arena, const char *directory);

/* The test launcher and the emulator in the cache of the build that holds `directory`, each as a
 * CMake list. */
str_list ctest_tree_emulators(struct arena *arena, const char *directory);

/* What each test took when real ctest ran it here: a name -> the mean seconds, as a double. */
struct map ctest_tree_costs(struct arena *arena, const char *directory);

/* The tree in the directory, or else the nearest one a few levels below; NULL if there is
 * none. Of equally near ones it is `build`, or else the one that was generated last. */
const char *ctest_tree_find(struct arena *arena, const char *directory);

/* The outermost tree that holds `directory`'s tests and others besides, or NULL. */
const char *ctest_tree_above(struct arena *arena, const char *directory);

/* Whether ctest can write its log in the tree. It runs no test unless it can. */
bool ctest_tree_is_writable(struct arena *arena, const char *directory);

/* A TIMEOUT that replaces a test's own. */
struct ctest_timeout {
    const char *test;
    double seconds;
};

typedef VEC(struct ctest_timeout) ctest_timeout_list;

/* Makes `folder` a tree that has the tests and the CTestCustom files of the absolute `directory`.
 * The tests still run in their own directories. */
bool ctest_tree_make_stand_in(struct arena *arena, const char *directory, const char *folder,
                              const ctest_timeout_list *timeouts, struct error *err);

#endif
