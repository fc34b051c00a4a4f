/* doctest's command line, in which each option is one word. */
#ifndef RTEST_FRAMEWORK_DOCTEST_OPTIONS_H
#define RTEST_FRAMEWORK_DOCTEST_OPTIONS_H

#include "framework/console_tally.h"

/* What an option is for. They are bits, so that several can be asked about at once. */
enum doctest_role {
    DOCTEST_NAMES = 1 << 0,
    DOCTEST_FILTER = 1 << 1, /* any other choice of cases */
    DOCTEST_NO_SKIP = 1 << 2,
    DOCTEST_ORDER = 1 << 3,
    DOCTEST_REPORTERS = 1 << 4,
    DOCTEST_OUT = 1 << 5,
    DOCTEST_QUIET = 1 << 6,
    DOCTEST_QUERY = 1 << 7,   /* it runs no case */
    DOCTEST_MINIMAL = 1 << 8, /* the console prints nothing unless a case fails */
    DOCTEST_NO_EXIT_CODE = 1 << 9,

    DOCTEST_SELECTION = DOCTEST_NAMES | DOCTEST_FILTER | DOCTEST_NO_SKIP,
    DOCTEST_REPORTING = DOCTEST_REPORTERS | DOCTEST_OUT | DOCTEST_QUIET | DOCTEST_MINIMAL,
};

/* 0 for any other word, and for a switch that is turned off. */
unsigned doctest_role_of(const char *word);

/* The words that have one of these roles; and all the others, from the program on. */
str_list doctest_words_of(struct arena *arena, const str_list *argv, unsigned roles);
str_list doctest_without(struct arena *arena, const str_list *argv, unsigned roles);

/* Of the last option that has this role: "" for a switch, NULL if there is none. */
const char *doctest_value(const str_list *argv, unsigned role);

/* The file that the command's reporters write, or NULL; and the most telling of what they write. */
const char *doctest_report_file(const str_list *argv);
enum reporter_kind doctest_reporter_kind(struct arena *arena, const str_list *argv);

#endif
