/* An rtest.xml as it is written. Only its structure is checked here: a fault in a run or a rule
 * matters once a set that has it is chosen (testset/runs.h, testset/rules.h). */
#ifndef RTEST_TESTSET_TESTSET_H
#define RTEST_TESTSET_TESTSET_H

#include "format/xml_tree.h"

#define TESTSET_DEFAULT_FILE "rtest.xml"

struct variable {
    const char *name;
    const char *value;
    int line;         /* 0 if the file does not define it */
    bool in_the_body; /* so that its line breaks are the file's */
};

typedef VEC(struct variable) variable_list;
typedef VEC(const struct xml_element *) element_list;

struct testset {
    const char *path; /* as the user gave it */
    const struct xml_element *root;
    variable_list variables; /* in file order, with any duplicates */
    str_list sets;           /* in order of first mention */
    element_list elements;   /* all of them, in file order */
};

/* NULL on failure; the error has the form "file:line: cause". */
struct testset *testset_load(struct arena *arena, const char *path, struct error *err);

element_list testset_find(struct arena *arena, const struct testset *testset, const char *name);

/* The <test> or <emulation> that is or holds the element, or NULL. */
const struct xml_element *testset_block_of(const struct xml_element *element);
/* The names in the element's own `sets` attribute. */
str_list testset_sets_of(struct arena *arena, const struct xml_element *element);

/* Puts "file:line" in front of the error, and is false. */
bool testset_blame(const struct testset *testset, int line, struct error *err);

#endif
