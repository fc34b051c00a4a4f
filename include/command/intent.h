/* The three forms in which a whole command says what a failure of its program means. A longer
 * command says nothing, since its output does not show which part of it printed what. */
#ifndef RTEST_COMMAND_INTENT_H
#define RTEST_COMMAND_INTENT_H

enum intent {
    INTENT_NONE,
    INTENT_RETRIES,  /* `PROGRAM || PROGRAM` */
    INTENT_MAY_FAIL, /* `! PROGRAM`, or `PROGRAM || true` */
};

enum intent intent_of(const char *command);

#endif
