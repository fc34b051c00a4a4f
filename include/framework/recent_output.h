/* Gives a failed case its output, where the cases show in a file and not in that output.
 *
 * The file and the output are not in step. So a case gets the output from the look at the file
 * before the one that shows its start, up to the look after its end. */
#ifndef RTEST_FRAMEWORK_RECENT_OUTPUT_H
#define RTEST_FRAMEWORK_RECENT_OUTPUT_H

#include "base/buffer.h"
#include "framework/observer.h"

struct recent_output {
    struct observer *observer;
    struct buffer text; /* as far as it may be that of a case which has yet to be told */
    size_t seen;        /* at the last look */
    size_t ended;       /* the number of cases that had ended then */
    size_t expired;     /* at the next look */
    struct arena waiting_arena;
    outcome_list waiting; /* failures whose last output may still be on its way */
};

/* It must not move afterwards. */
void recent_output_init(struct recent_output *self, struct arena *arena, struct observer *observer);

void recent_output_add(struct recent_output *self, const char *line, size_t length);

/* To be called around each look at the file. */
void recent_output_before_look(struct recent_output *self);
void recent_output_after_look(struct recent_output *self);

/* Tells the outcome. A failure is provisional until the next look, when it is told again. Its
 * `output` is what the file held of that, and is not NULL. */
void recent_output_tell(struct recent_output *self, struct outcome outcome);
/* Tells such failures now. */
void recent_output_flush(struct recent_output *self);

/* `captured`, and then the output. */
const char *recent_output_text(const struct recent_output *self, struct arena *arena,
                               const char *captured);

#endif
