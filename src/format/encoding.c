#include "format/encoding.h"

#include <libxml/encoding.h>
#include <libxml/tree.h>
#include <limits.h>

/* Without a byte-order mark, the zero half of a first ASCII character gives UTF-16 away. */
static xmlCharEncoding detect_utf16(const char *bytes, size_t length)
{
    if (length < 2)
        return XML_CHAR_ENCODING_NONE;
    if (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]))
        return XML_CHAR_ENCODING_UTF16LE;
    if (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]))
        return XML_CHAR_ENCODING_UTF16BE;
    return XML_CHAR_ENCODING_NONE;
}

bool encoding_is_utf16(const char *bytes, size_t length)
{
    return detect_utf16(bytes, length) != XML_CHAR_ENCODING_NONE;
}

static bool convert(struct buffer *text, xmlCharEncoding encoding, struct error *err)
{
    if (text->length > INT_MAX / 4)
        return FAIL(err, "too large for a UTF-16 file");
    xmlBufferPtr in = xmlBufferCreate();
    xmlBufferPtr out = xmlBufferCreateSize(text->length * 2 + 16);
    xmlCharEncodingHandlerPtr handler = xmlGetCharEncodingHandler(encoding);
    if (!in || !out || xmlBufferAdd(in, (const xmlChar *)text->data, (int)text->length) != 0)
        arena_exhausted();
    while (xmlBufferLength(in) > 0 && xmlCharEncInFunc(handler, out, in) > 0)
        continue;
    bool whole = xmlBufferLength(in) == 0;
    buffer_truncate(text, 0);
    buffer_add_bytes(text, (const char *)xmlBufferContent(out), (size_t)xmlBufferLength(out));
    xmlCharEncCloseFunc(handler);
    xmlBufferFree(in);
    xmlBufferFree(out);
    return whole || FAIL(err, "starts as UTF-16, but is not valid UTF-16");
}

bool encoding_normalise(struct buffer *text, bool *is_utf8, struct error *err)
{
    xmlCharEncoding encoding = detect_utf16(text->data, text->length);
    *is_utf8 = encoding != XML_CHAR_ENCODING_NONE;
    if (*is_utf8 && !convert(text, encoding, err))
        return false;
    while (str_starts(text->data, "\xef\xbb\xbf")) {
        buffer_drop(text, 3);
        *is_utf8 = true;
    }
    return true;
}
