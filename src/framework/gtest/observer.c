#include "framework/gtest/observer.h"

#include "base/bytes.h"
#include "framework/gtest/report.h"
#include "framework/gtest/state.h"
#include "framework/gtest/stream.h"
#include "os/clock.h"

#define PROGRAM_START "event=TestProgramStart\n"

enum {
    GREETING_LIMIT = 128,
    MOST_GREETINGS = 100000,
    NO_ROUND = INT32_MAX,
};

static struct gtest_state *state_of(struct observer *base)
{
    return (struct gtest_state *)base;
}

const struct gtest_console *gtest_console_of(const struct observer *base)
{
    return &((const struct gtest_state *)base)->console;
}

void gtest_tell_skip(struct gtest_state *state, struct outcome outcome, const char *fallback)
{
    outcome.status = STATUS_SKIPPED;
    outcome.message = str_or(outcome.message, str_or(fallback, "skipped without a reason"));
    const struct outcome *seen = map_get(&state->console.unpassed, outcome.name);
    outcome.output = seen ? seen->output : NULL;
    state->base.sink.tell(state->base.sink.context, &outcome);
}

static void announce(const struct gtest_state *state, struct outcome outcome)
{
    outcome.provisional = true;
    state->base.sink.tell(state->base.sink.context, &outcome);
}

/* The stream and the console agree on a failure; only the report could still make it a skip. */
static void announce_if_failed(struct gtest_state *state, struct gtest_unpassed *item)
{
    const struct outcome *seen = map_get(&state->console.unpassed, item->outcome.name);
    if (item->announced || !seen || seen->status != STATUS_FAILED)
        return;
    item->announced = true;
    struct outcome outcome = item->outcome;
    outcome.output = seen->output;
    outcome.value_param = seen->value_param;
    announce(state, outcome);
}

/* No stream will come, and --fail-fast should not have to wait for the report. A second banner may
 * be another program's, and what fails after a crash runs again. */
static void announce_from_console(struct gtest_state *state, const struct outcome *closed)
{
    const struct gtest_console *console = &state->console;
    state->shows_caught_crash |= gtest_is_caught_crash(closed);
    /* The report counts the cases differently, so in the same round this would pass for a twin. */
    struct outcome outcome = *closed;
    outcome.round = NO_ROUND;
    if (closed->status == STATUS_FAILED && !state->shows_caught_crash &&
        console->announced == console->first_announced)
        announce(state, outcome);
}

static struct gtest_phase *current_phase(const struct gtest_state *state, bool is_set_up)
{
    struct gtest_phase *phase = state->phases.count ? *VEC_LAST(&state->phases) : NULL;
    const char *suite = state->suite.length ? state->suite.data : NULL;
    bool matches = phase && str_equal(phase->suite, suite) && phase->is_set_up == is_set_up &&
                   phase->outcome.round == state->round && !phase->is_harmless;
    return matches ? phase : NULL;
}

static void read_part(struct gtest_state *state, const struct gtest_event *event)
{
    struct arena *arena = state->arena;
    if (str_starts(event->message, "Succeeded"))
        return;
    struct outcome *outcome = &state->current;
    if (!state->base.open_case) {
        bool in_suite = state->suite.length > 0;
        bool is_set_up = in_suite ? !state->suite_has_started_cases : state->base.started == 0;
        struct gtest_phase *phase = current_phase(state, is_set_up);
        if (!phase) {
            phase = ARENA_NEW(arena, struct gtest_phase);
            phase->suite = in_suite ? str_copy(arena, state->suite.data) : NULL;
            phase->is_set_up = is_set_up;
            phase->outcome.round = state->round;
            VEC_PUSH(arena, &state->phases, phase);
        }
        outcome = &phase->outcome;
    }
    gtest_add_message(arena, outcome, event->file, event->line, event->message);
}

