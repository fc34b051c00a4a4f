/* Decides whether to list a program so that it can be split. The listing costs a start, and so does
 * each further batch. */
#ifndef RTEST_SCHEDULE_LISTING_GAIN_H
#define RTEST_SCHEDULE_LISTING_GAIN_H

#include "schedule/forecast.h"

/* What is known of one program when a worker is free for it, in seconds. */
struct prospect {
    double start;   /* of one process */
    double cases;   /* all of them together */
    double longest; /* case; 0 if unknown */
    double others;  /* the work that is left besides, also on the other workers */
    size_t workers;
    bool is_guess; /* `cases` is the mean of other programs */
};

/* Whether the run would end sooner with the program split. */
bool listing_gains(const struct prospect *prospect);

/* Whether history shows that it costs next to nothing beside the cases. A program that runs whole
 * then only keeps a worker from the longest cases. */
bool listing_is_negligible(const struct workload *program);

/* listing_gains for a program that has yet to start. With nothing to go by, the answer is yes. */
bool listing_pays(const struct schedule *schedule, const struct workload *program, double now);

#endif
