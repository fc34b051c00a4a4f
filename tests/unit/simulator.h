/* Plays a short imaginary test program against the inquiry, with no process and no clock. */
#ifndef RTEST_TESTS_SIMULATOR_H
#define RTEST_TESTS_SIMULATOR_H

#include "inquiry/inquiry.h"

enum {
    MOST_CASES = 256
};

/* What a case does. The letters in KIND_LETTERS spell a program. */
enum kind {
    PASSES,
    FAILS,
    FAILS_ONCE,
    CRASHES,
    MARKS,         /* passes, and leaves a mark in its process */
    HATES_MARK,    /* fails after a mark */
    NEEDS_MARK,    /* fails without one */
    POISONS,       /* fails, and so does every later case of its process */
    FAULTS,        /* passes, and every later case fails with a GPU fault */
    CLASHES,       /* fails while another process of its program runs */
    LACKS_MEMORY,  /* fails beside any other process */
    RETURNS_EARLY, /* passes for lack of memory beside any other, and else fails */
    LEAKS,         /* passes, and its process exits with the status of a failed case */
    HATES_GPU,     /* has a bug that only the second GPU brings out */
    HATES_TRACER,  /* fails while its process is traced */
    KNOWN_FAILS,
    KNOWN_FLAKES, /* is in quarantine, and fails every other time that it runs */
    KNOWN_CRASHES,
    KNOWN_POISONS,
    KNOWN_MARKS,
    KNOWN_BREAKS_EXIT, /* and its process crashes at exit, which no failed case explains */
    KIND_COUNT,
};

#define KIND_LETTERS ".FoCmhnPgcMRLdtkixpqe"

/* The batches take turns on two GPUs, and the first has the second GPU. */
enum machine {
    ONE_GPU,
    TWO_GPUS,
    BAD_GPU_FAILS, /* every case on the second GPU */
    BAD_GPU_CRASHES,
    MACHINE_COUNT,
};

struct play {
    enum kind kinds[MOST_CASES];
    size_t count;
    bool always_leaks; /* whatever it runs */

    enum machine machine;
    enum arrangement arrangement;
    size_t batch_of[MOST_CASES]; /* batches count from 0, and run side by side */
    bool is_crowded;             /* other processes run beside the experiments, where they may */
    bool is_busy;                /* experiments get no worker until the first runs are over */
    size_t retries;
    bool retries_every_other; /* only the first case has them, the third, and so on */
    bool fails_fast;
    double case_seconds;
};

struct case_report {
    size_t results; /* that were not provisional */
    enum status status;
    bool is_known;
    enum flaky_cause cause;
    bool met_order; /* in a process that counts, it failed for what other cases did or did not do */
    size_t culprit;
};

struct played {
    struct case_report cases[MOST_CASES];
    bool is_red;
    bool has_retired[2];      /* each GPU */
    bool has_flaked;          /* a case without retries has failed once in a process that counts */
    bool has_crashed_at_exit; /* in a first run */
    size_t processes;
    size_t case_runs;
    double seconds;
    struct inquiry_summary summary;
};

/* One process in the command's own order, of the cases that these letters spell. */
struct play play_spelled(const char *letters);

size_t play_retries_of(const struct play *play, size_t index);

/* For a message: the letters, the batches and the options. */
const char *play_describe(struct arena *arena, const struct play *play);

void play_against_inquiry(struct arena *arena, const struct play *play, struct played *out);

/* What the command does without rtest and without the known failures, once those that fail only
 * once have done so. Sets passes[i] for each case, and returns whether it all passes. */
bool play_by_hand(struct arena *arena, const struct play *play, bool *passes);

#endif
