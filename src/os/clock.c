#include "os/clock.h"

#include <time.h>

#include "base/str.h"

static double paused;

double clock_now(void)
{
    return clock_monotonic() - paused;
}

void clock_pause_since(double since)
{
    paused += MAX(clock_now() - since, 0);
}

double clock_paused(void)
{
    return paused;
}

double clock_deadline(double start, double limit)
{
    return limit > 0 ? start + limit : NEVER;
}

char *clock_format(struct arena *arena, double wall)
{
    time_t seconds = (time_t)MAX(MIN(wall, 1e11), 0);
    const struct tm *parts = gmtime(&seconds);
    char text[64] = "";
    if (parts)
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", parts);
    return str_copy(arena, text);
}
