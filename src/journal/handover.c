#include "journal/handover.h"

#include "base/bytes.h"
#include "base/digest.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/host.h"
#include "os/path.h"
#include "os/writer.h"

#define VARIABLE "RTEST_PARENT"
#define CALLS_VARIABLE "RTEST_CALLS"
#define SHARED_SUFFIX "-shared-journals"
#define CLAIMS_SUFFIX "-logs"
#define LINE_START "rtest: the results go to the outer rtest as "

enum {
    LONGEST_NAME = 64 /* of a journal */
};

const char *handover_offer(struct arena *arena, const char *prefix, bool is_shared, str_list *env)
{
    const char *folder = str_concat(arena, prefix, is_shared ? SHARED_SUFFIX : "-journals", "");
    env_set(arena, env, VARIABLE, folder);
    return folder;
}

str_list handover_journals(struct arena *arena, const char *folder)
{
    str_list journals = fs_list(arena, folder);
    VEC_EACH (name, &journals)
        *name = path_join(arena, folder, *name);
    return journals;
}

str_list handover_journals_named(struct arena *arena, const char *folder, const char *output,
                                 size_t length)
{
    str_list journals = {0};
    const char *end = output + length;
    for (const char *at = output; (at = bytes_find(at, (size_t)(end - at), LINE_START));) {
        at += strlen(LINE_START);
        const char *name = str_slice(arena, at, MIN((size_t)(end - at), LONGEST_NAME));
        const char *path =
            path_join(arena, folder, str_slice(arena, name, strspn(name, DIGITS "-")));
        if (fs_is_file(path))
            str_list_add_once(arena, &journals, path);
    }
    return journals;
}

static void add_to_digest(void *digest, const char *bytes, size_t length)
{
    digest_add(digest, bytes, length);
}

/* A claim is an empty file. The log's content counts, since a later process may use its name. */
static const char *claim_for(struct arena *arena, const char *folder, const char *path,
                             const char *name)
{
    struct digest digest = digest_of_text(path_base(name));
    fs_stream_from(path, &(size_t){0}, add_to_digest, &digest);
    return path_join(arena, str_concat(arena, folder, CLAIMS_SUFFIX, ""), digest.hex);
}

bool handover_has_log(const char *folder, const char *path)
{
    struct arena scratch = {0};
    bool is_claimed =
        folder && fs_exists(folder) && fs_exists(claim_for(&scratch, folder, path, path));
    arena_free(&scratch);
    return is_claimed;
}

void handover_claim_log(const char *folder, const char *path, const char *name)
{
    struct arena scratch = {0};
    struct error ignored; /* the outer rtest then counts the log's reports as well */
    writer_write_file(claim_for(&scratch, folder, path, name), "", &ignored);
    arena_free(&scratch);
}

const char *handover_take_folder(struct arena *arena)
{
    const char *folder = str_copy(arena, env_own(VARIABLE));
    env_forget(VARIABLE);
    return folder && fs_is_directory(path_parent(arena, folder)) ? folder : NULL;
}

bool handover_enter(struct arena *arena, const str_list *argv, struct error *err)
{
    struct digest call = digest_of_text(fs_working_directory(arena));
    digest_add_list(&call, argv);
    const char *outer = str_or(env_own(CALLS_VARIABLE), "");
    if (strstr(outer, call.hex))
        return FAIL(err,
                    "this call runs inside the very same call of rtest, so it would never end");
    env_put(CALLS_VARIABLE, str_concat(arena, outer, call.hex, " "));
    return true;
}

const char *handover_new_journal(struct arena *arena, const char *folder)
{
    struct error ignored; /* opening the journal then fails, and says why */
    fs_make_directories(folder, &ignored);
    return str_format(arena, "%s/%.0f-%ld", folder, clock_wall() * 1e6, host_process_id());
}

const char *handover_line(struct arena *arena, const char *journal)
{
    return str_ends(path_parent(arena, journal), SHARED_SUFFIX)
               ? str_concat(arena, LINE_START, path_base(journal), "\n")
               : NULL;
}
