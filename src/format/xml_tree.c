#include "format/xml_tree.h"

#include <libxml/entities.h>
#include <libxml/parser.h>

#include "base/text.h"
#include "format/encoding.h"

enum {
    DEEPEST = 64
};

struct reader {
    struct arena *arena;
    const char *name;
    int first_line; /* lines dropped before the declaration */
    size_t budget;  /* text and nodes that may still be read */
    struct error *err;
    bool failed;
};

static bool refuse(struct reader *reader, long line, const char *cause)
{
    if (!reader->failed)
        error_write(reader->err, "%s:%ld: %s", reader->name, MAX(line, 1) + reader->first_line,
                    cause);
    reader->failed = true;
    return false;
}

/* libxml2 made the second parameter const in 2.12. */
#if LIBXML_VERSION >= 21200
static void on_error(void *context, const xmlError *error)
#else
static void on_error(void *context, xmlError *error)
#endif
{
    struct reader *reader = ((xmlParserCtxtPtr)context)->_private;
    if (!reader || error->level != XML_ERR_FATAL)
        return;
    const char *cause = str_or(error->message, "malformed XML");
    if (error->code == XML_ERR_ENTITY_LOOP)
        cause = "an entity refers to itself or expands to too much text";
    else if (strstr(cause, "Excessive depth"))
        cause = "elements are nested more than 64 deep";
    else if (error->code == XML_ERR_NAME_REQUIRED && strstr(cause, "EntityRef"))
        cause = "a bare '&'; write it as &amp;";
    refuse(reader, error->line, text_one_line(reader->arena, str_trim(reader->arena, cause), 300));
}

static struct xml_element *read_element(struct reader *reader, const xmlNode *node,
                                        const struct xml_element *parent, size_t depth);

/* Adds the text of `node` and its siblings to `text`, and their elements to `owner`. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static bool read_content(struct reader *reader, const xmlNode *node, struct xml_element *owner,
                         struct buffer *text, size_t depth)
{
    long line = owner->line - reader->first_line;
    if (depth > DEEPEST)
        return refuse(reader, line, "elements are nested more than 64 deep");
    for (; node && !reader->failed; node = node->next) {
        bool is_text = node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE;
        size_t length = is_text && node->content ? strlen((const char *)node->content) : 0;
        if (MAX(length, 1) > reader->budget)
            return refuse(reader, line, "entities expand to more than the limit of 8 MiB");
        reader->budget -= MAX(length, 1);
        buffer_add_bytes(text, (const char *)node->content, length);

        if (node->type == XML_ELEMENT_NODE) {
            struct xml_element *child = read_element(reader, node, owner, depth + 1);
            VEC_PUSH(reader->arena, &owner->children, child);
        } else if (node->type == XML_ENTITY_REF_NODE) {
            const xmlEntity *entity = xmlGetDocEntity(node->doc, node->name);
            if (!entity || entity->etype != XML_INTERNAL_GENERAL_ENTITY)
                return refuse(reader, line,
                              str_format(reader->arena,
                                         "&%s; is not defined in this file, and external "
                                         "entities are never read",
                                         (const char *)node->name));
            read_content(reader, entity->children, owner, text, depth + 1);
        }
    }
    return !reader->failed;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static struct xml_element *read_element(struct reader *reader, const xmlNode *node,
                                        const struct xml_element *parent, size_t depth)
{
    struct arena *arena = reader->arena;
    struct xml_element *element = ARENA_NEW(arena, struct xml_element);
    element->name = str_copy(arena, (const char *)node->name);
    element->line = (int)MAX(xmlGetLineNo(node), 1) + reader->first_line;
    element->parent = parent;
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        struct buffer value = buffer_new(arena);
        read_content(reader, attribute->children, element, &value, depth);
        const char *name = (const char *)attribute->name;
        name = attribute->ns && attribute->ns->prefix
                   ? str_format(arena, "%s:%s", (const char *)attribute->ns->prefix, name)
                   : str_copy(arena, name);
        VEC_PUSH(arena, &element->attributes, (struct xml_attribute){name, value.data});
    }
    struct buffer text = buffer_new(arena);
    read_content(reader, node->children, element, &text, depth);
    element->text = text.data;
    return element;
}

/* XML forbids white space before the declaration, but people put it there. */
static int drop_leading_space(struct buffer *text)
{
    size_t length = strspn(text->data, " \t\r\n");
    int lines = 0;
    for (size_t i = 0; i < length; i++)
        lines += text->data[i] == '\n';
    buffer_drop(text, length);
    return lines;
}

struct xml_element *xml_tree_parse(struct arena *arena, struct buffer *text, const char *name,
                                   struct error *err)
{
    struct reader reader = {.arena = arena, .name = name, .budget = XML_TREE_LIMIT, .err = err};
    bool is_utf8;
    if (!encoding_normalise(text, &is_utf8, err)) {
        error_write_context(err, "%s:1", name);
        return NULL;
    }
    reader.first_line = drop_leading_space(text);

    xmlParserCtxtPtr parser = xmlNewParserCtxt();
    if (!parser)
        arena_exhausted();
    parser->_private = &reader;
    parser->sax->serror = on_error;
    int options = XML_PARSE_NONET | XML_PARSE_BIG_LINES | (is_utf8 ? XML_PARSE_IGNORE_ENC : 0);
    xmlDocPtr document =
        xmlCtxtReadMemory(parser, text->data, (int)text->length, NULL, NULL, options);
    const xmlNode *node = document ? xmlDocGetRootElement(document) : NULL;
    struct xml_element *root = NULL;
    if (node)
        root = read_element(&reader, node, NULL, 0);
    else
        refuse(&reader, 1, "the file holds no XML");
    xmlFreeDoc(document);
    xmlFreeParserCtxt(parser);
    return reader.failed ? NULL : root;
}

const char *xml_attribute(const struct xml_element *element, const char *name)
{
    VEC_EACH (attribute, &element->attributes)
        if (str_equal_names(attribute->name, name))
            return attribute->value;
    return NULL;
}