static void start_case(struct gtest_state *state, const char *name)
{
    struct buffer *full = &state->case_name;
    buffer_truncate(full, 0);
    buffer_add(full, state->suite.data);
    buffer_add_char(full, '.');
    buffer_add(full, name);
    gtest_console_expect_case(&state->console);
    state->suite_has_started_cases = true;
    state->base.open_case = full->data;
    state->current = (struct outcome){
        .name = full->data,
        .type_param = gtest_console_type(&state->console, full->data),
        .order = ++state->base.started,
        .round = state->round,
    };
}

static void end_case(struct gtest_state *state, const struct gtest_event *event)
{
    struct outcome outcome = state->current;
    outcome.seconds = event->seconds;
    outcome.started = clock_now() - event->seconds;
    state->base.open_case = NULL;
    state->base.ended++;
    if (event->passed) {
        outcome.message = outcome.file = NULL; /* from failures that the test expected */
        outcome.failures = (str_list){0};
        state->base.sink.tell(state->base.sink.context, &outcome);
        return;
    }
    struct gtest_unpassed *item = ARENA_NEW(state->arena, struct gtest_unpassed);
    item->outcome = outcome;
    item->outcome.name = str_copy(state->arena, outcome.name);
    item->outcome.status = STATUS_FAILED;
    item->set_up = current_phase(state, true);
    VEC_PUSH(state->arena, &state->unpassed, item);
    announce_if_failed(state, item);
}

static void end_suite(struct gtest_state *state, bool passed)
{
    /* Only the end shows whether the environment's set-up skipped the cases, or failed. */
    const struct gtest_phase *first = state->phases.count > 0 ? state->phases.items[0] : NULL;
    bool may_have_cost_them = first && !first->suite && first->is_set_up;
    size_t kept = state->first_unpassed_of_suite;
    for (size_t i = kept; passed && i < state->unpassed.count; i++) {
        struct gtest_unpassed *item = state->unpassed.items[i];
        if (may_have_cost_them && !item->outcome.message) {
            item->outcome.status = STATUS_SKIPPED;
            state->unpassed.items[kept++] = item;
        } else {
            gtest_tell_skip(state, item->outcome,
                            item->set_up ? item->set_up->outcome.message : NULL);
        }
    }
    if (passed)
        state->unpassed.count = kept;
    state->first_unpassed_of_suite = state->unpassed.count;
    for (size_t i = state->phases.count; passed && i-- > 0;) {
        struct gtest_phase *phase = state->phases.items[i];
        if (!str_equal(phase->suite, state->suite.data) || phase->outcome.round != state->round)
            break;
        phase->is_harmless = true;
    }
    buffer_truncate(&state->suite, 0);
}

static void read_event(void *context, const char *line, size_t length)
{
    struct gtest_state *state = context;
    arena_reset(&state->scratch);
    const struct gtest_event event = gtest_stream_parse(&state->scratch, line, length);
    if (state->program_ended && event.kind != GTEST_PART && event.kind != GTEST_EVENT_OTHER) {
        state->has_forked |= event.kind != GTEST_PROGRAM_START; /* which is RUN_ALL_TESTS again */
        state->program_ended = false;
        state->round++;
    }
    switch (event.kind) {
    case GTEST_ITERATION_START:
        state->round += state->iterations++ > 0;
        break;
    case GTEST_SUITE_START:
        buffer_truncate(&state->suite, 0);
        buffer_add(&state->suite, event.name);
        state->suite_has_started_cases = false;
        state->first_unpassed_of_suite = state->unpassed.count;
        break;
    case GTEST_CASE_START:
        if (state->suite.length > 0)
            start_case(state, event.name);
        break;
    case GTEST_PART:
        read_part(state, &event);
        break;
    case GTEST_CASE_END:
        if (state->base.open_case)
            end_case(state, &event);
        break;
    case GTEST_SUITE_END:
        end_suite(state, event.passed);
        break;
    case GTEST_PROGRAM_END:
        state->program_ended = true;
        state->program_passed = event.passed;
        break;
    default:
        break;
    }
}

