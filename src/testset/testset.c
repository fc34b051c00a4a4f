#include "testset/testset.h"

#include "base/number.h"
#include "os/fs.h"

static const double NEWEST_FILE_VERSION = 0.1;

bool testset_blame(const struct testset *testset, int line, struct error *err)
{
    return FAIL_CONTEXT(err, "%s:%d", testset->path, line);
}

element_list testset_find(struct arena *arena, const struct testset *testset, const char *name)
{
    element_list found = {0};
    VEC_EACH (element, &testset->elements)
        if (str_equal((*element)->name, name))
            VEC_PUSH(arena, &found, *element);
    return found;
}

const struct xml_element *testset_block_of(const struct xml_element *element)
{
    while (element && !str_equal(element->name, "test") && !str_equal(element->name, "emulation"))
        element = element->parent;
    return element;
}

str_list testset_sets_of(struct arena *arena, const struct xml_element *element)
{
    str_list pieces = str_split(arena, element ? xml_attribute(element, "sets") : NULL, ",");
    str_list sets = {0};
    VEC_EACH (piece, &pieces) {
        const char *name = str_trim(arena, *piece);
        if (*name)
            str_list_add_once(arena, &sets, name);
    }
    return sets;
}

/* NOLINTNEXTLINE(misc-no-recursion): the XML reader bounds the depth */
static void collect(struct arena *arena, struct testset *testset, const struct xml_element *element)
{
    VEC_PUSH(arena, &testset->elements, element);
    if (testset_block_of(element) == element) {
        str_list sets = testset_sets_of(arena, element);
        VEC_EACH (set, &sets)
            str_list_add_once(arena, &testset->sets, *set);
    }
    const char *name = xml_attribute(element, "name");
    if (name && str_equal(element->name, "var")) {
        const char *value = xml_attribute(element, "value");
        VEC_PUSH(arena, &testset->variables,
                 (struct variable){name, str_or(value, element->text), element->line, !value});
    }
    VEC_EACH (child, &element->children)
        collect(arena, testset, *child);
}

static bool check_frame(struct arena *arena, const struct testset *testset, struct error *err)
{
    if (!str_equal(testset->root->name, "testset"))
        return FAIL(err, "%s:%d: the root element is <%s>, not <testset>", testset->path,
                    testset->root->line, testset->root->name);
    element_list versions = testset_find(arena, testset, "fileversion");
    VEC_EACH (element, &versions) {
        const char *text = str_trim(arena, (*element)->text);
        double version;
        if (!number_parse_decimal(text, &version) || version > NEWEST_FILE_VERSION)
            return FAIL(err, "%s:%d: <fileversion> is '%s', but this rtest reads up to %g",
                        testset->path, (*element)->line, text, NEWEST_FILE_VERSION);
    }
    return true;
}

struct testset *testset_load(struct arena *arena, const char *path, struct error *err)
{
    struct buffer text = buffer_new(arena);
    if (!fs_read(path, XML_TREE_LIMIT, &text, err))
        return NULL;
    struct testset *testset = ARENA_NEW(arena, struct testset);
    testset->path = path;
    testset->root = xml_tree_parse(arena, &text, path, err);
    if (!testset->root)
        return NULL;
    collect(arena, testset, testset->root);
    return check_frame(arena, testset, err) ? testset : NULL;
}
