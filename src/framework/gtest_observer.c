#include "framework/gtest_observer.h"

#include "framework/gtest_report.h"
#include "framework/gtest_stream.h"
#include "framework/gtest_witness.h"

#define PROGRAM_START "event=TestProgramStart\n"

enum {
    GREETING_LIMIT = 128,
    MOST_GREETINGS = 100000,
};

static struct gtest_witness *witness_of(struct observer *base)
{
    return (struct gtest_witness *)base;
}

const struct gtest_console *gtest_console_of(const struct observer *base)
{
    return &((const struct gtest_witness *)base)->console;
}

void gtest_tell_skip(struct gtest_witness *witness, struct outcome outcome, const char *fallback)
{
    outcome.status = STATUS_SKIPPED;
    outcome.message = str_or(outcome.message, str_or(fallback, "skipped without a reason"));
    outcome.output = NULL;
    witness->base.tell(witness->base.context, &outcome);
}

/* The stream and the console agree on a failure; only the report could still make it a skip. */
static void announce_if_failed(struct gtest_witness *witness, struct gtest_doubt *doubt)
{
    const struct outcome *seen = map_get(&witness->console.troubled, doubt->outcome.name);
    if (doubt->announced || !seen || seen->status != STATUS_FAILED)
        return;
    doubt->announced = true;
    struct outcome outcome = doubt->outcome;
    outcome.output = seen->output;
    outcome.provisional = true;
    witness->base.tell(witness->base.context, &outcome);
}

static struct gtest_aside *last_aside(const struct gtest_witness *witness, bool is_set_up)
{
    struct gtest_aside *aside = witness->asides.count ? *VEC_LAST(&witness->asides) : NULL;
    const char *suite = witness->suite.length ? witness->suite.data : NULL;
    bool matches = aside && str_equal(aside->suite, suite) && aside->is_set_up == is_set_up &&
                   aside->outcome.round == witness->round && !aside->is_harmless;
    return matches ? aside : NULL;
}

static void read_part(struct gtest_witness *witness, const struct gtest_event *event)
{
    struct arena *arena = witness->arena;
    if (str_starts(event->message, "Succeeded"))
        return;
    struct outcome *outcome = &witness->current;
    if (!witness->base.open_case) {
        bool in_suite = witness->suite.length > 0;
        bool is_set_up = in_suite ? !witness->suite_has_started_cases : witness->base.started == 0;
        struct gtest_aside *aside = last_aside(witness, is_set_up);
        if (!aside) {
            aside = ARENA_NEW(arena, struct gtest_aside);
            aside->suite = in_suite ? str_copy(arena, witness->suite.data) : NULL;
            aside->is_set_up = is_set_up;
            aside->outcome.round = witness->round;
            VEC_PUSH(arena, &witness->asides, aside);
        }
        outcome = &aside->outcome;
    }
    gtest_add_message(arena, outcome, event->file, event->line, event->message);
}

static void start_case(struct gtest_witness *witness, const char *name)
{
    struct buffer *full = &witness->case_name;
    buffer_truncate(full, 0);
    buffer_add(full, witness->suite.data);
    buffer_add_char(full, '.');
    buffer_add(full, name);
    gtest_console_expect_case(&witness->console);
    witness->suite_has_started_cases = true;
    witness->base.open_case = full->data;
    witness->current = (struct outcome){
        .name = full->data,
        .type_param = gtest_console_type(&witness->console, full->data),
        .order = ++witness->base.started,
        .round = witness->round,
    };
}

static void end_case(struct gtest_witness *witness, const struct gtest_event *event)
{
    struct outcome outcome = witness->current;
    outcome.seconds = event->seconds;
    witness->base.open_case = NULL;
    witness->base.ended++;
    if (event->passed) {
        outcome.message = outcome.file = NULL; /* from failures that the test expected */
        witness->base.tell(witness->base.context, &outcome);
        return;
    }
    struct gtest_doubt *doubt = ARENA_NEW(witness->arena, struct gtest_doubt);
    doubt->outcome = outcome;
    doubt->outcome.name = str_copy(witness->arena, outcome.name);
    doubt->outcome.status = STATUS_FAILED;
    doubt->set_up = last_aside(witness, true);
    VEC_PUSH(witness->arena, &witness->doubts, doubt);
    announce_if_failed(witness, doubt);
}

