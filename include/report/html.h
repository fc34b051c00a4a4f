/* The report for a browser: one file that needs no network. */
#ifndef RTEST_REPORT_HTML_H
#define RTEST_REPORT_HTML_H

#include "report/report.h"

void html_write(struct writer *out, const struct report *report);

/* The files of src/report/html/, each ended by a NUL. The Makefile generates them. */
extern const unsigned char html_page[];
extern const unsigned char html_style[];
extern const unsigned char html_script[];

#endif
