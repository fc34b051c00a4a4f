#include "format/xml_writer.h"

#include <libxml/xmlwriter.h>

#include "base/text.h"

struct xml_writer {
    struct arena *arena;
    xmlTextWriterPtr writer;
    struct buffer clean;
    struct writer *out;
    char last[2];  /* the bytes written last, latest first */
    bool has_text; /* the line has more than white space and colons */
};

/* GitHub's runner obeys "##[" anywhere, and "::" at the start of a line. Both can only be part of
 * text, where a character reference means the same. */
static int write_bytes(void *context, const char *bytes, int length)
{
    struct xml_writer *xml = context;
    const char *pending = bytes;
    for (const char *at = bytes; at < bytes + length; at++) {
        if ((*at == '[' && xml->last[0] == '#' && xml->last[1] == '#') ||
            (*at == ':' && xml->last[0] == ':' && !xml->has_text)) {
            writer_add_bytes(xml->out, pending, (size_t)(at - pending));
            writer_printf(xml->out, "&#%d;", *at);
            pending = at + 1;
        }
        bool is_text = *at != ':' && (unsigned char)*at > ' ' && (unsigned char)*at < 0x80;
        xml->has_text = *at != '\n' && (xml->has_text || is_text);
        xml->last[1] = xml->last[0];
        xml->last[0] = *at;
    }
    writer_add_bytes(xml->out, pending, (size_t)(bytes + length - pending));
    return length;
}

struct xml_writer *xml_writer_open(struct writer *out)
{
    struct arena *arena = arena_create();
    struct xml_writer *xml = ARENA_NEW(arena, struct xml_writer);
    *xml = (struct xml_writer){.arena = arena, .clean = buffer_new(arena), .out = out};
    xml->writer = xmlNewTextWriter(xmlOutputBufferCreateIO(write_bytes, NULL, xml, NULL));
    if (!xml->writer)
        arena_exhausted();
    xmlTextWriterSetIndent(xml->writer, 1);
    xmlTextWriterStartDocument(xml->writer, NULL, "UTF-8", NULL);
    return xml;
}

void xml_writer_close(struct xml_writer *xml)
{
    xmlTextWriterEndDocument(xml->writer);
    xmlFreeTextWriter(xml->writer);
    arena_destroy(xml->arena);
}

static const xmlChar *cleaned(struct xml_writer *xml, const char *text)
{
    buffer_truncate(&xml->clean, 0);
    text_add_clean(&xml->clean, text, strlen(text));
    return (const xmlChar *)xml->clean.data;
}

void xml_start(struct xml_writer *xml, const char *name)
{
    xmlTextWriterStartElement(xml->writer, (const xmlChar *)name);
}

void xml_end(struct xml_writer *xml)
{
    xmlTextWriterEndElement(xml->writer);
}

void xml_write_attribute(struct xml_writer *xml, const char *name, const char *value)
{
    if (value)
        xmlTextWriterWriteAttribute(xml->writer, (const xmlChar *)name, cleaned(xml, value));
}

void xml_write_text(struct xml_writer *xml, const char *text)
{
    if (text)
        xmlTextWriterWriteString(xml->writer, cleaned(xml, text));
}

void xml_write_element(struct xml_writer *xml, const char *name, const char *text)
{
    if (text)
        xmlTextWriterWriteElement(xml->writer, (const xmlChar *)name, cleaned(xml, text));
}

void xml_write_number(struct xml_writer *xml, const char *name, double value, int decimals)
{
    xmlTextWriterWriteFormatAttribute(xml->writer, (const xmlChar *)name, "%.*f", decimals, value);
}
