#include "format/xml_stream.h"

#include <libxml/parser.h>
#include <strings.h>

#include "base/text.h"
#include "format/encoding.h"
#include "os/fs.h"

/* libxml2 gives five pointers per attribute. */
enum {
    ATTRIBUTE_NAME = 0,
    ATTRIBUTE_VALUE = 3,
    ATTRIBUTE_END = 4,
    ATTRIBUTE_STRIDE = 5,
    LONGEST_CHARACTER = 4,
};

struct xml_tag {
    const xmlChar **attributes;
    size_t count;
};

struct xml_stream {
    const char *path;
    const struct xml_handlers *handlers;
    void *context;
    xmlParserCtxtPtr parser;
    struct buffer pending; /* may end inside a character */
    struct buffer clean;
    bool started;
    bool other_encoding; /* left for libxml2 to decode */
    struct error error;
    bool failed;
};

char *xml_tag_attribute(const struct xml_tag *tag, struct arena *arena, const char *name)
{
    for (size_t i = 0; i < tag->count; i++) {
        const xmlChar **attribute = tag->attributes + i * ATTRIBUTE_STRIDE;
        if (strcmp((const char *)attribute[ATTRIBUTE_NAME], name) != 0)
            continue;
        char *value = str_slice(arena, (const char *)attribute[ATTRIBUTE_VALUE],
                                (size_t)(attribute[ATTRIBUTE_END] - attribute[ATTRIBUTE_VALUE]));
        /* Unless it may load entities, libxml2 leaves every '&' encoded in this way. */
        char *out = strchr(value, '&');
        for (const char *in = out; in && (*out++ = *in);)
            in += str_starts(in, "&#38;") ? strlen("&#38;") : 1;
        return value;
    }
    return NULL;
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    const struct xml_stream *stream = context;
    struct xml_tag tag = {attributes, (size_t)attribute_count};
    stream->handlers->start(stream->context, (const char *)name, &tag);
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)prefix, (void)uri;
    const struct xml_stream *stream = context;
    if (stream->handlers->end)
        stream->handlers->end(stream->context, (const char *)name);
}

static void on_text(void *context, const xmlChar *text, int length)
{
    const struct xml_stream *stream = context;
    if (stream->handlers->text)
        stream->handlers->text(stream->context, (const char *)text, (size_t)length);
}

#if LIBXML_VERSION >= 21200
static void on_error(void *context, const xmlError *error)
#else
static void on_error(void *context, xmlError *error)
#endif
{
    struct xml_stream *stream = context;
    if (stream->failed || error->level != XML_ERR_FATAL)
        return;
    const char *cause = error->code == XML_ERR_DOCUMENT_END
                            ? "the XML is cut short, or has text after its end"
                            : str_or(error->message, "malformed XML");
    error_write(&stream->error, "%s:%d: %.*s", stream->path, error->line, (int)strcspn(cause, "\n"),
                cause);
    stream->failed = true;
}

static bool declares_other_encoding(struct arena *arena, const char *bytes, size_t length)
{
    const char *start = str_slice(arena, bytes, MIN(length, 100));
    const char *name = str_starts(start, "<?xml") ? strstr(start, "encoding=") : NULL;
    return name && strlen(name) > 13 && strncasecmp(name + 10, "utf", 3) != 0;
}

static void feed(void *context, const char *bytes, size_t length)
{
    struct xml_stream *stream = context;
    if (!stream->started) {
        stream->other_encoding = encoding_is_utf16(bytes, length) ||
                                 declares_other_encoding(stream->clean.arena, bytes, length);
        for (; !stream->other_encoding && length > 0 && str_is_space(*bytes); length--)
            bytes++;
        stream->started = true;
    }
    if (!stream->other_encoding) {
        struct buffer *pending = &stream->pending;
        buffer_add_bytes(pending, bytes, length);
        size_t whole = pending->length;
        while (whole > 0 && pending->length - whole < LONGEST_CHARACTER &&
               (pending->data[whole - 1] & 0xc0) == 0x80)
            whole--;
        whole -=
            whole > 0 && ((pending->data[whole - 1] & 0x80) || pending->data[whole - 1] == '\r');
        buffer_truncate(&stream->clean, 0);
        text_add_clean(&stream->clean, pending->data, whole);
        buffer_drop(pending, whole);
        bytes = stream->clean.data;
        length = stream->clean.length;
    }
    if (!stream->failed)
        xmlParseChunk(stream->parser, bytes, (int)length, 0);
}

static void free_parser(void *parser)
{
    xmlFreeDoc(((xmlParserCtxtPtr)parser)->myDoc);
    xmlFreeParserCtxt(parser);
}

struct xml_stream *xml_stream_open(struct arena *arena, const char *path,
                                   const struct xml_handlers *handlers, void *context)
{
    struct xml_stream *stream = ARENA_NEW(arena, struct xml_stream);
    *stream = (struct xml_stream){.path = path,
                                  .handlers = handlers,
                                  .context = context,
                                  .pending = buffer_new(arena),
                                  .clean = buffer_new(arena)};
    xmlSAXHandler sax = {.initialized = XML_SAX2_MAGIC,
                         .startElementNs = on_start,
                         .endElementNs = on_end,
                         .characters = on_text,
                         .cdataBlock = on_text,
                         .serror = on_error};
    stream->parser = xmlCreatePushParserCtxt(&sax, stream, NULL, 0, NULL);
    if (!stream->parser)
        arena_exhausted();
    xmlCtxtUseOptions(stream->parser, XML_PARSE_NONET | XML_PARSE_HUGE);
    arena_defer(arena, free_parser, stream->parser);
    return stream;
}

bool xml_stream_feed(struct xml_stream *stream, const char *bytes, size_t length)
{
    feed(stream, bytes, length);
    return !stream->failed;
}

bool xml_stream_read(const char *path, const struct xml_handlers *handlers, void *context,
                     struct error *err)
{
    struct arena scratch = {0};
    struct xml_stream *stream = xml_stream_open(&scratch, path, handlers, context);
    bool ok = fs_stream(path, feed, stream, err);
    if (ok)
        xmlParseChunk(stream->parser, NULL, 0, 1);
    ok = ok && (!stream->failed || FAIL(err, "%s", stream->error.message));
    arena_free(&scratch);
    return ok;
}

const char *xml_root_tag(struct arena *arena, const char *text)
{
    while (text && *(text += strspn(text, WHITE_SPACE)) == '<') {
        if (text[1] != '?' && text[1] != '!')
            return str_slice(arena, text, strcspn(text, ">"));
        text = str_starts(text, "<!--") ? strstr(text, "-->") : text;
        text = text ? strchr(text, '>') : NULL;
        text = text ? text + 1 : NULL;
    }
    return NULL;
}
