#include "os/clock.h"

#include "os/windows/system.h"

double clock_monotonic(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}

double clock_wall(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return system_seconds(now);
}

void clock_sleep(double seconds)
{
    Sleep((DWORD)ceil(seconds * 1000));
}
