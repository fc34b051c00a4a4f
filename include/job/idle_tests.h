/* Reports the ctest tests that passed without running any case. */
#ifndef RTEST_JOB_IDLE_TESTS_H
#define RTEST_JOB_IDLE_TESTS_H

#include "job/program_run.h"

/* A filter that several tests share, as a tier's is, may well leave some of them empty. A filter
 * that was written for one test was meant to select something, so that test is `not_run`. Call it
 * when all the run's programs are done. */
void idle_tests_report(struct run *run, const program_run_list *programs);

#endif
