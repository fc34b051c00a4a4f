#include "task/capture.h"

#include <stdio.h>

#include "base/excerpt.h"
#include "command/portable.h"
#include "judge/own_code.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/hold.h"
#include "os/tool.h"
#include "task/kernels.h"

enum step {
    STEP_UNWIND,
    STEP_GPU_DEBUGGER,
    STEP_COMMAND,
    STEP_DONE,
};

static const double STEP_SECONDS[] = {
    [STEP_UNWIND] = 20, [STEP_GPU_DEBUGGER] = 30, [STEP_COMMAND] = 60};
/* A CI system kills a job some seconds after it has cancelled it. */
static const double HURRIED_SECONDS = 2;

enum {
    OUTPUT_LIMIT = 64 * 1024 * 1024
};

struct capture {
    struct arena *arena;
    struct workspace *workspace;
    struct capture_request request;
    struct hold *hold; /* NULL under --no-stacks */

    /* Of the step at hand. */
    enum step step;
    struct process *process;
    double deadline;
    bool is_late;
    struct buffer output;

    struct stacks *stacks;
    struct buffer last_words;
};

bool capture_is_wanted(const struct workspace *workspace, enum occasion occasion)
{
    return !workspace->omits_stacks || (occasion == OCCASION_TIMEOUT && workspace->on_timeout);
}

/* In the reader: a line of JSON. */
static void print_reading(struct arena *arena, const struct reading *reading, FILE *out)
{
    struct stacks stacks = {0};
    VEC_EACH (read, &reading->threads)
        if (read->frames.count > 0)
            VEC_PUSH(arena, &stacks.threads,
                     (struct thread_stack){read->process, read->thread, read->frames});
    cJSON *object = json_add_object(arena, NULL, NULL);
    stacks_to_json(arena, object, &stacks);
    json_add_string(arena, object, "unflushed", reading->unflushed);
    fprintf(out, "%s\n", json_print(arena, object));
    fflush(out);
}

bool capture_serve_as_reader(struct arena *arena, const str_list *words)
{
    return hold_serve_as_reader(arena, words, print_reading);
}

void capture_note_lack(struct workspace *workspace, const char *what, const char *reason)
{
    uint64_t hash = hash_text(hash_text(0, what), reason);
    if (workspace->last_lack != hash)
        event_note(&workspace->sink, "%s: %s", what, reason);
    workspace->last_lack = hash;
}

static void read_stacks(struct capture *self, const char *line, size_t length)
{
    const cJSON *object = json_parse(self->arena, line, length, NULL);
    if (!object)
        return;
    self->stacks = stacks_from_json(self->arena, object);
    buffer_truncate(&self->last_words, 0);
    buffer_add(&self->last_words, str_or(json_string(object, "unflushed"), ""));
}

static void conclude_stacks(struct capture *self)
{
    if (hold_refusal(self->hold))
        capture_note_lack(self->workspace, "no stacks", hold_refusal(self->hold));
    else if (self->is_late)
        capture_note_lack(self->workspace, self->stacks ? "stacks without lines" : "no stacks",
                          "reading them took too long");
    if (!self->stacks)
        return;
    own_code_mark(self->stacks);
    if (self->request.occasion != OCCASION_CRASH)
        own_code_order_threads(self->arena, self->stacks);
}

static void read_kernels(struct capture *self)
{
    const char *refusal = kernels_read(self->arena, self->output.data, self->stacks);
    if (self->stacks->kernels.count == 0 && (refusal || self->is_late))
        capture_note_lack(self->workspace, "no kernels",
                          str_or(refusal, "the GPU's debugger took too long"));
}

static void read_command_output(struct capture *self, const struct ending *ending)
{
    struct buffer *words = &self->last_words;
    struct excerpt excerpt = excerpt_new(self->arena, EXCERPT_HEAD, EXCERPT_TAIL);
    excerpt_add(&excerpt, self->output.data, self->output.length);
    buffer_add(words, words->length == 0 || str_ends(words->data, "\n") ? "" : "\n");
    buffer_printf(words, "[the --on-timeout command %s]\n%s",
                  self->is_late             ? "was cut short"
                  : ending_is_clean(ending) ? "printed"
                                            : ending_describe(self->arena, ending),
                  excerpt_text(&excerpt, self->arena));
}

/* The stacks show it even behind a wrapper. */
static int find_case_process(const struct capture *self)
{
    const struct capture_request *request = &self->request;
    if (self->stacks)
        return self->stacks->threads.items[0].process;
    VEC_EACH (member, &request->members)
        if (member_runs(member, str_or(request->program, "")))
            return member->pid;
    return request->members.items[0].pid;
}

