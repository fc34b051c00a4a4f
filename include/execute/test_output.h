/* Reads what one of real ctest's tests printed, after it has ended. */
#ifndef RTEST_EXECUTE_TEST_OUTPUT_H
#define RTEST_EXECUTE_TEST_OUTPUT_H

#include "inquiry/trial.h"
#include "judge/observation.h"
#include "plan/roster.h"

/* An observation that has read all of `output`. `asked` is what the test is known to run.
 * `has_inner_results` says that those of an rtest inside the test count. */
struct observation *test_output_observe(struct arena *arena, struct roster *roster,
                                        const struct experiment *asked, struct failure_regex regex,
                                        const struct buffer *output, bool has_inner_results);

/* Whether the program is to be listed first, since its output cannot be understood without that. It
 * is never so for a plain pass. */
bool test_output_needs_listing(struct arena *arena, struct roster *roster,
                               const struct ctest_verdict *verdict, const struct buffer *output);

/* Adds what the earlier of these rounds of ctest's --repeat show to the evidence of the last.
 * `rounds` may be NULL. `handover` is ctest's folder of journal/handover.h. */
void test_output_add_rounds(struct arena *arena, struct roster *roster,
                            const struct experiment *asked, const str_list *rounds,
                            const char *handover, struct evidence *evidence);

#endif