struct observer *gtest_observe(struct arena *arena)
{
    struct gtest_state *state = ARENA_NEW(arena, struct gtest_state);
    *state = (struct gtest_state){.arena = arena,
                                  .console = gtest_console_new(arena),
                                  .unread = buffer_new(arena),
                                  .stream = lines_new(arena, read_event, state),
                                  .suite = buffer_new(arena),
                                  .case_name = buffer_new(arena)};
    arena_adopt(arena, &state->scratch);
    return &state->base;
}

static uint32_t seed_in(const char *line, size_t length)
{
    static const char note[] = "Note: Randomizing tests' orders with a seed of ";
    const char *at = bytes_find(line, length, note);
    uint32_t seed = 0;
    for (at = at ? at + strlen(note) : line + length; at < line + length && str_is_digit(*at); at++)
        seed = seed * 10 + (uint32_t)(*at - '0');
    return seed;
}

struct line_parts gtest_observe_line(struct observer *base, const char *line, size_t length)
{
    struct gtest_state *state = state_of(base);
    const struct gtest_console *console = &state->console;
    bool was_in_case = console->in_case;
    const struct outcome *closed;
    state->console.is_in_log = base->source == OUTPUT_LOG;
    const struct line_parts parts = gtest_console_read(&state->console, line, length, &closed);
    if (base->seed == 0 && console->started == 0)
        base->seed = seed_in(line, length);
    base->printing_case = was_in_case ? console->open_name.data : NULL;
    base->announced = console->announced;
    base->shows_cases = console->started > 0;
    base->shows_end = console->finished;
    base->activity += was_in_case != console->in_case;
    if (state->has_stream && console->lost_stream) {
        gtest_catch_up(base);
        state->has_stream = false;
        state->round++;
    }
    if (!state->has_stream) {
        base->open_case = console->in_case ? console->open_name.data : NULL;
        base->started = console->started;
        base->ended = console->ended;
        base->is_live = base->shows_cases;
        if (base->expected.lacks_port && was_in_case && closed)
            announce_from_console(state, closed);
    } else if (closed && state->unpassed.count > 0) {
        announce_if_failed(state, *VEC_LAST(&state->unpassed));
    }
    return parts;
}

/* Death-test children connect too, but send only a version line. */
void gtest_observe_stream(struct observer *base, size_t connection, const char *bytes,
                          size_t length)
{
    struct gtest_state *state = state_of(base);
    if (state->has_stream && connection == state->trusted) {
        buffer_add_bytes(&state->unread, bytes, length);
        return;
    }
    if (connection >= MOST_GREETINGS || state->console.lost_stream)
        return;
    while (state->greetings.count <= connection)
        VEC_PUSH(state->arena, &state->greetings, buffer_new(state->arena));
    struct buffer *greeting = &state->greetings.items[connection];
    size_t taken = MIN(length, GREETING_LIMIT - greeting->length);
    buffer_add_bytes(greeting, bytes, taken);
    if (!strstr(greeting->data, PROGRAM_START))
        return;
    if (state->has_stream) {
        state->has_second_stream = true;
        return;
    }
    state->has_stream = true;
    state->trusted = connection;
    state->console.keeps_passes = false;
    /* The stream starts again from the first case, whatever the console has shown. */
    base->open_case = NULL;
    base->started = base->ended = 0;
    base->is_live = true;
    buffer_add_bytes(&state->unread, greeting->data, greeting->length);
    buffer_add_bytes(&state->unread, bytes + taken, length - taken);
}

/* The stream is read after the console, which names a suite's type before its cases run. */
void gtest_catch_up(struct observer *base)
{
    struct gtest_state *state = state_of(base);
    size_t seen = base->started + base->ended;
    lines_feed(&state->stream, state->unread.data, state->unread.length);
    base->activity += base->started + base->ended != seen;
    buffer_truncate(&state->unread, 0);
}
