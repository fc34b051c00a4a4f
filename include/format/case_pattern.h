/* How a person names cases on the command line. */
#ifndef RTEST_FORMAT_CASE_PATTERN_H
#define RTEST_FORMAT_CASE_PATTERN_H

#include "base/str.h"

/* Whether any pattern is a glob on the name, is the program's name, or is "program: name" as
 * reports have it. `by_substring` takes a part of the name too, for when nothing else matches. */
bool case_patterns_match(const str_list *patterns, const char *program, const char *name,
                         bool by_substring);

#endif
