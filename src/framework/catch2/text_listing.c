#include "framework/catch2/text_listing.h"

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/number.h"
#include "framework/rank_labels.h"

enum {
    NAME_INDENT = 2,
    TAGS_INDENT = 6,
};

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

/* Reads `count` lines of the form "NAME\t@FILE:LINE". A name may hold line breaks. */
static bool read_names(const char *at, size_t count, struct catalog *catalog)
{
    for (size_t i = 0; i < count; i++) {
        const char *place = strstr(at, "\t@");
        if (!place)
            return false;
        const char *colon = bytes_find_last(place, strcspn(place, "\n"), ':');
        size_t quotes = str_starts(at, "\"#") && place[-1] == '"';
        const char *name =
            str_slice(catalog->arena, at + quotes, (size_t)(place - at) - 2 * quotes);
        catalog_add(catalog,
                    (struct test_case){.name = name,
                                       .line = colon ? (uint32_t)number_leading(colon + 1) : 0});
        at = next_line(place);
    }
    return true;
}

static bool starts_entry(const char *line, const char *name)
{
    size_t spaces = strspn(name, " ");
    return strspn(line, " ") == NAME_INDENT + spaces &&
           (spaces == 0 || line[NAME_INDENT + spaces] == name[spaces]);
}

/* Wrapping breaks a line at punctuation, or else takes a space away. */
static void add_wrapped(struct buffer *tags, const char *text)
{
    if (tags->length > 0 && str_is_word(tags->data[tags->length - 1]) && str_is_word(*text))
        buffer_add_char(tags, ' ');
    buffer_add_bytes(tags, text, strcspn(text, "\n"));
}

static void read_tags(const char *line, const char *end, struct catalog *catalog)
{
    struct test_case *cases = catalog->cases.items;
    struct buffer tags = buffer_new(catalog->arena);
    for (size_t next = 0; line < end; line = next_line(line)) {
        if (next < catalog->cases.count && starts_entry(line, cases[next].name)) {
            next++;
            buffer_truncate(&tags, 0);
        } else if (next > 0 && strspn(line, " ") == TAGS_INDENT &&
                   (tags.length > 0 || line[TAGS_INDENT] == '[')) {
            add_wrapped(&tags, line + TAGS_INDENT);
            cases[next - 1].tags = str_copy(catalog->arena, tags.data);
        }
    }
}

static bool is_count(const char *line)
{
    const char *words = line + strspn(line, DIGITS);
    return words > line && str_starts(str_or(str_after(words, " matching"), words), " test case");
}

const char *catch2_find_text_listing(const char *output)
{
    return str_or(strstr(output, "Matching test cases:\n"),
                  strstr(output, "All available test cases:\n"));
}

bool catch2_read_text_listing(const char *output, struct catalog *catalog, struct error *err)
{
    output = rank_labels_take_one(catalog->arena, output, "test cases:\n");
    const char *heading = catch2_find_text_listing(output);
    const char *count = str_or(heading, "");
    while (*count && !is_count(count))
        count = next_line(count);
    if (!*count || !read_names(next_line(next_line(count)), (size_t)number_leading(count), catalog))
        return FAIL(err, "--list-tests printed no whole list");
    read_tags(heading, count, catalog);
    return true;
}
