#include "os/windows/gpu_meter.h"

#include <wchar.h>

#include "os/clock.h"
#include "os/library.h"
#include "os/windows/signals.h"

/* They need windows.h first. */
#include <pdh.h>
#include <pdhmsg.h>

#define COUNTER L"\\GPU Process Memory(*)\\Dedicated Usage"

static const double INTERVAL = 0.05;

enum {
    MIB_SHIFT = 20,
    MOST_IN_A_JOB = 1024,
};

/* The library is loaded late, so that a run without GPUs does not pay for it. */
struct pdh {
    PDH_STATUS(WINAPI *open)(LPCWSTR source, DWORD_PTR data, PDH_HQUERY *query);
    PDH_STATUS(WINAPI *add)(PDH_HQUERY query, LPCWSTR path, DWORD_PTR data, PDH_HCOUNTER *counter);
    PDH_STATUS(WINAPI *collect)(PDH_HQUERY query);
    PDH_STATUS(WINAPI *values)
    (PDH_HCOUNTER counter, DWORD format, DWORD *size, DWORD *count,
     PDH_FMT_COUNTERVALUE_ITEM_W *items);
    PDH_HQUERY query;
    PDH_HCOUNTER counter;
};

/* The thread lasts until rtest exits, and measures while this event is set. */
static HANDLE wanted;
static SRWLOCK lock = SRWLOCK_INIT;
static struct gpu_sample latest; /* under the lock; empty once it is read */

/* A counter's name is translated into the system's language, so it is given as an English one. */
static bool open_counter(struct pdh *pdh)
{
    void *library = library_open("pdh.dll");
    return library && library_find(library, "PdhOpenQueryW", (void *)&pdh->open) &&
           library_find(library, "PdhAddEnglishCounterW", (void *)&pdh->add) &&
           library_find(library, "PdhCollectQueryData", (void *)&pdh->collect) &&
           library_find(library, "PdhGetFormattedCounterArrayW", (void *)&pdh->values) &&
           pdh->open(NULL, 0, &pdh->query) == ERROR_SUCCESS &&
           pdh->add(pdh->query, COUNTER, 0, &pdh->counter) == ERROR_SUCCESS;
}

/* An instance is one process on one GPU, named as in "pid_812_luid_0x0_0xD1B5_phys_0". A desktop
 * has many that hold nothing. The counter does not tell how busy a GPU is, so its number is no
 * matter. */
static void add_instance(struct gpu_sample *sample, const PDH_FMT_COUNTERVALUE_ITEM_W *item)
{
    DWORD status = item->FmtValue.CStatus;
    LONGLONG mib = item->FmtValue.largeValue / (1 << MIB_SHIFT);
    if ((status == PDH_CSTATUS_VALID_DATA || status == PDH_CSTATUS_NEW_DATA) && mib > 0 &&
        mib < INT32_MAX && wcsncmp(item->szName, L"pid_", wcslen(L"pid_")) == 0)
        gpu_sample_add(sample, (struct gpu_client){.pid = (process_id)wcstoul(
                                                       item->szName + wcslen(L"pid_"), NULL, 10),
                                                   .memory = (uint32_t)mib});
}

static void ask(const struct pdh *pdh, struct gpu_sample *sample)
{
    DWORD size = 0;
    DWORD count = 0;
    if (pdh->collect(pdh->query) != ERROR_SUCCESS ||
        (DWORD)pdh->values(pdh->counter, PDH_FMT_LARGE, &size, &count, NULL) != PDH_MORE_DATA)
        return;
    struct arena scratch = {0};
    PDH_FMT_COUNTERVALUE_ITEM_W *items = arena_alloc(&scratch, size);
    if (pdh->values(pdh->counter, PDH_FMT_LARGE, &size, &count, items) == ERROR_SUCCESS)
        for (DWORD i = 0; i < count; i++)
            add_instance(sample, &items[i]);
    arena_free(&scratch);
}

static DWORD WINAPI measure(void *unused)
{
    (void)unused;
    struct pdh pdh;
    if (!open_counter(&pdh))
        return 0;
    while (WaitForSingleObject(wanted, INFINITE) == WAIT_OBJECT_0) {
        struct gpu_sample sample = {.time = clock_monotonic()};
        ask(&pdh, &sample);
        AcquireSRWLockExclusive(&lock);
        latest = sample;
        ReleaseSRWLockExclusive(&lock);
        if (sample.count > 0)
            SetEvent(signals_event());
        clock_sleep(INTERVAL);
    }
    return 0;
}

/* The counter exists even without a GPU, for the display adapter that Windows emulates. */
static bool has_driver(void)
{
    static const char *const libraries[] = {"nvcuda.dll", "atiadlxx.dll", "amdhip64*.dll"};
    wchar_t directory[MAX_PATH] = L"";
    struct arena scratch = {0};
    bool has_any = false;
    GetSystemDirectoryW(directory, MAX_PATH);
    for (size_t i = 0; !has_any && i < COUNT_OF(libraries); i++) {
        WIN32_FIND_DATAW entry;
        const char *pattern =
            str_concat(&scratch, system_narrow(&scratch, directory), "\\", libraries[i]);
        HANDLE search = FindFirstFileW(system_wide(&scratch, pattern), &entry);
        has_any = search != INVALID_HANDLE_VALUE && FindClose(search);
    }
    arena_free(&scratch);
    return has_any;
}

void gpu_meter_start(void)
{
    static bool has_looked;
    if (!has_looked && has_driver() && (wanted = CreateEventW(NULL, TRUE, FALSE, NULL))) {
        HANDLE thread = CreateThread(NULL, 0, measure, NULL, 0, NULL);
        if (thread)
            CloseHandle(thread);
    }
    has_looked = true;
    if (wanted)
        SetEvent(wanted);
}

void gpu_meter_stop(void)
{
    if (wanted)
        ResetEvent(wanted);
}

bool gpu_meter_read(struct gpu_sample *sample)
{
    AcquireSRWLockExclusive(&lock);
    bool is_new = latest.count > 0;
    if (is_new) {
        *sample = latest;
        sample->time -= clock_paused();
    }
    latest.count = 0;
    ReleaseSRWLockExclusive(&lock);
    return is_new;
}

void gpu_meter_claim(const struct gpu_sample *sample, HANDLE job, const struct process *owner,
                     const struct process **owners)
{
    /* As JOBOBJECT_BASIC_PROCESS_ID_LIST, with room for the list. */
    struct {
        DWORD assigned;
        DWORD listed;
        ULONG_PTR ids[MOST_IN_A_JOB];
    } members = {0};
    QueryInformationJobObject(job, JobObjectBasicProcessIdList, &members, sizeof members, NULL);
    for (DWORD member = 0; member < members.listed; member++)
        for (size_t i = 0; i < sample->count; i++)
            if (members.ids[member] == (DWORD)sample->clients[i].pid)
                owners[i] = owner;
}
