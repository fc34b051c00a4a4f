/* cJSON with its trees in an arena, and without its traps. Never call cJSON_Delete. */
#ifndef RTEST_FORMAT_JSON_H
#define RTEST_FORMAT_JSON_H

#include <cJSON.h>

#include "base/buffer.h"
#include "os/writer.h"

/* NULL unless the text is one whole JSON value. *error_line, if given, is where it went wrong. */
cJSON *json_parse(struct arena *arena, const char *text, size_t length, int *error_line);
/* The error has the form "path:line: cause". */
cJSON *json_read_file(struct arena *arena, const char *path, struct error *err);
/* The same, but a number becomes the string that spells it, so that 12.10 is not 12.1. */
cJSON *json_read_file_as_written(struct arena *arena, const char *path, struct error *err);

/* Each takes NULL for `object`, and gives NULL, 0 or false for a missing or mistyped member. */
const cJSON *json_get(const cJSON *object, const char *key);
const char *json_string(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key);
/* A number that fits 31 bits. */
unsigned json_count(const cJSON *object, const char *key);

/* Removes the member and returns it. Taking members in their order leaves few to search. */
cJSON *json_take(cJSON *object, const char *key);
double json_as_number(const cJSON *value);
unsigned json_as_count(const cJSON *value);
bool json_flag(const cJSON *object, const char *key);
/* The strings of an array, or a lone string. */
str_list json_strings(struct arena *arena, const cJSON *value);

/* Builders. `key` must outlive the tree; NULL appends to an array. A NULL `parent` makes a root. */
cJSON *json_add_object(struct arena *arena, cJSON *parent, const char *key);
cJSON *json_add_array(struct arena *arena, cJSON *parent, const char *key);
/* Borrows `text`, cleaned if need be. NULL adds nothing. */
void json_add_string(struct arena *arena, cJSON *parent, const char *key, const char *text);
void json_add_strings(struct arena *arena, cJSON *parent, const char *key, const str_list *list);
/* Rounded to four decimals. */
void json_add_number(struct arena *arena, cJSON *parent, const char *key, double value);
void json_add_count(struct arena *arena, cJSON *parent, const char *key, size_t value);
void json_add_bool(struct arena *arena, cJSON *parent, const char *key, bool value);
/* False adds nothing. */
void json_add_flag(struct arena *arena, cJSON *parent, const char *key, bool value);
void json_add_null(struct arena *arena, cJSON *parent, const char *key);

/* On one line. */
char *json_print(struct arena *arena, const cJSON *value);
/* Indented, with a final newline. */
void json_write(struct writer *out, struct arena *arena, const cJSON *value);

/* Writes `head` with one more member, an array that is too long to build: item(context, arena, i)
 * makes each of its `count` items, or returns NULL to leave one out. */
void json_write_with_array(struct writer *out, const cJSON *head, const char *key, size_t count,
                           cJSON *(*item)(const void *context, struct arena *arena, size_t index),
                           const void *context);

#endif
