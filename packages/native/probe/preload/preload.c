/* The first stage: notices MPI or a launcher in the process, and only then loads the second. */
#include "probe/preload/preload.h"

#include "probe/elf/object.h"
#include "probe/preload/containers.h"
#include "probe/preload/environment.h"
#include "probe/preload/load_failure.h"
#include "probe/preload/switches.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *gnu_get_libc_version(void);
void *__libc_dlopen_mode(const char *path, int mode);

char rw_preload_entry[PATH_MAX];

static bool has_started;
/* Paths are built here and not on the stack, which may be a small thread's. */
static char path[PATH_MAX];

/* A command that the user has wrapped is watched whatever the site's switches say. */
static enum {
    BY_NOBODY,
    BY_OWN_COMMAND,
    BY_SITE,
    OPTED_OUT,
} watcher;
static struct sockaddr_un site_switch;

/*
 * An object that needs no libc may be initialised before libc has set `environ`. Once the program runs, its
 * other threads may be changing that, so it is not read again.
 */
static bool is_in_run(void)
{
    if (!has_started && gnu_get_libc_version && &environ) {
        if (rw_variable_value("RANKWATCH_RUN="))
            watcher = BY_OWN_COMMAND;
        else if (rw_find_site_file(&site_switch, RW_SITE_SWITCH))
            watcher = rw_has_opted_out() ? OPTED_OUT : BY_SITE;
    }
    return watcher == BY_OWN_COMMAND || watcher == BY_SITE;
}

static bool copy_own_folder(const struct rw_object *object, void *length)
{
    if (!rw_code_range_holds(object->range, (uintptr_t)path))
        return false;
    size_t folder = (size_t)(rw_base_name(object->path) - object->path);
    if (folder + sizeof "../" RW_SECOND_STAGE <= sizeof path) {
        memcpy(path, object->path, folder);
        *(size_t *)length = folder;
    }
    return true;
}

/* The second stage lies beside the first, or above its copies for each platform. */
static bool find_second_stage(void)
{
    size_t folder = 0;
    rw_objects_visit(copy_own_folder, &folder);
    memcpy(path + folder, RW_SECOND_STAGE, sizeof RW_SECOND_STAGE);
    if (syscall(SYS_faccessat, AT_FDCWD, path, F_OK) != 0)
        memcpy(path + folder, "../" RW_SECOND_STAGE, sizeof "../" RW_SECOND_STAGE);
    return folder > 0;
}

/*
 * It does not load under a glibc that is older than its own, and the process then runs on without it. Such a
 * glibc may leave it among the loaded objects all the same, unrelocated.
 */
static void *load_second_stage(const char *function)
{
    static bool has_tried;
    static bool is_loaded;
    void *(*open_library)(const char *, int) = dlopen ? dlopen : __libc_dlopen_mode;
    if (!has_tried && open_library && (watcher != BY_SITE || rw_is_site_on(&site_switch)) &&
        find_second_stage()) {
        is_loaded = open_library(path, RTLD_NOW | RTLD_LOCAL) != NULL;
        /* Reading the error also keeps the program from finding it in its own dlerror. */
        if (!is_loaded)
            rw_note_load_failure(dlerror ? dlerror() : NULL);
    }
    has_tried = true;
    return is_loaded ? rw_objects_find(function) : NULL;
}

static void scan(void)
{
    static __typeof__(rankwatch_probe_scan) *scan_objects;
    static unsigned long long scanned;
    static bool is_scanning;
    if (!is_in_run() || __atomic_exchange_n(&is_scanning, true, __ATOMIC_ACQUIRE))
        return;
    int saved_errno = errno;
    unsigned long long loaded = rw_objects_load_count();
    if (loaded != scanned && !scan_objects && rw_objects_find("MPI_Init"))
        *(void **)&scan_objects = load_second_stage("rankwatch_probe_scan");
    if (loaded != scanned && scan_objects)
        scan_objects(!has_started);
    scanned = loaded;
    errno = saved_errno;
    __atomic_store_n(&is_scanning, false, __ATOMIC_RELEASE);
}

/*
 * glibc's start files make every library call this, if anything defines it, once it has been relocated and
 * before its constructors run. That tells the probe of each dlopen without standing in front of dlopen, which
 * would cost the caller its RUNPATH and $ORIGIN. A program built with -pg defines it first, and its own wins.
 */
RW_EXPORT void __gmon_start__(void);
void __gmon_start__(void)
{
    scan();
}

/*
 * gcc's AddressSanitizer refuses to start behind any preloaded library, and asks this for its defaults. The
 * run's ASAN_OPTIONS says the same for a program that defines it too, but a job's script may replace that.
 */
RW_EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

static void copy_preload_entry(void)
{
    const char *entry = rw_variable_value(RW_PRELOAD_VARIABLE);
    while (entry && *entry) {
        size_t length = strcspn(entry, ": ");
        const char *name = strstr(entry, RW_FIRST_STAGE);
        if (name && name < entry + length && length < sizeof rw_preload_entry) {
            memcpy(rw_preload_entry, entry, length);
            return;
        }
        entry += length + (entry[length] != '\0');
    }
}

static void adapt_launcher(char **words)
{
#define NAME(program, adapter) program,
    static const char *const LAUNCHERS[] = {RW_LAUNCHERS(NAME)};
    ssize_t length = readlink("/proc/self/exe", path, sizeof path - 1);
    path[length > 0 ? length : 0] = '\0';
    for (unsigned index = 0; index < sizeof LAUNCHERS / sizeof *LAUNCHERS; index++) {
        if (strcmp(rw_base_name(path), LAUNCHERS[index]) != 0)
            continue;
        __typeof__(rankwatch_probe_adapt) *adapt;
        *(void **)&adapt = load_second_stage("rankwatch_probe_adapt");
        if (adapt)
            adapt(index, words, rw_preload_entry);
        return;
    }
}

/* Only glibc hands a constructor the words that main will get. */
__attribute__((constructor)) static void start(int count, char **words)
{
    scan();
    has_started = true;
    if (watcher == BY_NOBODY)
        return;
    int saved_errno = errno;
    if (watcher != OPTED_OUT)
        copy_preload_entry();
    if (count > 0 && rw_preload_entry[0])
        adapt_launcher(words);
    if (count > 0 && watcher != BY_OWN_COMMAND)
        rw_leave_container_alone(words[0]);
    /* Under --export=NONE, srun passes only Slurm's own variables to the task prolog. */
    if (count > 0 && watcher == OPTED_OUT && strcmp(rw_base_name(words[0]), "srun") == 0)
        putenv((char *)"SLURM_" RW_OPTED_OUT);
    errno = saved_errno;
}
