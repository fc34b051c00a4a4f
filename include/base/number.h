/* Numbers and durations as people write and read them. */
#ifndef RTEST_BASE_NUMBER_H
#define RTEST_BASE_NUMBER_H

#include "base/str.h"

/* Each accepts the whole text or fails, and leaves *out alone on failure. */
bool number_parse_count(const char *text, size_t *out);
/* A plain decimal without a sign, such as "2" or "0.5". */
bool number_parse_decimal(const char *text, double *out);
/* "90", "1.5s", "250ms", "5m", "2h" or "7d", in seconds. */
bool number_parse_duration(const char *text, double *out);

/* The integer that `text` starts with, or 0. */
int number_leading(const char *text);
/* The time that a tool's `text` starts with. 0 for NULL, and for what no clock could measure. */
double number_leading_seconds(const char *text);

/* "12 ms", "1.25 s", "3m 07s" or "1h 14m". */
char *number_format_duration(struct arena *arena, double seconds);

#endif
