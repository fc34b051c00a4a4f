#include "format/json_flat.h"

#include <limits.h>
#include <string.h>

enum {
    EXACT_DIGITS = 15 /* a double holds these exactly, so one division rounds as strtod does */
};

/* Each reader returns what follows its token, or NULL. A NUL ends the text. */
static char *read_string(char *at, char **out)
{
    if (*at != '"')
        return NULL;
    *out = ++at;
    at += strcspn(at, "\"\\");
    if (*at != '"')
        return NULL;
    *at = '\0';
    return at + 1;
}

static char *read_number(char *at, cJSON *member)
{
    double digits = 0;
    double scale = 1;
    const char *start = at;
    for (; *at >= '0' && *at <= '9'; at++)
        digits = digits * 10 + (*at - '0');
    if (at > start && *at == '.') {
        for (at++; *at >= '0' && *at <= '9'; at++) {
            digits = digits * 10 + (*at - '0');
            scale *= 10;
        }
    }
    member->type = cJSON_Number;
    member->valuedouble = digits / scale;
    member->valueint = member->valuedouble < INT_MAX ? (int)member->valuedouble : INT_MAX;
    return at > start && at - start <= EXACT_DIGITS ? at : NULL;
}

static char *read_value(char *at, cJSON *member)
{
    if (*at == '"') {
        member->type = cJSON_String;
        return read_string(at, &member->valuestring);
    }
    if (*at != 't')
        return read_number(at, member);
    member->type = cJSON_True;
    member->valueint = 1;
    return str_starts(at, "true") ? at + strlen("true") : NULL;
}

const cJSON *json_parse_flat(struct arena *arena, const char *text, size_t length)
{
    if (length < 2 || text[0] != '{' || text[length - 1] != '\n')
        return NULL;
    char *at = arena_copy(arena, text, length);
    const char *last = at + length - 2;
    at[length - 1] = '\0';
    cJSON *object = ARENA_NEW(arena, cJSON);
    object->type = cJSON_Object;
    cJSON **link = &object->child;
    do {
        cJSON *member = *link = ARENA_NEW(arena, cJSON);
        link = &member->next;
        at = read_string(at + 1, &member->string);
        at = at && *at == ':' ? read_value(at + 1, member) : NULL;
    } while (at && *at == ',');
    return at == last && *at == '}' ? object : NULL;
}
