#include "os/windows/spawn.h"

#include <stdlib.h>
#include <wchar.h>

#include "os/env.h"
#include "os/fs.h"
#include "os/windows/command_line.h"

/* In UTF-16 characters. Wine does not enforce it. */
enum {
    LONGEST_DIRECTORY = MAX_PATH - 2,
};

enum {
    STREAM_COUNT = 3
};

struct child {
    const wchar_t *program;
    wchar_t *line;
    wchar_t *env;
    const wchar_t *directory;
};

static int by_name(const void *one, const void *other)
{
    const wchar_t *a = *(const wchar_t *const *)one;
    const wchar_t *b = *(const wchar_t *const *)other;
    return CompareStringOrdinal(a, (int)wcscspn(a, L"="), b, (int)wcscspn(b, L"="), TRUE) -
           CSTR_EQUAL;
}

/* Windows wants the variables sorted, in one block that ends with an empty one. */
static wchar_t *make_environment(struct arena *arena, const str_list *env, struct error *err)
{
    VEC(const wchar_t *) variables = {0};
    size_t size = 2;
    VEC_EACH (entry, env) {
        VEC_PUSH(arena, &variables, system_wide(arena, *entry));
        size_t length = wcslen(*VEC_LAST(&variables));
        if (length > LONGEST_LINE) {
            error_write(err, "the variable %.*s has %zu characters, and Windows allows %d",
                        (int)strcspn(*entry, "="), *entry, length, LONGEST_LINE);
            return NULL;
        }
        size += length + 1;
    }
    if (variables.count > 0)
        qsort((void *)variables.items, variables.count, sizeof *variables.items, by_name);
    wchar_t *block = ARENA_ARRAY(arena, wchar_t, size);
    wchar_t *end = block;
    VEC_EACH (variable, &variables)
        end = wmemcpy(end, *variable, wcslen(*variable)) + wcslen(*variable) + 1;
    return block;
}

static bool prepare(struct arena *arena, const struct launch *launch, const char *extra_variable,
                    struct child *out, struct error *err)
{
    struct command_line line;
    str_list env = env_copy(arena, &launch->env);
    if (extra_variable)
        env_assign(arena, &env, extra_variable);
    if (!command_line_make(arena, launch, &line, err))
        return false;
    /* A short name stays one, since the long one may be too long. */
    const char *directory = system_path_text(arena, system_path(arena, launch->directory));
    *out = (struct child){system_path(arena, line.program), system_wide(arena, line.text),
                          make_environment(arena, &env, err),
                          system_wide(arena, system_backslashed(arena, directory))};
    return out->env && (wcslen(out->directory) <= LONGEST_DIRECTORY ||
                        FAIL(err, "its working directory has %zu characters, and Windows allows %d",
                             wcslen(out->directory), LONGEST_DIRECTORY));
}

/* An inheritable copy of `handle`, or else the null device. */
static HANDLE stream_from(HANDLE handle)
{
    HANDLE self = GetCurrentProcess();
    HANDLE copy;
    if (handle && handle != INVALID_HANDLE_VALUE &&
        DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return copy;
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    return CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                       &inherited, OPEN_EXISTING, 0, NULL);
}

static void open_streams(const struct launch *launch, HANDLE output, HANDLE *streams)
{
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    bool keeps_input = !output || (launch->inherit_stdin && GetFileType(input) != FILE_TYPE_CHAR);
    streams[0] = stream_from(keeps_input ? input : NULL);
    streams[1] = stream_from(output ? output : GetStdHandle(STD_OUTPUT_HANDLE));
    streams[2] = stream_from(!output                  ? GetStdHandle(STD_ERROR_HANDLE)
                             : launch->discard_stderr ? NULL
                                                      : output);
}

/* It is born in its job, so there is no moment at which it could start a process outside that, or
 * outlive rtest. It inherits only its own three streams, and so holds no other test's pipe open. */
static HANDLE start(struct arena *arena, const struct child *child, HANDLE job, HANDLE *streams,
                    DWORD flags)
{
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 2, 0, &size);
    LPPROC_THREAD_ATTRIBUTE_LIST attributes = arena_alloc(arena, size);
    STARTUPINFOEXW startup = {.StartupInfo = {.cb = sizeof startup,
                                              .dwFlags = STARTF_USESTDHANDLES,
                                              .hStdInput = streams[0],
                                              .hStdOutput = streams[1],
                                              .hStdError = streams[2]},
                              .lpAttributeList = attributes};
    PROCESS_INFORMATION started = {0};
    if (!InitializeProcThreadAttributeList(attributes, 2, 0, &size))
        return NULL;
    if (UpdateProcThreadAttribute(attributes, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, (void *)&job,
                                  sizeof job, NULL, NULL) &&
        UpdateProcThreadAttribute(attributes, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, (void *)streams,
                                  STREAM_COUNT * sizeof *streams, NULL, NULL) &&
        CreateProcessW(child->program, child->line, NULL, NULL, TRUE,
                       flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                       child->env, child->directory, &startup.StartupInfo, &started))
        CloseHandle(started.hThread);
    DeleteProcThreadAttributeList(attributes);
    return started.hProcess;
}

HANDLE spawn(const struct launch *launch, HANDLE job, HANDLE output, const char *extra_variable,
             struct error *err)
{
    if (!fs_is_directory(launch->directory)) {
        error_write(err, "the working directory %s does not exist", launch->directory);
        return NULL;
    }
    struct arena scratch = {0};
    struct child child;
    HANDLE process = NULL;
    if (prepare(&scratch, launch, extra_variable, &child, err)) {
        HANDLE streams[STREAM_COUNT];
        open_streams(launch, output, streams);
        /* In a group of its own it does not hear Ctrl-C, so rtest can take its stacks first. */
        process =
            start(&scratch, &child, job, streams,
                  (output ? CREATE_NEW_PROCESS_GROUP : 0) | (launch->traced ? DEBUG_PROCESS : 0));
        if (!process)
            error_write(err, "%s", system_describe_error(&scratch));
        for (size_t i = 0; i < STREAM_COUNT; i++)
            CloseHandle(streams[i]);
    }
    if (!process)
        error_write_context(err, "cannot start %s", launch->path);
    arena_free(&scratch);
    return process;
}
