/* Looks for test programs and ctest in the output of a command that rtest does not recognise, such
 * as `prog | tee log`, whose exit status may hide their failures.
 *
 * The output may have been filtered or mixed on its way, so only what is plain to see counts: a
 * case that is shown to fail, or a program that begins and never ends. */
#ifndef RTEST_EXECUTE_OUTPUT_READER_H
#define RTEST_EXECUTE_OUTPUT_READER_H

#include "judge/scanner.h"

struct output_reader;

struct output_findings {
    /* Of cases, of ctest's tests, and without a name those outside the cases. */
    outcome_list failures;
    match_list matches;        /* that no case printed */
    sanitizer_reports reports; /* that `failures` does not account for */
};

struct output_reader *output_reader_create(struct arena *arena, bool last_attempt_counts,
                                           struct failure_regex failure_regex);

/* Takes output in pieces of any size. */
void output_reader_read(struct output_reader *reader, const char *bytes, size_t length);

struct output_findings output_reader_finish(struct output_reader *reader,
                                            const struct process_end *command_end);

#endif
