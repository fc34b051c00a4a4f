/* What is known of a program's cases. discover/ fills it in, and the later stages read it. */
#ifndef RTEST_SELECT_LISTING_H
#define RTEST_SELECT_LISTING_H

#include "command/program.h"

enum listing_state {
    LISTING_PENDING, /* nobody has asked the program yet */
    LISTING_DONE,
    LISTING_UNAVAILABLE, /* it exited without a list, so it can only run as its command says */
    LISTING_FAILED,      /* it crashed, hung or could not start */
};

/* It must not move, since the catalog lives in its arena. */
struct listing {
    struct arena arena;
    enum listing_state state;
    struct catalog catalog;
    unsigned stage; /* as in struct listing_request */
    bool wants_all; /* likewise */
    bool is_running;
    bool has_failed_watched; /* so its next process is not watched for --reuse */
    double gpu_memory;       /* that its next process asks for, as in struct demand */
    bool is_stand_in;        /* its one entry is no case, but the program */
    double seconds;          /* that the last process took */
    struct outcome fault;    /* why there is no list; a skip if ctest would take it for one */
    const char *log;
    struct map by_spelling; /* for listing_match_discovered */
};

/* Adds the cases that are known without asking, where the catalog lacks them: the discovered ones,
 * so that a stale one is still selected and shows as not run. With `as_one`, a program that has
 * none gets an entry of its own name, which stands for all of it. */
void listing_add_known_cases(struct listing *listing, const struct program *program, bool as_one);

/* For a framework that needs_listing: tells the program which cases of `source` its discovered
 * tests run. `listing` gets those, unless it is `source`, and an absent case for each test that has
 * none. */
void listing_match_discovered(struct listing *listing, const struct program *program,
                              struct listing *source);

#endif
