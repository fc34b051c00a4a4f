/* One <testcase> of a JUnit file, and what it means in the dialects of its writers. */
#ifndef RTEST_IMPORT_JUNIT_CASE_H
#define RTEST_IMPORT_JUNIT_CASE_H

#include "import/transcript.h"

/* A child such as <failure> or <flakyError>. */
struct junit_part {
    const char *element;
    const char *type; /* or NULL */
    const char *message;
    struct excerpt text;
    struct excerpt output;
};

/* Attributes that are absent are NULL. */
struct junit_case {
    struct arena *arena;
    const char *suite;
    const char *classname;
    const char *name;
    const char *status;
    const char *result;
    const char *file;
    int line;
    const char *time; /* as written, or NULL */
    VEC(struct junit_part *) parts;
    struct transcript transcript; /* of <system-out> and <system-err> */
};

bool junit_element_is_part(const char *element);
/* Emits its results. Returns a copy of its result in the importer's arena if that is a failure
 * which has no output of its own; else NULL. */
struct result *junit_case_report(struct junit_case *test, struct importer *importer);

#endif
