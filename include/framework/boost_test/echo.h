/* Boost.Test has one plain-text log, so rtest's takes the place of the command's. This passes on
 * the lines that the command's own would have had, to the output or to its file. */
#ifndef RTEST_FRAMEWORK_BOOST_TEST_ECHO_H
#define RTEST_FRAMEWORK_BOOST_TEST_ECHO_H

#include "base/buffer.h"
#include "framework/boost_test/line.h"
#include "framework/boost_test/options.h"
#include "framework/observer.h"

struct boost_echo {
    const struct observer *observer;
    struct boost_outputs outputs;
    enum boost_level level; /* of the entry that the last line belonged to */
    struct buffer for_file;
};

/* The observer must know what it expects. */
struct boost_echo *boost_echo_create(struct arena *arena, const struct observer *observer);

/* `text` is the whole line, with its line break. */
void boost_echo_line(struct boost_echo *self, enum boost_line_kind kind, const char *text);
void boost_echo_finish(const struct boost_echo *self);

#endif
