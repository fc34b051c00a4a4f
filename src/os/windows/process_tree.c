#include "os/windows/process_tree.h"

#include <stdlib.h>

#include "os/clock.h"
#include "os/path.h"

/* It needs windows.h first. */
#include <tlhelp32.h>

enum {
    MOST_ON_A_CONSOLE = 4096
};

/* These are ntdll's. No documented call stops all threads of a process at once. */
LONG WINAPI NtSuspendProcess(HANDLE process);
LONG WINAPI NtResumeProcess(HANDLE process);

HANDLE process_tree_create(void)
{
    /* The second flag keeps the dialog box of a crash away, whatever error mode a program sets. */
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (!job ||
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
        return job;
    CloseHandle(job);
    return NULL;
}

static HANDLE open_living(process_id pid)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION | SYNCHRONIZE, FALSE, (DWORD)pid);
    if (!process || WaitForSingleObject(process, 0) == WAIT_TIMEOUT)
        return process;
    CloseHandle(process);
    return NULL;
}

static int oldest_first(const void *one, const void *other)
{
    const struct member *a = one;
    const struct member *b = other;
    return a->age != b->age ? (a->age < b->age) - (a->age > b->age)
                            : (a->parent == b->pid) - (b->parent == a->pid);
}

/* The living processes of a job, or all of them for NULL. A console's host is no part of a test. */
static member_list read_processes(struct arena *arena, HANDLE job)
{
    member_list members = {0};
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    double now = clock_wall();
    for (BOOL has_entry = Process32FirstW(snapshot, &entry); has_entry;
         has_entry = Process32NextW(snapshot, &entry)) {
        HANDLE process = open_living((process_id)entry.th32ProcessID);
        BOOL belongs = !job;
        FILETIME times[4];
        if (!process)
            continue;
        if ((belongs || (IsProcessInJob(process, job, &belongs) && belongs)) &&
            _wcsicmp(entry.szExeFile, L"conhost.exe") != 0 &&
            GetProcessTimes(process, &times[0], &times[1], &times[2], &times[3]))
            VEC_PUSH(arena, &members,
                     (struct member){
                         (process_id)entry.th32ProcessID, (process_id)entry.th32ParentProcessID,
                         path_program_name(arena, system_narrow(arena, entry.szExeFile)),
                         now - system_seconds(times[0])});
        CloseHandle(process);
    }
    CloseHandle(snapshot);
    if (members.count > 0)
        qsort(members.items, members.count, sizeof *members.items, oldest_first);
    return members;
}

bool process_tree_is_empty(HANDLE job)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts = {0};
    QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts, sizeof counts,
                              NULL);
    return counts.ActiveProcesses == 0;
}

member_list process_tree_members(struct arena *arena, HANDLE job)
{
    return process_tree_is_empty(job) ? (member_list){0} : read_processes(arena, job);
}

/* A process keeps its parent's id after that has ended, and the id may be given to another. Going
 * by age leaves out whatever is older than its supposed parent. */
member_list process_tree_members_of(struct arena *arena, process_id pid)
{
    const member_list all = read_processes(arena, NULL);
    member_list members = {0};
    VEC_EACH (candidate, &all) {
        bool belongs = candidate->pid == pid;
        VEC_EACH (member, &members)
            belongs = belongs || candidate->parent == member->pid;
        if (belongs)
            VEC_PUSH(arena, &members, *candidate);
    }
    return members;
}

bool member_runs(const struct member *member, const char *program)
{
    return path_is_program(member->name, program);
}

bool process_tree_lives(process_id pid)
{
    HANDLE process = open_living(pid);
    return process && CloseHandle(process);
}

void process_tree_suspend(process_id pid, bool suspends)
{
    HANDLE process = OpenProcess(PROCESS_SUSPEND_RESUME, FALSE, (DWORD)pid);
    if (!process)
        return;
    (suspends ? NtSuspendProcess : NtResumeProcess)(process);
    CloseHandle(process);
}

/* For an id that leads no group on this console, the event could go to every process there. */
bool process_tree_ask_to_end(process_id leader)
{
    DWORD attached[MOST_ON_A_CONSOLE];
    DWORD count = GetConsoleProcessList(attached, MOST_ON_A_CONSOLE);
    for (DWORD i = 0; count <= MOST_ON_A_CONSOLE && i < count; i++)
        if (attached[i] == (DWORD)leader)
            return GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, (DWORD)leader);
    return false;
}

void process_tree_end(HANDLE job)
{
    TerminateJobObject(job, STATUS_CONTROL_C_EXIT);
}

bool process_tree_end_member(process_id pid, DWORD exit_code)
{
    HANDLE process = OpenProcess(PROCESS_TERMINATE, FALSE, (DWORD)pid);
    if (!process)
        return false;
    bool is_ended = TerminateProcess(process, exit_code);
    CloseHandle(process);
    return is_ended;
}

thread_list process_tree_threads(struct arena *arena, const member_list *members)
{
    thread_list threads = {0};
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    for (BOOL has_entry = Thread32First(snapshot, &entry); has_entry;
         has_entry = Thread32Next(snapshot, &entry))
        VEC_EACH (member, members)
            if (member->pid == (process_id)entry.th32OwnerProcessID)
                VEC_PUSH(arena, &threads, (process_id)entry.th32ThreadID);
    CloseHandle(snapshot);
    return threads;
}
