#include "framework/catch2/spec.h"

#include "base/buffer.h"
#include "framework/spelling.h"
#include "model/case_tags.h"

struct entry {
    const char *key; /* the name as Catch2 compares it */
    size_t position;
};

/* The catalog's cases by their keys. */
struct index {
    struct entry *entries;
    size_t count;
};

/* Neighbouring entries whose keys share their first `depth` bytes. */
struct span {
    size_t first;
    size_t end;
    size_t depth; /* SIZE_MAX if the keys are equal */
};

/* A span, and the best spec that has been found for it. */
struct node {
    struct span span;
    size_t first_line;
    size_t cost;     /* in comparisons */
    size_t holes;    /* keys that are not wanted */
    bool is_blocked; /* a prefix would take a case that no exception can name */
};

struct builder {
    struct arena *arena;
    const struct catalog *catalog;
    const struct index *index;
    const bool *wanted;
    VEC(struct span) lines;
    VEC(struct node) stack;
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = strcmp(a->key, b->key);
    return order != 0 ? order : COMPARE(a->position, b->position);
}

static const struct index *index_of(struct catalog *catalog)
{
    struct arena *arena = catalog->arena;
    struct index *index = catalog->adapter_index;
    size_t count = catalog->cases.count;
    if (index && index->count == count)
        return index;
    index = catalog->adapter_index = ARENA_NEW(arena, struct index);
    *index = (struct index){ARENA_ARRAY(arena, struct entry, count), count};
    for (size_t i = 0; i < count; i++)
        index->entries[i] =
            (struct entry){str_lower(arena, str_trim(arena, catalog->cases.items[i].name)), i};
    vec_sort(index->entries, count, sizeof *index->entries, compare_entries);
    return index;
}

/* A '*' at either end of a pattern is a wildcard, however it is escaped. */
static bool has_exact_pattern(const char *key)
{
    return *key && *key != '*' && !str_ends(key, "*") && !key[spelling_plain_length(key)];
}

static void add_escaped(struct buffer *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("\\,[]\"~", text[i]))
            buffer_add_char(out, '\\');
        buffer_add_char(out, text[i]);
    }
}

static void add_pattern(struct buffer *out, bool opens, const char *text, size_t length,
                        bool goes_on)
{
    /* Even in quotes, that word would negate the pattern. */
    buffer_add(out, opens ? "\"*" : str_starts(text, "exclude:") ? "\" " : "\"");
    add_escaped(out, text, length);
    buffer_add(out, goes_on ? "*\"" : "\"");
}

/* Of a name with bytes that are no text, the longest plain part is sought. */
static void add_name(struct buffer *out, const char *name)
{
    const char *best = name;
    size_t best_length = 0;
    for (const char *at = name; *at; at += spelling_mark_length(at)) {
        size_t length = spelling_plain_length(at);
        best = length > best_length ? at : best;
        best_length = MAX(best_length, length);
        at += length;
    }
    add_pattern(out, best > name || *best == '*', best, best_length,
                best_length == 0 || best[best_length] || best[best_length - 1] == '*');
}

const char *catch2_spec_for_name(struct arena *arena, const char *name)
{
    struct buffer spec = buffer_new(arena);
    name = str_trim(arena, name);
    if (has_exact_pattern(name) && !strpbrk(name, "\\,[]\"~") && *name != '-' &&
        !str_starts(name, "exclude:"))
        return name;
    add_name(&spec, name);
    return spec.data;
}

static const struct test_case *case_at(const struct builder *self, size_t at)
{
    return &self->catalog->cases.items[self->index->entries[at].position];
}

static bool is_wanted(const struct builder *self, size_t at)
{
    return self->wanted[self->index->entries[at].position];
}

static size_t count_wanted(const struct builder *self, struct span span)
{
    size_t count = 0;
    for (size_t at = span.first; at < span.end; at++)
        count += is_wanted(self, at);
    return count;
}

static struct span equal_keys_from(const struct builder *self, size_t first)
{
    const struct entry *entries = self->index->entries;
    size_t end = first + 1;
    while (end < self->index->count && str_equal(entries[end].key, entries[first].key))
        end++;
    return (struct span){first, end, SIZE_MAX};
}

static struct node make_leaf(struct builder *self, size_t first)
{
    struct node leaf = {equal_keys_from(self, first), .first_line = self->lines.count};
    size_t wanted = count_wanted(self, leaf.span);
    leaf.holes = wanted == 0;
    leaf.is_blocked = wanted == 0 ? !has_exact_pattern(self->index->entries[first].key)
                                  : wanted < leaf.span.end - first;
    if (wanted > 0) {
        leaf.cost = self->index->count;
        VEC_PUSH(self->arena, &self->lines, leaf.span);
    }
    return leaf;
}

static void absorb(struct node *parent, const struct node *child)
{
    parent->span.end = child->span.end;
    parent->cost += child->cost;
    parent->holes += child->holes;
    parent->is_blocked |= child->is_blocked;
}

