/* Keeps the probe in a launcher's LD_PRELOAD, which a wrapper script may have overwritten. */
#include "probe/elf/object.h"
#include "probe/preload/environment.h"
#include "probe/preload/preload.h"

#include <sys/syscall.h>
#include <unistd.h>

/* The copy of the environment is on the stack, since a child of vfork may not allocate. */
enum {
    MAX_VARIABLES = 2048
};

typedef int exec_function(const char *file, char *const words[], char *const environment[]);

static exec_function *next_execve;
static int (*next_execvp)(const char *file, char *const words[]);

/* Now, because the child of a fork may not take the loader's lock. */
__attribute__((constructor)) static void find_next(void)
{
    if (!dl_iterate_phdr)
        return;
    *(void **)&next_execve = rw_objects_find_after(rw_preload_entry, "execve");
    *(void **)&next_execvp = rw_objects_find_after(rw_preload_entry, "execvp");
}

/* Returns the entry that lacks the probe, or -1. One that was emptied was meant to. */
static int find_overwritten_preload(const char *file, char *const environment[])
{
    const char *name = rw_preload_entry[0] && file ? rw_base_name(file) : "";
    if (strncmp(name, "mpirun", 6) != 0 && strncmp(name, "mpiexec", 7) != 0 && strcmp(name, "srun") != 0)
        return -1;
    int found = rw_find_variable(environment, RW_PRELOAD_VARIABLE);
    if (found < 0 || strstr(environment[found], RW_FIRST_STAGE))
        return -1;
    int count = found;
    while (environment[count])
        count++;
    size_t length = strlen(environment[found]);
    bool fits = count < MAX_VARIABLES && length + strlen(rw_preload_entry) + 2 <= PATH_MAX;
    return fits && length > strlen(RW_PRELOAD_VARIABLE) ? found : -1;
}

__attribute__((noinline)) static int exec_with_probe(exec_function *exec, const char *file,
                                                     char *const words[], char *const environment[],
                                                     int preload_index)
{
    char preload[PATH_MAX];
    char *copy[MAX_VARIABLES];
    size_t length = strlen(environment[preload_index]);
    memcpy(preload, environment[preload_index], length);
    preload[length] = ':';
    memcpy(preload + length + 1, rw_preload_entry, strlen(rw_preload_entry) + 1);
    int count = 0;
    for (; environment[count]; count++)
        copy[count] = count == preload_index ? preload : environment[count];
    copy[count] = NULL;
    return exec(file, words, copy);
}

/* Another library's constructor may call these before the probe's has run. */
static int plain_execve(const char *file, char *const words[], char *const environment[])
{
    return next_execve ? next_execve(file, words, environment)
                       : (int)syscall(SYS_execve, file, words, environment);
}

RW_EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
    int index = find_overwritten_preload(path, envp);
    return index < 0 ? plain_execve(path, argv, envp)
                     : exec_with_probe(plain_execve, path, argv, envp, index);
}

RW_EXPORT int execvp(const char *file, char *const argv[])
{
    int index = find_overwritten_preload(file, environ);
    if (index >= 0)
        return exec_with_probe(execvpe, file, argv, environ, index);
    return next_execvp ? next_execvp(file, argv) : execvpe(file, argv, environ);
}
