/* Whether a failure or a skip says that GPU memory ran out. That would explain neither a timeout
 * nor a sanitizer's report. */
#ifndef RTEST_JUDGE_OUT_OF_MEMORY_H
#define RTEST_JUDGE_OUT_OF_MEMORY_H

#include "framework/outcome.h"
#include "testset/rules.h"

/* `rules` may be of any kind; their <out-of-memory> entries add to the messages that rtest knows.
 */
bool out_of_memory_shows(const rule_list *rules, const struct outcome *outcome);

#endif
