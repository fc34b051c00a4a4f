/* Cases that fail only because of an earlier case in their process, which is their culprit. One
 * illegal memory access, for example, fails every later case that uses the GPU. */
#ifndef RTEST_INQUIRY_VICTIMS_H
#define RTEST_INQUIRY_VICTIMS_H

#include "inquiry/state.h"

/* Runs the suspects in fresh processes until no more of them pass, and sets `rerun` and `pass`. A
 * suite that is really broken runs a second time, plus two cases. */
void victims_pass_afresh(struct hearing *self);

/* Asks for the process again, without the cases whose failures are known ones. */
const struct trial *victims_ask_without_known(struct hearing *self);

/* For a question whose failures are all settled. Names a culprit for a case only if two processes
 * differ in nothing but that culprit, and the case passes in one and fails in the other. */
void victims_name_culprits(struct hearing *self);

#endif
