#include "host/deaths.h"

#include "host/thread.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The same on every architecture, and missing from older headers. */
    PIDFD_OPEN = 434,
    WANTS_EXIT_STATUS = 1 << 3,
    /* Of /proc/PID/stat, counting from the one after the program's name. */
    EXIT_STATUS_FIELD = 50,
    EVENTS_AT_ONCE = 256,
    /* A file that was closed longer before the end was closed by the program. */
    EXIT_TAKES_US = 1000000,
};

/* As Linux 6.15 has it. */
struct process_info {
    uint64_t wanted;
    uint32_t unused[13];
    int32_t exit_status;
};
#define GET_PROCESS_INFO _IOWR(0xff, 11, struct process_info)

struct process {
    struct process *next;
    int32_t pid;
    /* -1 once it has ended. */
    int fd;
    bool was_late;
    /* When it last let go of its segment's file, or 0. */
    double closed_us;
    struct rw_death death;
};

struct rw_deaths {
    pthread_t thread;
    pthread_mutex_t lock;
    int epoll;
    int inotify;
    /* An epoll of the ranks' connections to a site agent. */
    int connections;
    int stop;
    struct process *processes;
    double latest_us;
};

static struct process **find(struct rw_deaths *deaths, int32_t pid)
{
    struct process **link = &deaths->processes;
    while (*link && (*link)->pid != pid)
        link = &(*link)->next;
    return link;
}

static void add(struct rw_deaths *deaths, int32_t pid)
{
    int fd = *find(deaths, pid) ? -1 : (int)syscall(PIDFD_OPEN, pid, 0);
    struct process *process = fd < 0 ? NULL : malloc(sizeof *process);
    if (process) {
        bool has_ended = poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) > 0;
        *process = (struct process){.next = deaths->processes, .pid = pid, .fd = fd, .was_late = has_ended};
    }
    if (process &&
        epoll_ctl(deaths->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.ptr = process}}) == 0) {
        deaths->processes = process;
    } else if (fd >= 0) {
        close(fd);
        free(process);
    }
}

/* A zombie has its status in /proc, where other users read 0. Once it is reaped, only a recent kernel still
 * tells. */
static int read_status(const struct process *process)
{
    char text[2048] = "";
    snprintf(text, sizeof text, "/proc/%d/stat", process->pid);
    int fd = kill(process->pid, 0) == 0 ? open(text, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof text - 1);
    if (fd >= 0)
        close(fd);
    text[length > 0 ? length : 0] = '\0';
    const char *field = strrchr(text, ')');
    if (field && strncmp(field, ") Z", 3) != 0 && strncmp(field, ") X", 3) != 0)
        field = NULL;
    for (int skipped = 0; field && skipped < EXIT_STATUS_FIELD; skipped++)
        field = strchr(field + 1, ' ');

    struct process_info info = {.wanted = WANTS_EXIT_STATUS};
    if (ioctl(process->fd, GET_PROCESS_INFO, &info) == 0 && info.wanted & WANTS_EXIT_STATUS)
        return info.exit_status;
    return field ? (int)strtol(field, NULL, 10) : -1;
}

/* Later than every moment so far. */
static double next_moment(struct rw_deaths *deaths)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double now_us = (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
    deaths->latest_us = now_us > deaths->latest_us + 1 ? now_us : deaths->latest_us + 1;
    return deaths->latest_us;
}

static double first_sign(const struct process *process, double now_us)
{
    return now_us - process->closed_us < EXIT_TAKES_US ? process->closed_us : now_us;
}

static void note_closing(struct rw_deaths *deaths, int32_t pid)
{
    struct process *process = *find(deaths, pid);
    if (process)
        process->closed_us = first_sign(process, next_moment(deaths));
}

static void note_death(struct rw_deaths *deaths, struct process *process)
{
    double at_us = first_sign(process, next_moment(deaths));
    process->death = (struct rw_death){process->was_late ? -1 : at_us, read_status(process)};
    epoll_ctl(deaths->epoll, EPOLL_CTL_DEL, process->fd, NULL);
    close(process->fd);
    process->fd = -1;
}

/*
 * Hydra kills the survivors as soon as a dying rank's socket closes, and they can be gone before it is. The
 * kernel releases a process's highest descriptor first, so the rank holds its segment's file above that
 * socket, and that file's closing comes earlier.
 */
static void note_file(struct rw_deaths *deaths, const struct inotify_event *event)
{
    const char *digits = event->len > 0 ? strstr(event->name, "-pid") : NULL;
    int32_t pid = digits ? (int32_t)strtol(digits + strlen("-pid"), NULL, 10) : 0;
    if (pid > 0 && event->mask & IN_MOVED_TO)
        add(deaths, pid);
    if (event->mask & IN_CLOSE_WRITE)
        note_closing(deaths, pid);
}

