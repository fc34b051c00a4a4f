/* What the options of valgrind and compute-sanitizer mean for their reports. */
#ifndef RTEST_COMMAND_CHECKER_H
#define RTEST_COMMAND_CHECKER_H

#include "command/launcher.h"

/* In these functions `launch` is that of the program which the checker starts. It is needed since
 * valgrind also takes options from a variable and from files. */

/* The value of its --log-file, with any % sequences; NULL if it has none, or that is a device. */
const char *checker_log(struct arena *arena, const struct launcher *checker,
                        const struct launch *launch);
/* Gives it words of its own, which name another log. */
void checker_set_log(struct arena *arena, struct launcher *checker, const char *log);

/* Under some options, the errors that a checker shows are not those that it counts. This is the
 * option that then makes it give its verdict, or else NULL. It is not always asked, since that
 * changes the output or the exit status of tests. */
const char *checker_question(struct arena *arena, const struct launcher *checker,
                             const struct launch *launch);
/* The question for a checker whose reports may be lost. */
#define CHECKER_ASK_FOR_STATUS "--error-exitcode=1"

/* Puts the question among its words. */
void checker_ask(struct arena *arena, struct launcher *checker, const char *question);
/* Puts it to every valgrind that gets this environment. */
void checker_ask_valgrinds(struct arena *arena, str_list *env, const char *question);

#endif
