#include "import/text_file.h"

#include "format/encoding.h"
#include "os/fs.h"

enum {
    HEAD_LIMIT = 256 * 1024,
    UNIT = 2, /* bytes of UTF-16 */
};

struct decoder {
    lines_handler *handler;
    void *context;
    const char *mark; /* the byte-order mark that a UTF-16 file has or should have; else NULL */
    bool has_started;
    bool is_broken;
    struct buffer pending; /* ends inside a character */
    struct buffer piece;
};

static struct decoder decoder_new(struct arena *arena, lines_handler *handler, void *context)
{
    return (struct decoder){.handler = handler,
                            .context = context,
                            .pending = buffer_new(arena),
                            .piece = buffer_new(arena)};
}

/* Each piece is converted as if it were a file. */
static void decode_utf16(struct decoder *decoder, const char *bytes, size_t length)
{
    struct buffer *pending = &decoder->pending;
    buffer_add_bytes(pending, bytes, length);
    size_t whole = pending->length - pending->length % UNIT;
    size_t high_byte = *decoder->mark == '\xff' ? 1 : 0;
    if (whole > 0 && (pending->data[whole - UNIT + high_byte] & 0xfc) == 0xd8)
        whole -= UNIT; /* the first half of a surrogate pair */
    buffer_truncate(&decoder->piece, 0);
    buffer_add(&decoder->piece, decoder->mark);
    buffer_add_bytes(&decoder->piece, pending->data, whole);
    buffer_drop(pending, whole);
    struct error ignored;
    decoder->is_broken |= !encoding_normalise(&decoder->piece, &(bool){false}, &ignored);
    decoder->handler(decoder->context, decoder->piece.data, decoder->piece.length);
}

static void decode(void *context, const char *bytes, size_t length)
{
    struct decoder *decoder = context;
    if (!decoder->has_started && encoding_is_utf16(bytes, length))
        decoder->mark = *bytes == '\xfe' || !*bytes ? "\xfe\xff" : "\xff\xfe";
    while (!decoder->has_started && length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) {
        bytes += 3;
        length -= 3;
    }
    decoder->has_started = true;
    if (decoder->mark)
        decode_utf16(decoder, bytes, length);
    else
        decoder->handler(decoder->context, bytes, length);
}

bool text_file_stream(const char *path, lines_handler *handler, void *context, struct error *err)
{
    struct arena arena = {0};
    struct decoder decoder = decoder_new(&arena, handler, context);
    bool ok = fs_stream(path, decode, &decoder, err);
    if (ok && (decoder.is_broken || decoder.pending.length > 0))
        ok = FAIL(err, "%s: starts as UTF-16, but is not valid UTF-16", path);
    arena_free(&arena);
    return ok;
}

const char *text_file_head(struct arena *arena, const char *path, struct error *err)
{
    struct buffer raw = buffer_new(arena);
    struct buffer head = buffer_new(arena);
    /* A longer file fails the read, but leaves its start. */
    if (!fs_read(path, HEAD_LIMIT, &raw, err) && raw.length == 0)
        return NULL;
    struct decoder decoder = decoder_new(arena, lines_add_to_buffer, &head);
    decode(&decoder, raw.data, raw.length);
    return head.length > 0 && !*head.data ? "?" : head.data;
}
