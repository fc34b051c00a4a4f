/* The output of any number of test programs, one after another, with other text between them. */
#ifndef RTEST_IMPORT_TRANSCRIPT_H
#define RTEST_IMPORT_TRANSCRIPT_H

#include "import/importer.h"
#include "judge/observation.h"

struct transcript {
    struct arena *arena;
    VEC(struct observation *) processes; /* those that a framework recognised */
    size_t interrupted;                  /* of those, how many another one followed inside a case */
    struct failure_regex failure_regex;  /* for what the processes print; none unless it is set */
    struct sanitizer_reader early;       /* for the lines before the first process */
    struct excerpt output;
    bool is_cut; /* by ctest */
};

/* What a file says of a ctest test besides its output. */
struct recorded_test {
    const char *name;
    const struct ctest_verdict *verdict; /* NULL if the file stops before it */
    double seconds;
    bool failed_before; /* under --repeat */
};

struct transcript transcript_new(struct arena *arena);

/* `line` is clean text that ends with its LF. */
void transcript_read(struct transcript *transcript, const char *line);

/* Adds the first report of a sanitizer that came before any of the processes. It may be the first
 * one's, since standard error can overtake other output, or that of a program without cases. */
void transcript_add_early_report(const struct transcript *transcript, sanitizer_reports *reports);

/* Gives the results of its processes to the importer's current program. */
void transcript_report(struct transcript *transcript, struct importer *importer);
/* The same for the output of a ctest test, which becomes the current program. */
void transcript_report_test(struct transcript *transcript, struct importer *importer,
                            const struct recorded_test *test);

#endif
