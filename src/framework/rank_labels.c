#include "framework/rank_labels.h"

#include "base/bytes.h"
#include "base/map.h"
#include "base/number.h"
#include "os/env.h"

#include <stdint.h>
#include <string.h>

enum {
    LONGEST_LABEL = 128
};

void rank_labels_ask(struct arena *arena, str_list *env)
{
    static const char *const settings[] = {"OMPI_MCA_orte_tag_output=1", "SLURM_LABELIO=1"};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        env_assign(arena, env, settings[i]);
}

static size_t count_digits(const char *text, const char *end)
{
    const char *at = text;
    while (at < end && str_is_digit(*at))
        at++;
    return (size_t)(at - text);
}

/* Open MPI's "[JOB,RANK]<stdout>:". */
static size_t read_tag(const char *text, size_t length, const char **number)
{
    length = MIN(length, LONGEST_LABEL);
    const char *close = length > 0 && *text == '[' ? memchr(text, ']', length) : NULL;
    const char *comma = close ? bytes_find_last(text, (size_t)(close - text), ',') : NULL;
    size_t size = close ? (size_t)(close - text) + strlen("]<stdout>:") : 0;
    if (!comma || size > length || memcmp(close, "]<std", strlen("]<std")) != 0 ||
        memchr(text + 1, '[', (size_t)(close - text)))
        return 0;
    *number = comma + 1;
    return size;
}

/* That, or MPICH's "[RANK] " or "RANK> ", or Slurm's "RANK: ". */
size_t rank_label_read(const char *text, size_t length, const char **number)
{
    if (length == 0)
        return 0;
    const char *end = text + length;
    const char *at = text + (*text == '[');
    while (*text != '[' && at < end && *at == ' ')
        at++;
    size_t digits = count_digits(at, end);
    *number = at;
    at += digits;
    if (digits > 0 && end - at >= 2 && at[1] == ' ' &&
        (*text == '[' ? *at == ']' : *at == ':' || *at == '>'))
        return (size_t)(at + 2 - text);
    return read_tag(text, length, number);
}

void rank_labels_remove(struct buffer *output)
{
    size_t kept = 0;
    bool starts_line = true;
    for (size_t at = 0; at < output->length;) {
        size_t label = (starts_line ? rank_label_read : read_tag)(
            output->data + at, output->length - at, &(const char *){NULL});
        starts_line = label == 0 && output->data[at] == '\n';
        if (label == 0)
            output->data[kept++] = output->data[at++];
        at += label;
    }
    buffer_truncate(output, kept);
}

const char *rank_label_find_next(const char *text, const char *end)
{
    for (const char *at = text; (at = memchr(at, '[', (size_t)(end - at))); at++)
        if (read_tag(at, (size_t)(end - at), &(const char *){NULL}) > 0)
            return at;
    return end;
}

const char *rank_labels_take_one(struct arena *arena, const char *output, const char *sign)
{
    const char *found = str_or(strstr(output, sign), output);
    const char *before = bytes_find_last(output, (size_t)(found - output), '\n');
    const char *number;
    const char *first = before ? before + 1 : output;
    if (rank_label_read(first, (size_t)(found - first), &number) == 0)
        return output;
    struct map by_rank = {0};
    const struct buffer *longest = NULL;
    for (size_t length; *output; output += length) {
        length = strcspn(output, "\n");
        length += output[length] != '\0';
        size_t label = rank_label_read(output, length, &number);
        length = (size_t)(rank_label_find_next(output + MAX(label, 1), output + length) - output);
        if (label == 0)
            continue;
        const char *rank = str_slice(arena, number, strspn(number, DIGITS));
        struct buffer *text = map_get(&by_rank, rank);
        if (!text) {
            text = ARENA_NEW(arena, struct buffer);
            *text = buffer_new(arena);
            map_put(arena, &by_rank, rank, text);
        }
        buffer_add_bytes(text, output + label, length - label);
        longest = longest && longest->length >= text->length ? longest : text;
    }
    return longest ? longest->data : "";
}

size_t rank_first_to_end(const char *line, size_t length)
{
    static const char *const leads[][2] = {{"noticed that process", " rank "},
                                           {"due to process", " rank "},
                                           {"Process name: [[", "],"},
                                           {"srun: error: ", ": task "}};
    const char *end = line + length;
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        const char *lead = bytes_find(line, length, leads[i][0]);
        const char *before = lead ? bytes_find(lead, (size_t)(end - lead), leads[i][1]) : NULL;
        const char *number = before ? before + strlen(leads[i][1]) : end;
        size_t digits = count_digits(number, end);
        if (digits > 0 && number + digits < end)
            return (size_t)number_leading(number);
    }
    return SIZE_MAX;
}