static void read_files(struct rw_deaths *deaths)
{
    _Alignas(struct inotify_event) char buffer[16 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
    for (ssize_t length; (length = read(deaths->inotify, buffer, sizeof buffer)) > 0;) {
        for (ssize_t offset = 0; offset < length;) {
            const struct inotify_event *event = (const struct inotify_event *)(buffer + offset);
            note_file(deaths, event);
            offset += (ssize_t)(sizeof *event + event->len);
        }
    }
}

static void read_connections(struct rw_deaths *deaths)
{
    for (struct epoll_event event; epoll_wait(deaths->connections, &event, 1, 0) > 0;)
        note_closing(deaths, (int32_t)event.data.u32);
}

/* They list what happened in its order, however late this thread gets to run. */
static void catch_up(struct rw_deaths *deaths)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    for (int count; (count = epoll_wait(deaths->epoll, events, EVENTS_AT_ONCE, 0)) > 0;) {
        read_files(deaths);
        read_connections(deaths);
        for (int index = 0; index < count; index++) {
            if (events[index].data.ptr)
                note_death(deaths, events[index].data.ptr);
        }
    }
}

static void *keep_watch(void *context)
{
    struct rw_deaths *deaths = context;
    struct pollfd sources[] = {{deaths->stop, POLLIN, 0}, {deaths->epoll, POLLIN, 0}};
    while (poll(sources, 2, -1) < 0 || !sources[0].revents) {
        pthread_mutex_lock(&deaths->lock);
        catch_up(deaths);
        pthread_mutex_unlock(&deaths->lock);
    }
    return NULL;
}

static void release(struct rw_deaths *deaths)
{
    while (deaths->processes) {
        struct process *process = deaths->processes;
        deaths->processes = process->next;
        if (process->fd >= 0)
            close(process->fd);
        free(process);
    }
    const int descriptors[] = {deaths->epoll, deaths->inotify, deaths->connections, deaths->stop};
    for (size_t index = 0; index < sizeof descriptors / sizeof *descriptors; index++) {
        if (descriptors[index] >= 0)
            close(descriptors[index]);
    }
    free(deaths);
}

struct rw_deaths *rw_deaths_open(const char *folder)
{
    struct rw_deaths *deaths = malloc(sizeof *deaths);
    if (!deaths)
        return NULL;
    *deaths = (struct rw_deaths){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .epoll = epoll_create1(EPOLL_CLOEXEC),
        .inotify = folder ? inotify_init1(IN_CLOEXEC | IN_NONBLOCK) : -1,
        .connections = folder ? -1 : epoll_create1(EPOLL_CLOEXEC),
        .stop = eventfd(0, EFD_CLOEXEC),
    };
    if (!folder || inotify_add_watch(deaths->inotify, folder, IN_MOVED_TO | IN_CLOSE_WRITE) >= 0)
        epoll_ctl(deaths->epoll, EPOLL_CTL_ADD, folder ? deaths->inotify : deaths->connections,
                  &(struct epoll_event){EPOLLIN, {.ptr = NULL}});
    if (deaths->epoll >= 0 && deaths->stop >= 0 && rw_start_thread(&deaths->thread, keep_watch, deaths))
        return deaths;
    release(deaths);
    return NULL;
}

void rw_deaths_close(struct rw_deaths *deaths)
{
    eventfd_write(deaths->stop, 1);
    pthread_join(deaths->thread, NULL);
    release(deaths);
}

void rw_deaths_add(struct rw_deaths *deaths, int32_t pid)
{
    pthread_mutex_lock(&deaths->lock);
    add(deaths, pid);
    pthread_mutex_unlock(&deaths->lock);
}

void rw_deaths_add_connection(struct rw_deaths *deaths, int32_t pid, int connection)
{
    epoll_ctl(deaths->connections, EPOLL_CTL_ADD, connection,
              &(struct epoll_event){EPOLLHUP | EPOLLONESHOT, {.u32 = (uint32_t)pid}});
}

void rw_deaths_remove(struct rw_deaths *deaths, int32_t pid)
{
    pthread_mutex_lock(&deaths->lock);
    struct process **link = find(deaths, pid);
    struct process *process = *link;
    if (process && process->fd >= 0) {
        epoll_ctl(deaths->epoll, EPOLL_CTL_DEL, process->fd, NULL);
        close(process->fd);
    }
    if (process)
        *link = process->next;
    free(process);
    pthread_mutex_unlock(&deaths->lock);
}

bool rw_deaths_take(struct rw_deaths *deaths, int32_t pid, struct rw_death *death)
{
    pthread_mutex_lock(&deaths->lock);
    catch_up(deaths);
    struct process **link = find(deaths, pid);
    struct process *process = *link;
    bool has_ended = process && process->fd < 0;
    if (has_ended) {
        *death = process->death;
        *link = process->next;
        free(process);
    }
    pthread_mutex_unlock(&deaths->lock);
    return has_ended;
}
