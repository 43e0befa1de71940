#include "host/deaths.h"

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
    struct rw_death death;
};

struct rw_deaths {
    pthread_t thread;
    pthread_mutex_t lock;
    int epoll;
    int inotify;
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

/* A zombie has its status in /proc. Once it is reaped, only a recent kernel still tells. */
static int read_status(const struct process *process)
{
    char text[2048] = "";
    snprintf(text, sizeof text, "/proc/%d/stat", process->pid);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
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

static void note_death(struct rw_deaths *deaths, struct process *process, double now_us)
{
    deaths->latest_us = now_us > deaths->latest_us ? now_us : deaths->latest_us + 1;
    process->death = (struct rw_death){process->was_late ? -1 : deaths->latest_us, read_status(process)};
    epoll_ctl(deaths->epoll, EPOLL_CTL_DEL, process->fd, NULL);
    close(process->fd);
    process->fd = -1;
}

static void add_newcomers(struct rw_deaths *deaths)
{
    _Alignas(struct inotify_event) char buffer[16 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
    ssize_t length = read(deaths->inotify, buffer, sizeof buffer);
    for (ssize_t offset = 0; offset < length;) {
        const struct inotify_event *event = (const struct inotify_event *)(buffer + offset);
        const char *pid = event->len > 0 ? strstr(event->name, "-pid") : NULL;
        if (pid)
            add(deaths, (int32_t)strtol(pid + strlen("-pid"), NULL, 10));
        offset += (ssize_t)(sizeof *event + event->len);
    }
}

/* epoll lists descriptors in the order in which they became ready, however late this thread gets to run. */
static void catch_up(struct rw_deaths *deaths)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    struct timespec now;
    for (int count; (count = epoll_wait(deaths->epoll, events, EVENTS_AT_ONCE, 0)) > 0;) {
        clock_gettime(CLOCK_MONOTONIC, &now);
        for (int index = 0; index < count; index++) {
            if (events[index].data.ptr)
                note_death(deaths, events[index].data.ptr,
                           (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3);
            else
                add_newcomers(deaths);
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
    const int descriptors[] = {deaths->epoll, deaths->inotify, deaths->stop};
    for (size_t index = 0; index < sizeof descriptors / sizeof *descriptors; index++) {
        if (descriptors[index] >= 0)
            close(descriptors[index]);
    }
    free(deaths);
}

/* Signals are for the agent's own threads. */
static bool start_thread(struct rw_deaths *deaths)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(&deaths->thread, NULL, keep_watch, deaths) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

struct rw_deaths *rw_deaths_open(const char *folder)
{
    struct rw_deaths *deaths = malloc(sizeof *deaths);
    if (!deaths)
        return NULL;
    *deaths = (struct rw_deaths){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .epoll = epoll_create1(EPOLL_CLOEXEC),
        .inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
        .stop = eventfd(0, EFD_CLOEXEC),
    };
    if (inotify_add_watch(deaths->inotify, folder, IN_MOVED_TO) >= 0)
        epoll_ctl(deaths->epoll, EPOLL_CTL_ADD, deaths->inotify,
                  &(struct epoll_event){EPOLLIN, {.ptr = NULL}});
    if (deaths->epoll >= 0 && deaths->stop >= 0 && start_thread(deaths))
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
