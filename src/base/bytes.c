#include "base/bytes.h"

#include <string.h>

const char *bytes_find(const char *bytes, size_t length, const char *text)
{
    size_t size = strlen(text);
    const char *end = bytes + length;
    for (const char *at = bytes; (size_t)(end - at) >= size; at++) {
        at = memchr(at, *text, (size_t)(end - at) - size + 1);
        if (!at || memcmp(at, text, size) == 0)
            return at;
    }
    return NULL;
}

const char *bytes_find_last(const char *bytes, size_t length, char c)
{
    while (length-- > 0)
        if (bytes[length] == c)
            return bytes + length;
    return NULL;
}