static void end_suite(struct gtest_witness *witness, bool passed)
{
    for (size_t i = witness->first_doubt_of_suite; passed && i < witness->doubts.count; i++) {
        const struct gtest_doubt *doubt = witness->doubts.items[i];
        gtest_tell_skip(witness, doubt->outcome,
                        doubt->set_up ? doubt->set_up->outcome.message : NULL);
    }
    if (passed)
        witness->doubts.count = witness->first_doubt_of_suite;
    witness->first_doubt_of_suite = witness->doubts.count;
    for (size_t i = witness->asides.count; passed && i-- > 0;) {
        struct gtest_aside *aside = witness->asides.items[i];
        if (!str_equal(aside->suite, witness->suite.data) || aside->outcome.round != witness->round)
            break;
        aside->is_harmless = true;
    }
    buffer_truncate(&witness->suite, 0);
}

static void read_event(void *context, const char *line, size_t length)
{
    struct gtest_witness *witness = context;
    arena_reset(&witness->scratch);
    const struct gtest_event event = gtest_stream_parse(&witness->scratch, line, length);
    if (witness->program_ended && event.kind != GTEST_PART && event.kind != GTEST_EVENT_OTHER) {
        witness->repeats_itself = true;
        witness->program_ended = false;
        witness->round++;
    }
    switch (event.kind) {
    case GTEST_ITERATION_START:
        witness->round += witness->iterations++ > 0;
        break;
    case GTEST_SUITE_START:
        buffer_truncate(&witness->suite, 0);
        buffer_add(&witness->suite, event.name);
        witness->suite_has_started_cases = false;
        witness->first_doubt_of_suite = witness->doubts.count;
        break;
    case GTEST_CASE_START:
        if (witness->suite.length > 0)
            start_case(witness, event.name);
        break;
    case GTEST_PART:
        read_part(witness, &event);
        break;
    case GTEST_CASE_END:
        if (witness->base.open_case)
            end_case(witness, &event);
        break;
    case GTEST_SUITE_END:
        end_suite(witness, event.passed);
        break;
    case GTEST_PROGRAM_END:
        witness->program_ended = true;
        witness->program_passed = event.passed;
        break;
    default:
        break;
    }
}

static void free_scratch(void *arena)
{
    arena_free(arena);
}

struct observer *gtest_observe(struct arena *arena)
{
    struct gtest_witness *witness = ARENA_NEW(arena, struct gtest_witness);
    *witness = (struct gtest_witness){.arena = arena,
                                      .console = gtest_console_new(arena),
                                      .unread = buffer_new(arena),
                                      .stream = lines_new(arena, read_event, witness),
                                      .suite = buffer_new(arena),
                                      .case_name = buffer_new(arena)};
    arena_defer(arena, free_scratch, &witness->scratch);
    return &witness->base;
}

size_t gtest_observe_line(struct observer *base, const char *line, size_t length)
{
    struct gtest_witness *witness = witness_of(base);
    const struct gtest_console *console = &witness->console;
    bool was_in_case = console->in_case;
    const struct outcome *closed;
    size_t own = gtest_console_read(&witness->console, line, length, &closed);
    base->speaker = was_in_case ? console->open_name.data : NULL;
    base->has_speakers = console->started > 0;
    if (!witness->has_stream) {
        base->open_case = console->in_case ? console->open_name.data : NULL;
        base->started = console->started;
        base->ended = console->ended;
        base->is_live = base->has_speakers;
    } else if (closed && witness->doubts.count > 0) {
        announce_if_failed(witness, *VEC_LAST(&witness->doubts));
    }
    return own;
}

/* Death-test children connect too, but send only a version line. */
void gtest_observe_stream(struct observer *base, size_t connection, const char *bytes,
                          size_t length)
{
    struct gtest_witness *witness = witness_of(base);
    if (witness->has_stream && connection == witness->trusted) {
        buffer_add_bytes(&witness->unread, bytes, length);
        return;
    }
    if (connection >= MOST_GREETINGS)
        return;
    while (witness->greetings.count <= connection)
        VEC_PUSH(witness->arena, &witness->greetings, buffer_new(witness->arena));
    struct buffer *greeting = &witness->greetings.items[connection];
    size_t taken = MIN(length, GREETING_LIMIT - greeting->length);
    buffer_add_bytes(greeting, bytes, taken);
    if (!strstr(greeting->data, PROGRAM_START))
        return;
    if (witness->has_stream) {
        witness->has_rival = true;
        return;
    }
    witness->has_stream = true;
    witness->trusted = connection;
    witness->console.keeps_passes = false;
    *base = (struct observer){.tell = base->tell, .context = base->context, .is_live = true};
    buffer_add_bytes(&witness->unread, greeting->data, greeting->length);
    buffer_add_bytes(&witness->unread, bytes + taken, length - taken);
}

/* Waiting until now puts the console ahead, which names a suite's type before its cases run. */
void gtest_catch_up(struct observer *base)
{
    struct gtest_witness *witness = witness_of(base);
    lines_feed(&witness->stream, witness->unread.data, witness->unread.length);
    buffer_truncate(&witness->unread, 0);
}
