#include "probe/site.h"

#include "probe/preload/switches.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

enum {
    /* Out of the way of a program that counts on getting the lowest numbers. */
    LOWEST_KEPT_FD = 256,
    /* F_SEAL_FUTURE_WRITE, which older headers lack. */
    SEAL_LATER_WRITES = 0x10,
};

/* The program may close a descriptor, and get its number again for a file of its own. */
static struct kept {
    int fd;
    dev_t device;
    ino_t inode;
} kept_segment, kept_connection;

bool rw_site_is_watching(void)
{
    struct sockaddr_un site_switch;
    return !rw_has_opted_out() && rw_find_site_file(&site_switch, RW_SITE_SWITCH) &&
           rw_is_site_on(&site_switch);
}

/* Above the launcher's socket, so that the connection closes first when the rank dies: host/deaths.c says
 * why. */
static void keep(struct kept *kept, int fd, int launcher_fd)
{
    struct stat file;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, launcher_fd > LOWEST_KEPT_FD ? launcher_fd : LOWEST_KEPT_FD);
    close(fd);
    if (moved >= 0 && fstat(moved, &file) == 0)
        *kept = (struct kept){moved, file.st_dev, file.st_ino};
}

static void release(struct kept *kept)
{
    struct stat file;
    if (kept->fd > 0 && fstat(kept->fd, &file) == 0 && file.st_dev == kept->device &&
        file.st_ino == kept->inode)
        close(kept->fd);
    kept->fd = 0;
}

void rw_site_leave(void)
{
    release(&kept_segment);
    release(&kept_connection);
}

static bool send_descriptor(int connection, int fd)
{
    char request = RW_SITE_SEGMENT;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct msghdr message = {
        .msg_iov = &(struct iovec){&request, 1},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof fd);
    memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    return sendmsg(connection, &message, MSG_NOSIGNAL) == 1;
}

int rw_site_hand_over(int fd, int launcher_fd)
{
    struct sockaddr_un address = {0};
    struct ucred agent = {0};
    socklen_t size = sizeof agent;
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (connection >= 0 && rw_find_site_file(&address, RW_SITE_SOCKET) &&
        connect(connection, (struct sockaddr *)&address, sizeof address) == 0 &&
        send_descriptor(connection, fd)) {
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &agent, &size);
        keep(&kept_connection, connection, launcher_fd);
    } else if (connection >= 0) {
        close(connection);
    }
    /* Also where no agent took it, since one may be starting. */
    keep(&kept_segment, fd, launcher_fd);
    return agent.pid;
}

struct rw_segment *rw_site_create_segment(const struct rw_segment_options *options)
{
    char name[64];
    struct rw_segment *segment = NULL;
    snprintf(name, sizeof name, "rankwatch-rank%d-of%d" RW_SEGMENT_ENDING, options->rank, options->size);
    int fd = (int)syscall(SYS_memfd_create, name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return NULL;
    if (rw_segment_map(fd, options, &segment) != 0) {
        close(fd);
        return NULL;
    }
    /* From Linux 5.1 nobody else can write to it either. */
    fcntl(fd, F_ADD_SEALS, SEAL_LATER_WRITES);
    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL);
    int agent = rw_site_hand_over(fd, options->launcher_fd);
    /* Under Yama only those that a process names may take its stack, and their descendants. */
    if (agent > 0)
        prctl(PR_SET_PTRACER, (unsigned long)agent);
    return segment;
}
