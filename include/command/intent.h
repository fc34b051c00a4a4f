/* What the shape of a shell command says about the failures of the tests that it runs. */
#ifndef RTEST_COMMAND_INTENT_H
#define RTEST_COMMAND_INTENT_H

#include "base/str.h"

enum intent {
    INTENT_NONE,
    INTENT_RETRIES,  /* `prog || prog`, or `prog && break` in a loop */
    INTENT_MAY_FAIL, /* `! prog`, or `prog || true` */
};

/* `directory` is where the command starts. */
enum intent intent_of(const char *command, const char *directory);

#endif
