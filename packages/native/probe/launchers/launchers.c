/* Gets the probe into a launcher, and runs its adapter there. */
#include "probe/launchers/adapter.h"
#include "probe/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="

/* The copy of the environment is on the stack, since a child of vfork may not allocate. */
enum {
    MAX_VARIABLES = 2048
};

/* By the name of the program that the links lead to. */
static const struct {
    const char *program;
    void (*adapt)(char **words);
} ADAPTERS[] = {
    {"orterun", rw_adapt_open_mpi_4},  {"prte", rw_adapt_open_mpi_5}, {"prterun", rw_adapt_open_mpi_5},
    {"mpiexec.hydra", rw_adapt_hydra}, {"srun", rw_adapt_srun},
};

typedef int exec_function(const char *file, char *const words[], char *const environment[]);

static exec_function *next_execve;
static int (*next_execvp)(const char *file, char *const words[]);
static const char *probe_path = "";

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Only glibc hands a constructor the words that main will get. */
#ifdef __GLIBC__
__attribute__((constructor)) static void adapt_launcher(int count, char **words)
{
    int saved_errno = errno;
    *(void **)&next_execve = dlsym(RTLD_NEXT, "execve");
    *(void **)&next_execvp = dlsym(RTLD_NEXT, "execvp");
    probe_path = rw_probe_path();
    char program[PATH_MAX] = "";
    if (count > 0 && getenv("RANKWATCH_RUN") && readlink("/proc/self/exe", program, sizeof program - 1) > 0) {
        for (size_t index = 0; index < sizeof ADAPTERS / sizeof *ADAPTERS; index++) {
            if (strcmp(base_name(program), ADAPTERS[index].program) == 0)
                ADAPTERS[index].adapt(words);
        }
    }
    errno = saved_errno;
}
#endif

/* A wrapper script that sets LD_PRELOAD for the launcher would drop the probe. Returns that entry, or -1. */
static int find_overwritten_preload(const char *file, char *const environment[])
{
    const char *name = base_name(file);
    if (strncmp(name, "mpirun", 6) != 0 && strncmp(name, "mpiexec", 7) != 0 && strcmp(name, "srun") != 0)
        return -1;
    int found = -1;
    int count = 0;
    for (; environment && environment[count]; count++) {
        if (strncmp(environment[count], PRELOAD, strlen(PRELOAD)) == 0)
            found = count;
    }
    if (found < 0 || count >= MAX_VARIABLES || strstr(environment[found], probe_path))
        return -1;
    bool is_emptied = environment[found][strlen(PRELOAD)] == '\0';
    return is_emptied || strlen(environment[found]) + strlen(probe_path) + 2 > PATH_MAX ? -1 : found;
}

__attribute__((noinline)) static int exec_with_probe(exec_function *exec, const char *file,
                                                     char *const words[], char *const environment[],
                                                     int preload_index)
{
    char preload[PATH_MAX];
    char *copy[MAX_VARIABLES];
    stpcpy(stpcpy(stpcpy(preload, environment[preload_index]), ":"), probe_path);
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
