#include "host/listener.h"

#include "host/segment_check.h"
#include "host/thread.h"
#include "telemetry/handover.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define INTERRUPT (SIGRTMIN + 5)

enum {
    EVENTS_AT_ONCE = 64,
    INTERRUPT_EVERY_NS = 2000000,
    OUT_OF_FILES_REST_US = 50000,
    TELL_EVERY_MS = 1000,
};

struct user {
    struct user *next;
    uid_t uid;
    /* How many more connections they may make now. */
    double allowance;
    double counted_ms;
    double refused_ms;
    int silent_count;
    /* A descriptor of theirs that a thread is closing, or -1. */
    int discarded;
};

/* A connection that has not said anything yet. */
struct caller {
    struct caller *next;
    struct user *user;
    struct ucred peer;
    int fd;
    double since_ms;
};

static struct {
    int socket;
    int epoll;
    int pipe;
    struct user *users;
    struct caller *callers;
} listener;

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void tell(enum rw_arrival_kind kind, struct ucred peer, int connection, int segment)
{
    struct rw_arrival arrival = {kind, connection, segment, peer.pid, peer.uid, peer.gid};
    while (write(listener.pipe, &arrival, sizeof arrival) < 0 && errno == EINTR)
        continue;
}

static void refuse(const struct caller *caller, enum rw_arrival_kind why)
{
    close(caller->fd);
    if (now_ms() - caller->user->refused_ms < TELL_EVERY_MS)
        return;
    caller->user->refused_ms = now_ms();
    tell(why, caller->peer, -1, -1);
}

static struct user *user_of(uid_t uid)
{
    struct user *user = listener.users;
    while (user && user->uid != uid)
        user = user->next;
    if (!user && (user = malloc(sizeof *user))) {
        *user = (struct user){.next = listener.users, .uid = uid, .discarded = -1};
        user->allowance = RW_CONNECTIONS_AT_ONCE;
        listener.users = user;
    }
    return user;
}

static bool take_allowance(struct user *user)
{
    double now = now_ms();
    double grown = user->allowance + (now - user->counted_ms) * RW_CONNECTIONS_A_SECOND / 1e3;
    user->allowance = grown < RW_CONNECTIONS_AT_ONCE ? grown : RW_CONNECTIONS_AT_ONCE;
    user->counted_ms = now;
    if (user->allowance < 1)
        return false;
    user->allowance--;
    return true;
}

static void *close_discarded(void *context)
{
    struct user *user = context;
    pthread_detach(pthread_self());
    close(user->discarded);
    __atomic_store_n(&user->discarded, -1, __ATOMIC_RELEASE);
    return NULL;
}

/* Closing a file of the user's own file system can block for good. Meanwhile nothing is taken from them. */
static void discard(struct user *user, int fd)
{
    pthread_t thread;
    if (fcntl(fd, F_GET_SEALS) >= 0) {
        close(fd);
        return;
    }
    user->discarded = fd;
    if (!rw_start_thread(&thread, close_discarded, user))
        user->discarded = -1;
}

/* Returns the byte, 0 for a connection that has closed, or -1 if nothing has come yet. */
static int read_request(int connection, int *fd)
{
    char request = 0;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *fd)] = {0};
    struct msghdr message = {
        .msg_iov = &(struct iovec){&request, 1},
        .msg_iovlen = 1,
        .msg_control = control,
        /* With the padding, a second descriptor would fit. */
        .msg_controllen = CMSG_LEN(sizeof *fd),
    };
    ssize_t count = recvmsg(connection, &message, MSG_CMSG_CLOEXEC);
    if (count <= 0)
        return count < 0 && errno == EAGAIN ? -1 : 0;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof *fd))
        memcpy(fd, CMSG_DATA(rights), sizeof *fd);
    /* Whoever closes the connection must find no descriptor in it. */
    int unread = 0;
    bool is_all = shutdown(connection, SHUT_RD) == 0 && ioctl(connection, FIONREAD, &unread) == 0 &&
                  unread == 0 && !(message.msg_flags & MSG_CTRUNC);
    return is_all && request > 0 ? request : '?';
}

/* Returns false if the caller has yet to say anything. */
static bool serve(const struct caller *caller)
{
    int fd = -1;
    if (__atomic_load_n(&caller->user->discarded, __ATOMIC_ACQUIRE) >= 0) {
        refuse(caller, RW_REFUSED_DESCRIPTOR);
        return true;
    }
    int request = read_request(caller->fd, &fd);
    if (request < 0)
        return false;
    epoll_ctl(listener.epoll, EPOLL_CTL_DEL, caller->fd, NULL);
    if (request == RW_SITE_SEGMENT && rw_is_segment_of(fd, caller->peer.uid)) {
        tell(RW_ARRIVAL_SEGMENT, caller->peer, caller->fd, fd);
    } else if (request == RW_SITE_SIGN_IN && fd < 0) {
        tell(RW_ARRIVAL_SIGN_IN, caller->peer, caller->fd, -1);
    } else if (request == 0) {
        close(caller->fd);
    } else {
        refuse(caller, request == RW_SITE_SEGMENT ? RW_REFUSED_DESCRIPTOR : RW_REFUSED_REQUEST);
        if (fd >= 0)
            discard(caller->user, fd);
    }
    return true;
}

