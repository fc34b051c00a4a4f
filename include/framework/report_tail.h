/* Follows an XML report of cases while a process writes it.
 *
 * A child that a case forks writes into the same file, and closes the document if it crashes. Its
 * threads can garble it too. So after a fault, reading goes on at the next verdict of a case. */
#ifndef RTEST_FRAMEWORK_REPORT_TAIL_H
#define RTEST_FRAMEWORK_REPORT_TAIL_H

#include "base/buffer.h"
#include "format/xml_stream.h"

struct report_syntax {
    struct xml_handlers handlers;
    const char *case_element;
    const char *verdict_start; /* how the tag starts that decides a case */
    /* Says that the open case goes on, although the document seemed to end in it. */
    void (*resume)(void *context, bool was_closed);
};

struct report_tail {
    struct arena parser_arena;
    struct xml_stream *parser;
    const struct report_syntax *syntax;
    void *context;
    size_t offset;
    struct buffer pending;        /* what follows the last whole tag */
    struct buffer open_elements;  /* as start tags */
    struct buffer around_verdict; /* the same, when the last case began */
    bool is_muted;
    bool is_garbled;
    bool has_begun;
    bool is_closed;
};

/* It must not move afterwards. */
void report_tail_init(struct report_tail *self, struct arena *arena,
                      const struct report_syntax *syntax, void *context);

/* Hands on what the file has gained. It need not exist yet. */
void report_tail_read(struct report_tail *self, const char *path);

#endif
