#include "os/dialog.h"

#include "base/buffer.h"
#include "os/clock.h"
#include "os/library.h"
#include "os/windows/process_tree.h"

const double DIALOG_INTERVAL = 1;

/* A test of a user interface opens boxes too, but soon closes them, or works meanwhile. */
static const double PATIENCE = 5;
/* The processor time that is no work: a waiting window still gets messages. */
static const double IDLE_SECONDS = 0.1;

#define DIALOG_CLASS L"#32770"
#define LABEL_CLASS L"Static"

enum {
    LONGEST_CLASS = 16,
    LONGEST_TEXT = 4096,
};

/* Loading the library would slow down every start of rtest. None of these sends a message to the
 * window, so none can block. */
static struct {
    __typeof__(EnumWindows) *each_window;
    __typeof__(EnumChildWindows) *each_child;
    __typeof__(IsWindowVisible) *is_visible;
    __typeof__(GetClassNameW) *get_class;
    __typeof__(GetWindowThreadProcessId) *get_owner;
    __typeof__(InternalGetWindowText) *get_text;
} user32;

#define LOAD(member, name) library_find(library, name, (void *)&user32.member)

static bool load_user32(void)
{
    if (user32.get_text)
        return true;
    void *library = library_open("user32.dll");
    return library && LOAD(each_window, "EnumWindows") && LOAD(each_child, "EnumChildWindows") &&
           LOAD(is_visible, "IsWindowVisible") && LOAD(get_class, "GetClassNameW") &&
           LOAD(get_owner, "GetWindowThreadProcessId") && LOAD(get_text, "InternalGetWindowText");
}

static bool has_class(HWND window, const wchar_t *wanted)
{
    wchar_t name[LONGEST_CLASS];
    return user32.get_class(window, name, LONGEST_CLASS) > 0 && _wcsicmp(name, wanted) == 0;
}

struct search {
    const member_list *members; /* NULL for any process */
    uintptr_t preferred;
    HWND found;
};

static BOOL CALLBACK consider(HWND window, LPARAM context)
{
    struct search *search = (struct search *)context; /* NOLINT(performance-no-int-to-ptr) */
    DWORD owner = 0;
    if (!user32.is_visible(window) || !has_class(window, DIALOG_CLASS))
        return TRUE;
    user32.get_owner(window, &owner);
    bool belongs = !search->members;
    for (size_t i = 0; !belongs && i < search->members->count; i++)
        belongs = search->members->items[i].pid == (process_id)owner;
    if (belongs && (!search->found || (uintptr_t)window == search->preferred))
        search->found = window;
    return TRUE;
}

static HWND find_dialog(const member_list *members, uintptr_t preferred)
{
    struct search search = {.members = members, .preferred = preferred};
    if (load_user32())
        user32.each_window(consider, (LPARAM)&search);
    return search.found;
}

bool dialog_any_is_open(void)
{
    return find_dialog(NULL, 0) != NULL;
}

static void add_text(struct buffer *text, HWND window, const char *separator)
{
    wchar_t words[LONGEST_TEXT];
    if (user32.get_text(window, words, LONGEST_TEXT) > 0)
        buffer_printf(text, "%s%s", text->length > 0 ? separator : "",
                      system_narrow(text->arena, words));
}

static BOOL CALLBACK add_label(HWND window, LPARAM text)
{
    if (has_class(window, LABEL_CLASS))
        add_text((struct buffer *)text, window, ": "); /* NOLINT(performance-no-int-to-ptr) */
    return TRUE;
}

/* It adds up the threads, since Wine knows the time of no other process. */
static double processor_seconds(struct arena *arena, const member_list *members)
{
    const thread_list threads = process_tree_threads(arena, members);
    uint64_t ticks = 0;
    VEC_EACH (id, &threads) {
        HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)*id);
        FILETIME times[4] = {{0}};
        if (!thread)
            continue;
        GetThreadTimes(thread, &times[0], &times[1], &times[2], &times[3]);
        for (size_t i = 2; i < COUNT_OF(times); i++)
            ticks += (uint64_t)times[i].dwHighDateTime << 32 | times[i].dwLowDateTime;
        CloseHandle(thread);
    }
    return (double)ticks / 1e7;
}

const char *dialog_find_stuck(struct arena *arena, const member_list *members,
                              struct dialog_sighting *seen)
{
    HWND window = find_dialog(members, seen->window);
    double used = window ? processor_seconds(arena, members) : 0;
    if ((uintptr_t)window != seen->window || fabs(used - seen->processor_seconds) > IDLE_SECONDS)
        *seen = (struct dialog_sighting){(uintptr_t)window, clock_now(), used};
    if (!window || clock_now() < seen->since + PATIENCE)
        return NULL;
    struct buffer text = buffer_new(arena);
    add_text(&text, window, "");
    user32.each_child(window, add_label, (LPARAM)&text);
    return text.data;
}

/* Parents come first, so none sees its child end and goes on to the next case. */
void dialog_end(const member_list *members)
{
    VEC_EACH (member, members)
        process_tree_end_member(member->pid, STATUS_ASSERTION_FAILURE);
}
