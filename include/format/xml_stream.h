/* Reads an XML report of any size in bounded memory. Bytes that XML forbids, which test programs
 * do write, are replaced before parsing. No DTD or entity is read. */
#ifndef RTEST_FORMAT_XML_STREAM_H
#define RTEST_FORMAT_XML_STREAM_H

#include "base/error.h"

struct xml_stream;
struct xml_tag;

/* Arguments are valid only during the call. `text` may come in many pieces. */
struct xml_handlers {
    void (*start)(void *context, const char *name, const struct xml_tag *tag);
    void (*text)(void *context, const char *text, size_t length);
    void (*end)(void *context, const char *name);
};

/* A copy of the attribute's value, or NULL. */
char *xml_tag_attribute(const struct xml_tag *tag, struct arena *arena, const char *name);

/* What precedes an error has been handled. The error has the form "path:line: cause". */
bool xml_stream_read(const char *path, const struct xml_handlers *handlers, void *context,
                     struct error *err);

/* For a document that comes in pieces. Feeding returns whether it is well-formed so far. */
struct xml_stream *xml_stream_open(struct arena *arena, const char *path,
                                   const struct xml_handlers *handlers, void *context);
bool xml_stream_feed(struct xml_stream *stream, const char *bytes, size_t length);

/* The first element's start tag, or NULL if the text does not start as XML does. */
const char *xml_root_tag(struct arena *arena, const char *text);

#endif
