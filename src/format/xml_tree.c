#include "format/xml_tree.h"

#include <libxml/entities.h>
#include <libxml/parser.h>
#include <strings.h>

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

static const char *describe_foreign_entity(struct arena *arena, const char *name)
{
    return str_format(
        arena, "&%s; is not defined in this file, and external entities are never read", name);
}

/* libxml2's words, unless there are some that say what to do. */
static const char *describe_error(struct arena *arena, const xmlError *error)
{
    const char *cause = str_or(error->message, "malformed XML");
    if (error->code == XML_ERR_ENTITY_LOOP || strstr(cause, "entity amplification"))
        return "an entity refers to itself or expands to too much text";
    if (error->code == XML_WAR_UNDECLARED_ENTITY)
        return describe_foreign_entity(arena, str_or(error->str1, ""));
    if (strstr(cause, "Excessive depth"))
        return "elements are nested more than 64 deep";
    if (error->code == XML_ERR_ENTITYREF_SEMICOL_MISSING ||
        (error->code == XML_ERR_NAME_REQUIRED && strstr(cause, "EntityRef")))
        return "a bare '&'; write it as &amp;";
    if (error->code == XML_ERR_NAME_REQUIRED && strstr(cause, "StartTag"))
        return "a bare '<'; write it as &lt;";
    if (error->code == XML_ERR_HYPHEN_IN_COMMENT)
        return "XML forbids '--' inside a comment";
    if (strstr(cause, "not proper UTF-8") || strstr(cause, "Invalid bytes"))
        return "this is not UTF-8; save the file as UTF-8, or name its encoding as in "
               "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>";
    return text_one_line(arena, str_trim(arena, cause), 300);
}

/* libxml2 made the second parameter const in 2.12. */
#if LIBXML_VERSION >= 21200
static void on_error(void *context, const xmlError *error)
#else
static void on_error(void *context, xmlError *error)
#endif
{
    struct reader *reader = ((xmlParserCtxtPtr)context)->_private;
    /* Where a DTD might define an entity, libxml2 only warns, and drops it from an attribute. */
    if (reader && (error->level == XML_ERR_FATAL || error->code == XML_WAR_UNDECLARED_ENTITY))
        refuse(reader, error->line, describe_error(reader->arena, error));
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
                              describe_foreign_entity(reader->arena, (const char *)node->name));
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

/* XML reads a lone CR as a line break, but libxml2 does not count it as one. */
static void replace_lone_returns(struct buffer *text)
{
    for (char *at = text->data; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? '\r' : '\n';
}

static int count_line_breaks(const char *text, size_t length)
{
    int count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

/* XML forbids white space before the declaration, but people put it there. */
static int drop_leading_space(struct buffer *text)
{
    size_t length = strspn(text->data, " \t\r\n");
    int lines = count_line_breaks(text->data, length);
    buffer_drop(text, length);
    return lines;
}

/* A new libxml2 believes such a declaration, and then complains of the nonsense that it reads. */
static bool declares_utf16(struct arena *arena, const char *text)
{
    const char *tag = str_starts(text, "<?xml ") ? str_slice(arena, text, strcspn(text, ">")) : "";
    const char *name = strstr(tag, "encoding");
    return name && strncasecmp(name + strcspn(name, "uU"), "UTF-16", strlen("UTF-16")) == 0;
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
    replace_lone_returns(text);
    reader.first_line = drop_leading_space(text);
    size_t before_nul = strlen(text->data);
    if (before_nul < text->length) {
        refuse(&reader, 1 + count_line_breaks(text->data, before_nul),
               "a NUL byte; save the file as UTF-8 text");
        return NULL;
    }
    if (!is_utf8 && declares_utf16(arena, text->data)) {
        refuse(&reader, 1, "the declaration says UTF-16, but the file is not saved as that");
        return NULL;
    }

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
