/* The experiments and the readings that several causes share. */
#ifndef RTEST_INQUIRY_PROOF_H
#define RTEST_INQUIRY_PROOF_H

#include "inquiry/state.h"

/* Whether the failure can only be tried again by running all of its process. */
bool proof_needs_whole_process(const struct hearing *self, const struct failure *failure);

/* The `gpu` for experiments that are to be compared with the question's process. On another, a
 * failure could come from that GPU. */
size_t proof_own_gpu(const struct hearing *self);

/* The process again, up to and with the failure. */
struct experiment proof_up_to(const struct hearing *self, const struct failure *failure,
                              enum role role);

/* For suspects that have tested nothing, so that this is their real run and no retry. */
struct experiment proof_in_its_place(const struct hearing *self);

/* The sighting in which the failure is absent, or NULL. That is a pass, a skip or a known failure.
 * It reads the trial. */
const struct sighting *proof_find_pass(struct hearing *self, const struct trial *trial,
                                       const struct failure *failure);

/* Sets the failure's `pass` from its `rerun`. If the case fails there too, that is a new failure.
 * This then waits until that one is settled, and takes its pass if it is excused. A rerun that a
 * bad GPU ended gives way to the one that replaced it. */
void proof_read_rerun(struct hearing *self, struct failure *failure);

/* The failure there of the same case, or of the program; or NULL. It reads the trial. */
const struct sighting *proof_find_failure(struct hearing *self, const struct trial *trial,
                                          const struct failure *failure);

/* Sets `has_failed_again` for the suspects, by running their process as it was. That is on the GPU
 * where they passed, so that only the arrangement differs. */
void proof_replay(struct hearing *self);

/* Asks for two processes that each take half of the cases, or for one if there is only one case. */
trial_list proof_in_halves(struct lab *lab, struct arena *arena, const struct trial *trial,
                           const index_list *cases, enum need need);

#endif