/* A prefix needs the whole catalog, or it could take cases that are unknown. */
static struct node use_prefix_if_cheaper(struct builder *self, struct node node)
{
    size_t cost = self->index->count + (node.span.end - node.span.first) * node.holes;
    if (node.is_blocked || cost >= node.cost || self->catalog->narrowing >= NARROWING_NAMES)
        return node;
    node.cost = cost;
    self->lines.count = node.first_line;
    VEC_PUSH(self->arena, &self->lines, node.span);
    return node;
}

/* How much of a key and of the one before it a prefix can spell. */
static size_t shared_length(const struct builder *self, size_t at)
{
    if (at == self->index->count || *self->index->entries[at].key == '*')
        return 0;
    const char *before = self->index->entries[at - 1].key;
    const char *key = self->index->entries[at].key;
    size_t length = 0;
    while (key[length] && key[length] == before[length] && !spelling_mark_length(key + length))
        length++;
    return length;
}

/* Walks the trie of the keys from its leaves up. The stack holds the nodes that are still open. */
static void choose_lines(struct builder *self)
{
    VEC_PUSH(self->arena, &self->stack, (struct node){0});
    for (size_t at = 0; at < self->index->count;) {
        struct node child = make_leaf(self, at);
        at = child.span.end;
        size_t depth = shared_length(self, at);
        for (; VEC_LAST(&self->stack)->span.depth > depth; self->stack.count--) {
            absorb(VEC_LAST(&self->stack), &child);
            child = use_prefix_if_cheaper(self, *VEC_LAST(&self->stack));
        }
        child.span.depth = depth;
        if (VEC_LAST(&self->stack)->span.depth == depth)
            absorb(VEC_LAST(&self->stack), &child);
        else
            VEC_PUSH(self->arena, &self->stack, child);
    }
    use_prefix_if_cheaper(self, self->stack.items[0]);
}

/* Adds a tag that `tags` has and `others` lacks. Returns whether there is one. */
static bool add_telling_tag(struct buffer *out, const char *sign, const char *tags,
                            const char *others)
{
    struct arena *arena = out->arena;
    const str_list own = case_tags_split(arena, str_lower(arena, str_or(tags, "")));
    const str_list other = case_tags_split(arena, str_lower(arena, str_or(others, "")));
    VEC_EACH (tag, &own) {
        if (str_list_has(&other, *tag))
            continue;
        buffer_printf(out, "%s[", sign);
        add_escaped(out, *tag, strlen(*tag));
        buffer_add_char(out, ']');
        return true;
    }
    return false;
}

/* A case that the catalog lacks may have the same name, but then it has other tags. */
static void add_own_tags(struct buffer *out, const char *tags)
{
    const str_list own = case_tags_split(out->arena, str_or(tags, ""));
    VEC_EACH (tag, &own) {
        if (**tag == '.' || **tag == '!' || (*tag)[spelling_plain_length(*tag)])
            continue;
        buffer_add_char(out, '[');
        add_escaped(out, *tag, strlen(*tag));
        buffer_add_char(out, ']');
    }
    if (!case_tags_match(tags, ".*") && !case_tags_match(tags, "!*"))
        buffer_add(out, "~[.]");
}

static void write_name_lines(const struct builder *self, struct span twins, str_list *lines)
{
    const char *last = NULL;
    for (size_t at = twins.first; at < twins.end; at++) {
        if (!is_wanted(self, at))
            continue;
        struct buffer line = buffer_new(self->arena);
        const char *tags = case_at(self, at)->tags;
        add_name(&line, self->index->entries[at].key);
        if (self->catalog->narrowing == NARROWING_NAMES &&
            case_at(self, at)->choice == CHOICE_TAKEN)
            add_own_tags(&line, tags);
        for (size_t other = twins.first; other < twins.end; other++)
            if (!is_wanted(self, other) &&
                !add_telling_tag(&line, "", tags, case_at(self, other)->tags))
                add_telling_tag(&line, "~", case_at(self, other)->tags, tags);
        if (!str_equal(last, line.data))
            VEC_PUSH(self->arena, lines, line.data);
        last = line.data;
    }
}

static const char *prefix_line(const struct builder *self, struct span span)
{
    struct buffer line = buffer_new(self->arena);
    add_pattern(&line, false, self->index->entries[span.first].key, span.depth, true);
    for (size_t at = span.first; at < span.end; at = equal_keys_from(self, at).end) {
        if (is_wanted(self, at))
            continue;
        buffer_add_char(&line, '~');
        add_name(&line, self->index->entries[at].key);
    }
    return line.data;
}

str_list catch2_spec_for(struct arena *arena, struct catalog *catalog, const bool *wanted)
{
    struct builder self = {arena, catalog, index_of(catalog), .wanted = wanted};
    str_list lines = {0};
    choose_lines(&self);
    VEC_EACH (span, &self.lines) {
        if (span->depth == SIZE_MAX)
            write_name_lines(&self, *span, &lines);
        else
            VEC_PUSH(arena, &lines, prefix_line(&self, *span));
    }
    return lines;
}
