#include "framework/boost_test/tree.h"

#include "base/map.h"
#include "base/number.h"

/* Cuts a field off the end of a node's text, and returns its value or "". */
static const char *take_field(char *text, const char *start)
{
    const char *field = str_find_last(text, start);
    if (!field)
        return "";
    text[field - text] = '\0';
    return field + strlen(start);
}

/* tu7[shape=Mrecord,color=green,label="name|file(3)|timeout=1|expected failures=2|labels: @a"]; */
static struct boost_unit read_node(struct arena *arena, const char *line, const char *label)
{
    char *text = str_copy(arena, label + strlen(",label=\""));
    const char *green = strstr(line, ",color=green");
    struct boost_unit unit = {.name = text, .is_case = true, .is_enabled = green && green < label};
    take_field(text, "\"];");
    const str_list labels = str_split(arena, take_field(text, "|labels: "), "@");
    VEC_EACH (name, &labels)
        VEC_PUSH(arena, &unit.labels, str_trim(arena, *name));
    unit.expected_failures = (size_t)number_leading(take_field(text, "|expected failures="));
    take_field(text, "|timeout=");
    take_field(text, "|");
    return unit;
}

static const char *id_at(struct arena *arena, const char *text)
{
    return str_slice(arena, text, strcspn(text, " ["));
}

/* tu7 -> tu5[color=red,style=dotted,constraint=false]; */
static void read_need(struct arena *arena, const boost_tree *tree, const struct map *positions,
                      const char *line)
{
    const char *arrow = strstr(line, " -> ");
    const size_t *from = map_get(positions, id_at(arena, line));
    const size_t *to = arrow ? map_get(positions, id_at(arena, arrow + strlen(" -> "))) : NULL;
    if (from && to && *from < tree->count)
        VEC_PUSH(arena, &tree->items[*from].needs, *to);
}

/* What a suite holds stands in braces after its node. */
boost_tree boost_tree_read(struct arena *arena, const char *text)
{
    const str_list lines = str_split(arena, text, "\n");
    boost_tree tree = {0};
    struct map positions = {0};
    str_list needs = {0};
    size_t suite = 0;
    bool is_whole = false;
    VEC_EACH (line, &lines) {
        const char *label = strstr(*line, ",label=\"");
        if (label && !is_whole) {
            *map_counter(arena, &positions, id_at(arena, *line)) = tree.count;
            VEC_PUSH(arena, &tree, read_node(arena, *line, label));
            VEC_LAST(&tree)->parent = suite;
            VEC_LAST(&tree)->end = tree.count;
        } else if (strstr(*line, "[color=red")) {
            VEC_PUSH(arena, &needs, *line);
        } else if (str_equal(*line, "{") && tree.count > 0) {
            suite = tree.count - 1;
            tree.items[suite].is_case = false;
        } else if (str_equal(*line, "}") && tree.count > 0) {
            tree.items[suite].end = tree.count;
            is_whole = suite == 0;
            suite = tree.items[suite].parent;
        }
    }
    VEC_EACH (line, &needs)
        read_need(arena, &tree, &positions, *line);
    return is_whole && !tree.items[0].is_case ? tree : (boost_tree){0};
}

/* A * is a wildcard only at either end. */
static bool name_matches(struct arena *arena, const char *pattern, const char *name)
{
    bool is_open_before = *pattern == '*';
    pattern += is_open_before;
    bool is_open_after = str_ends(pattern, "*");
    pattern = is_open_after ? str_slice(arena, pattern, strlen(pattern) - 1) : pattern;
    if (is_open_before)
        return is_open_after ? strstr(name, pattern) != NULL : str_ends(name, pattern);
    return is_open_after ? str_starts(name, pattern) : str_equal(name, pattern);
}

/* `path` is as in "suite/a,b", with the alternatives for each level. */
static index_list find_by_path(struct arena *arena, const boost_tree *tree, const char *path)
{
    const str_list levels = str_split(arena, path, "/");
    index_list found = {0};
    VEC_PUSH(arena, &found, 0);
    VEC_EACH (level, &levels) {
        const str_list patterns = str_split(arena, *level, ",");
        const index_list suites = found;
        found = (index_list){0};
        VEC_EACH (suite, &suites) {
            for (size_t at = *suite + 1; at < tree->items[*suite].end; at = tree->items[at].end) {
                bool matches = false;
                VEC_EACH (pattern, &patterns)
                    matches |= name_matches(arena, *pattern, tree->items[at].name);
                if (matches)
                    VEC_PUSH(arena, &found, at);
            }
        }
    }
    return found;
}

static void add_matches(struct arena *arena, const boost_tree *tree, const char *filter,
                        index_list *units)
{
    if (*filter != '@') {
        const index_list found = find_by_path(arena, tree, filter);
        VEC_EACH (unit, &found)
            VEC_PUSH(arena, units, *unit);
        return;
    }
    for (size_t at = 0; at < tree->count;) {
        bool matches = str_list_has(&tree->items[at].labels, filter + 1);
        if (matches)
            VEC_PUSH(arena, units, at);
        at = matches ? tree->items[at].end : at + 1;
    }
}

static void enable(struct arena *arena, const boost_tree *tree, size_t at, index_list *to_enable)
{
    tree->items[at].is_enabled = true;
    VEC_EACH (needed, &tree->items[at].needs)
        if (!tree->items[*needed].is_enabled)
            VEC_PUSH(arena, to_enable, *needed);
}

/* Boost.Test goes from the last filter to the first, and passes over a suite that is enabled
 * already, even if only some of its cases are. */
static void enable_all(struct arena *arena, const boost_tree *tree, index_list units)
{
    while (units.count > 0) {
        size_t unit = units.items[--units.count];
        if (tree->items[unit].is_enabled)
            continue;
        for (size_t at = unit; at < tree->items[unit].end; at++)
            enable(arena, tree, at, &units);
        for (size_t at = tree->items[unit].parent; at > 0; at = tree->items[at].parent)
            enable(arena, tree, at, &units);
    }
}

/* A filter with + enables units, and one with ! disables them. Any other takes only its own. */
void boost_tree_filter(struct arena *arena, const boost_tree *tree, const str_list *filters)
{
    const str_list parts = str_split(arena, str_join(arena, filters, ":"), ":");
    index_list enabled = {0};
    index_list disabled = {0};
    bool starts_from_none = false;
    VEC_EACH (part, &parts) {
        bool has_sign = **part == '+' || **part == '!';
        starts_from_none |= !has_sign;
        add_matches(arena, tree, *part + has_sign, **part == '!' ? &disabled : &enabled);
    }
    VEC_EACH (unit, tree)
        unit->is_enabled &= !starts_from_none;
    enable_all(arena, tree, enabled);
    VEC_EACH (unit, &disabled)
        for (size_t at = *unit; at < tree->items[*unit].end; at++)
            tree->items[at].is_enabled = false;
}
