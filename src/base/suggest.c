#include "base/suggest.h"

#include <ctype.h>

#include "base/buffer.h"

enum {
    LONGEST_NAME = 64,
    MOST_SUGGESTIONS = 3,
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Counts insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_NAME);
    size_t columns = strnlen(b, LONGEST_NAME);
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *suggest(struct arena *arena, const char *name, const str_list *choices)
{
    size_t nearest = MAX(strlen(name) / 3, 1);
    VEC_EACH (choice, choices)
        nearest = MIN(nearest, edit_distance(name, *choice));

    struct buffer text = buffer_new(arena);
    size_t count = 0;
    VEC_EACH (choice, choices) {
        bool near =
            edit_distance(name, *choice) <= nearest || (strlen(name) >= 3 && strstr(*choice, name));
        if (near && count++ < MOST_SUGGESTIONS)
            buffer_printf(&text, "%s'%s'", text.length ? " or " : "; did you mean ", *choice);
    }
    buffer_add(&text, count ? "?" : "");
    return text.data;
}
