/*
 * Shared memory. Each pair of ranks shares one sealed memfd, passed over a Unix socket with no name in the
 * file system, so nothing is left behind. The socket stays open, and its hang-up tells of the peer's death.
 */
#include "transport/connection_manager.h"
#include "transport/endpoint.h"
#include "transport/inbound.h"
#include "transport/shm/ring.h"
#include "transport/shm/single_copy.h"
#include "transport/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHARED_BYTES = 2 * sizeof(struct rw_ring),
    HANG_UPS_AT_ONCE = 16,
};

struct shm_link {
    struct rw_link base;
    struct rw_ring_reader reader;
    struct rw_ring_writer writer;
    struct shm_link *next;
    struct rw_ring *rings;
    int socket;
    pid_t pid;
    bool can_write;
    /* Since the last frame came. */
    bool has_written;
};

struct shm {
    struct rw_transport base;
    struct shm_link *links;
    struct rw_connection_manager manager;
    int hang_ups;
};

static int create_memory(void)
{
    int memory = memfd_create("rankwatch", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (memory >= 0 &&
        (ftruncate(memory, SHARED_BYTES) != 0 || fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK) != 0))
        rw_close(&memory);
    return memory;
}

/* Memory that the peer could shrink would let it kill this rank with SIGBUS. */
static struct rw_ring *map_memory(int memory)
{
    struct stat file;
    int seals = fcntl(memory, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(memory, &file) != 0 || file.st_size != SHARED_BYTES) {
        errno = EPROTO;
        return NULL;
    }
    void *rings = mmap(NULL, SHARED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, memory, 0);
    return rings == MAP_FAILED ? NULL : rings;
}

static struct rw_link *adopt(struct rw_transport *transport, int socket, int memory, bool is_dialer)
{
    struct shm *shm = (struct shm *)transport;
    struct ucred peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.uid != geteuid()) {
        errno = EACCES;
        return NULL;
    }
    struct rw_ring *rings = map_memory(memory);
    struct shm_link *link = rings ? malloc(sizeof *link) : NULL;
    if (!link || epoll_ctl(shm->hang_ups, EPOLL_CTL_ADD, socket,
                           &(struct epoll_event){EPOLLRDHUP, {.ptr = link}}) != 0) {
        if (rings)
            munmap(rings, SHARED_BYTES);
        free(link);
        return NULL;
    }
    bool can_copy = !transport->core->options.avoids_single_copy && rw_single_copy_is_allowed(peer.pid);
    *link = (struct shm_link){
        .base = {.transport = transport, .can_read = can_copy},
        .reader.ring = &rings[is_dialer],
        .writer.ring = &rings[!is_dialer],
        .next = shm->links,
        .rings = rings,
        .socket = socket,
        .pid = peer.pid,
        .can_write = can_copy,
    };
    shm->links = link;
    return &link->base;
}

static void shm_close(struct rw_transport *transport)
{
    struct shm *shm = (struct shm *)transport;
    while (shm->links) {
        struct shm_link *link = shm->links;
        shm->links = link->next;
        rw_close(&link->socket);
        munmap(link->rings, SHARED_BYTES);
        free(link);
    }
    rw_connection_manager_close(&shm->manager);
    rw_close(&shm->hang_ups);
    free(shm);
}

static int open_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static struct rw_transport *shm_start(struct rw_core *core, struct rw_error *error)
{
    struct shm *shm = malloc(sizeof *shm);
    if (!shm) {
        rw_fail(error, RW_NO_MEMORY, -1, "no memory for the shm transport");
        return NULL;
    }
    *shm = (struct shm){
        .base = {.ops = &rw_shm_transport, .core = core, .device = "memory"},
        .manager = {.transport = &shm->base, .adopt = adopt},
        .hang_ups = epoll_create1(EPOLL_CLOEXEC),
    };
    /* An address with no name makes the kernel choose an abstract one. */
    int listener = open_socket();
    if (listener >= 0 &&
        !rw_socket_bind(listener, &(sa_family_t){AF_UNIX}, sizeof(sa_family_t), &shm->base.listen_address))
        rw_close(&listener);
    if (rw_connection_manager_listen(&shm->manager, listener) && shm->hang_ups >= 0)
        return &shm->base;
    rw_fail(error, RW_UNAVAILABLE, -1, "shm cannot listen on a Unix socket: %s", strerror(errno));
    shm_close(&shm->base);
    return NULL;
}

static void shm_dial(struct rw_transport *transport, struct rw_endpoint *endpoint,
                     const struct rw_listen_address *listen_address)
{
    int memory = create_memory();
    rw_connection_manager_dial(&((struct shm *)transport)->manager, endpoint, memory < 0 ? -1 : open_socket(),
                               memory, listen_address);
}

static void shm_abandon(struct rw_transport *transport, struct rw_endpoint *endpoint)
{
    rw_connection_manager_abandon(&((struct shm *)transport)->manager, endpoint);
}

