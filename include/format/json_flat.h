/* A quick reader for the commonest lines of a journal, of which there may be millions. */
#ifndef RTEST_FORMAT_JSON_FLAT_H
#define RTEST_FORMAT_JSON_FLAT_H

#include "format/json.h"

/* Gives what json_parse would for an object without spaces, nesting, escapes, signs or exponents,
 * followed by a newline; NULL for anything else. The object is only for reading. */
const cJSON *json_parse_flat(struct arena *arena, const char *text, size_t length);

#endif
