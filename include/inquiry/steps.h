/* Turns what an inquiry has settled into the steps that report it. */
#ifndef RTEST_INQUIRY_STEPS_H
#define RTEST_INQUIRY_STEPS_H

#include "inquiry/state.h"

/* Which of the program's own results a sighting outside the cases belongs to. */
const char *steps_key(const struct trial *trial, const struct sighting *sighting);

/* Gives a case, or the program, the outcome of one sighting. `origin` may be NULL. */
void steps_report(struct inquiry *self, size_t index, const char *key,
                  const struct outcome *outcome, const struct origin *origin);

/* Reports a failure that is still open, so that the journal has it even if rtest is killed. */
void steps_report_provisional(struct inquiry *self, const struct failure *failure);

/* For a suspect that has a failure which stands, or has no open one. */
void steps_report_suspect(struct inquiry *self, struct suspect *suspect);

/* For a process that died: has the cases that it did not reach run in another. Returns false if
 * that would not get any further. */
bool steps_resume(struct inquiry *self, const struct trial *trial);

/* The check of the exit status also runs the cases that rtest's interruption of a process cost.
 * This resumes them where there will be no such check. */
void steps_resume_interrupted(struct inquiry *self);

/* Gives a result, or another process, to each case that the process was to run and that has none.
 */
void steps_report_unreached(struct inquiry *self, const struct trial *trial);

#endif