/*
 * At most one ring's worth, so that a busy peer cannot keep the others waiting.
 *
 * Ranks that have taken turns will probably go on doing so. The line for the reply then travels while the
 * frame is delivered, and the peer keeps the line for its next frame if no receive is left to look there for.
 */
__attribute__((noinline)) static int deliver_records(struct shm_link *link, uint64_t header)
{
    struct rw_ring_reader *reader = &link->reader;
    struct rw_endpoint *endpoint = link->base.endpoint;
    uint64_t end = reader->read.words + RW_RING_WORDS;
    bool takes_turns = link->has_written;
    int count = 0;
    link->has_written = false;
    if (takes_turns)
        rw_ring_prepare_write(&link->writer);
    for (; header && link->base.is_open && reader->read.words < end; header = rw_ring_peek(reader)) {
        struct rw_frame frame;
        const void *payload = rw_ring_take(reader, header, &frame);
        if (RW_UNLIKELY(!payload)) {
            rw_endpoint_fail(endpoint, RW_PEER_MISBEHAVED, "sent a frame of %u bytes", frame.bytes);
            break;
        }
        rw_inbound_deliver(endpoint, &frame, payload);
        count++;
        /* It may have taken long, or much of the room. */
        if (header & RW_RECORD_IS_LONG)
            rw_ring_release(reader);
        else if (takes_turns && !endpoint->posted.first)
            break;
    }
    rw_ring_release(reader);
    return count;
}

static inline int drain(struct shm_link *link)
{
    if (link->writer.is_in_burst) {
        link->writer.is_in_burst = false;
        link->has_written = true;
    }
    uint64_t header = link->base.is_open ? rw_ring_peek(&link->reader) : 0;
    return header ? deliver_records(link, header) : 0;
}

static int shm_poll(struct rw_transport *transport)
{
    int count = 0;
    for (struct shm_link *link = ((struct shm *)transport)->links; link; link = link->next)
        count += drain(link);
    return count;
}

static void shm_poll_connections(struct rw_transport *transport)
{
    struct shm *shm = (struct shm *)transport;
    struct epoll_event events[HANG_UPS_AT_ONCE];
    rw_connection_manager_poll(&shm->manager);
    int count = shm->links ? epoll_wait(shm->hang_ups, events, HANG_UPS_AT_ONCE, 0) : 0;
    for (int index = 0; index < count; index++) {
        struct shm_link *link = events[index].data.ptr;
        /* All that the peer wrote before it went. */
        link->writer.is_in_burst = link->has_written = false;
        drain(link);
        rw_endpoint_fail(link->base.endpoint, RW_PEER_LOST, "has gone without closing its shm connection");
    }
}

/* Apart, so that the usual frame saves no registers. */
__attribute__((noinline)) static enum rw_status send_any(struct rw_link *link, const struct rw_frame *frame,
                                                         const struct iovec *parts, int part_count)
{
    return rw_ring_write(&((struct shm_link *)link)->writer, frame, parts, part_count) ? RW_OK : RW_AGAIN;
}

static enum rw_status shm_send(struct rw_link *link, const struct rw_frame *frame, const struct iovec *parts,
                               int part_count)
{
    if (part_count == 1 && rw_ring_write_short(&((struct shm_link *)link)->writer, frame, parts->iov_base))
        return RW_OK;
    return send_any(link, frame, parts, part_count);
}

static void shm_hang_up(struct rw_link *base)
{
    struct shm_link *link = (struct shm_link *)base;
    epoll_ctl(((struct shm *)base->transport)->hang_ups, EPOLL_CTL_DEL, link->socket, NULL);
    rw_close(&link->socket);
}

static bool shm_read(struct rw_link *link, uint64_t address, struct iovec into)
{
    link->can_read = rw_single_copy_read(((struct shm_link *)link)->pid, address, into);
    return link->can_read;
}

static uint64_t shm_expose(struct rw_link *link, struct iovec into, struct rw_transfer *receive)
{
    (void)receive;
    return link->transport->core->options.avoids_single_copy ? 0 : (uintptr_t)into.iov_base;
}

static enum rw_status shm_write(struct rw_link *base, uint64_t handle, struct iovec from,
                                struct rw_transfer *send)
{
    struct shm_link *link = (struct shm_link *)base;
    (void)send;
    /* The pid of a peer that has hung up may be another process's by now. */
    link->can_write = link->can_write && poll(&(struct pollfd){link->socket, POLLRDHUP, 0}, 1, 0) <= 0 &&
                      rw_single_copy_write(link->pid, handle, from);
    return link->can_write ? RW_OK : RW_UNAVAILABLE;
}

const struct rw_transport_ops rw_shm_transport = {
    .name = "shm",
    .eager_limit = 8 << 10,
    .rendezvous_above = 16 << 10,
    .data_limit = 8 << 10,
    .open = shm_start,
    .close = shm_close,
    .dial = shm_dial,
    .abandon = shm_abandon,
    .poll_connections = shm_poll_connections,
    .poll = shm_poll,
    .send = shm_send,
    .hang_up = shm_hang_up,
    .read = shm_read,
    .expose = shm_expose,
    .write = shm_write,
};