static void await_request(const struct caller *newcomer)
{
    struct caller *caller =
        newcomer->user->silent_count < RW_SILENT_CONNECTIONS ? malloc(sizeof *caller) : NULL;
    struct epoll_event event = {EPOLLIN, {.ptr = caller}};
    if (!caller || epoll_ctl(listener.epoll, EPOLL_CTL_ADD, newcomer->fd, &event) != 0) {
        free(caller);
        refuse(newcomer, RW_REFUSED_SILENCE);
        return;
    }
    *caller = *newcomer;
    caller->next = listener.callers;
    caller->user->silent_count++;
    listener.callers = caller;
}

static void admit(int fd)
{
    struct caller caller = {.fd = fd, .since_ms = now_ms()};
    socklen_t size = sizeof caller.peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &caller.peer, &size) == 0)
        caller.user = user_of(caller.peer.uid);
    if (!caller.user)
        close(fd);
    else if (!take_allowance(caller.user))
        refuse(&caller, RW_REFUSED_RATE);
    else if (!serve(&caller))
        await_request(&caller);
}

/* No more than a backlog's worth, so that the callers who wait get their turn in a flood. */
static void accept_some(void)
{
    static double overflowed_ms;
    int count = 0;
    for (; count < RW_BACKLOG; count++) {
        int fd = accept4(listener.socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0)
            break;
        admit(fd);
    }
    if (count == 0 && (errno == EMFILE || errno == ENFILE))
        usleep(OUT_OF_FILES_REST_US);
    if (count == RW_BACKLOG && now_ms() - overflowed_ms >= TELL_EVERY_MS) {
        overflowed_ms = now_ms();
        tell(RW_ARRIVAL_OVERFLOW, (struct ucred){0}, -1, -1);
    }
}

/* Those that have been served, which have no descriptor any more, and those that have said nothing. */
static void forget_callers(void)
{
    double oldest_ms = now_ms() - RW_SILENT_FOR_MS;
    for (struct caller **link = &listener.callers; *link;) {
        struct caller *caller = *link;
        if (caller->fd >= 0 && caller->since_ms > oldest_ms) {
            link = &caller->next;
            continue;
        }
        if (caller->fd >= 0) {
            epoll_ctl(listener.epoll, EPOLL_CTL_DEL, caller->fd, NULL);
            refuse(caller, RW_REFUSED_SILENCE);
        }
        caller->user->silent_count--;
        *link = caller->next;
        free(caller);
    }
}

static void ignore(int signal)
{
    (void)signal;
}

/* A connection can carry a socket that lingers, and closing it then waits until a signal comes. */
static bool create_interrupter(timer_t *timer)
{
    sigset_t own;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = INTERRUPT};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    sigemptyset(&own);
    sigaddset(&own, INTERRUPT);
    return sigaction(INTERRUPT, &(struct sigaction){.sa_handler = ignore}, NULL) == 0 &&
           pthread_sigmask(SIG_UNBLOCK, &own, NULL) == 0 && timer_create(CLOCK_MONOTONIC, &event, timer) == 0;
}

static void *keep_listening(void *unused)
{
    const struct itimerspec often = {{0, INTERRUPT_EVERY_NS}, {0, INTERRUPT_EVERY_NS}};
    struct epoll_event events[EVENTS_AT_ONCE];
    timer_t interrupter;
    bool can_interrupt = create_interrupter(&interrupter);
    for (;;) {
        int count = epoll_wait(listener.epoll, events, EVENTS_AT_ONCE, listener.callers ? TELL_EVERY_MS : -1);
        if (can_interrupt)
            timer_settime(interrupter, 0, &often, NULL);
        for (int index = 0; index < count; index++) {
            struct caller *caller = events[index].data.ptr;
            if (!caller)
                accept_some();
            else if (serve(caller))
                caller->fd = -1;
        }
        forget_callers();
        if (can_interrupt)
            timer_settime(interrupter, 0, &(struct itimerspec){0}, NULL);
    }
    return unused;
}

int rw_listen(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    pthread_t thread;
    int ends[2];
    if (strlen(path) >= sizeof address.sun_path)
        return -ENAMETOOLONG;
    memcpy(address.sun_path, path, strlen(path));
    listener.socket = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    listener.epoll = epoll_create1(EPOLL_CLOEXEC);
    if (bind(listener.socket, (struct sockaddr *)&address, sizeof address) != 0 || chmod(path, 0666) != 0 ||
        listen(listener.socket, RW_BACKLOG) != 0 ||
        epoll_ctl(listener.epoll, EPOLL_CTL_ADD, listener.socket, &(struct epoll_event){EPOLLIN, {0}}) != 0 ||
        pipe2(ends, O_CLOEXEC) != 0)
        return -errno;
    listener.pipe = ends[1];
    return rw_start_thread(&thread, keep_listening, NULL) ? ends[0] : -EAGAIN;
}
