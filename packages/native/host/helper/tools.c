#include "host/helper/tools.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TIME_LIMIT_S = 30,
    MAX_ADDRESSES = 256,
};

static const rlim_t MEMORY_LIMIT = (rlim_t)8 << 30;

/* The build puts py-spy in a folder beside the helper's. */
static const char *find_bundled_tool(const char *name)
{
    static char path[PATH_MAX + 64];
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);
    char *file = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    if (!file)
        return NULL;
    snprintf(file, 64, "/../%s/bin/%s", name, name);
    return access(path, X_OK) == 0 ? path : NULL;
}

static const char *find_system_tool(const char *name)
{
    static const char *const FOLDERS[] = {"/usr/bin", "/bin", "/usr/local/bin"};
    static char path[64];
    for (size_t index = 0; index < sizeof FOLDERS / sizeof *FOLDERS; index++) {
        snprintf(path, sizeof path, "%s/%s", FOLDERS[index], name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static const char *find_tool(const char *name)
{
    const char *bundled = find_bundled_tool(name);
    return bundled ? bundled : find_system_tool(name);
}

pid_t rw_fork_with_pipes(int32_t *pipes)
{
    int output[2] = {-1, -1};
    int errors[2] = {-1, -1};
    pid_t child = pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) {
        dup2(output[1], STDOUT_FILENO);
        dup2(errors[1], STDERR_FILENO);
        close(output[0]);
        close(errors[0]);
        /* The file of a rank may be on a file system that hangs. */
        alarm(TIME_LIMIT_S);
    }
    close(output[1]);
    close(errors[1]);
    pipes[0] = output[0];
    pipes[1] = errors[0];
    return child;
}

__attribute__((noreturn)) static void become_tool(char *const *words)
{
    char *const environment[] = {NULL};
    const char *path = find_tool(words[0]);
    uid_t user = geteuid();
    dprintf(STDERR_FILENO, "%s\n", words[0]);
    if (path && setresuid(user, user, user) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        setrlimit(RLIMIT_AS, &(struct rlimit){MEMORY_LIMIT, MEMORY_LIMIT}) == 0 &&
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0)
        execve(path, words, environment);
    dprintf(STDERR_FILENO, "it %s\n", path ? "cannot be started" : "is not installed");
    _exit(1);
}

const char *rw_in_root_of(const struct rw_process *rank, const char *path)
{
    static char whole[PATH_MAX + 32];
    snprintf(whole, sizeof whole, "/proc/%d/root%s", rank->pid, path);
    return whole;
}

static bool is_other_file_here(const struct rw_process *rank, const char *path)
{
    struct stat theirs;
    struct stat ours;
    return stat(rw_in_root_of(rank, path), &theirs) == 0 &&
           (stat(path, &ours) != 0 || ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
}

static bool runs_other_files(const struct rw_process *rank)
{
    FILE *maps = rw_process_open(rank, "maps");
    char *line = NULL;
    size_t room = 0;
    bool is_found = false;
    while (maps && !is_found && getline(&line, &room, maps) > 0) {
        struct rw_mapped_file file;
        size_t length;
        line[strcspn(line, "\n")] = '\0';
        is_found = rw_parse_mapping(line, &file, &length) && is_other_file_here(rank, file.path);
    }
    if (maps)
        fclose(maps);
    free(line);
    return is_found;
}

/* eu-stack opens a rank's files by their names here, and would name functions from the wrong ones. The
 * options are those of apps/agent/src/stacks/stack-tools.ts. */
__attribute__((noreturn)) static void become_stack_tool(const struct rw_process *rank)
{
    char pid[16];
    char root[64];
    bool needs_root = runs_other_files(rank);
    snprintf(pid, sizeof pid, "%d", rank->pid);
    snprintf(root, sizeof root, "set sysroot /proc/%d/root", rank->pid);
    if (!needs_root && (find_tool("eu-stack") || !find_tool("gdb")))
        become_tool((char *[]){"eu-stack", "-m", "-s", "-i", "-n", "512", "-p", pid, NULL});
    /* clang-format off */
    become_tool((char *[]){
        "gdb", "-nx", "-batch", "-iex", root, "-iex", "set auto-load off",
        "-iex", "set print frame-arguments presence", "-iex", "set print frame-info location-and-address",
        "-iex", "set filename-display absolute",
        "-iex", "set width 0", "-iex", "set backtrace limit 512", "-p", pid, "-ex", "thread apply all bt", NULL});
    /* clang-format on */
}

/* A tool that is killed may leave the rank stopped, so a process that outlives the agent waits for it. */
__attribute__((noreturn)) static void supervise_stack_tool(const struct rw_process *rank)
{
    char state = rw_process_state(rank);
    int status = 0;
    sigset_t ends;
    sigemptyset(&ends);
    sigaddset(&ends, SIGCHLD);
    alarm(0);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &ends, NULL);
    pid_t tool = state ? fork() : -1;
    if (tool == 0) {
        sigprocmask(SIG_UNBLOCK, &ends, NULL);
        become_stack_tool(rank);
    }
    if (tool < 0)
        _exit(1);
    while (waitpid(tool, &status, WNOHANG) == 0) {
        if (sigtimedwait(&ends, NULL, &(struct timespec){TIME_LIMIT_S, 0}) < 0)
            kill(tool, SIGKILL);
    }
    if (WIFSIGNALED(status) && state != 'T' && rw_process_state(rank))
        kill(rank->pid, SIGCONT);
    if (WIFSIGNALED(status))
        dprintf(STDERR_FILENO, "it did not finish\n");
    _exit(0);
}

bool rw_take_stack(const struct rw_process *rank, int32_t *pipes)
{
    pid_t child = rw_fork_with_pipes(pipes);
    if (child == 0)
        supervise_stack_tool(rank);
    return child > 0;
}

/* It only reads the rank's memory, so it needs no supervisor. The options are those of
 * apps/agent/src/python/py-spy.ts. */
bool rw_take_python_stack(const struct rw_process *rank, int32_t *pipes)
{
    pid_t child = rw_process_state(rank) ? rw_fork_with_pipes(pipes) : -1;
    if (child != 0)
        return child > 0;
    char pid[16];
    snprintf(pid, sizeof pid, "%d", rank->pid);
    become_tool((char *[]){"py-spy", "dump", "--nonblocking", "--json", "--pid", pid, NULL});
}

/* NULL where the rank has gone, and the file of that name here is not the one that it ran. */
static const char *locate(const struct rw_process *rank, const struct rw_mapped_file *file)
{
    struct stat found;
    if (rw_process_state(rank) && is_other_file_here(rank, file->path))
        return rw_in_root_of(rank, file->path);
    bool is_same = stat(file->path, &found) == 0 &&
                   (found.st_ino == file->inode || faccessat(rank->folder, "root/", F_OK, AT_EACCESS) == 0);
    return is_same ? file->path : NULL;
}

static bool is_loaded_at_fixed_address(const char *path)
{
    Elf64_Ehdr header = {0};
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_fixed = fd >= 0 && read(fd, &header, sizeof header) > 0 && header.e_type == ET_EXEC;
    if (fd >= 0)
        close(fd);
    return is_fixed;
}

/* The options are those of apps/agent/src/sites/symbolize.ts. */
__attribute__((noreturn)) static void become_addr2line(enum rw_look_up_kind kind, const char *path,
                                                       char *numbers)
{
    static char addresses[MAX_ADDRESSES][20];
    char *words[MAX_ADDRESSES + 7] = {kind == RW_LINES ? "addr2line" : "eu-addr2line",
                                      "-a",
                                      "-f",
                                      kind == RW_LINES ? "-Ci" : "-C",
                                      "-e",
                                      (char *)path};
    uint64_t base = strtoull(numbers, &numbers, 16);
    base = is_loaded_at_fixed_address(path) ? base : 0;
    for (int index = 0; index < MAX_ADDRESSES && *numbers == '\n'; index++) {
        /* A return address is the instruction after the call, which can belong to the next line. */
        uint64_t address = base + strtoull(numbers, &numbers, 16) - 1;
        snprintf(addresses[index], sizeof addresses[index], "0x%" PRIx64, address);
        words[6 + index] = addresses[index];
    }
    become_tool(words);
}

bool rw_look_up(enum rw_look_up_kind kind, const struct rw_process *rank, const struct rw_mapped_files *files,
                char *query, int32_t *pipes)
{
    char *numbers = query;
    const struct rw_mapped_file *file = rw_mapped_files_find(files, strsep(&numbers, "\n"));
    pid_t child = file && numbers ? rw_fork_with_pipes(pipes) : -1;
    if (child != 0)
        return child > 0;
    const char *path = locate(rank, file);
    if (path)
        become_addr2line(kind, path, numbers);
    _exit(1);
}
