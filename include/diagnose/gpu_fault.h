/* A GPU reports a kernel's fault at some later call, without saying where it was. compute-sanitizer
 * names the kernel and the line. */
#ifndef RTEST_DIAGNOSE_GPU_FAULT_H
#define RTEST_DIAGNOSE_GPU_FAULT_H

#include "diagnose/subject.h"

/* Runs a trial of the subject that failed under it, and returns the first error. NULL if the
 * failure is no such fault, or the tool is not installed or finds nothing. */
const char *gpu_fault_examine(struct subject *subject, const struct trial *failing);

#endif
