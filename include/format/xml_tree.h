/* Reads a small XML document that a person wrote. Nothing outside the text is ever read. */
#ifndef RTEST_FORMAT_XML_TREE_H
#define RTEST_FORMAT_XML_TREE_H

#include "base/buffer.h"
#include "base/error.h"

/* The most text that a document may hold, before and after its entities are replaced. */
enum {
    XML_TREE_LIMIT = 8 * 1024 * 1024
};

struct xml_attribute {
    const char *name;
    const char *value;
};

struct xml_element {
    const char *name;
    int line;
    const char *text; /* its own text and CDATA, joined, without comments */
    VEC(struct xml_attribute) attributes;
    VEC(struct xml_element *) children;
    const struct xml_element *parent;
};

/* Returns the root, or NULL and an error of the form "name:line: cause". Changes `text`. */
struct xml_element *xml_tree_parse(struct arena *arena, struct buffer *text, const char *name,
                                   struct error *err);

/* NULL if it is absent. '-' and '_' in the name are alike. */
const char *xml_attribute(const struct xml_element *element, const char *name);

#endif
