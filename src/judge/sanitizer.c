#include "judge/sanitizer.h"

#include "base/bytes.h"
#include "base/str.h"

#define SUMMARY "ERROR SUMMARY: "

bool sanitizer_line_reports(const char *line, size_t length)
{
    static const char *const openings[] = {"ERROR: ", "WARNING: ", "SUMMARY: "};
    const char *tool = bytes_find(line, length, "Sanitizer: ");
    for (size_t i = 0; tool && i < COUNT_OF(openings); i++)
        if (bytes_find(line, (size_t)(tool - line), openings[i]))
            return true;
    const char *summary = bytes_find(line, length, SUMMARY);
    size_t count = summary ? (size_t)(summary - line) + strlen(SUMMARY) : length;
    return (count < length && str_is_digit(line[count]) && line[count] != '0') ||
           bytes_find(line, length, "Sanitizer: reported ");
}
