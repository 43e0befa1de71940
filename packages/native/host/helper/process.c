#include "host/helper/process.h"

#include "host/segment_check.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* The probe makes it as the process starts. */
    SEGMENT_AMONG_FIRST = 8192,
    MAX_GENERATIONS = 32,
};

FILE *rw_process_open(const struct rw_process *process, const char *name)
{
    int fd = openat(process->folder, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (fd >= 0 && !file)
        close(fd);
    return file;
}

DIR *rw_process_list(const struct rw_process *process, const char *name)
{
    int fd = openat(process->folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (fd >= 0 && !folder)
        close(fd);
    return folder;
}

/* What follows the field's name in the process's status, to be freed, or NULL. */
static char *read_status(const struct rw_process *process, const char *name)
{
    FILE *file = rw_process_open(process, "status");
    char *line = NULL;
    char *value = NULL;
    size_t room = 0;
    while (file && !value && getline(&line, &room, file) > 0)
        value = strncmp(line, name, strlen(name)) == 0 ? strdup(line + strlen(name)) : NULL;
    if (file)
        fclose(file);
    free(line);
    return value;
}

/* Returns how many there are. */
static size_t read_ids(const struct rw_process *process, const char *name, unsigned *ids, size_t capacity)
{
    char *text = read_status(process, name);
    char *end = NULL;
    size_t count = 0;
    for (char *next = text; next && count < capacity; next = end) {
        unsigned long id = strtoul(next, &end, 10);
        if (end == next)
            break;
        ids[count++] = (unsigned)id;
    }
    free(text);
    return count;
}

static bool read_only_id(const struct rw_process *process, const char *name, unsigned *id)
{
    unsigned ids[4] = {0};
    bool is_read = read_ids(process, name, ids, 4) == 4;
    *id = ids[0];
    return is_read && ids[1] == *id && ids[2] == *id && ids[3] == *id;
}

static bool open_folder(struct rw_process *process, pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    *process = (struct rw_process){pid, pid > 0 ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1};
    return process->folder >= 0;
}

static bool pin(struct rw_process *process, pid_t pid, struct rw_owner *owner)
{
    if (!open_folder(process, pid))
        return false;
    owner->group_count = read_ids(process, "Groups:", owner->groups, NGROUPS_MAX);
    if (read_only_id(process, "Uid:", &owner->uid) && read_only_id(process, "Gid:", &owner->gid))
        return true;
    close(process->folder);
    return false;
}

bool rw_process_pin_peer(struct rw_process *process, int connection, struct rw_owner *owner)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || !pin(process, peer.pid, owner))
        return false;
    if (owner->uid == peer.uid && owner->gid == peer.gid)
        return true;
    close(process->folder);
    return false;
}

bool rw_process_pin_next(struct rw_process *process, DIR *all, struct rw_owner *owner)
{
    for (const struct dirent *entry; (entry = readdir(all));) {
        struct stat folder;
        if (fstatat(dirfd(all), entry->d_name, &folder, 0) != 0 || folder.st_uid == 0 ||
            (geteuid() != 0 && folder.st_uid != geteuid()))
            continue;
        if (pin(process, (pid_t)strtol(entry->d_name, NULL, 10), owner))
            return true;
    }
    return false;
}

static pid_t parent_of(const struct rw_process *process)
{
    unsigned parent = 0;
    read_ids(process, "PPid:", &parent, 1);
    return (pid_t)parent;
}

bool rw_process_pin_descendant(struct rw_process *process, pid_t id, const struct rw_process *ancestor)
{
    if (!open_folder(process, id))
        return false;
    pid_t parent = parent_of(process);
    struct rw_process above;
    for (int count = 0; count < MAX_GENERATIONS && parent != ancestor->pid && open_folder(&above, parent);
         count++) {
        parent = parent_of(&above);
        close(above.folder);
    }
    /* An ancestor that still lives has had its pid all along. */
    if (parent == ancestor->pid && rw_process_state(ancestor))
        return true;
    close(process->folder);
    return false;
}

int rw_process_open_segment(const struct rw_process *process)
{
    DIR *descriptors = rw_process_list(process, "fd");
    int segment = -1;
    int count = 0;
    for (const struct dirent *entry;
         descriptors && segment < 0 && count++ < SEGMENT_AMONG_FIRST && (entry = readdir(descriptors));) {
        char link[PATH_MAX];
        ssize_t length = readlinkat(dirfd(descriptors), entry->d_name, link, sizeof link - 1);
        link[length > 0 ? length : 0] = '\0';
        if (rw_is_segment_name(link))
            segment = openat(dirfd(descriptors), entry->d_name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        if (segment >= 0 && !rw_is_segment_of(segment, geteuid())) {
            close(segment);
            segment = -1;
        }
    }
    if (descriptors)
        closedir(descriptors);
    return segment;
}

char rw_process_state(const struct rw_process *process)
{
    char *text = read_status(process, "State:\t");
    char state = '\0';
    if (text)
        state = text[0];
    free(text);
    return state;
}
