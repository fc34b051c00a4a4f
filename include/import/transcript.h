/* The output of any number of test programs, one after another, with other text between them. */
#ifndef RTEST_IMPORT_TRANSCRIPT_H
#define RTEST_IMPORT_TRANSCRIPT_H

#include "base/excerpt.h"
#include "ctest/test.h"
#include "import/importer.h"

struct transcript {
    struct arena *arena;
    VEC(struct logged_process *) processes; /* one for each process that was recognised */
    size_t interrupted; /* of those, how many another one followed inside a case */
    struct excerpt output;
    bool is_cut; /* by ctest */
};

struct transcript transcript_new(struct arena *arena);

/* `line` is clean text that ends with its LF. */
void transcript_read(struct transcript *transcript, const char *line);

/* Gives the results of its programs to the importer's current one. */
void transcript_report(struct transcript *transcript, struct importer *importer);
/* The same for the output of a ctest test, which is one result if that shows no cases. */
void transcript_report_test(struct transcript *transcript, struct importer *importer,
                            struct ctest_verdict verdict, double seconds);

#endif