static bool prepare_command(struct capture *self, struct launch *launch)
{
    const struct capture_request *request = &self->request;
    struct arena *arena = self->arena;
    const char *command = self->workspace->on_timeout;
    struct error err;
    if (!command || request->members.count == 0)
        return false;
    *launch =
        (struct launch){.env = env_inherited(arena), .directory = fs_working_directory(arena)};
    env_set(arena, &launch->env, "RTEST_PID", str_format(arena, "%d", find_case_process(self)));
    env_set(arena, &launch->env, "RTEST_CASE", str_or(request->case_name, ""));
    env_set(arena, &launch->env, "RTEST_DEVICE", str_or(request->device, ""));
    if (portable_launch(arena, command, launch, &err))
        return true;
    capture_note_lack(self->workspace, "no --on-timeout command", err.message);
    return false;
}

static void on_output(void *context, const char *bytes, size_t length)
{
    struct capture *self = context;
    if (self->output.length < OUTPUT_LIMIT)
        buffer_add_bytes(&self->output, bytes, length);
    for (const char *end; self->step == STEP_UNWIND && memchr(bytes, '\n', length) &&
                          (end = strchr(self->output.data, '\n'));) {
        size_t size = (size_t)(end - self->output.data);
        read_stacks(self, self->output.data, size);
        buffer_drop(&self->output, size + 1);
    }
}

/* The next step is left to capture_advance. */
static void on_end(void *context, const struct ending *ending)
{
    struct capture *self = context;
    if (self->step == STEP_UNWIND)
        conclude_stacks(self);
    else if (self->step == STEP_GPU_DEBUGGER)
        read_kernels(self);
    else
        read_command_output(self, ending);
    self->process = NULL;
    self->step++;
}

static struct process *start_step(struct capture *self)
{
    static const struct process_handlers handlers = {.output = on_output, .ended = on_end};
    struct supervisor *supervisor = self->workspace->supervisor;
    struct launch launch;
    struct error err;
    struct process *process;
    if (self->step == STEP_UNWIND) {
        process = hold_start_reader(supervisor, self->hold, print_reading, &handlers, self, &err);
    } else {
        if (self->request.occasion != OCCASION_TIMEOUT ||
            !(self->step == STEP_COMMAND ? prepare_command(self, &launch)
                                         : kernels_prepare(self->arena, self->stacks, &launch)))
            return NULL;
        if (self->request.before_resuming)
            self->request.before_resuming(self->request.context);
        capture_release(self);
        process = process_start(supervisor, &launch, NULL, &handlers, self, &err);
    }
    if (!process)
        capture_note_lack(self->workspace, "a test's last moment is lost", err.message);
    return process;
}

double capture_advance(struct capture *self)
{
    while (!self->process && self->step < STEP_DONE) {
        bool is_hurried = self->request.occasion == OCCASION_CANCELLATION;
        self->deadline = clock_now() + (is_hurried ? HURRIED_SECONDS : STEP_SECONDS[self->step]);
        self->is_late = false;
        buffer_truncate(&self->output, 0);
        self->process = start_step(self);
        self->step += !self->process;
    }
    if (self->process && !self->is_late && clock_now() >= self->deadline) {
        self->is_late = true;
        process_stop(self->process);
    }
    return self->process && !self->is_late ? self->deadline : NEVER;
}

struct capture *capture_start(struct arena *arena, struct workspace *workspace,
                              struct capture_request request)
{
    struct capture *self = ARENA_NEW(arena, struct capture);
    request.case_name = str_copy(arena, request.case_name);
    *self = (struct capture){arena,
                             workspace,
                             request,
                             .step = workspace->omits_stacks ? STEP_COMMAND : STEP_UNWIND,
                             .output = buffer_new(arena),
                             .last_words = buffer_new(arena)};
    if (self->step == STEP_UNWIND)
        self->hold = request.occasion == OCCASION_SAMPLE
                         ? hold_sample(arena, &request.members)
                         : hold_take(arena, &request.members, request.crash);
    capture_advance(self);
    return self;
}

void capture_hurry(struct capture *self)
{
    if (self->request.occasion == OCCASION_TIMEOUT)
        self->request.occasion = OCCASION_CANCELLATION;
    self->deadline = MIN(self->deadline, clock_now() + HURRIED_SECONDS);
}

bool capture_leaves_questions(const struct capture *self)
{
    struct arena scratch = {0};
    struct launch unused;
    bool has_any = self->workspace->on_timeout || kernels_prepare(&scratch, self->stacks, &unused);
    arena_free(&scratch);
    return has_any;
}

bool capture_is_done(const struct capture *self)
{
    return self->step == STEP_DONE;
}

void capture_release(struct capture *self)
{
    if (self->hold)
        hold_release(self->hold);
}

struct last_moment capture_findings(const struct capture *self)
{
    return self ? (struct last_moment){self->stacks, self->last_words.data}
                : (struct last_moment){0};
}
