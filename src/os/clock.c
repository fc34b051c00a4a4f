#include "os/clock.h"

#include <time.h>

#include "base/str.h"

static double paused;

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC) - paused;
}

void clock_pause_since(double since)
{
    paused += MAX(clock_now() - since, 0);
}

double clock_paused(void)
{
    return paused;
}

double clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

void clock_sleep(double seconds)
{
    nanosleep(&(struct timespec){(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)}, NULL);
}

double clock_deadline(double start, double limit)
{
    return limit > 0 ? start + limit : NEVER;
}

char *clock_format(struct arena *arena, double wall)
{
    time_t seconds = (time_t)MAX(MIN(wall, 1e11), 0);
    struct tm parts;
    char text[64] = "";
    if (gmtime_r(&seconds, &parts))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    return str_copy(arena, text);
}
