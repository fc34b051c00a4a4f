#include "base/number.h"

#include <limits.h>
#include <stdlib.h>

enum {
    MAX_DIGITS = 12
};

bool number_parse_count(const char *text, size_t *out)
{
    size_t digits = strspn(text, DIGITS);
    if (digits == 0 || digits > MAX_DIGITS || text[digits])
        return false;
    *out = (size_t)strtoull(text, NULL, 10);
    return true;
}

/* Returns what follows the number, or NULL. strtod alone would take "inf", "0x1" and "1e9". */
static const char *skip_decimal(const char *text)
{
    size_t whole = strspn(text, DIGITS);
    size_t fraction = text[whole] == '.' ? strspn(text + whole + 1, DIGITS) : 0;
    if (whole + fraction == 0 || whole > MAX_DIGITS)
        return NULL;
    return text + whole + (text[whole] == '.') + fraction;
}

bool number_parse_decimal(const char *text, double *out)
{
    if (!str_equal(skip_decimal(text), ""))
        return false;
    *out = strtod(text, NULL);
    return true;
}

bool number_parse_duration(const char *text, double *out)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (str_equal(skip_decimal(text), units[i].suffix)) {
            *out = strtod(text, NULL) * units[i].seconds;
            return true;
        }
    }
    return false;
}

int number_leading(const char *text)
{
    long long value = strtoll(text, NULL, 10);
    return value < INT_MIN || value > INT_MAX ? 0 : (int)value;
}

double number_leading_seconds(const char *text)
{
    double value = text ? strtod(text, NULL) : 0;
    return value > 0 && value < 1e12 ? value : 0;
}

char *number_format_duration(struct arena *arena, double seconds)
{
    long long whole = (long long)MIN(seconds, 1e12);
    if (seconds < 0.9995)
        return str_format(arena, "%.0f ms", seconds * 1000);
    if (seconds < 60)
        return str_format(arena, "%.3g s", seconds);
    if (seconds < 3600)
        return str_format(arena, "%lldm %02llds", whole / 60, whole % 60);
    return str_format(arena, "%lldh %02lldm", whole / 3600, whole % 3600 / 60);
}
