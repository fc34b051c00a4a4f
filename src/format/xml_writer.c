#include "format/xml_writer.h"

#include <libxml/xmlwriter.h>

#include "base/text.h"

struct xml_writer {
    struct arena *arena;
    xmlTextWriterPtr writer;
    struct buffer clean;
};

static int write_bytes(void *out, const char *bytes, int length)
{
    writer_add_bytes(out, bytes, (size_t)length);
    return length;
}

struct xml_writer *xml_writer_open(struct writer *out)
{
    struct arena *arena = arena_create();
    struct xml_writer *xml = ARENA_NEW(arena, struct xml_writer);
    xmlOutputBufferPtr output = xmlOutputBufferCreateIO(write_bytes, NULL, out, NULL);
    *xml = (struct xml_writer){arena, xmlNewTextWriter(output), buffer_new(arena)};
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
