/* Time. Deadlines are readings of clock_now; NEVER is one that does not come. */
#ifndef RTEST_OS_CLOCK_H
#define RTEST_OS_CLOCK_H

#include <math.h>

#include "base/arena.h"

#define NEVER HUGE_VAL

/* Seconds since some moment in the past. */
double clock_monotonic(void);
/* The same without the pauses. */
double clock_now(void);

/* Takes the time since `since`, a reading of clock_now, off the clock. It is for time in which
 * rtest held its tests up, which no time limit should count. */
void clock_pause_since(double since);

/* The seconds of all pauses so far. */
double clock_paused(void);
/* Seconds since 1970. */
double clock_wall(void);
/* Waits, unless a signal comes first. */
void clock_sleep(double seconds);
/* `start` + `limit`, where a limit of 0 is none. */
double clock_deadline(double start, double limit);
/* A reading of clock_wall in UTC, as "2027-03-01T12:00:00". */
char *clock_format(struct arena *arena, double wall);

#endif
