/* The words that start pytest: its script, or Python with that script or with `-m pytest`. */
#ifndef RTEST_FRAMEWORK_PYTEST_CALL_H
#define RTEST_FRAMEWORK_PYTEST_CALL_H

#include "base/str.h"

struct pytest_call {
    size_t arguments; /* where pytest's own start; 0 if the words are no such call */
    /* The rest is for words that start with Python. */
    str_list python;          /* the interpreter and its options */
    const char *script;       /* NULL for the module */
    bool ignores_environment; /* by -E or -I, so that PYTHONPATH does not count */
};

struct pytest_call pytest_call_read(struct arena *arena, const str_list *words);

/* All the arguments, if the words start a wrapper. */
str_list pytest_call_arguments(struct arena *arena, const str_list *words);

#endif
